"""What the scene jobs share in reading options and printing."""

import argparse
import sys

from firesight.cli.text import printable

USUAL = "default: %(default)s"


def say(text: object) -> None:
    print("\n".join(map(printable, str(text).split("\n"))))


def warn(text: str) -> None:
    print(f"firesight: {printable(text)}", file=sys.stderr)


def settings_of(options: argparse.Namespace, *names: str) -> dict[str, object]:
    return {name: getattr(options, name) for name in names}
