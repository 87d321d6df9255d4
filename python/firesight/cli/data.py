"""Check, convert, split and configure labelled images, and take frames from video."""

import argparse
import dataclasses
import json
from pathlib import Path
from typing import Any

from firesight import _core
from firesight.base._progress import Bars
from firesight.cli import hardware
from firesight.cli.text import check_outputs, count, printable
from firesight.data import _datasets

_LABELS = "COCO, CSV, data.yaml, or a YOLO or VOC folder"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    jobs = parser.add_subparsers(required=True, metavar="JOB")

    def job(name: str, run: object, text: str, writes: bool = True) -> Any:
        sub = jobs.add_parser(name, help=text, description=text)
        sub.set_defaults(job=run)
        if writes:
            sub.add_argument("data", metavar="DATA", help=_LABELS)
            sub.add_argument("out", type=Path, metavar="OUT", help="a new folder")
            sub.add_argument(
                "--images", metavar="DIR", help="where the pictures lie, if not nearby"
            )
            sub.add_argument("--split", metavar="NAME", help="take only this split of DATA")
            sub.add_argument("--to", choices=["coco", "yolo", "voc"], default="coco")
        return sub.add_argument

    add = job("check", _check, "count, and find bad boxes, bad images and leaks", writes=False)
    add("data", nargs="+", metavar="DATA", help=f"{_LABELS}; training sets first")
    add("--images", nargs="+", metavar="DIR", help="image folders: one for all, or one a file")
    add("--labels-only", action="store_true", help="open no picture")
    add("--json", metavar="FILE", help="write every problem and leak")

    job("convert", _convert, "write another format; OUT.json gets COCO labels without pictures")

    add = job("split", _split, "write train and val into OUT, with no scene on both sides")
    add("--share", type=float, default=0.2, help="of the images for val (default: %(default)s)")
    add("--by-image", action="store_true", help="ignore scenes, which lets them leak")
    add("--seed", type=hardware.natural, default=0, metavar="N")

    add = job("configure", _configure, "make one of Nemo's configurations")
    add("--config", required=True, choices=_datasets.CONFIGURATIONS)
    add("--negatives", metavar="DATA", help="images without boxes, such as a folder of pictures")
    add("--count", type=hardware.whole, metavar="N", help="empty images (default: 260, or all)")
    add("--collages", type=hardware.whole, metavar="N", help="default: 116")
    add("--merge", action="store_true", help="join touching boxes when folding classes")
    add("--seed", type=hardware.natural, default=0, metavar="N")

    add = job("frames", _frames, "take frames from video, without near repeats", writes=False)
    add("videos", nargs="+", metavar="VIDEO", help="files, or folders of them")
    add("out", metavar="OUT", help="a new folder")
    add("--every", type=float, metavar="SECONDS", help="default: 1")
    add(
        "--min-change", type=float, metavar="LEVELS", help="of some patch's brightness (default: 8)"
    )


def run(options: argparse.Namespace) -> int:
    with Bars() as bars:
        lines, status = options.job(options, bars)
    print(*map(printable, lines), sep="\n")
    return int(status)


def load_all(files: list[str], folders: list[str] | None) -> list[_core.Dataset]:
    if folders and len(folders) not in (1, len(files)):
        raise _core.UsageError(
            f"--images needs one folder, or one for each of the {len(files)} files"
        )
    return [
        _core.load_dataset(f, folders[i % len(folders)] if folders else None)
        for i, f in enumerate(files)
    ]


_Outcome = tuple[list[str], int]


def _load(options: argparse.Namespace) -> _core.Dataset:
    data = _core.load_dataset(options.data, options.images)
    return data.subset(options.split) if options.split else data


def _save(data: _core.Dataset, out: Path, options: argparse.Namespace, bars: Bars) -> list[str]:
    notes = data.notes | _datasets.save_dataset(data, out, options.to, progress=bars)
    sizes = f"{count(data.num_images, 'image')}, {count(data.num_boxes, 'box', 'es')}"
    return [f"Wrote {out}: {sizes}", *(f"  {note}: {number}" for note, number in notes.items())]


def _check(options: argparse.Namespace, bars: Bars) -> _Outcome:
    check_outputs([options.json], options.data)
    sets = load_all(options.data, options.images)
    found = _datasets.check_datasets(*sets, open_images=not options.labels_only, progress=bars)
    if options.json:
        content = {"version": 1} | dataclasses.asdict(found)
        _core.write_file(options.json, json.dumps(content, indent=1).encode())
    return found.lines(), 0 if found.clean else 1


def _convert(options: argparse.Namespace, bars: Bars) -> _Outcome:
    return _save(_load(options), options.out, options, bars), 0


def _split(options: argparse.Namespace, bars: Bars) -> _Outcome:
    parts = _datasets.split_dataset(
        _load(options), options.share, seed=options.seed, by_scene=not options.by_image
    )
    paths = [options.out / (name + ".json" * (options.to == "coco")) for name in ("train", "val")]
    if taken := [path for path in paths if path.exists()]:
        raise _core.UsageError(f"{taken[0]}: it would be overwritten")
    return [
        line
        for part, path in zip(parts, paths, strict=True)
        for line in _save(part, path, options, bars)
    ], 0


def _configure(options: argparse.Namespace, bars: Bars) -> _Outcome:
    names = ("negatives", "count", "collages", "merge", "seed")
    settings = {name: getattr(options, name) for name in names}
    data = _datasets.configure(_load(options), options.config, **settings)
    return _save(data, options.out, options, bars), 0


def _frames(options: argparse.Namespace, bars: Bars) -> _Outcome:
    given = {"every_seconds": options.every, "min_change": options.min_change}
    settings = {name: value for name, value in given.items() if value is not None}
    done = _datasets.extract_frames(options.videos, options.out, progress=bars, **settings)
    line = f"Wrote {done.written} of {count(done.frames, 'frame')} to {options.out}"
    line += f"; skipped {done.repeats} near repeats and {done.damaged} damaged."
    return [line, *(f"error: {error}" for error in done.errors)], int(
        bool(done.errors or done.damaged)
    )
