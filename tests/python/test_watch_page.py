"""What the watcher shows, and what it must not."""

import html
import re
import shutil
import signal
import socket
import subprocess
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from camera_mocks import PASSWORD, TOKEN, RedSquares, toml, until, watching
from prometheus_client.parser import text_string_to_metric_families

import firesight as fs

NAME = """<script>document.title="x"</script>'); DROP TABLE messages; -- \\ é {0} %s"""


@pytest.fixture
def watcher(site, tmp_path):
    cameras = [site.camera(NAME, "fire", "a"), site.camera("b", "login"), site.camera("c", "401")]
    site.answer = lambda body: 500
    config = toml(tmp_path / "c.toml", cameras, listen="127.0.0.1:0", webhook=site.webhook)
    with watching(config) as running:
        until(lambda: running.status().webhooks[0].failures)
        yield running


def get(url, **headers):
    with urlopen(Request(url, headers=headers)) as reply:
        return reply.read()


def test_names_stay_text_and_no_secret_is_shown_or_stored(watcher):
    page, metrics = get(watcher.url).decode(), get(watcher.url + "metrics").decode()
    assert "<script" not in page
    assert NAME in html.unescape(page)
    families = {family.name: family for family in text_string_to_metric_families(metrics)}
    samples = families["firesight_camera_state"].samples
    states = {each.labels["camera"]: each.labels["state"] for each in samples if each.value}
    assert states == {NAME: "smoke", "b": "undecodable", "c": "offline"}
    assert families["firesight_messages_waiting"].samples[0].value == 1
    picture = get(watcher.url + re.search(r'src="([^"]+)"', page)[1])
    assert fs.read_image(picture).shape == (120, 160, 3)
    shown, store = page + metrics + repr(watcher.status()), watcher.store
    stored = subprocess.check_output(["cat", *store.iterdir()])  # closing them here would unlock
    assert NAME.encode() in stored
    for secret in (PASSWORD, TOKEN):
        assert secret not in shown
        assert secret.encode() not in stored


def test_another_name_for_this_machine_is_refused(watcher):
    with pytest.raises(HTTPError, match="403"):
        get(watcher.url, Host="rebound.example")


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_the_page_in_a_browser(watcher, tmp_path):
    flags = "--headless --no-sandbox --disable-background-networking --dump-dom --no-first-run"
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    command = ["chromium", *flags.split(), only_loopback, f"--user-data-dir={tmp_path / 'profile'}"]
    page = subprocess.check_output([*command, watcher.url], text=True, timeout=120)
    assert "<title>firesight: Open events: 1. Blind cameras: 2 of 3.</title>" in page
    assert f"<td>{html.escape(NAME, quote=False)}</td>" in page


def test_it_listens_on_loopback_by_default_and_not_on_a_taken_port(site, tmp_path):
    config = tmp_path / "c.toml"
    config.write_text(f'[[camera]]\nname = "a"\nsource = "{site.camera("a")["source"]}"')
    with fs.Watcher(config, RedSquares()) as watcher:
        assert watcher.url == "http://127.0.0.1:8470/"
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as taken:
        toml(config, [site.camera("a")], listen=f"127.0.0.1:{taken.getsockname()[1]}")
        with pytest.raises(fs.Error, match="cannot listen"):
            fs.Watcher(config, RedSquares())


def test_the_command_logs_no_secret_and_stops_cleanly(site, tmp_path, spawn):
    cameras = [site.camera("a", "401"), site.camera("b", "half"), site.camera("c")]
    process = spawn("watch", toml(tmp_path / "c.toml", cameras))
    lines = ""
    while not all(each in lines for each in ("a is offline", "b is undecodable", "c is clear")):
        lines += (line := process.stdout.readline())
        assert line
    process.send_signal(signal.SIGTERM)
    lines += "".join(process.communicate())
    assert process.returncode == 0
    assert PASSWORD not in lines
    assert TOKEN not in lines


CAMERA = '[[camera]]\nname = "a"\nsource = "http://127.0.0.1/"\n'


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (CAMERA + "intervall_seconds = 3", 4, "no setting .intervall_seconds.*interval_seconds"),
        ('[[camera]]\nname = "a"\nsoruce = "."', 3, "no setting .soruce"),
        ('\n[[camera]]\nname = "a"', 2, '"source" is missing'),
        ('[[cameras]]\nname = "a"', 1, "no setting .cameras"),
        (CAMERA + 'threshold = "0.5"', 4, "threshold must be a number"),
        (CAMERA + "threshold = 50", 4, "threshold must be from"),
        (CAMERA + "tile = true", 4, "tile must be a whole number"),
        (CAMERA + "interval_seconds = nan", 4, "interval_seconds must be"),
        (CAMERA + CAMERA, 5, "given twice"),
        (CAMERA + "heading = 10", 1, "both heading and field_of_view"),
        (CAMERA + "heading = 400\nfield_of_view = 60", 4, "heading must be"),
        (CAMERA + "[[camera.mask]]\nbox = [10, 20, 300, 400]", 5, "shares of the frame"),
        ('listen = "8470"\n' + CAMERA, 1, "HOST:PORT"),
        (f'[[camera]]\nname = "a"\nsource = "rtsp:/u:{PASSWORD}@h"', 3, "source must be"),
        (f'[[camera]]\nname = "a"\nsource = rtsp://u:{PASSWORD}@h', 3, "parsing"),
        (f'[[camera]]\nname = "a"\nsource = "rtsp://u:{PASSWORD}@h', 3, "parsing"),
        (CAMERA + f'[[webhook]]\nurl = "h/{PASSWORD}"', 5, "url must start"),
        (CAMERA + f"[[webhook]]\ntoken = tru{PASSWORD}", 5, "parsing"),
        (CAMERA + '[[webhook]]\ntoken = "${NO_SUCH_NAME}"', 5, "variable that is not set"),
    ],
)
def test_a_typo_names_its_line_and_no_secret(cli, tmp_path, text, line, cause):
    (tmp_path / "c.toml").write_text(text)
    result = cli("watch", "c.toml", "--check")
    assert result.status == 2
    assert re.search(f"c.toml: line {line}: .*{cause}", result.err)
    assert PASSWORD not in result.err


@pytest.mark.parametrize("typed", ["${CAMERA_PASSWORD}", "p@ss/w#rd? 1", "p%40ss%2Fw%23rd%3F%201"])
def test_a_file_from_windows_with_an_awkward_password(site, tmp_path, monkeypatch, typed):
    site.password = "p@ss/w#rd? 1"
    monkeypatch.setenv("CAMERA_PASSWORD", site.password)
    camera = site.camera("a")
    camera["source"] = camera["source"].replace(PASSWORD, typed)
    config = toml(tmp_path / "c.toml", [camera])
    config.write_text(config.read_text(), encoding="utf-8-sig", newline="\r\n")
    with watching(config) as watcher:
        until(lambda: watcher.status().cameras["a"].state == "clear")
