"""scene generate, scene verify and scene review."""

import argparse
import os
from pathlib import Path

from firesight import _core, _scene, scene
from firesight.base._progress import Bars
from firesight.cli.hardware import whole
from firesight.cli.scene.model import connect, declare_model
from firesight.cli.scene.terminal import USUAL, say, settings_of, warn
from firesight.cli.text import count
from firesight.scene._endpoint import KEY_VARIABLE


def _declare_generate(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("images", metavar="IMAGES", help="a folder with a folder of pictures for each scenario")
    add("--out", required=True, metavar="DIR", help="an earlier run is resumed")
    add("--scenario", metavar="NAME", help="all the pictures are of this one")
    add(
        "--questions",
        type=whole,
        default=_scene.GenerateOptions().questions,
        metavar="N",
        help=f"for each picture; 0 gives captions alone ({USUAL})",
    )
    add("--dimensions", nargs="+", default=[], metavar="NAME", help="default: SAFIRE's ten")
    add(
        "--guidance",
        nargs=2,
        action="append",
        default=[],
        metavar=("SCENARIO", "TEXT"),
        help="what to look at in a scenario; may be repeated",
    )
    add("--no-filter", dest="filter", action="store_false", help="take each picture as relevant")
    add("--no-schema", dest="schema", action="store_false", help="for a server that refuses one")
    declare_model(parser)


def _generate(options: argparse.Namespace) -> int:
    """have a model write captions and questions"""
    model = connect(options.endpoint, options.model, options.key_env, options)
    settings = settings_of(options, "questions", "dimensions", "filter", "schema")
    with Bars() as bars:
        made = scene.generate(
            options.images,
            model,
            options.out,
            scenario=options.scenario,
            progress=bars,
            guidance=dict(options.guidance),
            **settings,
        )
    say(
        f"Pictures: {made.complete} complete, {made.partial} partial, "
        f"{made.irrelevant} irrelevant, {made.unclear} unclear, {made.failed} failed"
    )
    captions = count(made.complete + made.partial, "caption")
    say(f"Wrote {captions} and {count(made.questions, 'question')} to {options.out}")
    if made.failed:
        warn(f"the same command asks again about those that failed. One cause: {made.failure}")
    return 1 if made.failed else 0


def _declare_verify(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("questions", metavar="QUESTIONS.jsonl")
    parser.add_argument("--out", required=True, metavar="DIR", help="an earlier run is resumed")
    declare_model(parser, nargs="+")


def _verify(options: argparse.Namespace) -> int:
    """have three models vote on the answers, and flag disagreement"""
    number = _scene.VERIFIERS
    urls, variables = options.endpoint, options.key_env or [None]
    if len(options.model) != number or not {len(urls), len(variables)} <= {1, number}:
        raise _core.UsageError(f"name {number} models, and 1 or {number} endpoints and keys")
    has_key = options.key_env or os.environ.get(KEY_VARIABLE)
    if has_key and len(set(urls)) > 1 and len(variables) == 1:
        raise _core.UsageError(
            "one key would go to several endpoints: give --key-env for each, '' for none"
        )
    verifiers = [
        connect(urls[i % len(urls)], name, variables[i % len(variables)], options)
        for i, name in enumerate(options.model)
    ]
    with Bars() as bars:
        votes = scene.verify(options.questions, verifiers, options.out, progress=bars)
    for name, share in zip(options.model, votes.agreement, strict=True):
        say(f"{name} agrees with {share:.1%} of the answers")
    say(
        f"Agreed: {votes.agreed}. Flagged: {votes.disputed} disputed, {votes.outvoted} outvoted, "
        f"{votes.split} split, {votes.unanswered} unanswered"
    )
    say(f"Fill in the decisions in {votes.sheet}, then run: firesight scene review {options.out}")
    if votes.unanswered:
        warn("some requests failed, which the same command asks again")
    return 1 if votes.unanswered else 0


def _declare_review(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="DIR", help="what verify wrote")
    add("sheets", nargs="*", metavar="SHEET.csv", help="default: those in DIR")
    add("--out", metavar="FILE", help="default: DIR/reviewed.jsonl")


def _review(options: argparse.Namespace) -> int:
    """read back a person's decisions on the flagged questions"""
    out = options.out or Path(options.folder, "reviewed.jsonl")
    review = scene.apply_decisions(options.folder, out, *options.sheets)
    say(", ".join(f"{number} {name}" for name, number in review._asdict().items()))
    say(f"Wrote {count(review.agreed + review.kept + review.relabelled, 'question')} to {out}")
    return 0


JOBS = {
    "generate": (_declare_generate, _generate),
    "verify": (_declare_verify, _verify),
    "review": (_declare_review, _review),
}
