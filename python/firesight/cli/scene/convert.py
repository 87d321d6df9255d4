"""scene import and scene export."""

import argparse

from firesight import _scene, scene
from firesight.base._progress import Bars
from firesight.cli.hardware import whole
from firesight.cli.scene.terminal import USUAL, say, settings_of, warn
from firesight.cli.text import count

_MOST_LISTED = 10


def _declare_import(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="PARQUET", help="a file, or a folder of them")
    parser.add_argument("--out", required=True, metavar="DIR", help="a new folder")


def _import(options: argparse.Namespace) -> int:
    """unpack a question set in the Hugging Face layout"""
    with Bars() as bars:
        questions, images, skipped = scene.import_parquet(
            options.source, options.out, progress=bars
        )
    say(f"Wrote {count(questions, 'question')} and {count(images, 'picture')} to {options.out}")
    for line in skipped[:_MOST_LISTED]:
        warn(line)
    if skipped:
        warn(f"left out {count(len(skipped), 'row')}")
    return 1 if skipped else 0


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
        help=f"of the pictures ({USUAL})",
    )
    add("--seed", type=whole, default=usual.seed, metavar="N", help=USUAL)
    add("--name-scenario", action="store_true", help="put the scenario in the prompt")


def _export(options: argparse.Namespace) -> int:
    """write conversations for fine-tuning, split by image"""
    settings = settings_of(options, "test_share", "seed", "name_scenario")
    with Bars() as bars:
        split = scene.export_conversations(
            options.questions, options.out, progress=bars, **settings
        )
    for side, questions, images in [
        ("train", split.train_questions, split.train_images),
        ("test", split.test_questions, split.test_images),
    ]:
        say(f"{side}: {count(questions, 'question')} about {count(images, 'picture')}")
    return 0


JOBS = {"import": (_declare_import, _import), "export": (_declare_export, _export)}
