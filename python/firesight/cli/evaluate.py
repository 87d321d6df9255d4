"""Score a model or a results file on labelled images, or time its detections."""

import argparse

from firesight import _core
from firesight.base._progress import Bars
from firesight.cli import hardware
from firesight.cli.text import check_outputs, printable
from firesight.data._datasets import CONFIGURATIONS
from firesight.detect._detector import Detector
from firesight.detect._loading import load_detector
from firesight.metrics._detection_times import time_sequences, time_to_detection
from firesight.metrics._evaluation import report
from firesight.metrics._reports import Result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    usual = _core.ReportOptions()
    add = parser.add_argument
    add("truth", nargs="?", metavar="TRUTH", help="COCO, CSV, data.yaml, or a YOLO or VOC folder")
    add("results", nargs="?", metavar="RESULTS.json", help="COCO results, in place of a model")
    add("--model", metavar="M", help="a file, folder or hub name (default: the bundled model)")
    add("--against", metavar="M", help="a second model or RESULTS.json, for a paired comparison")
    add("--images", metavar="DIR", help="where the pictures lie, if not nearby")
    add("--split", metavar="NAME", help="of TRUTH (default: val, else test, else all)")
    add("--negatives", metavar="DATA", help="more images without boxes, such as a folder")
    add(
        "--earlier",
        nargs="*",
        metavar="DATA",
        help="give the model earlier frames, from TRUTH and these",
    )
    add("--config", choices=CONFIGURATIONS, help="sc and sce fold all classes into one")
    add("--threshold", type=float, metavar="T", help="for alarms (default: the model's, or 0.5)")
    add("--iou", type=float, default=usual.iou, help="for the confusion (default: %(default)s)")
    add("--rounds", type=hardware.whole, default=usual.rounds, metavar="N", help="of the bootstrap")
    add("--seed", type=hardware.natural, default=usual.seed, metavar="N")
    add = parser.add_argument_group("time to detection, in place of TRUTH").add_argument
    add("--sequences", nargs="+", metavar="DIR", help="FIgLib folders to run the model on")
    add("--times", metavar="CSV", help="a table with a row for each fire")
    add("--column", default="minutes", metavar="NAME", help="its column (default: %(default)s)")
    add(
        "--miss-minutes", type=float, metavar="M", help="charge a miss this (default: leave it out)"
    )
    add = parser.add_argument_group("output").add_argument
    add("--json", metavar="FILE", help="write every figure")
    add("--html", metavar="FILE", help="write a report with curves and the worst mistakes")
    hardware.add_arguments(parser)


def run(options: argparse.Namespace) -> int:
    if [options.truth, options.sequences, options.times].count(None) != 2:
        raise _core.UsageError("give one of TRUTH, --sequences and --times")
    if options.results and options.model:
        raise _core.UsageError("give a results file or --model, not both")
    inputs = ("truth", "results", "model", "against", "negatives", "times")
    check_outputs([options.json, options.html], [getattr(options, name) for name in inputs])
    with Bars() as bars:
        result = _score(options, bars) if options.truth else _time(options, bars)
    print(*map(printable, str(result).split("\n")), sep="\n")
    for path, save in ((options.json, result.save_json), (options.html, result.save_html)):
        if path:
            save(path)
            print(printable(f"Wrote {path}"))
    return 0


def _detector(name: str | None, options: argparse.Namespace) -> Detector:
    return load_detector(name, **hardware.settings(options))


def _score(options: argparse.Namespace, bars: Bars) -> Result:
    truth = _core.load_dataset(options.truth, options.images)
    truth = truth.subset(options.split) if options.split else truth
    against = options.against
    if against and not against.lower().endswith(".json"):
        against = _detector(against, options)
    names = ("threshold", "iou", "rounds", "seed", "threads")
    return report(
        truth,
        options.results or _detector(options.model, options),
        against=against,
        negatives=options.negatives,
        earlier=options.earlier,
        configuration=options.config,
        progress=bars,
        **{name: value for name in names if (value := getattr(options, name)) is not None},
    )


def _time(options: argparse.Namespace, bars: Bars) -> Result:
    times = options.times or time_sequences(
        _detector(options.model, options),
        options.sequences,
        threshold=options.threshold,
        progress=bars,
    )
    return time_to_detection(times, options.column, miss_minutes=options.miss_minutes)
