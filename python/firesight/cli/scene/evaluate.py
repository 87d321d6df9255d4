"""scene eval and scene score."""

import argparse
from pathlib import Path

from firesight import _core, _scene, scene
from firesight.base._progress import Bars
from firesight.cli.hardware import whole
from firesight.cli.scene.model import connect, declare_model
from firesight.cli.scene.terminal import say, warn
from firesight.cli.text import check_outputs, count

_INPUTS = ("question", "scenario", "image", "both")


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
    add("--max-images", type=whole, default=0, metavar="N", help="for a trial (default: all)")
    declare_model(parser)


def _evaluate(options: argparse.Namespace) -> int:
    """put questions to a model and score it"""
    check_outputs([options.out / "scores.json", options.out / "report.html"], [options.questions])
    model = connect(options.endpoint, options.model, options.key_env, options)
    with Bars() as bars:
        scores = scene.evaluate(
            options.questions,
            model,
            options.out,
            inputs=options.input,
            rotate=options.rotate,
            max_images=options.max_images,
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
    say("\n\n".join(map(repr, runs)))
    if page:
        _core.write_file(page, scene.report_page(runs).encode())
        say(f"Wrote {page}")
    for run in runs:
        if others := [name for name in run.served_by if not name.startswith(run.model)]:
            warn(f"{run.model} was asked for, but the server calls its model {', '.join(others)}")
        if any(each.overall.truncated for each in run.inputs.values()):
            warn(f"{run.run}: some replies were cut off, and --max-tokens may be too low")
        if run.failed_requests:
            failed = count(run.failed_requests, "request")
            warn(f"{run.run}: {failed} failed, which eval asks again. One cause: {run.failure}")
    return 1 if any(run.failed_requests for run in runs) else 0


JOBS = {"eval": (_declare_evaluate, _evaluate), "score": (_declare_score, _score)}
