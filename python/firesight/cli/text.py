"""Words for the terminal, and the checks that every command makes."""

import os
from collections.abc import Iterable

from firesight._core import UsageError


def printable(text: str) -> str:
    """Keeps a file or class name from steering the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def count(number: int, noun: str, plural: str = "s") -> str:
    return f"{number} {noun}{'' if number == 1 else plural}"


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str | None]) -> None:
    taken = {os.path.realpath(path) for path in inputs if path}
    for path in filter(None, outputs):
        if os.path.realpath(path) in taken:
            raise UsageError(f"{path}: this would overwrite an input or another output")
        taken.add(os.path.realpath(path))
