"""Train a detector on labelled images. The same command again resumes."""

import argparse
import sys
import time
from typing import TYPE_CHECKING

from firesight._core import Progress, UsageError
from firesight.base._progress import Bars
from firesight.cli import hardware
from firesight.cli.data import load_all
from firesight.cli.text import printable
from firesight.data._datasets import CONFIGURATIONS
from firesight.nn import _process_group
from firesight.nn._training import train

if TYPE_CHECKING:
    from firesight._nn import Architecture

_FORMS = ["light", "standard", "faster-rcnn", "detr", "detr-smoke", "detr-density"]
_LAYOUT = {
    "short_side": "images are scaled to at most this",
    "long_side": "and to at most this",
    "queries": "DETR's",
    "encoder_layers": "DETR's; may be 0",
    "decoder_layers": "DETR's",
}
_SETTINGS = {
    "epochs": "an epoch draws as many samples as there are images",
    "batch_size": "samples in a step, over all processes",
    "learning_rate": "AdamW's peak rate",
    "backbone_rate": "the backbone's rate, as a share of that",
    "weight_decay": "AdamW's weight decay",
    "max_gradient_norm": "gradients are clipped to this",
    "frozen_stages": "ResNet stages that stay fixed beside the stem; -1 trains all",
    "seed": "decides the first weights and every sample",
    "validations": "how many times to validate",
    "hold_out": "without --val, the share set aside by scene",
    "max_false_alarm_rate": "the share of each validation set's empty images that may be flagged",
    "keep": "the share of --start's weights in the best model",
    "checkpoint_seconds": "the most work that a kill can lose",
}
_AUGMENTATION = {
    "zoom": "scale varies by up to this factor",
    "colour": "strength of colour changes",
    "mosaic": "share of samples made of four images",
    "blend": "share of samples seen through an image without boxes",
    "paired": "share of samples with an earlier frame, for a model that takes one",
    "plumes": "share of fixed cameras' empty frames that get a rendered plume",
    "transplants": "and that get a real plume from another frame",
    "weather": "share of images that get cloud shadows, and fog if they are empty",
    "mining": "share of cuts aimed at the false alarms of the model given with --start",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    from firesight.nn._libtorch import TrainOptions

    add = parser.add_argument
    add("data", nargs="+", metavar="DATA", help="COCO, CSV, YOLO or VOC; empty images count too")
    add("--val", nargs="+", default=[], metavar="DATA", help="default: a share of the above")
    add("--images", nargs="+", metavar="DIR", help="image folders: one for all, or one a file")
    add("--config", choices=CONFIGURATIONS, help="train on this configuration of Nemo's")
    add("--negatives", metavar="DATA", help="images without boxes, for the configuration")
    add("--out", default="runs/train", metavar="DIR", help="for checkpoints (default: %(default)s)")
    add("--dataset-weights", nargs="+", type=float, default=[], metavar="W", help="one a file")
    add("-q", "--quiet", action="store_true", help="print errors only")

    add = parser.add_argument_group("model").add_argument
    add("--form", choices=_FORMS, help="light and standard are RetinaNets (default: light)")
    add("--backbone", choices=["resnet18", "resnet50", "resnet101"], help="default: the form's")
    add("--reference", action="store_true", help="the light form also looks at an earlier frame")
    add("--voting", action="store_true", help="a RetinaNet averages the boxes that it suppresses")
    add("--dc5", action="store_true", help="dilate the last stage of DETR's backbone")
    for name, meaning in _LAYOUT.items():
        add("--" + name.replace("_", "-"), type=hardware.whole, metavar="N", help=meaning)
    add("--weights", default="auto", help="the backbone's: imagenet, none, a hub name or a path")
    add("--transfer", metavar="MODEL", help="a detector of other classes (DETR's default: COCO's)")
    add("--start", metavar="MODEL", help="fine-tune this model instead; 'bundled' is the smoke one")

    defaults = TrainOptions()
    for title, settings, owner in (
        ("training", _SETTINGS, defaults),
        ("augmentation", _AUGMENTATION, defaults.augment),
    ):
        add = parser.add_argument_group(title).add_argument
        for name, meaning in settings.items():
            default = getattr(owner, name)
            usual = "the network's" if default is None else f"{default:g}"
            kind = float if default is None else type(default)
            flag, text = "--" + name.replace("_", "-"), f"{meaning} (default: {usual})"
            add(flag, type=kind, default=default, metavar="N", help=text)
    add("--crop-sizes", nargs="+", type=int, default=[], metavar="N", help="the samples' sides")
    hardware.add_arguments(parser, ["fp32", "bf16"])


def run(options: argparse.Namespace) -> int:
    quiet = options.quiet or not _process_group.leads()
    sets = load_all(options.data + options.val, options.images)
    for file, data in zip(options.data + options.val, sets, strict=True):
        for note, number in ({} if quiet else data.notes).items():
            print(printable(f"{file}: {note}: {number}"), file=sys.stderr)
    names = [*_SETTINGS, *_AUGMENTATION, "dataset_weights", "crop_sizes"]
    with _Log(quiet) as log:
        try:
            result = train(
                sets[: len(options.data)],
                options.out,
                val=sets[len(options.data) :],
                configuration=options.config,
                negatives=options.negatives,
                architecture=_architecture(options),
                weights=None if options.weights == "none" else options.weights,
                transfer=options.transfer,
                start=options.start,
                progress=log,
                **{name: getattr(options, name) for name in names},
                **hardware.settings(options),
            )
        except KeyboardInterrupt:
            raise KeyboardInterrupt("The same command goes on from here.") from None
    if quiet:
        return 0
    if result.resumed_at:
        print(f"Resumed at step {result.resumed_at} of {result.steps}.")
    if result.flat_boxes:
        print(f"Boxes left out for having no area: {result.flat_boxes}")
    print("   step   loss     AP   AP50   AP33  threshold")
    for row in result.history:
        mark = "  best" if row.step == result.best_validation.step else ""
        scores = "".join(f"{value:7.3f}" for value in (row.loss, row.ap, row.ap50, row.ap33))
        print(f"{row.step:7}{scores}{row.threshold:11.3f}{mark}")
    print(f"Use it with: firesight detect PHOTOS --model {result.best}")
    return 0


def _architecture(options: argparse.Namespace) -> "Architecture | None":
    from firesight.nn._libtorch import Architecture

    changes = {name: value for name in _LAYOUT if (value := getattr(options, name)) is not None}
    changes |= {name: True for name in ("reference", "voting") if getattr(options, name)}
    changes |= {"dilated": True} if options.dc5 else {}
    if not (options.form or options.backbone or changes):
        return None
    if options.transfer and not options.form:
        raise UsageError("give --form too, to change the layout of a transfer")
    shape = Architecture(options.form or "light", options.backbone or "")
    if shape.network != "detr" and changes.keys() - {
        "short_side",
        "long_side",
        "reference",
        "voting",
    }:
        raise UsageError("queries, layers and --dc5 need a DETR: give --form")
    for name, value in changes.items():
        setattr(shape, name, value)
    return shape


class _Log(Bars):
    """Bars on a terminal, and one line for each hundredth of the run in a log file."""

    def __init__(self, quiet: bool) -> None:
        super().__init__(disable=quiet or None)
        self._quiet = quiet
        self._lines = not quiet and not sys.stderr.isatty()
        self._first: tuple[int, float] | None = None
        self._percent = -1

    def __call__(self, progress: Progress) -> None:
        if progress.stage == "transfer" and not self._quiet:
            self.write(f"Transfer: {progress.detail}", sys.stderr)
            return
        super().__call__(progress)
        if not self._lines or progress.stage != "train":
            return
        self._first = self._first or (progress.done, time.monotonic())
        percent = 100 * progress.done // progress.total
        if percent == self._percent:
            return
        self._percent = percent
        from tqdm import tqdm

        step, started = self._first
        line = tqdm.format_meter(
            progress.done,
            progress.total,
            time.monotonic() - started,
            ncols=0,
            prefix="train",
            unit="step",
            postfix=progress.detail,
            initial=step,
        )
        print(line, file=sys.stderr, flush=True)
