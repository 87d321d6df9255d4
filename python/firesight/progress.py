"""Shows the library's progress reports as bars."""

from typing import Any, Self, TextIO

from firesight._core import Progress

_UNITS = {"train": "step", "list": "file"}
_UNITS |= {"read": "question", "ask": "request", "score": "reply", "probe": "fit", "import": "row"}


class Bars:
    """A progress callback. The training bar stays while short stages come and go beneath it.

    `disable` is tqdm's: None shows bars only on a terminal or in a notebook.
    """

    def __init__(self, disable: bool | None = None) -> None:
        from tqdm.auto import tqdm

        self._tqdm = tqdm
        self._disable = disable
        self._bars: dict[str, Any] = {}

    def __call__(self, progress: Progress) -> None:
        for stage in self._bars.keys() - {progress.stage, "train"}:
            self._bars.pop(stage).close()
        if progress.stage not in self._bars:
            self._bars[progress.stage] = self._tqdm(
                desc=progress.stage,
                initial=progress.done,
                total=progress.total or None,
                unit=_UNITS.get(progress.stage, "image"),
                leave=progress.stage == "train",
                disable=self._disable,
                dynamic_ncols=True,
                smoothing=0.01,
            )
        bar = self._bars[progress.stage]
        bar.total = progress.total or None
        bar.set_postfix_str(progress.detail, refresh=False)
        bar.update(progress.done - bar.n)

    def write(self, line: str, file: TextIO) -> None:
        """Prints a line without breaking a bar."""
        self._tqdm.write(line, file=file)
        file.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for bar in self._bars.values():
            bar.close()
