"""Train and score a grid of models and configurations, and print Nemo's Tables 6 to 8."""

import argparse
import sys

from firesight.base._progress import Bars
from firesight.cli import hardware
from firesight.cli.data import load_all
from firesight.cli.text import printable
from firesight.data._datasets import CONFIGURATIONS
from firesight.grid import benchmark


def add_arguments(parser: argparse.ArgumentParser) -> None:
    from firesight.nn._libtorch import BENCHMARK_MODELS, BenchmarkOptions

    usual = BenchmarkOptions()
    add = parser.add_argument
    add("train", metavar="TRAIN", help="labelled images; a share of their scenes picks checkpoints")
    add("val", metavar="VAL", help="labelled images that are only scored")
    add("--images", nargs="+", metavar="DIR", help="image folders: one for both, or one each")
    add("--negatives", metavar="DATA", help="images without boxes, for the configurations")
    add("--val-negatives", metavar="DATA", help="others, for the false positive rate")
    add("--sequences", nargs="+", default=[], metavar="DIR", help="FIgLib folders, for Table 8")
    add("--models", nargs="+", choices=BENCHMARK_MODELS, help="default: the paper's")
    configurations = " ".join(usual.configurations)
    add("--configs", nargs="+", choices=CONFIGURATIONS, help=f"default: {configurations}")
    add("--out", default="runs/benchmark", metavar="DIR", help="default: %(default)s")
    length = parser.add_mutually_exclusive_group().add_argument
    length("--minutes", type=float, metavar="N", help="train each for about this long")
    length("--epochs", type=float, metavar="N", help="or for this many epochs (default: train's)")
    add("--side", type=hardware.whole, metavar="PIXELS", help="default: 800 by up to 1333")
    add("--backbone", default="", choices=["resnet18", "resnet50", "resnet101"])
    add("--weights", help="the backbone's, as for train")
    for name in ("--batch-size", "--validations", "--seed"):
        add(name, type=hardware.natural, metavar="N", help="as for train")
    hardware.add_arguments(parser, ["fp32", "bf16"])


def run(options: argparse.Namespace) -> int:
    data, val = load_all([options.train, options.val], options.images)
    names = ("epochs", "weights", "batch_size", "validations", "seed")
    settings = {name: value for name in names if (value := getattr(options, name)) is not None}
    with Bars() as bars:
        try:
            result = benchmark(
                data,
                val,
                options.out,
                models=options.models,
                configurations=options.configs,
                negatives=options.negatives,
                val_negatives=options.val_negatives,
                sequences=options.sequences,
                minutes=options.minutes,
                backbone=options.backbone,
                side=options.side,
                progress=bars,
                on_cell=lambda cell: bars.write(f"{cell.name} is done.", sys.stderr),
                **settings | hardware.settings(options),
            )
        except KeyboardInterrupt:
            raise KeyboardInterrupt("The same command goes on from here.") from None
    print(*map(printable, str(result).split("\n")), sep="\n")
    print(printable(f"\nWrote benchmark.json and benchmark.html in {options.out}"))
    return 0
