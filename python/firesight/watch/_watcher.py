"""Watching cameras: one alert for each fire, and the state of each camera."""

from __future__ import annotations

import json
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from firesight._core import UsageError
from firesight.detect._detector import Detector
from firesight.detect._loading import load_detector
from firesight.hub import StrPath

if TYPE_CHECKING:
    from firesight import _watch


@dataclass(frozen=True)
class Message:
    """What a webhook gets."""

    id: str
    kind: str  #: "start", "update", "end", "opinion", "blind" or "seeing".
    camera: str
    time: str  #: UTC, as in 2027-01-02T09:30:00Z.
    summary: str
    fields: dict[str, Any] = field(repr=False)  #: The whole JSON object.
    jpeg: bytes = field(repr=False)  #: The evidence, or empty.
    #: With a start: the earlier frame and its own, unmarked, by their seconds since 1970.
    stills: dict[float, bytes] = field(repr=False)


@dataclass(frozen=True)
class CameraStatus:
    name: str
    state: str
    cause: str  #: Why it is blind.
    since: float  #: Seconds since 1970, as is `last_frame`.
    last_frame: float | None
    searched: int
    dropped: int
    repeats: int
    errors: int
    moves: int
    open_events: int
    suppressed: dict[str, int]  #: Boxes, by mask.
    condition: str  #: The state that it would have without any box.
    views: int  #: How many take turns behind its source.
    turned: bool  #: It shows a view that its heading and masks are not for.


class WebhookStatus(NamedTuple):
    name: str
    waiting: int
    delivered: int
    failures: int
    cause: str


@dataclass(frozen=True)
class WatchStatus:
    cameras: dict[str, CameraStatus]
    webhooks: list[WebhookStatus]
    store_bytes: int
    unstored: int  #: Messages that are held in memory, as the store cannot take them.
    store_error: str
    #: What was damaged and set aside, and what became of the queues of webhooks that have left.
    store_notices: list[str]
    store_damage: int  #: Files and records that were found damaged or missing.


class Watcher:
    """Watches the cameras of a TOML file. It holds their store and its port until it is closed.

    Without a `detector`, the file's model is loaded, with `hardware` as for `load_detector`.
    """

    def __init__(
        self,
        config: StrPath | _watch.WatchConfig,
        detector: Detector | None = None,
        **hardware: Any,
    ) -> None:
        from firesight import _watch

        settings = config if isinstance(config, _watch.WatchConfig) else _watch.WatchConfig(config)
        self.detector = detector or load_detector(settings.model or None, **hardware)
        self.store: Path = settings.store
        self._open: _watch.Watcher | None = _watch.Watcher(self.detector._native, settings)
        self._stop = _watch.Stop()

    @property
    def url(self) -> str | None:
        """The status page's."""
        return self._native.url or None

    def run(
        self,
        *,
        seconds: float = math.inf,
        once: bool = False,
        on_message: Callable[[Message], object] | None = None,
        on_state: Callable[[CameraStatus], object] | None = None,
        on_status: Callable[[WatchStatus], object] | None = None,
    ) -> None:
        """Watch until `seconds` have passed, `stop` is called, or every source has ended.

        With `once`, a folder ends with the pictures that it has. `on_status` comes every second.
        """
        from firesight import _watch

        reported = time.monotonic()
        deadline = reported + seconds

        def tell(text: str, jpeg: bytes, stills: dict[float, bytes]) -> None:
            if on_message is not None:
                on_message(_message(text, jpeg, stills))

        def change(camera: dict[str, Any]) -> None:
            if on_state is not None:
                on_state(CameraStatus(**camera))

        def tick(_: object) -> None:
            nonlocal reported
            if time.monotonic() >= deadline:
                self.stop()
            if on_status is not None and time.monotonic() >= reported + 1:
                reported = time.monotonic()
                on_status(self.status())

        try:
            self._native.run(self._stop, once, tell, change, tick)
        finally:
            self._stop = _watch.Stop()

    def stop(self) -> None:
        """Any thread may call this, and `status`."""
        self._stop.request()

    def status(self) -> WatchStatus:
        parts = self._native.status()
        parts["cameras"] = {each["name"]: CameraStatus(**each) for each in parts["cameras"]}
        parts["webhooks"] = [WebhookStatus(*each) for each in parts["webhooks"]]
        return WatchStatus(**parts)

    def close(self) -> None:
        self.stop()
        self._open = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def _native(self) -> _watch.Watcher:
        if self._open is None:
            raise UsageError("this watcher is closed")
        return self._open


def read_messages(store: StrPath) -> list[Message]:
    """A store's messages, oldest first. A watcher may be at work on it."""
    from firesight import _watch

    messages: list[Message] = []
    _watch.read_messages(store, lambda *row: messages.append(_message(*row)))
    return messages


def _message(text: str, jpeg: bytes, stills: dict[float, bytes]) -> Message:
    fields = json.loads(text)
    shown = {name: fields[name] for name in ("id", "kind", "camera", "time", "summary")}
    return Message(**shown, fields=fields, jpeg=jpeg, stills=stills)
