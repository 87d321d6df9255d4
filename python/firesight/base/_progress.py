"""Shows the library's progress reports as bars."""

import sys
from collections.abc import Callable
from typing import Any, Self, TextIO, TypeAlias

from firesight._core import Progress

OnProgress: TypeAlias = Callable[[Progress], object] | None

_UNITS = {"train": "step", "time": "step", "list": "file"}
_UNITS |= {"read": "question", "ask": "request", "score": "reply", "probe": "fit", "import": "row"}


class Bars:
    """A progress callback. The training bar stays while short stages come and go beneath it.

    With `disable` None, bars show only on a terminal or in a notebook.
    """

    def __init__(self, disable: bool | None = None) -> None:
        seen = sys.stderr.isatty() or "ipykernel" in sys.modules
        self._disable = not seen if disable is None else disable
        self._bars: dict[str, Any] = {}

    def __call__(self, progress: Progress) -> None:
        if self._disable:
            return
        from tqdm.auto import tqdm

        for stage in self._bars.keys() - {progress.stage, "train"}:
            self._bars.pop(stage).close()
        if progress.stage not in self._bars:
            self._bars[progress.stage] = tqdm(
                desc=progress.stage,
                initial=progress.done,
                total=progress.total or None,
                unit=_UNITS.get(progress.stage, "image"),
                leave=progress.stage == "train",
                dynamic_ncols=True,
                smoothing=0.01,
            )
        bar = self._bars[progress.stage]
        bar.total = progress.total or None
        bar.set_postfix_str(progress.detail, refresh=False)
        bar.update(progress.done - bar.n)

    def write(self, line: str, file: TextIO) -> None:
        """Prints a line without breaking a bar."""
        write = next(iter(self._bars.values())).write if self._bars else print
        write(line, file=file)
        file.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for bar in self._bars.values():
            bar.close()
