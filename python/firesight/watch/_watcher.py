"""Watching cameras: one alert for each fire, and the state of each camera."""

from __future__ import annotations

import json
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from firesight._core import UsageError
from firesight.detect._detector import Detector
from firesight.detect._loading import load_detector
from firesight.hub import StrPath

if TYPE_CHECKING:
    from firesight import _watch
    from firesight._watch import CameraStatus, WatchStatus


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

        def tell(stored: _watch.Message) -> None:
            if on_message is not None:
                on_message(_message(stored))

        def change(camera: CameraStatus) -> None:
            if on_state is not None:
                on_state(camera)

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
        return self._native.status()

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
    _watch.read_messages(store, lambda stored: messages.append(_message(stored)))
    return messages


def _message(stored: _watch.Message) -> Message:
    fields = json.loads(stored.json)
    shown = {name: fields[name] for name in ("id", "kind", "camera", "time", "summary")}
    return Message(**shown, fields=fields, jpeg=stored.jpeg, stills=stored.stills)
