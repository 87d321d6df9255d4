# Written by cmake/stubs.py from bindings/. Do not edit.
from __future__ import annotations
import collections.abc
import dataclasses
import firesight._core
import os
import pathlib
import typing

class ConfirmOptions:
    confirm_seconds: float
    end_seconds: float
    threshold: float | None
    def __init__(self) -> None: ...
    def check(self) -> None: ...

class Camera:
    def __init__(self) -> None: ...
    @property
    def confirm(self) -> ConfirmOptions: ...

class Recording:
    pass

class Message(typing.NamedTuple):
    """
    A message as it is stored.
    """

    json: str
    jpeg: bytes
    stills: dict[float, bytes]

@dataclasses.dataclass(frozen=True)
class CameraStatus:
    """
    `cause` is why it is blind, and `condition` the state that it would have without any box. Times are seconds since 1970. `suppressed` counts boxes by mask. `views` take turns behind its source, and it is `turned` to one that its heading and masks are not for.
    """

    name: str
    state: str
    cause: str
    since: float
    last_frame: float | None
    searched: int
    dropped: int
    repeats: int
    errors: int
    moves: int
    open_events: int
    suppressed: dict[str, int]
    condition: str
    views: int
    turned: bool

class WebhookStatus(typing.NamedTuple):
    """
    A webhook's queue, and the cause of its last failure.
    """

    name: str
    waiting: int
    delivered: int
    failures: int
    cause: str

@dataclasses.dataclass(frozen=True)
class WatchStatus:
    """
    `unstored` messages are held in memory, as the store cannot take them. `store_notices` say what was set aside, and what became of the queues of webhooks that have left. `store_damage` counts damaged or missing files and records.
    """

    cameras: dict[str, CameraStatus]
    webhooks: list[WebhookStatus]
    store_bytes: int
    unstored: int
    store_error: str
    store_notices: list[str]
    store_damage: int

class Receipt(typing.NamedTuple):
    """
    A webhook's answer.
    """

    taken: bool
    cause: str

class WatchConfig:
    def __init__(self, path: str | os.PathLike[str]) -> None: ...
    def try_webhooks(self) -> dict[str, Receipt]: ...
    @property
    def cameras(self) -> dict[str, Camera]: ...
    @property
    def model(self) -> str: ...
    @property
    def store(self) -> pathlib.Path: ...
    @property
    def webhook_count(self) -> int: ...

class Stop:
    def __init__(self) -> None: ...
    def request(self) -> bool: ...

class Watcher:
    def __init__(self, detector: firesight._core.Detector, config: WatchConfig) -> None: ...
    def run(
        self,
        stop: Stop,
        once: bool,
        on_message: collections.abc.Callable[[Message], typing.Any],
        on_state: collections.abc.Callable[[CameraStatus], typing.Any],
        on_tick: collections.abc.Callable[[firesight._core.Progress], typing.Any] | None,
    ) -> None: ...
    def status(self) -> WatchStatus: ...
    @property
    def url(self) -> str: ...

def load_recordings(path: str | os.PathLike[str]) -> list[Recording]: ...
def read_messages(
    store: str | os.PathLike[str], use: collections.abc.Callable[[Message], typing.Any]
) -> None: ...
def record(
    detector: firesight._core.Detector,
    sequence: str | os.PathLike[str],
    camera: Camera,
    progress: collections.abc.Callable[[firesight._core.Progress], typing.Any] | None,
) -> Recording: ...
def replay_all(
    recordings: collections.abc.Sequence[Recording],
    options: ConfirmOptions,
    plumes: firesight._core.Dataset | None,
) -> firesight._core.Replay: ...
def save_recordings(
    path: str | os.PathLike[str], recordings: collections.abc.Sequence[Recording]
) -> None: ...
def sweep_replays(
    recordings: collections.abc.Sequence[Recording],
    options: ConfirmOptions,
    plumes: firesight._core.Dataset | None,
    thresholds: collections.abc.Sequence[float] | None,
) -> dict[float, firesight._core.ReplaySummary]: ...
