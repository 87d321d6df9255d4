"""No alert is lost, and no fire becomes two events."""

import contextlib
import os
import random
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pytest
from camera_mocks import RedSquares, toml, until, watching

import firesight as fs

WATCH = """import sys, camera_mocks, firesight
watcher = firesight.Watcher(sys.argv[1], camera_mocks.RedSquares())
print(flush=True)
watcher.run()"""


def start(config):
    command = [sys.executable, "-c", WATCH, config]
    process = subprocess.Popen(command, cwd=Path(__file__).parent, stdout=subprocess.PIPE)
    assert process.stdout.readline()
    return process


def kill(process):
    process.kill()
    process.communicate()


def starts(messages):
    return sorted(
        camera for _, camera in {(m["id"], m["camera"]) for m in messages if m["kind"] == "start"}
    )


def drained(watcher):
    return not watcher.status().webhooks[0].waiting


@pytest.mark.parametrize("kills", [10, pytest.param(100, marks=pytest.mark.slow)])
def test_kills_and_a_bad_receiver_lose_nothing_and_split_no_fire(site, tmp_path, kills):
    draw = random.Random(0)
    names = [f"c{i:02}" for i in range(max(4, kills // 5))]
    settings = {"update_seconds": 1, "confirm_seconds": 0.1, "webhook": site.webhook}
    config = toml(tmp_path / "c.toml", [site.camera(name) for name in names], **settings)
    site.answer = lambda body: draw.choice([0, 429, 500] + [200] * 9)
    stored = set()
    for turn in range(kills):
        site.modes[names[turn * len(names) // kills]] = "fire"
        process = start(config)
        time.sleep(draw.uniform(0, 0.7))
        kill(process)
        stored |= {message.id for message in fs.read_messages(tmp_path / "firesight-store")}
        assert {message["id"] for message in site.received} <= stored
    site.answer = lambda body: 200
    with watching(config):
        until(lambda: stored <= {message["id"] for message in site.received})
        until(lambda: len(starts(site.received)) >= len(names))
    assert stored
    assert starts(site.received) == names


def test_starts_are_tried_again_whatever_the_answer(site, tmp_path):
    answers = iter([429, 500, 400])
    site.answer = lambda body: next(answers, 200)
    cameras = [site.camera(name, "fire") for name in "ab"]
    config = toml(tmp_path / "c.toml", cameras, webhook=site.webhook)
    with watching(config):
        until(lambda: starts(site.received) == ["a", "b"])


@pytest.mark.parametrize("status", [413, 403, 502, 0])
def test_a_receiver_that_fails_on_the_picture_gets_the_alert_without(site, tmp_path, status):
    site.answer = lambda body: status if "picture" in body else 200
    with watching(toml(tmp_path / "c.toml", [site.camera("a", "fire")], webhook=site.webhook)):
        until(lambda: site.kinds() == ["start"])


def test_retention_never_removes_an_unsent_alert_or_an_open_start(site, tmp_path):
    site.answer = lambda body: 500
    settings = {"keep_days": 0, "update_seconds": 0, "webhook": site.webhook}
    config = toml(tmp_path / "c.toml", [site.camera("a", "fire")], **settings)
    with watching(config) as watcher:
        until(lambda: watcher.status().webhooks[0].waiting > 3)
    unsent = {message.id for message in fs.read_messages(watcher.store)}
    site.answer, site.modes["a"] = lambda body: 200, "clear"
    settings["webhook"] = [site.webhook[0] | {"name": "renamed"}]
    with watching(toml(config, [site.camera("a")], **settings)) as watcher:
        until(lambda: drained(watcher))
    assert {message["id"] for message in site.received} == unsent
    fs.Watcher(config, RedSquares()).close()
    assert [message.kind for message in fs.read_messages(watcher.store)] == ["start"]


def test_the_store_keeps_to_its_size(site, tmp_path):
    cameras = [site.camera(name, "fire") for name in "abcd"]
    settings = {"max_megabytes": 1, "update_seconds": 0, "interval_seconds": 0.02}
    with watching(config := toml(tmp_path / "c.toml", cameras, **settings)) as watcher:
        until(lambda: watcher.status().store_bytes > 1.02e6)
    newest = fs.read_messages(watcher.store)[-1]
    with fs.Watcher(config, RedSquares()) as watcher:
        assert 0.9e6 < watcher.status().store_bytes <= 1e6
    assert fs.read_messages(watcher.store)[-1] == newest


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=40m", "none", disk]).returncode:
        pytest.skip("needs leave to mount a small disk")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(disk):
    with contextlib.suppress(OSError), (disk / "filler").open("ab", buffering=0) as file:
        while True:
            file.write(bytes(4096))
    assert os.statvfs(disk).f_bavail == 0


def test_on_a_full_disk_alerts_are_still_stored_and_outlast_a_kill(site, tmp_path, small_disk):
    store = small_disk / "store"
    cameras = [site.camera(name) for name in "ab"]
    config = toml(tmp_path / "c.toml", cameras, store=str(store), webhook=site.webhook)
    site.answer = lambda body: 500
    process = start(config)
    fill(small_disk)
    site.modes["a"] = "fire"
    until(lambda: site.tries)
    kill(process)
    site.answer, site.modes["b"] = lambda body: 200, "fire"
    with watching(config) as watcher:
        until(lambda: watcher.status().cameras["a"].searched > 8 and len(site.received) > 1)
    assert starts(site.received) == ["a", "b"]
    assert [message.camera for message in fs.read_messages(store)] == ["a", "b"]


def test_an_alert_goes_out_even_when_the_store_cannot_take_it(site, tmp_path):
    config = toml(tmp_path / "c.toml", [site.camera("a")], webhook=site.webhook)
    with watching(config) as watcher:
        file = watcher.store / "alerts.sqlite"
        hold = f"import sqlite3; c = sqlite3.connect({str(file)!r}); c.execute('BEGIN IMMEDIATE')"
        command = [sys.executable, "-c", f"{hold}; print(flush=True); input()"]
        other = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        other.stdout.readline()
        site.modes["a"] = "fire"
        until(lambda: site.received)
        status = watcher.status()
        assert (status.unstored, status.store_error) == (1, "database is locked")
        kill(other)
        until(lambda: not watcher.status().unstored)
    assert [message.id for message in fs.read_messages(watcher.store)] == [site.received[0]["id"]]
    assert len(site.received) == 1


def test_a_store_has_one_watcher_and_a_version(site, tmp_path):
    config = toml(tmp_path / "c.toml", [site.camera("a")])
    with (
        fs.Watcher(config, RedSquares()) as watcher,
        pytest.raises(fs.Error, match="another watch"),
    ):
        fs.Watcher(config, RedSquares())
    with contextlib.closing(sqlite3.connect(file := watcher.store / "alerts.sqlite")) as database:
        database.execute("PRAGMA user_version = 3")
    with pytest.raises(fs.Error, match=r"alerts\.sqlite: it is from a newer firesight"):
        fs.Watcher(config, RedSquares())
    file.write_text("not a database, but someone's notes" * 9)
    with fs.Watcher(config, RedSquares()) as watcher:
        (notice,) = watcher.status().store_notices
    assert "set aside as damaged-1.sqlite" in notice
    assert (
        file.with_name("damaged-1.sqlite").read_text() == "not a database, but someone's notes" * 9
    )
