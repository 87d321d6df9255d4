"""How long after ignition fires are found."""

from __future__ import annotations

import dataclasses
import math
import os
from collections.abc import Iterable
from typing import Any

from firesight import _core
from firesight._core import Fire as Fire
from firesight.base import _html
from firesight.base._progress import OnProgress
from firesight.base._tables import Records, records
from firesight.detect._detector import Detector
from firesight.hub import StrPath
from firesight.metrics._reports import Result


@dataclasses.dataclass(frozen=True, repr=False)
class DetectionTimes(_core.TimeSummary, Result):
    """A miss counts against every share. The minutes leave misses out, or charge `miss_minutes`."""

    title = "Time to detection"
    fires: list[Fire]
    miss_minutes: float | None

    def __repr__(self) -> str:
        return "\n".join(f"{name:30}{value}" for name, value in self._rows())

    def to_numpy(self) -> Records:
        """A row for each fire, with NaN for None."""
        return records(self.fires, name=str, minutes=float, false_alarms=float)

    def to_dict(self) -> dict[str, Any]:
        return {"fires": self.fires, "miss_minutes": self.miss_minutes} | vars(self)

    def _repr_html_(self) -> str:
        end = 5 * (self.cdf[-1][0] // 5 + 1) if self.cdf else 5
        xs = [0.0, *(minutes for minutes, _ in self.cdf for _ in range(2)), end]
        ys = [0.0, 0.0, *(share for _, share in self.cdf for _ in range(2))]
        curve = _html.chart("Share found", "minutes from ignition", [("", xs, ys)], end)
        rows = [
            [name, "missed" if at is None else f"{at:.1f}", "-" if alarms is None else alarms]
            for name, at, alarms in self.fires
        ]
        return _html.table(["", ""], self._rows()) + curve + _html.table(Fire._fields, rows)

    def _rows(self) -> list[tuple[str, str]]:
        charged = self.miss_minutes is not None
        rule = f"a miss counts as {self.miss_minutes:g}" if charged else "misses left out"
        spread = "" if math.isnan(self.deviation) else f" ± {self.deviation:.2f}"
        minutes = f"{self.mean:.2f}{spread}, median {self.median:.3g} ({rule})"
        return [
            ("found", f"{self.found} of {len(self.fires)} ({self.found / len(self.fires):.1%})"),
            ("minutes", "-" if math.isnan(self.mean) else minutes),
            ("within 3 and 5 minutes", f"{self.within_3:.1%} and {self.within_5:.1%} of all fires"),
            (
                "false alarms before ignition",
                "not recorded" if self.false_alarms is None else str(self.false_alarms),
            ),
        ]


def time_to_detection(
    times: StrPath | Iterable[Fire | float | None],
    column: str = "minutes",
    *,
    miss_minutes: float | None = None,
) -> DetectionTimes:
    """From a CSV file's column, where ND is a miss; or from each fire's minutes, or None."""
    if isinstance(times, str | os.PathLike):
        fires = _core.load_times(times, column)
    else:
        fires = [t if isinstance(t, Fire) else Fire(str(i), t) for i, t in enumerate(times, 1)]
    summary = _core.summarise_times(fires, miss_minutes)
    return DetectionTimes(**vars(summary), fires=fires, miss_minutes=miss_minutes)


def time_sequences(
    detector: Detector,
    folders: Iterable[StrPath],
    *,
    threshold: float | None = None,
    progress: OnProgress = None,
) -> list[Fire]:
    """Each FIgLib folder's first frame with a box from ignition on, and such frames before it."""
    from firesight import _pipeline

    native = detector._native
    return [_pipeline.time_sequence(native, each, threshold, progress) for each in folders]
