"""The watcher's logic over stored sequences."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, get_type_hints

from firesight import _core
from firesight._core import Dataset, ReplaySummary, UsageError
from firesight.base import _html
from firesight.base._progress import OnProgress
from firesight.base._settings import apply_settings
from firesight.base._tables import Records, Tabular, records, records_html
from firesight.data._datasets import Labels, as_dataset
from firesight.detect._detector import Detector
from firesight.detect._loading import load_detector
from firesight.hub import StrPath

if TYPE_CHECKING:
    from firesight._watch import Camera, ConfirmOptions, Recording


class Sweep(dict[float, ReplaySummary], Tabular):
    """A summary for each threshold."""

    def to_numpy(self) -> Records:
        rows = ((threshold, *summary) for threshold, summary in self.items())
        return records(rows, threshold=float, **get_type_hints(ReplaySummary))


@dataclass(frozen=True, eq=False)
class Replay(_core.Replay, Tabular):
    """What the watcher would have made of some sequences."""

    _recordings: list[Recording] = field(repr=False)
    _options: ConfirmOptions = field(repr=False)
    _plumes: Dataset | None = field(repr=False)

    @property
    def false_alerts(self) -> int:
        return self.summary.false_alerts

    def sweep(self, thresholds: Iterable[float] | None = None) -> Sweep:
        """What other thresholds, by default 0.1 to 0.9, would have given without a new search."""
        from firesight import _watch

        tried = None if thresholds is None else list(thresholds)
        return Sweep(_watch.sweep_replays(self._recordings, self._options, self._plumes, tried))

    def to_numpy(self) -> Records:
        """A row for each sequence, with NaN minutes for a miss, and the number of its `errors`."""
        columns = {"name": str, "burns": bool, "minutes_to_alert": float, "false_alerts": int}
        columns |= {"other_alerts": int, "quiet_seconds": float}
        columns |= {"confirmed": bool, "alarm_seconds": float}
        rows = (
            (*(getattr(each, name) for name in columns), len(each.errors))
            for each in self.sequences
        )
        return records(rows, **columns, errors=int)

    def _repr_html_(self) -> str:
        figures = [("threshold", self.threshold), *self.summary._asdict().items()]
        summary = _html.table(["", "value"], [(name.replace("_", " "), x) for name, x in figures])
        return summary + records_html(self.to_numpy())

    def save(self, path: StrPath) -> None:
        """Keep the detections, which `replay` takes in place of the sequences."""
        from firesight import _watch

        _watch.save_recordings(path, self._recordings)


def replay(
    sequences: StrPath | Iterable[StrPath],
    detector: Detector | None = None,
    *,
    boxes: Labels | None = None,
    config: StrPath | None = None,
    camera: str | None = None,
    progress: OnProgress = None,
    **settings: object,
) -> Replay:
    """Run folders of frames, video files or saved detections (.json) through the watcher's logic.

    With `boxes`, an alert counts only on the labelled plume; without, it is unconfirmed. `config`
    and `camera` take a camera's settings, views and masks from a watcher's file. `settings` are
    `threshold`, `confirm_seconds` and `end_seconds`.
    """
    from firesight import _watch

    watched, model = _watch.Camera(), None
    if config is not None or camera is not None:
        watched, model = _camera_settings(config, camera)
    options = watched.confirm
    apply_settings(settings, options)
    options.check()
    plumes = None if boxes is None else as_dataset(boxes)
    recordings = []
    for path in [sequences] if isinstance(sequences, str | os.PathLike) else sequences:
        if is_saved(path):
            recordings += _watch.load_recordings(path)
        else:
            detector = detector or load_detector(model)
            recordings.append(_watch.record(detector._native, path, watched, progress))
    run = _watch.replay_all(recordings, options, plumes)
    return Replay(**vars(run), _recordings=recordings, _options=options, _plumes=plumes)


def is_saved(path: StrPath) -> bool:
    return Path(path).suffix.lower() == ".json"


def _camera_settings(config: StrPath | None, camera: str | None) -> tuple[Camera, str | None]:
    from firesight import _watch

    if config is None:
        raise UsageError("a camera's settings come from a watcher's file; name that too")
    settings = _watch.WatchConfig(config)
    cameras = settings.cameras
    name = next(iter(cameras)) if camera is None and len(cameras) == 1 else camera
    if name is None or name not in cameras:
        raise UsageError(f"{config}: name one of its cameras: {', '.join(cameras)}")
    return cameras[name], settings.model or None
