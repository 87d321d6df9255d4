"""scene probe."""

import argparse
from pathlib import Path

from firesight import _core, _scene, scene
from firesight.base import _html
from firesight.base._progress import Bars
from firesight.cli.hardware import whole
from firesight.cli.scene.terminal import USUAL, say, settings_of, warn
from firesight.cli.text import check_outputs
from firesight.scene._probing import DEFAULT_ENCODER


def _declare_probe(parser: argparse.ArgumentParser) -> None:
    usual = _scene.ProbeOptions()
    add = parser.add_argument
    add("images", metavar="IMAGES", help="a folder with a folder of pictures for each class")
    add("--encoder", default=DEFAULT_ENCODER, metavar="NAME", help=f"or a folder ({USUAL})")
    add(
        "--fractions",
        nargs="+",
        type=float,
        default=usual.fractions,
        metavar="F",
        help=f"of the labels ({USUAL})",
    )
    add("--seeds", type=whole, default=usual.seeds, metavar="N", help=f"draws of each ({USUAL})")
    add("--seed", type=whole, default=usual.seed, metavar="N", help=USUAL)
    add("-C", dest="c", type=float, default=usual.c, help=f"the SVM's ({USUAL})")
    add("--threads", type=whole, default=usual.threads, metavar="N", help="default: all cores")
    add("--device", default="auto", help="for the encoder: auto, cpu, cuda, ...")
    add("--cache", metavar="FILE", help="default: ~/.cache/firesight/embeddings.sqlite")
    add("--out", type=Path, metavar="DIR", help="write probe.json and probe.html")


def _probe(options: argparse.Namespace) -> int:
    """test an image encoder, zero-shot and with a linear SVM"""
    if options.out:
        check_outputs([options.out / "probe.json", options.out / "probe.html"])
    encoder = scene.Encoder(options.encoder, device=options.device, cache=options.cache)
    settings = settings_of(options, "fractions", "seeds", "seed", "c", "threads")
    with Bars() as bars:
        report = scene.probe(options.images, encoder, progress=bars, **settings)
    say(repr(report))
    if report.left_out:
        warn(f"too small for the SVM, and left out: {', '.join(report.left_out)}")
    if options.out:
        _core.write_file(options.out / "probe.json", report.to_json().encode())
        page = _html.page(encoder.name, report._repr_html_())
        _core.write_file(options.out / "probe.html", page.encode())
        say(f"Wrote {options.out}")
    return 0


JOBS = {"probe": (_declare_probe, _probe)}
