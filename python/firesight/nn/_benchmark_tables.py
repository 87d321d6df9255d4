"""A benchmark's figures, laid out as Nemo's Tables 6 to 8."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from firesight import _core
from firesight.base import _html
from firesight.base._tables import Records, records
from firesight.metrics._detection_times import Fire, time_to_detection
from firesight.metrics._reports import Estimate, Result

Table = tuple[str, list[list[str]]]  #: A title, and rows of which the first is the header.


class Cell(NamedTuple):
    model: str
    configuration: str
    steps: int
    threshold: float
    metrics: dict[str, Estimate]
    fires: list[Fire]

    @property
    def name(self) -> str:
        return f"{self.model}-{self.configuration}"


@dataclass(frozen=True, repr=False)
class Benchmark(Result):
    title = "Benchmark"
    cells: list[Cell]

    def __repr__(self) -> str:
        return "\n\n".join(f"{title}\n{_aligned(rows)}" for title, rows in self._tables())

    def to_numpy(self) -> Records:
        """A row for each cell and metric."""
        rows = ((*c[:4], name, *each) for c in self.cells for name, each in c.metrics.items())
        cell = {"model": str, "configuration": str, "steps": int, "threshold": float}
        return records(rows, **cell, metric=str, value=float, low=float, high=float)

    def to_dict(self) -> dict[str, Any]:
        return {"cells": [cell._asdict() for cell in self.cells]}

    def _repr_html_(self) -> str:
        return "".join(
            _html.tag("h2", t) + _html.table(rows[0], rows[1:]) for t, rows in self._tables()
        )

    def _tables(self) -> list[Table]:
        single = [cell for cell in self.cells if _core.is_single_class(cell.configuration)]
        density = [cell for cell in self.cells if not _core.is_single_class(cell.configuration)]
        units = "in percent, with 95% intervals over scenes beneath"
        tables = [
            (f"Table 6. Smoke, {units}", _scores(single)),
            (f"Table 7. Smoke density, {units}", _scores(density)),
            ("Table 8. Minutes from ignition to the first frame with a box", _times(self.cells)),
        ]
        return [table for table in tables if table[1]]


def _number(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:.1f}"


def _span(low: float, high: float) -> str:
    return "" if math.isnan(low) else f"{low:.0f}-{high:.0f}"


def _scores(cells: list[Cell]) -> list[list[str]]:
    rows = [["", "steps", *cells[0].metrics]] if cells else []
    for cell in cells:
        figures = cell.metrics.values()
        rows.append([cell.name, str(cell.steps), *(_number(100 * each.value) for each in figures)])
        rows.append(["", "", *(_span(100 * each.low, 100 * each.high) for each in figures)])
    return rows


def _times(cells: list[Cell]) -> list[list[str]]:
    if not cells or not cells[0].fires:
        return []
    rows = [["", *(cell.name for cell in cells)]]
    for same in zip(*(cell.fires for cell in cells), strict=True):
        rows.append(
            [same[0].name, *("N.D." if f.minutes is None else f"{f.minutes:.0f}" for f in same)]
        )
    times = [time_to_detection(cell.fires) for cell in cells]
    return [
        *rows,
        ["found", *(f"{each.found}/{len(each.fires)}" for each in times)],
        ["mean ± sd of those", *(f"{_number(t.mean)} ± {_number(t.deviation)}" for t in times)],
        ["95% interval of the mean", *(_span(*each.mean_interval) for each in times)],
        ["frames flagged before ignition", *(str(each.false_alarms) for each in times)],
    ]


def _aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        " ".join(
            [
                first.ljust(widths[0]),
                *(c.rjust(w + 1) for c, w in zip(rest, widths[1:], strict=True)),
            ]
        ).rstrip()
        for first, *rest in rows
    )
