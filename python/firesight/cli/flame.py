"""Find flame pixels by their colour: fit, detect and eval."""

import argparse
from pathlib import Path

import numpy as np

from firesight import _core
from firesight.base._progress import Bars
from firesight.cli import detect, hardware
from firesight.cli.text import check_outputs, printable
from firesight.flame._annotation import annotate
from firesight.flame._detector import FlameDetector, Mask, as_mask
from firesight.flame._evaluation import evaluate_flame
from firesight.media._images import Pixels, write_image

_SETTINGS = ("nu", "gamma", "background", "context", "min_area", "seed")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    jobs = parser.add_subparsers(required=True, metavar="JOB")

    fit = jobs.add_parser("fit", help="learn from one frame with a mask, scribbles or rectangles")
    fit.set_defaults(job=_fit)
    add = fit.add_argument
    add("source", metavar="SOURCE", help="a picture, or a video whose first frame is taken")
    add("--mask", metavar="PICTURE", help="bright where flame")
    add("--scribbles", metavar="PICTURE", help="green strokes on flame, blue on background")
    for kind in ("flame", "background"):
        box = {"nargs": "+", "action": "extend", "type": _rectangle, "metavar": "X1,Y1,X2,Y2"}
        add(f"--{kind}", dest=f"{kind}_boxes", default=[], help=f"rectangles of {kind}", **box)  # type: ignore[arg-type]
    add("--out", default="flame.safetensors", metavar="FILE", help="default: %(default)s")
    add("--save-mask", metavar="FILE.png", help="write the mask that was learnt from")
    _add_settings(fit)

    search = jobs.add_parser("detect", help="search pictures, folders, video and URLs")
    search.set_defaults(job=_detect, tile=False, tile_size=None)
    detect.add_scan_arguments(search)
    add = search.add_argument
    add("--model", default="flame.safetensors", metavar="FILE", help="default: %(default)s")
    add("--threads", type=hardware.whole, default=0, metavar="N", help="default: all cores")

    score = jobs.add_parser("eval", help="fit on frame 1 and test on the rest, beside baselines")
    score.set_defaults(job=_evaluate)
    add = score.add_argument
    add(
        "frames", metavar="FRAMES", help="a video, a folder of frames, or one with frames/, labels/"
    )
    add("masks", nargs="?", metavar="MASKS", help="a folder with a mask for each frame")
    add("--fps", type=float, metavar="F", help="for the real-time limit (default: the video's)")
    add("--out", type=Path, metavar="DIR", help="write frames.csv, curves.png, boundaries.png")
    _add_settings(score)


def run(options: argparse.Namespace) -> int:
    status: int = options.job(options)
    return status


def _add_settings(parser: argparse.ArgumentParser) -> None:
    usual = _core.FlameOptions()
    add = parser.add_argument_group("model").add_argument
    add("--nu", "--tau", type=float, metavar="N", help="share of flame pixels that may be left out")
    add("--gamma", type=float, metavar="G", help="detail of the boundary, for colours from 0 to 1")
    add("--one-class", dest="background", action="store_false", help="ignore the background")
    add("--no-context", dest="context", action="store_false", help="judge each pixel alone")
    add(
        "--min-area",
        type=hardware.whole,
        default=usual.min_area,
        metavar="PIXELS",
        help="of a region (default: %(default)s)",
    )
    add("--seed", type=hardware.natural, default=usual.seed, metavar="N", help="for drawing pixels")


def _settings(options: argparse.Namespace) -> dict[str, object]:
    return {name: getattr(options, name) for name in _SETTINGS}


def _rectangle(text: str) -> list[float]:
    try:
        x1, y1, x2, y2 = map(float, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not like 10,20,60,90") from None
    return [x1, y1, x2, y2]


def _marked(frame: Pixels, options: argparse.Namespace) -> Mask:
    if bool(options.mask) == bool(
        options.scribbles or options.flame_boxes or options.background_boxes
    ):
        raise _core.UsageError("give either --mask, or marks: --scribbles, --flame, --background")
    if options.mask:
        return as_mask(options.mask)
    if options.scribbles or options.background_boxes:
        marks = {"flame": options.flame_boxes, "background": options.background_boxes}
        return annotate(frame, scribbles=options.scribbles, **marks)
    options.background = False  # what lies outside the rectangles may be flame too
    scribbles = _core.Scribbles(frame)
    for box in options.flame_boxes:
        scribbles.add_box(box, True)
    return scribbles.flame


def _fit(options: argparse.Namespace) -> int:
    from firesight import _pipeline

    # A network is a model too, but may have taken days to train.
    if not (_core.may_replace(options.out) or _core.FlameDetector.is_stored_at(options.out)):
        raise _core.UsageError(f"{options.out}: it would be overwritten, and is no flame model")
    kinds = _core.OutputKind
    _core.check_outputs(
        [(options.out, kinds.MODEL), (options.save_mask or "", kinds.PICTURE)],
        [*filter(None, [options.source, options.mask, options.scribbles])],
    )
    frame = _pipeline.first_frame(options.source)
    mask = _marked(frame, options)
    detector = FlameDetector.fit(frame, mask, **_settings(options))  # type: ignore[arg-type]
    detector.save(options.out)
    if options.save_mask:
        write_image(options.save_mask, np.dstack([mask * np.uint8(255)] * 3))
    found = detector.find(frame).area_ratio
    print(f"Learnt from the {mask.mean():.2%} of the frame that is flame, and finds {found:.2%}.")
    print(printable(f"Use it with: firesight flame detect VIDEO --model {options.out} --draw out"))
    return 0


def _detect(options: argparse.Namespace) -> int:
    return detect.scan(FlameDetector.load(options.model, threads=options.threads), options)


def _evaluate(options: argparse.Namespace) -> int:
    frames, masks = options.frames, options.masks
    if masks is None:
        frames, masks = Path(frames, "frames"), Path(frames, "labels")
        if not masks.is_dir():
            raise _core.UsageError("name the folder of masks too")
    if options.out:
        from firesight.base._plots import to_png  # before the work, in case matplotlib is missing

        names = "frames.csv", "curves.png", "boundaries.png"
        check_outputs([options.out / name for name in names], [frames])
    with Bars() as bars:
        report = evaluate_flame(frames, masks, fps=options.fps, progress=bars, **_settings(options))
    print(f"Fitted on the first frame, and tested on {len(report.true_area)} more.\n{report}")
    if options.out:
        _core.write_file(options.out / "frames.csv", report.to_csv().encode())
        _core.write_file(options.out / "curves.png", to_png(report.plot_curves()))
        _core.write_file(options.out / "boundaries.png", to_png(report.plot_boundaries()))
        print(printable(f"Wrote {options.out}"))
    return 0
