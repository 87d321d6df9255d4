"""Delivery through real webhooks and the command line. tests/cpp/watch has its rules."""

import contextlib
import lzma
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from camera_mocks import TOKEN, RedSquares, toml, until, watching

import firesight as fs


def edit(store, sql):
    with contextlib.closing(sqlite3.connect(store / "alerts.sqlite")) as database, database:
        return database.execute(sql).fetchall()


def test_a_start_does_not_wait_for_an_exchange_that_hangs(site, tmp_path):
    hanging = []

    def answer(body):
        if body["camera"] != "late":
            hanging.append(body["kind"])
            site.closing.wait()
        return 200

    site.answer = answer
    cameras = [site.camera("down", "drop"), site.camera("early", "fire"), site.camera("late")]
    hooks = [site.webhook[0] | {"timeout_seconds": 3600}]
    with watching(toml(tmp_path / "c.toml", cameras, blind_seconds=0, webhook=hooks)):
        until(lambda: {"blind", "start"} <= set(hanging))
        site.modes["late"] = "fire"
        until(lambda: "start" in site.kinds())


def test_a_webhook_that_is_added_above_takes_no_queue(site, tmp_path):
    site.answer = lambda body: 503
    config = toml(tmp_path / "c.toml", [site.camera("a", "fire")], webhook=site.webhook)
    with watching(config):
        until(lambda: site.tries)
    toml(config, [site.camera("a")], webhook=[{"url": f"http://{site.host}/new"}, *site.webhook])
    with fs.Watcher(config, RedSquares()) as watcher:
        queues = [(hook.name, hook.waiting) for hook in watcher.status().webhooks]
    assert queues == [("webhook 1", 0), ("webhook 2", 1)]


def test_a_store_of_format_1_is_migrated_with_its_queues(site, tmp_path):
    packed = Path(__file__).parents[1] / "stored/0.4.0/store/alerts.sqlite.xz"
    (store := tmp_path / "firesight-store").mkdir()
    (store / "alerts.sqlite").write_bytes(lzma.decompress(packed.read_bytes()))
    edit(store, "UPDATE unsent SET sink = 'webhook 2'")
    edit(store, "INSERT INTO unsent SELECT 'pager', number FROM unsent")
    before = fs.read_messages(store)
    first, second, third = ({"url": f"http://{site.host}/{i}"} for i in range(3))
    pager = third | {"name": "pager"}
    for hooks, waiting in ([first, second, pager], [0, 1, 1]), ([second, pager, first], [1, 1, 0]):
        config = toml(tmp_path / "c.toml", [site.camera("a")], webhook=hooks)
        with fs.Watcher(config, RedSquares()) as watcher:
            assert [hook.waiting for hook in watcher.status().webhooks] == waiting
            assert watcher.status().store_damage == 0
    assert fs.read_messages(store) == before
    assert edit(store, "PRAGMA user_version") == [(2,)]


def test_damaged_records_stop_neither_a_camera_nor_the_page_nor_opinions(site, tmp_path):
    config = toml(tmp_path / "c.toml", [site.camera("a", "fire")])
    with watching(config) as watcher:
        until(lambda: watcher.status().cameras["a"].open_events)
    edit(watcher.store, "UPDATE cameras SET memory = '{\"events\": 3'")
    edit(watcher.store, "UPDATE messages SET json = x'ff00'")
    site.may_answer.set()
    opinion = [{"url": f"http://{site.host}/v1", "model": "m"}]
    settings = {"listen": "127.0.0.1:0", "webhook": site.webhook, "second_opinion": opinion}
    with watching(toml(config, [site.camera("a", "fire")], **settings)) as watcher:
        until(lambda: sorted(site.kinds()) == ["opinion", "opinion", "start"])
        with urlopen(watcher.url) as page:
            assert b"what a remembers is damaged" in page.read()
    assert edit(watcher.store, "SELECT * FROM damaged_memories") == [("a", b'{"events": 3')]
    assert fs.read_messages(watcher.store)[0].fields["damaged"]


STALLED = """import resource, sys, camera_mocks, firesight
resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
watcher = firesight.Watcher(sys.argv[1], camera_mocks.RedSquares())
watcher.run()"""


def test_stalled_cameras_leave_descriptors_for_the_good_one_and_its_alert(site, tmp_path):
    with socket.create_server(("127.0.0.1", 0), backlog=1000) as silent:
        source = f"http://127.0.0.1:{silent.getsockname()[1]}/"
        cameras = [{"name": str(i), "source": source} for i in range(100)]
        cameras.append(site.camera("good", "fire"))
        config = toml(tmp_path / "c.toml", cameras, timeout_seconds=600, webhook=site.webhook)
        with subprocess.Popen(
            [sys.executable, "-c", STALLED, config], cwd=Path(__file__).parent
        ) as process:
            try:
                until(lambda: site.kinds() == ["start"], 90)
            finally:
                process.kill()


def test_the_command_tells_of_damage_and_outlasts_a_hangup(site, tmp_path, spawn):
    process = spawn("watch", toml(tmp_path / "c.toml", [site.camera("a")]))

    def wait_for(text):
        assert any(text in line for line in iter(process.stdout.readline, ""))

    wait_for("alerts would reach nobody")
    wait_for("a is ")
    process.send_signal(signal.SIGHUP)
    wait_for("Got SIGHUP, and still watching")
    shutil.rmtree(tmp_path / "firesight-store")
    process.send_signal(signal.SIGTERM)
    wait_for("the store: its file was removed")
    process.communicate()
    assert process.returncode == 0


def test_check_faults_a_file_without_a_receiver(cli, site, tmp_path):
    checked = cli("watch", toml(tmp_path / "c.toml", [site.camera("a")]), "--check")
    assert checked.status == 2
    assert "c.toml: it has no [[webhook]]" in checked.err
    config = toml(tmp_path / "c.toml", [site.camera("a")], webhook=site.webhook)
    assert cli("watch", config, "--check").status == 0


def test_a_tried_webhook_is_quoted_without_its_secrets(cli, site, tmp_path):
    class Explains(BaseHTTPRequestHandler):
        def do_POST(self):
            pictured = b'"picture"' in self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(403 if pictured or self.path != "/small" else 200)
            self.end_headers()
            said = f"no channel\n\x1b at {self.path} for {self.headers['Authorization']}"
            self.wfile.write(said.encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Explains) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        hooks = [{"url": f"{url}/T0123456789abcdef", "token": TOKEN}, {"url": f"{url}/small"}]
        config = toml(tmp_path / "c.toml", [site.camera("a")], webhook=hooks)
        tried = cli("watch", config, "--test-webhooks")
        server.shutdown()
    first, second = tried.out.splitlines()
    assert first.startswith("webhook 1 fails: the receiver answered HTTP 403: no channel at ")
    assert second.startswith("webhook 2 took the test message only without its picture")
    assert (tried.status, TOKEN in first, "T0123" in first) == (1, False, False)


def test_the_page_answers_to_a_proxys_name_only_if_it_is_listed(site, tmp_path):
    def status(host):
        headers = {"Host": host, "X-Forwarded-Host": "fire.example", "X-Forwarded-For": "127.0.0.1"}
        try:
            with urlopen(Request(watcher.url, headers=headers)) as reply:
                return reply.status
        except HTTPError as error:
            return error.code if b"allowed_hosts" in error.read() else None

    settings = {"listen": "127.0.0.1:0", "allowed_hosts": ["Fire.example"]}
    ours = ["fire.example", "FIRE.example:8443", "localhost:1", "192.0.2.7:80", "[2001:db8::1]:80"]
    others = ["rebound.example", "fire.example.rebound.example", "127.0.0.1.rebound.example"]
    config = toml(tmp_path / "c.toml", [site.camera("a")], **settings)
    with fs.Watcher(config, RedSquares()) as watcher:
        assert [status(host) for host in ours + others] == [200] * 5 + [403] * 3
    for wrong in "fire.example", ["https://fire.example"], [3]:
        with pytest.raises(fs.UsageError, match=r"line \d: allowed_hosts"):
            fs.Watcher(toml(config, [site.camera("a")], allowed_hosts=wrong), RedSquares())
