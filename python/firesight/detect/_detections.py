"""The boxes of one picture, of a list of pictures, and of a scan."""

from __future__ import annotations

import os
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from firesight import _core
from firesight._core import Error
from firesight.base import _html
from firesight.base._tables import Records, Tabular, optional, records, records_html
from firesight.media._images import Picture, Pixels, read_image, to_native

if TYPE_CHECKING:
    import supervision

CORNERS: dict[str, type] = dict.fromkeys(("x1", "y1", "x2", "y2"), float)

_BOX: dict[str, type] = {**CORNERS, "score": float, "label": int, "class_name": str}
_NO_BOX = (None, None, None, None, None, -1, None)


@dataclass(frozen=True, eq=False)
class Detections(_core.Detections, Tabular):
    """One picture's boxes, highest score first."""

    class_names: list[str]  #: What `labels` index.

    def __len__(self) -> int:
        return len(self.scores)

    def __str__(self) -> str:
        rows = (
            f"{self.class_names[label]} {score:.2f} at {[round(value) for value in box]}"
            for box, score, label in self._rows()
        )
        return ", ".join(rows) or "no boxes"

    def __repr__(self) -> str:
        return f"Detections({self})"

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_origin"}

    def draw(self, picture: Picture) -> Pixels:
        """A copy of the picture with these boxes on it."""
        from firesight import _pipeline

        return _pipeline.draw(to_native(picture), self._rows(), self.class_names)

    def to_numpy(self) -> Records:
        """A row for each box."""
        return records(self._table_rows(), **_BOX)

    def to_supervision(self) -> supervision.Detections:
        found: supervision.Detections = optional("supervision").Detections(
            xyxy=self.xyxy.copy(),
            confidence=self.scores.copy(),
            class_id=self.labels.copy(),
            data={"class_name": np.array(self.class_names, dtype=str)[self.labels]},
        )
        return found

    def _repr_html_(self) -> str:
        table = records_html(self.to_numpy()) if self else _html.tag("p", "No boxes.")
        return self._figure(self._picture(), "", _html.WIDE) + table

    def _seen_in(self, picture: Picture) -> Self:
        """Notes where the picture is, to show it. Results are kept by the million, so they hold no
        pixels alive: only a path, or a weak reference.
        """
        if isinstance(picture, str | os.PathLike):
            vars(self)["_origin"] = picture
        elif hasattr(picture, "__weakref__") or isinstance(picture, np.ndarray):
            vars(self)["_origin"] = weakref.ref(picture)
        return self

    def _picture(self) -> Pixels | None:
        """A URL is not fetched again, as a camera would give another frame."""
        origin = vars(self).get("_origin")
        try:
            if isinstance(origin, str | os.PathLike):
                return read_image(origin) if Path(origin).is_file() else None
            picture = None if origin is None else origin()
            return None if picture is None else read_image(picture)
        except (Error, OSError, ValueError):  # damaged or closed since, or on a GPU
            return None

    def _figure(self, pixels: Pixels | None, caption: str, width: int = _html.NARROW) -> str:
        outlines = [
            _html.Outline(box, "red", f"{self.class_names[label]} {score:.2f}")
            for box, score, label in self._rows()
        ]
        return "" if pixels is None else _html.picture(pixels, outlines, caption, width)

    def _rows(self) -> list[tuple[list[float], float, int]]:
        columns = self.xyxy.tolist(), self.scores.tolist(), self.labels.tolist()
        return list(zip(*columns, strict=True))

    def _table_rows(self) -> list[tuple[Any, ...]]:
        return [(*box, score, label, self.class_names[label]) for box, score, label in self._rows()]


class DetectionsList(list[Detections], Tabular):
    """What `detect` gives for a list of pictures."""

    def to_numpy(self) -> Records:
        """A row for each box. `picture` is the place in the list."""
        rows = ((i, *row) for i, found in enumerate(self) for row in found._table_rows())
        return records(rows, picture=int, **_BOX)

    def to_supervision(self) -> list[supervision.Detections]:
        return [found.to_supervision() for found in self]

    def _repr_html_(self) -> str:
        named = [(f"picture {i}", found) for i, found in enumerate(self)]
        return _gallery(named, "pictures") + records_html(self.to_numpy())


@dataclass(frozen=True)
class FrameResult(_core.FrameResult):
    """One picture or video frame of a scan.

    `source` is a path, or a URL without its secrets. `frame` counts a video's frames, and `seconds`
    is their time. `size` is the width and height, where the frame was read. From a FlameDetector,
    `area_ratio` is the share of flame pixels.
    """

    detections: Detections | None  #: None, and never empty, where the frame could not be read.

    def _repr_html_(self) -> str:
        return Scan([self])._repr_html_()


class Scan(list[FrameResult], Tabular):
    """What `collect` gives: every picture and frame, in order."""

    def to_numpy(self) -> Records:
        """A row for each box. A frame without any, or with an `error`, has one with label -1."""
        where = {"source": str, "frame": int, "seconds": float}
        return records(self._table_rows(), **where, **_BOX, area_ratio=float, error=str)

    def to_supervision(self) -> list[supervision.Detections | None]:
        """None where a frame could not be read."""
        found = (each.detections for each in self)
        return [None if each is None else each.to_supervision() for each in found]

    def _table_rows(self) -> Iterator[tuple[Any, ...]]:
        for each in self:
            for box in each.detections._table_rows() if each.detections else [_NO_BOX]:
                yield each.source, each.frame, each.seconds, *box, each.area_ratio, each.error

    def _repr_html_(self) -> str:
        read = [(each.source, each.detections) for each in self if each.detections is not None]
        errors = records(([each.error] for each in self if each.error), unreadable=str)
        table = records_html(self.to_numpy()[["source", "frame", *_BOX]])
        return _gallery(read, "frames") + records_html(errors) * bool(len(errors)) + table


def _gallery(named: Sequence[tuple[str, Detections]], unit: str) -> str:
    """The pictures with the surest boxes."""
    flagged = [(name, found) for name, found in named if found]
    flagged.sort(key=lambda each: -each[1].scores.max())
    figures = (found._figure(found._picture(), name) for name, found in flagged[: _html.GALLERY])
    return _html.tag("p", f"Boxes in {len(flagged)} of {len(named)} {unit}.") + "".join(figures)
