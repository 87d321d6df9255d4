"""Words for the terminal, and the checks that every command makes."""

from collections.abc import Iterable

from firesight import _core
from firesight._core import OutputKind
from firesight.hub import StrPath


def printable(text: str) -> str:
    """Keeps a file or class name from steering the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def count(number: int, noun: str, plural: str = "s") -> str:
    return f"{number} {noun}{'' if number == 1 else plural}"


def check_outputs(
    outputs: Iterable[StrPath | None],
    inputs: Iterable[StrPath | None] = (),
    kind: OutputKind = OutputKind.REPORT,
) -> None:
    """Refuses before the work what would be refused after it, and any output that is an input."""
    _core.check_outputs([(path, kind) for path in outputs if path], [*filter(None, inputs)])
