"""From a few marks to a whole flame mask."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from firesight import _core
from firesight.flame._detector import Mask, as_rows
from firesight.media._images import Picture


def annotate(
    frame: Picture,
    *,
    flame: Sequence[ArrayLike] = (),
    background: Sequence[ArrayLike] = (),
    scribbles: Picture | None = None,
    radius: float = 2,
) -> Mask:
    """Each pixel takes the vote of the three marked pixels that are nearest in colour.

    A mark is a rectangle (x1, y1, x2, y2), or a stroke [(x, y), ...] of that `radius`. `scribbles`
    is a picture, blank or a copy of the frame, with green strokes on flame and blue on background.
    """
    marks = _core.Scribbles(as_rows(frame))
    if scribbles is not None:
        marks.add_picture(as_rows(scribbles))
    for is_flame, shapes in ((False, background), (True, flame)):
        for shape in shapes:
            numbers = np.asarray(shape, dtype=float)
            if numbers.shape == (4,):
                marks.add_box(numbers.tolist(), is_flame)
            elif numbers.shape[1:] == (2,):
                marks.add_stroke(numbers.tolist(), is_flame, radius)
            else:
                raise _core.UsageError(
                    "give a list of marks, each (x1, y1, x2, y2) or [(x, y), ...]"
                )
    return marks.label()


class Annotator:
    """Drag with the left button over flame, and with the right over background. `u` undoes.

    In a notebook, run `%matplotlib widget` first. The mask is shaded once both kinds are marked.
    """

    def __init__(self, frame: Picture, *, radius: float = 2) -> None:
        from firesight.base._plots import new_window

        self.frame = as_rows(frame)
        self._radius = radius
        self._strokes: list[tuple[bool, list[tuple[float, float]], Any]] = []
        self._drawing = False
        self.figure = new_window()
        self._axes = self.figure.subplots()
        self._axes.set_title("left button: flame, right button: background, u: undo")
        height, width = self.frame.shape[:2]
        self._picture = self._axes.imshow(self.frame, extent=(0, width, height, 0))
        self._axes.set_autoscale_on(False)
        connect = self.figure.canvas.mpl_connect
        connect("button_press_event", self._press)
        connect("motion_notify_event", self._move)
        connect("button_release_event", self._release)
        connect("key_press_event", self._key)

    @property
    def mask(self) -> Mask:
        flame = [points for is_flame, points, _ in self._strokes if is_flame]
        background = [points for is_flame, points, _ in self._strokes if not is_flame]
        return annotate(self.frame, flame=flame, background=background, radius=self._radius)

    def _press(self, event: Any) -> None:
        if event.inaxes is not self._axes or self.figure.canvas.widgetlock.locked():
            return  # outside the picture, or zooming
        is_flame = event.button == 1
        (line,) = self._axes.plot([], [], ".-", color="lime" if is_flame else "blue")
        self._strokes.append((is_flame, [], line))
        self._drawing = True
        self._move(event)

    def _move(self, event: Any) -> None:
        if self._drawing and event.inaxes is self._axes:
            _, points, line = self._strokes[-1]
            points.append((event.xdata, event.ydata))
            line.set_data(*zip(*points, strict=True))
            self.figure.canvas.draw_idle()

    def _release(self, event: Any) -> None:
        self._drawing = False
        try:
            self._picture.set_data(_core.tint(self.frame, self.mask))
        except _core.UsageError:  # one kind is still unmarked
            self._picture.set_data(self.frame)
        self.figure.canvas.draw_idle()

    def _key(self, event: Any) -> None:
        if event.key == "u" and self._strokes:
            self._strokes.pop()[2].remove()
            self._release(event)
