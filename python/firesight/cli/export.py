"""Convert a model between firesight, transformers and torchvision."""

import argparse
from pathlib import Path

from firesight._core import OutputKind, UsageError, is_placeholder, may_replace
from firesight.cli.text import check_outputs, printable
from firesight.media._images import read_image
from firesight.nn._models import load_model

_CALIBRATION_PICTURES = 48


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a file (.safetensors or .pth), a folder or a hub name")
    add("out", type=Path, metavar="OUT", help="a .safetensors file; for transformers, a folder")
    add("--to", choices=["firesight", "transformers", "torchvision"], default="firesight")
    add("--calibrate", nargs="+", metavar="PICTURE", help="typical pictures, to check int8 on")
    add = parser.add_argument_group("what an imported file may leave unsaid").add_argument
    add("--classes", nargs="+", type=_class, default=[], metavar="ID=NAME", help="e.g. 1=smoke")
    add("--dc5", action=argparse.BooleanOptionalAction, help="whether a DETR is dilated")


def run(options: argparse.Namespace) -> int:
    target = options.out / "model.safetensors" if options.to == "transformers" else options.out
    if not may_replace(target):
        raise UsageError(f"{target}: it would be overwritten; export to another place")
    check_outputs([target], [options.model, *(options.calibrate or [])], OutputKind.MODEL)
    if options.calibrate and options.to != "firesight":
        raise UsageError("only firesight's own file holds a calibration")
    model = load_model(options.model, classes=dict(options.classes), dilated=options.dc5)
    if options.calibrate:
        step = -(-len(options.calibrate) // _CALIBRATION_PICTURES)
        model.calibrate([read_image(path) for path in options.calibrate[::step]])
    if options.to == "transformers":
        model.export_transformers(options.out)
    elif options.to == "torchvision":
        model.export_torchvision(options.out)
    else:
        model.save(options.out)
    names = ", ".join(name for name in model.class_names if not is_placeholder(name))
    shape = model.architecture
    print(printable(f"Wrote {options.out}: {shape.network} on {shape.backbone}, for {names}"))
    return 0


def _class(text: str) -> tuple[int, str]:
    number, _, name = text.partition("=")
    if not (number.isdecimal() and len(number) < 9 and name):
        raise argparse.ArgumentTypeError(f"{text!r} is not like 1=smoke")
    return int(number), name
