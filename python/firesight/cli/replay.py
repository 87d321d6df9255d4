"""Run stored sequences through the watcher's logic, and try other thresholds."""

import argparse
import math
import sys

from firesight._core import ReplayedFire
from firesight.base._progress import Bars
from firesight.cli import hardware
from firesight.cli.text import check_outputs, count, printable
from firesight.detect._loading import load_detector
from firesight.events._replay import Replay, is_saved, replay


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sequences", nargs="+", metavar="SEQUENCE", help="a folder, a video, or a --save file")
    add("--model", metavar="M", help="a file, folder or hub name (default: the bundled model)")
    add("--threshold", type=float, metavar="T", help="a sure box's score (default: the model's)")
    add("--confirm-seconds", type=float, metavar="N", help="what a box at the threshold takes")
    add("--config", metavar="CAMERAS.toml", help="take the model, settings and masks from here")
    add("--camera", metavar="NAME", help="whose they are, if the file has several")
    add("--boxes", metavar="LABELS", help="count an alert only on the plume that these mark")
    add("--sweep", action="store_true", help="also show what other thresholds give")
    add("--save", metavar="FILE.json", help="keep the detections, to replay without searching")
    hardware.add_arguments(parser)


def run(options: argparse.Namespace) -> int:
    from firesight._watch import WatchConfig

    check_outputs(
        [options.save], [*options.sequences, options.boxes, options.model, options.config]
    )
    detector = None
    if not all(map(is_saved, options.sequences)):
        model = options.model or (options.config and WatchConfig(options.config).model) or None
        detector = load_detector(model, **hardware.settings(options))
    given = {name: getattr(options, name) for name in ("threshold", "confirm_seconds")}
    with Bars() as bars:
        result = replay(
            options.sequences,
            detector,
            boxes=options.boxes,
            config=options.config,
            camera=options.camera,
            progress=bars,
            **{name: value for name, value in given.items() if value is not None},
        )
    if options.save:
        result.save(options.save)
    _print_sequences(result)
    if options.sweep:
        _print_sweep(result)
    errors = [error for each in result.sequences for error in each.errors]
    for error in errors:
        print(printable(f"error: {error}"), file=sys.stderr)
    return 1 if errors else 0


def _number(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:.1f}"


def _share(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:.0%}"


def _first_alert(sequence: ReplayedFire) -> str:
    if not sequence.burns:
        return "no ignition"
    if sequence.minutes_to_alert is None:
        return "missed"
    return f"{sequence.minutes_to_alert:.1f}" + ("" if sequence.confirmed else " unconfirmed")


def _print_sequences(result: Replay) -> None:
    print("minutes to alert  false alerts  other alerts  sequence")
    for each in result.sequences:
        first = _first_alert(each)
        print(f"{first:>16}{each.false_alerts:14}{each.other_alerts:14}  {printable(each.name)}")
    total = result.summary
    print(
        f"At threshold {result.threshold:.2f}: {total.found} of {count(total.fires, 'fire')} "
        f"found on the labelled plume, and {total.unconfirmed} unconfirmed for want of --boxes.\n"
        f"Minutes to alert of those {'found' if total.found else 'unconfirmed'}: "
        f"median {_number(total.median_minutes)}, mean {_number(total.mean_minutes)}.\n"
        f"{count(total.false_alerts, 'false alert')} in {24 * total.quiet_days:.1f} hours without "
        f"fire: {_number(total.false_per_day)} a camera-day, and with 95% confidence at most "
        f"{_number(total.false_per_day_at_most)}. "
        f"In alarm: {_share(total.alarm_share)} of that time."
    )


def _print_sweep(result: Replay) -> None:
    print(
        "\nthreshold  found  unconfirmed  median minutes  false alerts  a camera-day"
        "  time in alarm  other alerts"
    )
    for threshold, row in result.sweep().items():
        print(
            f"{threshold:9.2f}{f'{row.found}/{row.fires}':>7}{f'{row.unconfirmed}/{row.fires}':>13}"
            f"{_number(row.median_minutes):>16}{row.false_alerts:14}"
            f"{_number(row.false_per_day):>14}{_share(row.alarm_share):>15}{row.other_alerts:14}"
        )
