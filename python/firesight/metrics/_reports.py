"""A detector's figures as a table, as JSON and as a page."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from firesight import _core
from firesight._core import Estimate as Estimate
from firesight.base import _html
from firesight.base._tables import Records, Tabular, records
from firesight.hub import StrPath

_JSON_VERSION = 1
_MOST_CLASSES = 7


class Result(Tabular):
    """What every result can do, given `to_dict`, `to_numpy` and `_repr_html_`."""

    title = ""

    def to_dict(self) -> dict[str, Any]:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        raise NotImplementedError

    def save_json(self, path: StrPath) -> None:
        content = _plain({"version": _JSON_VERSION} | self.to_dict())
        _core.write_file(path, (json.dumps(content, indent=1, allow_nan=False) + "\n").encode())

    def save_html(self, path: StrPath) -> None:
        _core.write_file(path, _html.page(self.title, self._repr_html_()).encode())


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(_core.Comparison, Result):
    """The second model's figures less the first's, on the same resamplings of the scenes."""

    title = "Second model less the first"

    def __repr__(self) -> str:
        return self.text

    def to_numpy(self) -> Records:
        """A row for each of `metrics`."""
        return _metric_records(self.metrics)

    def to_dict(self) -> dict[str, Any]:
        return {"difference": self.metrics}

    def _repr_html_(self) -> str:
        return _metric_table(self.metrics, "+")


@dataclass(frozen=True, eq=False, repr=False)
class Report(_core.Report, Result):
    """docs/evaluation.md defines each figure."""

    title = "Detection report"
    truth: _core.Dataset
    settings: dict[str, float]
    comparison: Comparison | None

    def __repr__(self) -> str:
        return self.text

    def to_numpy(self) -> Records:
        """A row for each of `metrics`."""
        return _metric_records(self.metrics)

    def to_dict(self) -> dict[str, Any]:
        files, classes = self.truth.file_names, self.truth.class_names

        def listed(mistakes: list[_core.Mistake]) -> list[dict[str, Any]]:
            return [
                {"file": files[image], "label": classes[label], "xyxy": xyxy, "score": score}
                for image, label, xyxy, score in mistakes
            ]

        fields = [
            "settings",
            "positive_images",
            "negative_images",
            "scenes",
            "metrics",
            "sweep",
            "confusion",
        ]
        return (
            {name: getattr(self, name) for name in fields}
            | {"classes": classes, "coco": _core.coco_figures(self.coco), "notes": self.notes}
            | {"misses": listed(self.misses), "false_alarms": listed(self.false_alarms)}
            | (self.comparison.to_dict() if self.comparison else {})
        )

    def _repr_html_(self) -> str:
        parts = [_html.tag("p", self.text.partition("\n")[0]), _metric_table(self.metrics)]
        parts += [_html.tag("p", f"{note}: {count}") for note, count in self.notes.items()]
        parts += [
            _html.tag("h2", "COCO"),
            _html.coco_table(self.coco),
            self._curves(),
            self._sweep(),
        ]
        parts += [_html.tag("h2", "Confusion"), _html.table(*self._confusion())]
        if self.comparison:
            parts += [_html.tag("h2", self.comparison.title), self.comparison._repr_html_()]
        for title, mistakes in (("misses", self.misses), ("false alarms", self.false_alarms)):
            parts += [_html.tag("h2", f"The worst {title}")]
            parts += [
                _html.tag("p", "Red is the mistake, and green a true box." if mistakes else "None.")
            ]
            parts += map(self._picture, mistakes)
        return "".join(parts)

    def _classes(self) -> list[tuple[int, str]]:
        return [(i, n) for i, n in enumerate(self.truth.class_names) if not _core.is_placeholder(n)]

    def _confusion(self) -> tuple[list[object], list[list[object]]]:
        used = [
            (i, n)
            for i, n in self._classes()
            if any(self.confusion[i]) or any(row[i] for row in self.confusion)
        ]
        columns, rows = [*used, (-1, "missed")], [*used, (-1, "nothing")]
        cells = [[name, *(self.confusion[i][j] for j, _ in columns)] for i, name in rows]
        return ["true \\ found", *(name for _, name in columns)], cells

    def _curves(self) -> str:
        precision, recall = self.coco.precision[..., 0, -1], np.linspace(0, 1, 101).tolist()
        scored = [(i, name) for i, name in self._classes() if precision[0, 0, i] >= 0]
        if not scored:
            return ""
        mean = precision[..., [i for i, _ in scored]].mean(2)
        lines = [("IoU 0.5", recall, mean[0]), ("IoU 0.75", recall, mean[5])]
        if 1 < len(scored) <= _MOST_CLASSES - 2:
            lines += [(f"{name}, IoU 0.5", recall, precision[0, :, i]) for i, name in scored]
        return _html.chart("Precision", "recall", lines)

    def _sweep(self) -> str:
        thresholds, *columns = zip(*self.sweep, strict=True)
        names = ["box precision", "box recall", "frame accuracy", "false-positive rate", "F1"]
        lines = [(name, thresholds, column) for name, column in zip(names, columns, strict=False)]
        return _html.chart("By threshold", "threshold", lines)

    def _picture(self, mistake: _core.Mistake) -> str:
        name = self.truth.class_names[mistake.label]
        caption = f"{self.truth.file_name(mistake.image)}: {name}, score {mistake.score:.2f}"
        outlines = [_html.Outline(xyxy, "lime") for xyxy, _ in self.truth.boxes(mistake.image)]
        outlines += [_html.Outline(mistake.xyxy, "red")]
        return _html.labelled_picture(self.truth, mistake.image, outlines, caption, mistake.xyxy)


def _interval(each: Estimate, sign: str) -> str:
    return "" if math.isnan(each.low) else f"{each.low:{sign}.3f} to {each.high:{sign}.3f}"


def _metric_records(metrics: dict[str, Estimate]) -> Records:
    rows = ((name, *each) for name, each in metrics.items())
    return records(rows, metric=str, value=float, low=float, high=float)


def _metric_table(metrics: dict[str, Estimate], sign: str = "") -> str:
    rows = [[name, each.value, _interval(each, sign)] for name, each in metrics.items()]
    return _html.table(["", "value", "interval"], rows)


def _plain(value: Any) -> Any:
    """For JSON: named tuples become objects, and NaN becomes null."""
    value = value._asdict() if hasattr(value, "_asdict") else value
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return None if isinstance(value, float) and math.isnan(value) else value
