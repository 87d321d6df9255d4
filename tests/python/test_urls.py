"""URLs, against a server of the tests' own on loopback."""

import base64
import contextlib
import signal
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from camera_mocks import Replies
from test_video import H264, film

import firesight as fs

LOGIN = "admin:hunter2"


class Camera(Replies, BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path[1:].partition("?")[0]
        body = self.server.files.get(name)
        if self.headers["Authorization"] != "Basic " + base64.b64encode(LOGIN.encode()).decode():
            self.reply(401, b"", {"WWW-Authenticate": 'Basic realm="camera"'})
        elif name == "silent":
            self.server.stalled.set()
            self.server.closing.wait(60)
        elif name == "live":
            self.send_response(200)
            self.send_header("Content-Length", sum(map(len, self.server.files["live"])))
            self.end_headers()
            with contextlib.suppress(ConnectionError):
                for part in self.server.files["live"]:
                    self.wfile.write(part)
                    self.server.closing.wait(0.1)
        elif name == "moved":
            self.reply(302, b"", {"Location": "/smoke.jpg"})
        elif name == "dropped":
            self.reply(200, self.server.files["smoke.jpg"], {"Content-Length": "999999"})
        else:
            self.reply(404 if body is None else 200, body or b"", {})


@pytest.fixture
def camera(photo):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Camera)
    data = photo.read_bytes()
    server.files = {"smoke.jpg": data, "half.jpg": data[:5000], "empty.jpg": b""}
    server.files["login"] = b"<!doctype html><title>Please log in to this camera</title>"
    server.stalled, server.closing = threading.Event(), threading.Event()
    server.url = f"http://{LOGIN}@127.0.0.1:{server.server_port}/"
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield server
    server.closing.set()
    server.shutdown()
    server.server_close()


def test_a_url_gives_the_boxes_of_its_file(camera, detect, detector, photo):
    result = detect(photo, camera.url + "smoke.jpg", camera.url + "moved")
    assert result.status == 0
    assert [row["boxes"] for row in result.rows] == [result.rows[0]["boxes"]] * 3
    assert str(detector.detect(camera.url + "smoke.jpg")) == str(detector.detect(photo))
    assert (fs.read_image(camera.url + "smoke.jpg") == fs.read_image(photo)).all()


def test_https_trusts_the_certificates_that_the_environment_names(photo, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=camera"]
    request += ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(request, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        server.files = {"smoke.jpg": photo.read_bytes()}
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"https://{LOGIN}@127.0.0.1:{server.server_port}/smoke.jpg"
        monkeypatch.delenv("SSL_CERT_FILE", raising=False)
        with pytest.raises(fs.Error, match="certificate"):
            fs.read_image(url)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert (fs.read_image(url) == fs.read_image(photo)).all()
        server.shutdown()


def test_video_at_a_url(camera, detect):
    path = film("clip.mp4", *H264, "-movflags", "faststart")
    camera.files["clip"] = path.read_bytes()
    remote, local = detect(camera.url + "clip"), detect(path)
    assert remote.status == 0
    assert [row["boxes"] for row in remote.rows] == [row["boxes"] for row in local.rows]


def test_a_stream_that_arrives_in_real_time_is_not_taken_for_silent(camera, detect):
    data = film("clip.ts", "-c:v", "libx264", "-g", 1).read_bytes()
    step = len(data) // 20 + 1
    camera.files["live"] = [data[start : start + step] for start in range(0, len(data), step)]
    result = detect(camera.url + "live", "--timeout", 1)
    assert (result.status, len(result.rows)) == (0, 20)


def test_failures_are_named_and_secrets_appear_nowhere(
    camera, cli, detect, detector, tmp_path, capfd
):
    causes = {
        "half.jpg": "cut short",
        "empty.jpg": "empty",
        "login": "web page",
        "gone": "HTTP 404",
        "dropped": "partial file",
        "silent": "no answer for 1 s",
    }
    urls = [f"{camera.url}{name}?token=hunter2" for name in [*causes, "smoke.jpg"]]
    urls += [camera.url.replace("http", "rtsp"), camera.url.replace("admin", "guest")]
    result = detect(*urls, "--timeout", 1, "--draw", "out", "--coco", "coco.json")
    assert result.status == 1
    for row, cause in zip(result.rows, causes.values(), strict=False):
        assert cause in row["error"]
    assert [row["status"] for row in result.rows[-3:]] == ["ok", "error", "error"]
    with pytest.raises(fs.Error, match="HTTP 404") as caught:
        detector.detect(camera.url + "gone")
    shown = [result.text, result.out, result.err, caught.value, *capfd.readouterr()]
    for wrong_call in ([urls[0]], ["detect", "a.jpg", "--model", urls[0]]):
        shown.append(cli(*wrong_call).err)
    shown += [(tmp_path / "coco.json").read_text(), *tmp_path.rglob("*")]
    assert "hunter2" not in str(shown)


def test_ctrl_c_ends_a_wait_for_a_silent_camera(camera, spawn):
    process = spawn("detect", camera.url + "silent", "--timeout", 1000)
    assert camera.stalled.wait(60)
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 130


@pytest.mark.parametrize("reads", [True, False], ids=["read_image", "reference"])
def test_ctrl_c_ends_a_download_in_python(camera, detector, scene, reads):
    def interrupt():
        camera.stalled.wait(60)
        signal.raise_signal(signal.SIGINT)

    call = fs.read_image if reads else lambda url: detector.detect(scene[0], reference=url)
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt) as raised:
        call(camera.url + "silent")
    assert raised.value.__context__ is None


@pytest.mark.parametrize("ending", ["", ".pth", ".txt", ".yaml", ".csv"])
def test_a_url_given_for_a_file_keeps_its_password(cli, ending):
    url = f"ftp://admin:hunter2@127.0.0.1/x{ending}"  # a scheme that nothing here fetches
    for command in (
        ["export", url, "out"],
        ["train", url],
        ["eval", url],
        ["eval", "--times", url],
        ["eval", "--sequences", url],
        ["data", "check", url],
        ["data", "frames", url, "out"],
        ["flame", "fit", url, "--mask", url],
        ["flame", "detect", "a.jpg", "--model", url],
        ["flame", "eval", url, url],
    ):
        result = cli(*command)
        assert result.status in (1, 2)
        assert "hunter2" not in result.out + result.err, command
