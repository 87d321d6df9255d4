"""Watch cameras, and send one alert for each fire."""

from __future__ import annotations

import argparse
import contextlib
import json
import math
import resource
import signal
import time
from pathlib import Path
from typing import TYPE_CHECKING

from firesight import _core
from firesight.cli import hardware
from firesight.cli.text import count, printable
from firesight.detect._loading import load_detector
from firesight.watch._watcher import Message, Watcher, read_messages

if TYPE_CHECKING:
    from firesight._watch import CameraStatus, Receipt, WatchStatus

_NO_RECEIVER = "it has no [[webhook]], so alerts would reach nobody"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("config", metavar="CAMERAS.toml", help="the cameras and webhooks")
    add("--model", metavar="M", help="a file, folder or hub name, in place of the file's")
    add("--seconds", type=float, default=math.inf, metavar="N", help="stop after this time")
    add("--once", action="store_true", help="end a folder with the pictures that it has")
    add("--check", action="store_true", help="only read the file")
    add("--test-webhooks", action="store_true", help="only send each webhook a test message")
    add("--export", metavar="DIR", help="only write the stored messages and pictures there")
    add("-q", "--quiet", action="store_true", help="print messages and faults, but not states")
    hardware.add_arguments(parser)


def run(options: argparse.Namespace) -> int:
    from firesight._watch import WatchConfig

    config = WatchConfig(options.config)
    cameras = count(len(config.cameras), "camera")
    if (options.check or options.test_webhooks) and not config.webhook_count:
        raise _core.UsageError(f"{options.config}: {_NO_RECEIVER}")
    if options.check:
        print(printable(f"{options.config}: {cameras}, no fault found."))
        return 0
    if options.test_webhooks:
        return _tell_tests(config.try_webhooks())
    if options.export:
        return _export(config.store, Path(options.export))
    # With more files, fewer cameras wait for their turn when hundreds stall at once.
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    log = _StatusLog()
    signal.signal(signal.SIGHUP, log.note_hangup)
    detector = load_detector(options.model or config.model or None, **hardware.settings(options))
    with Watcher(config, detector) as watcher:
        page = f" Status: {watcher.url}" if watcher.url else ""
        # Being stopped is how a watch ends.
        with contextlib.suppress(KeyboardInterrupt):
            _say(f"Watching {cameras}. Store: {watcher.store}.{page}")
            if not config.webhook_count:
                _say(f"{options.config}: {_NO_RECEIVER}")
            log.report(watcher.status())
            watcher.run(
                seconds=options.seconds,
                once=options.once,
                on_message=_tell,
                on_state=None if options.quiet else _change,
                on_status=log.report,
            )
        status = watcher.status()
    log.report(status)
    unsent = sum(hook.waiting for hook in status.webhooks)
    _say(f"Stopped. Deliveries that wait for the next start: {unsent}.")
    unread = any(each.errors and each.state == "ended" for each in status.cameras.values())
    return 1 if unread or status.unstored else 0


def _say(line: str) -> None:
    """A log on a full disk must not end the watch."""
    stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    with contextlib.suppress(OSError):
        print(stamp, printable(line), flush=True)


def _tell(message: Message) -> None:
    _say(f"{'ALERT' if message.kind == 'start' else message.kind} {message.summary}")


def _change(camera: CameraStatus) -> None:
    _say(f"{camera.name} is {camera.state}" + (f": {camera.cause}" if camera.cause else ""))


class _StatusLog:
    """Says when the store or a webhook starts or stops failing, and what the store set aside."""

    def __init__(self) -> None:
        self._faults: dict[str, str] = {}
        self._notices = 0
        self._hung_up = False

    def note_hangup(self, *_: object) -> None:
        """A signal's handler may interrupt a print, so it does not print itself."""
        self._hung_up = True

    def report(self, status: WatchStatus) -> None:
        if self._hung_up:
            self._hung_up = False
            _say("Got SIGHUP, and still watching. To read the file again, restart the watcher.")
        for notice in status.store_notices[self._notices :]:
            _say(f"the store: {notice}")
        self._notices = len(status.store_notices)
        causes = {"the store": status.store_error} | {h.name: h.cause for h in status.webhooks}
        for name, cause in causes.items():
            fault = cause.partition(": ")[0]  # a receiver's explanation may differ on every try
            if fault != self._faults.get(name, ""):
                _say(f"{name} fails: {cause}" if cause else f"{name} works again")
            self._faults[name] = fault


def _tell_tests(results: dict[str, Receipt]) -> int:
    for name, (taken, cause) in results.items():
        if not taken:
            print(printable(f"{name} fails: {cause}"))
        elif cause:
            print(printable(f"{name} took the test message only without its picture: {cause}"))
        else:
            print(printable(f"{name} took the test message"))
    return 0 if all(taken for taken, _ in results.values()) else 1


def _export(store: Path, folder: Path) -> int:
    messages = read_messages(store)
    lines = "".join(json.dumps(message.fields) + "\n" for message in messages)
    _core.write_file(folder / "messages.jsonl", lines.encode())
    for message in messages:
        if message.jpeg:
            _core.write_file(folder / "pictures" / f"{message.id}.jpg", message.jpeg)
        for seconds, jpeg in message.stills.items():
            _core.write_file(folder / "frames" / message.id / f"{seconds:.0f}.jpg", jpeg)
    print(printable(f"Wrote {count(len(messages), 'message')} to {folder}"))
    return 0
