import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias, final

from firesight._core import Dataset, Detector, Progress

_Path: TypeAlias = str | os.PathLike[str]

@final
class ConfirmOptions:
    threshold: float | None
    confirm_seconds: float
    end_seconds: float
    def copy(self) -> ConfirmOptions: ...
    def check(self) -> None: ...

@final
class Camera:
    confirm: ConfirmOptions

@final
class WatchConfig:
    model: str
    store: Path
    webhook_count: int
    cameras: dict[str, Camera]
    def __init__(self, path: _Path) -> None: ...
    def try_webhooks(self) -> dict[str, tuple[bool, str]]: ...

@final
class Stop:
    def request(self) -> bool: ...

@final
class Watcher:
    url: str
    def __init__(self, detector: Detector, config: WatchConfig, /) -> None: ...
    def status(self) -> dict[str, Any]: ...
    def run(
        self,
        stop: Stop,
        once: bool,
        on_message: Callable[[str, bytes, dict[float, bytes]], None],
        on_state: Callable[[dict[str, Any]], None],
        on_tick: Callable[[Progress], None],
        /,
    ) -> None: ...

@final
class Recording:
    name: str
    threshold: float
    errors: list[str]

@final
class ReplayedFire:
    burns: bool
    minutes_to_alert: float | None
    false_alerts: int
    other_alerts: int
    quiet_seconds: float
    confirmed: bool
    alarm_seconds: float
    alerts: list[tuple[float, tuple[float, float, float, float], float]]

def read_messages(
    store: _Path, use: Callable[[str, bytes, dict[float, bytes]], None], /
) -> None: ...
def record(
    detector: Detector,
    sequence: _Path,
    camera: Camera,
    progress: Callable[[Progress], object] | None,
    /,
) -> Recording: ...
def save_recordings(path: _Path, recordings: list[Recording], /) -> None: ...
def load_recordings(path: _Path, /) -> list[Recording]: ...
def replay(
    recording: Recording, options: ConfirmOptions, plumes: Dataset | None
) -> ReplayedFire: ...
def summarise(
    fires: list[ReplayedFire], /
) -> tuple[int, int, int, int, float, float, float, float, float, int, float]: ...
