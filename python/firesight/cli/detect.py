"""Find smoke in pictures, folders, video and URLs."""

import argparse
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from firesight import _core
from firesight.base._progress import Bars
from firesight.cli import hardware
from firesight.cli.text import check_outputs, count, printable
from firesight.detect._cluster import Cluster
from firesight.detect._detector import Detector, FrameResult
from firesight.detect._loading import load_detector
from firesight.media._images import render_scene, write_image

if TYPE_CHECKING:
    from firesight._pipeline import ScanSummary


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scan_arguments(parser)
    add = parser.add_argument
    add("--model", metavar="M", help="a file, folder or hub name (default: the bundled model)")
    add("--tile", action="store_true", help="also search overlapping tiles, for small plumes")
    add(
        "--tile-size",
        type=hardware.whole,
        metavar="PIXELS",
        help=f"the tiles' side; turns --tile on (default: {_core.DEFAULT_TILE})",
    )
    add("--nms", action="store_true", help="drop overlapping boxes of any class, as Nemo does")
    hardware.add_arguments(parser)


def add_scan_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sources", nargs="+", metavar="SOURCE", help="a picture, a video, a folder or a URL")
    add("--threshold", type=float, metavar="T", help="least score, 0 to 1 (default: the model's)")
    add("--timeout", type=float, metavar="SECONDS", help="how long a URL may stay silent")
    add("--ray", action="store_true", help="search on Ray Data: a local Ray, unless --ray-address")
    add("--ray-address", metavar="ADDRESS", help="a Ray cluster to join; turns --ray on")
    add("--workers", type=hardware.whole, metavar="N", help="Ray's (default: one a CPU or GPU)")
    add = parser.add_argument_group("output").add_argument
    add("--jsonl", metavar="FILE", help="write one line of JSON a frame; - is standard output")
    add("--csv", metavar="FILE", help="write one row a frame, with its best box")
    add("--coco", metavar="FILE", help="write COCO results, down to 0.01 unless --threshold")
    add("--annotations", metavar="FILE", help="the COCO file whose ids those results take")
    add("--draw", metavar="DIR", help="write annotated pictures and video there")
    add("-q", "--quiet", action="store_true", help="print errors only")


def run(options: argparse.Namespace) -> int:
    detector = load_detector(options.model, nms=options.nms, **hardware.settings(options))
    return scan(detector, options)


def scan(detector: Detector, options: argparse.Namespace) -> int:
    results = options.jsonl, options.csv, options.coco
    jsonl = "/dev/stdout" if options.jsonl == "-" else options.jsonl
    inputs = options.model, options.annotations, *options.sources
    check_outputs([jsonl, options.csv, options.coco], inputs, _core.OutputKind.DETECTIONS)
    out = sys.stderr if "/dev/stdout" in (jsonl, *results) else sys.stdout
    ray = options.ray or options.ray_address or options.workers is not None
    started = time.perf_counter()
    with Bars(disable=options.quiet or None) as bars:
        printer = _Printer(bars, None if options.quiet else out)
        try:
            summary = detector.scan(
                options.sources,
                threshold=options.threshold,
                tile=options.tile if options.tile_size is None else options.tile_size,
                jsonl=jsonl,
                csv=options.csv,
                coco=options.coco,
                annotations=options.annotations,
                draw=options.draw,
                timeout=options.timeout,
                cluster=Cluster(options.ray_address, options.workers) if ray else None,
                on_result=printer.add,
                progress=bars,
            )
        except KeyboardInterrupt:
            if not (any(results) or options.draw):
                raise
            raise KeyboardInterrupt("Unfinished files are kept as NAME.partial.EXT.") from None
    if not options.quiet:
        seconds = time.perf_counter() - started
        print(_summary(summary, detector, options.threshold, seconds), file=out)
        for path in (*results, options.draw if summary.frames else None):
            if path not in (None, "-"):
                print(f"Wrote {path}", file=out)
    return 1 if summary.errors else 0


def run_sample(options: argparse.Namespace) -> int:
    detector = load_detector()
    picture, _ = render_scene()
    found = detector.detect(picture)
    path = Path("out", "rendered-sample.jpg")
    write_image(path, found.draw(picture))
    print("No input was given, so this is a sample that firesight rendered itself, not a photo.")
    print(f"{found}\nWrote {path}\nFor your own pictures: firesight detect PHOTOS --draw out")
    return 0


class _Printer:
    """One line for each error, each picture with a box, and each run of video frames with one."""

    def __init__(self, bars: Bars, out: TextIO | None) -> None:
        self._bars = bars
        self._out = out
        self._last_flagged: tuple[str, int] | None = None

    def add(self, result: FrameResult) -> None:
        found = result.detections
        if found is None:
            self._bars.write(printable(f"error: {result.error}"), sys.stderr)
        if not found or self._out is None:
            return
        continues = self._last_flagged == (result.source, result.frame - 1)
        self._last_flagged = result.source, result.frame
        if continues:
            return
        when = "" if result.seconds is None else f" from {result.seconds:.1f} s"
        self._bars.write(printable(f"{result.source}{when}: {found}"), self._out)


def _summary(
    summary: "ScanSummary", detector: Detector, threshold: float | None, seconds: float
) -> str:
    names = detector.class_names
    what = names[0] if len(names) == 1 else "something"
    threshold = detector.threshold if threshold is None else threshold
    lines = [
        f"Found {what} in {summary.flagged} of {count(summary.frames, 'image')}: "
        f"{count(summary.boxes, 'box', 'es')} at threshold {threshold:.2f} "
        f"({seconds:.1f} s, {detector.device}, {detector.precision})."
        if summary.frames
        else "Nothing was searched."
    ]
    if summary.errors:
        lines.append(f"{count(summary.errors, 'input')} could not be read and may show {what}.")
    if summary.skipped:
        lines.append(f"Skipped {count(summary.skipped, 'file')}: hidden, or not pictures or video.")
    if summary.thumbnails:
        thumbnails = count(summary.thumbnails, "thumbnail")
        lines.append(f"Skipped {thumbnails}. A file or folder that you name is always searched.")
    return "\n".join(lines)
