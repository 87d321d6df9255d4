"""Test and build fire-scene benchmarks for multimodal models."""

import argparse
import json
import os
import sys
from pathlib import Path

from firesight import _core, _scene, html, scene
from firesight.cli.hardware import whole
from firesight.cli.text import check_outputs, count, printable
from firesight.progress import Bars
from firesight.scene.endpoint import KEY_VARIABLE
from firesight.scene.probing import DEFAULT_ENCODER

_INPUTS = ("question", "scenario", "image", "both")
_REQUEST_SETTINGS = (
    "concurrency",
    "max_tokens",
    "temperature",
    "max_side",
    "timeout_seconds",
    "retries",
    "extra",
)
_USUAL = "default: %(default)s"
_MOST_LISTED = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    jobs = parser.add_subparsers(required=True, metavar="JOB")
    for name, (job, declare) in {
        "import": (_import, _declare_import),
        "eval": (_evaluate, _declare_evaluate),
        "score": (_score, _declare_score),
        "generate": (_generate, _declare_generate),
        "verify": (_verify, _declare_verify),
        "review": (_review, _declare_review),
        "probe": (_probe, _declare_probe),
        "export": (_export, _declare_export),
    }.items():
        subparser = jobs.add_parser(name, help=job.__doc__, description=job.__doc__)
        subparser.set_defaults(job=job)
        declare(subparser)


def run(options: argparse.Namespace) -> int:
    status: int = options.job(options)
    return status


def _say(text: object) -> None:
    print("\n".join(map(printable, str(text).split("\n"))))


def _warn(text: str) -> None:
    print(f"firesight: {printable(text)}", file=sys.stderr)


def _settings(options: argparse.Namespace, *names: str) -> dict[str, object]:
    return {name: getattr(options, name) for name in names}


def _json_object(text: str) -> dict[str, object]:
    try:
        value = json.loads(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"it is not JSON: {error}") from None
    if not isinstance(value, dict):
        raise argparse.ArgumentTypeError("it must be a JSON object")
    return value


def _declare_model(parser: argparse.ArgumentParser, nargs: str | None = None) -> None:
    from firesight import _chat

    endpoint, connection = _chat.Endpoint(), _chat.ConnectOptions()
    each = "; one for all, or one each" if nargs else ""
    add = parser.add_argument_group("model").add_argument
    add(
        "--endpoint",
        required=True,
        nargs=nargs,
        metavar="URL",
        help=f"such as http://localhost:8080/v1{each}",
    )
    add("--model", required=True, nargs=nargs, metavar="NAME", help="as the server knows it")
    add(
        "--key-env",
        nargs=nargs,
        metavar="VARIABLE",
        help=f"holds the API key (default: {KEY_VARIABLE}){each}",
    )
    add(
        "--concurrency",
        type=whole,
        default=connection.concurrency,
        metavar="N",
        help=f"requests in flight ({_USUAL})",
    )
    add(
        "--max-tokens",
        type=whole,
        default=endpoint.max_tokens,
        metavar="N",
        help="default: what suits the job",
    )
    add("--temperature", type=float, metavar="T", help="default: the server's")
    add(
        "--max-side",
        type=whole,
        default=connection.max_side,
        metavar="PIXELS",
        help="shrink larger pictures",
    )
    add(
        "--timeout",
        dest="timeout_seconds",
        type=float,
        default=endpoint.timeout_seconds,
        metavar="SECONDS",
        help=_USUAL,
    )
    add("--retries", type=whole, default=endpoint.retries, metavar="N", help=_USUAL)
    add("--extra", type=_json_object, metavar="JSON", help="more fields for each request")


def _connect(
    url: str, name: str, variable: str | None, options: argparse.Namespace
) -> scene.LanguageModel:
    """An empty `variable` sends no key."""
    if variable and variable not in os.environ:
        # It is not repeated, as it may be the key itself.
        raise _core.UsageError("--key-env must name an environment variable that is set")
    key = None if variable is None else os.environ.get(variable, "")
    return scene.connect(url, name, api_key=key, **_settings(options, *_REQUEST_SETTINGS))  # type: ignore[arg-type]


def _declare_import(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="PARQUET", help="a file, or a folder of them")
    parser.add_argument("--out", required=True, metavar="DIR", help="a new folder")


def _import(options: argparse.Namespace) -> int:
    """unpack a question set in the Hugging Face layout"""
    with Bars() as bars:
        questions, images, skipped = scene.import_parquet(
            options.source, options.out, progress=bars
        )
    _say(f"Wrote {count(questions, 'question')} and {count(images, 'picture')} to {options.out}")
    for line in skipped[:_MOST_LISTED]:
        _warn(line)
    if skipped:
        _warn(f"left out {count(len(skipped), 'row')}")
    return 1 if skipped else 0


def _declare_evaluate(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("questions", metavar="QUESTIONS.jsonl")
    add("--out", required=True, type=Path, metavar="DIR", help="the run; an earlier one is resumed")
    add(
        "--input",
        nargs="+",
        choices=_INPUTS,
        default=[_scene.DEFAULT_INPUT],
        help=f"what goes with each question (default: {_scene.DEFAULT_INPUT})",
    )
    add("--ablations", dest="input", action="store_const", const=_INPUTS, help="all four inputs")
    add("--rotate", action="store_true", help="also ask with the options in each rotation")
    _declare_model(parser)


def _evaluate(options: argparse.Namespace) -> int:
    """put questions to a model and score it"""
    model = _connect(options.endpoint, options.model, options.key_env, options)
    with Bars() as bars:
        scores = scene.evaluate(
            options.questions,
            model,
            options.out,
            inputs=options.input,
            rotate=options.rotate,
            progress=bars,
        )
    _core.write_file(options.out / "scores.json", scores.json.encode())
    return _report([scores], options.out / "report.html")


def _declare_score(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("runs", nargs="+", metavar="RUN", help="folders that eval wrote; the first is the baseline")
    add("--questions", metavar="FILE", help="a corrected set (default: the one that was asked)")
    add("--html", type=Path, metavar="FILE", help="write a report that compares the runs")
    add("--jsonl", type=Path, metavar="FILE", help="write each run's scores as a line")


def _score(options: argparse.Namespace) -> int:
    """score stored replies again, and compare models"""
    with Bars() as bars:
        runs = [scene.score(run, options.questions, progress=bars) for run in options.runs]
    inputs = [str(path) for run in runs for path in (run.questions, run.run / "replies.jsonl")]
    check_outputs([options.html, options.jsonl], inputs)
    if options.jsonl:
        _core.write_file(options.jsonl, "".join(run.json for run in runs).encode())
    return _report(runs, options.html)


def _report(runs: list[scene.Scores], page: Path | None) -> int:
    _say("\n\n".join(map(repr, runs)))
    if page:
        _core.write_file(page, scene.report_page(runs).encode())
        _say(f"Wrote {page}")
    for run in runs:
        if others := [name for name in run.served_by if not name.startswith(run.model)]:
            _warn(f"{run.model} was asked for, but the server calls its model {', '.join(others)}")
        if any(each.overall.truncated for each in run.inputs.values()):
            _warn(f"{run.run}: some replies were cut off, and --max-tokens may be too low")
        if run.failed_requests:
            failed = count(run.failed_requests, "request")
            _warn(f"{run.run}: {failed} failed, which eval asks again. One cause: {run.failure}")
    return 1 if any(run.failed_requests for run in runs) else 0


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
        help=f"for each picture; 0 gives captions alone ({_USUAL})",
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
    _declare_model(parser)


def _generate(options: argparse.Namespace) -> int:
    """have a model write captions and questions"""
    model = _connect(options.endpoint, options.model, options.key_env, options)
    settings = _settings(options, "questions", "dimensions", "filter", "schema")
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
    _say(
        f"Pictures: {made.complete} complete, {made.partial} partial, "
        f"{made.irrelevant} irrelevant, {made.unclear} unclear, {made.failed} failed"
    )
    captions = count(made.complete + made.partial, "caption")
    _say(f"Wrote {captions} and {count(made.questions, 'question')} to {options.out}")
    if made.failed:
        _warn(f"the same command asks again about those that failed. One cause: {made.failure}")
    return 1 if made.failed else 0


def _declare_verify(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("questions", metavar="QUESTIONS.jsonl")
    parser.add_argument("--out", required=True, metavar="DIR", help="an earlier run is resumed")
    _declare_model(parser, nargs="+")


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
        _connect(urls[i % len(urls)], name, variables[i % len(variables)], options)
        for i, name in enumerate(options.model)
    ]
    with Bars() as bars:
        votes = scene.verify(options.questions, verifiers, options.out, progress=bars)
    for name, share in zip(options.model, votes.agreement, strict=True):
        _say(f"{name} agrees with {share:.1%} of the answers")
    _say(
        f"Agreed: {votes.agreed}. Flagged: {votes.disputed} disputed, {votes.outvoted} outvoted, "
        f"{votes.split} split, {votes.unanswered} unanswered"
    )
    _say(f"Fill in the decisions in {votes.sheet}, then run: firesight scene review {options.out}")
    if votes.unanswered:
        _warn("some requests failed, which the same command asks again")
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
    _say(", ".join(f"{number} {name}" for name, number in review._asdict().items()))
    _say(f"Wrote {count(review.agreed + review.kept + review.relabelled, 'question')} to {out}")
    return 0


def _declare_probe(parser: argparse.ArgumentParser) -> None:
    usual = _scene.ProbeOptions()
    add = parser.add_argument
    add("images", metavar="IMAGES", help="a folder with a folder of pictures for each class")
    add("--encoder", default=DEFAULT_ENCODER, metavar="NAME", help=f"or a folder ({_USUAL})")
    add(
        "--fractions",
        nargs="+",
        type=float,
        default=usual.fractions,
        metavar="F",
        help=f"of the labels ({_USUAL})",
    )
    add("--seeds", type=whole, default=usual.seeds, metavar="N", help=f"draws of each ({_USUAL})")
    add("--seed", type=whole, default=usual.seed, metavar="N", help=_USUAL)
    add("-C", dest="c", type=float, default=usual.c, help=f"the SVM's ({_USUAL})")
    add("--threads", type=whole, default=usual.threads, metavar="N", help="default: all cores")
    add("--device", default="auto", help="for the encoder: auto, cpu, cuda, ...")
    add("--cache", metavar="FILE", help="default: ~/.cache/firesight/embeddings.sqlite")
    add("--out", type=Path, metavar="DIR", help="write probe.json and probe.html")


def _probe(options: argparse.Namespace) -> int:
    """test an image encoder, zero-shot and with a linear SVM"""
    encoder = scene.Encoder(options.encoder, device=options.device, cache=options.cache)
    settings = _settings(options, "fractions", "seeds", "seed", "c", "threads")
    with Bars() as bars:
        report = scene.probe(options.images, encoder, progress=bars, **settings)
    _say(repr(report))
    if report.left_out:
        _warn(f"too small for the SVM, and left out: {', '.join(report.left_out)}")
    if options.out:
        _core.write_file(options.out / "probe.json", report.to_json().encode())
        page = html.page(encoder.name, report._repr_html_())
        _core.write_file(options.out / "probe.html", page.encode())
        _say(f"Wrote {options.out}")
    return 0


def _declare_export(parser: argparse.ArgumentParser) -> None:
    usual = _scene.ConversationOptions()
    add = parser.add_argument
    add("questions", metavar="QUESTIONS.jsonl")
    add("--out", required=True, metavar="DIR", help="a new folder")
    add(
        "--test-share",
        type=float,
        default=usual.test_share,
        metavar="S",
        help=f"of the pictures ({_USUAL})",
    )
    add("--seed", type=whole, default=usual.seed, metavar="N", help=_USUAL)
    add("--name-scenario", action="store_true", help="put the scenario in the prompt")


def _export(options: argparse.Namespace) -> int:
    """write conversations for fine-tuning, split by image"""
    settings = _settings(options, "test_share", "seed", "name_scenario")
    with Bars() as bars:
        split = scene.export_conversations(
            options.questions, options.out, progress=bars, **settings
        )
    for side, questions, images in [
        ("train", split.train_questions, split.train_images),
        ("test", split.test_questions, split.test_images),
    ]:
        _say(f"{side}: {count(questions, 'question')} about {count(images, 'picture')}")
    return 0
