"""Logins, certificates and the streams of ordinary cameras, all on loopback."""

import base64
import contextlib
import hashlib
import itertools
import re
import shutil
import socket
import ssl
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest
from camera_mocks import PASSWORD, Replies, jpeg, toml, until, view, watching
from test_video import H264, film

LOGIN = f"admin:{PASSWORD}"
PART = b"--edge\r\nContent-Type: %b\r\n\r\n%b\r\n"
STREAMS = {
    "boundary-last": lambda picture: b"Content-Type: image/jpeg\r\n\r\n%b\r\n--edge\r\n" % picture,
    "jpg": lambda picture: PART % (b"image/jpg", picture),
    "charset": lambda picture: PART % (b"image/jpeg; charset=UTF-8", picture),
    "wrong-length": lambda picture: PART % (b"image/jpeg\r\nContent-Length: 9", picture),
    "no-end-marker": lambda picture: PART % (b"image/jpeg", picture[:-2]),
    "with-text": lambda picture: PART % (b"text/plain", b"no motion") + PART % (b"", picture),
}


def sha256(*parts):
    return hashlib.sha256(":".join(parts).encode()).hexdigest()


class Handler(Replies, BaseHTTPRequestHandler):
    def do_GET(self):
        name = urlsplit(self.path).path[1:]
        self.server.logins.append(self.headers["Authorization"])
        if name in self.server.redirects:
            self.reply(301, b"It has moved.", {"Location": self.server.redirects[name]})
        elif name == "json":
            given = parse_qs(urlsplit(self.path).query)["password"][0]
            self.reply(200, b'[{"error": {"detail":\n"login failed: %b"}}]' % given.encode())
        elif not self.logged_in():
            digest = 'Digest realm="c", nonce="n", qop="auth", algorithm=SHA-256'
            self.reply(
                401, b"", {"WWW-Authenticate": digest if self.server.digest else "Basic realm=c"}
            )
        elif name in STREAMS:
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=edge")
            self.end_headers()
            for _ in range(self.server.length):
                self.wfile.write(STREAMS[name](jpeg(view(next(self.server.count)))))
                time.sleep(0.02)
        else:
            self.reply(200, self.server.files.get(name) or jpeg(view(next(self.server.count))))

    def logged_in(self):
        given = self.headers["Authorization"] or ""
        if not self.server.digest:
            return given == "Basic " + base64.b64encode(LOGIN.encode()).decode()
        field = dict(re.findall(r'(\w+)="?([^",]*)', given))
        return bool(field) and field["response"] == sha256(
            sha256("admin", "c", PASSWORD),
            *("n", field["nc"], field["cnonce"], "auth"),
            sha256("GET", self.path),
        )


@pytest.fixture
def serve():
    """Starts a camera, with TLS if it is given an identity."""
    with contextlib.ExitStack() as stack:

        def start(identity=None, digest=False, length=10_000):
            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
            server.digest, server.length, server.count = digest, length, itertools.count()
            server.logins, server.redirects, server.files = [], {}, {}
            server.handle_error = lambda *_: None
            if identity:
                context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
                context.load_cert_chain(identity.file, identity.key)
                server.socket = context.wrap_socket(server.socket, server_side=True)
            scheme = "https" if identity else "http"
            server.bare = f"{scheme}://127.0.0.1:{server.server_port}/"
            server.url = server.bare.replace("//", f"//{LOGIN}@")
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield start


@pytest.fixture
def identity(tmp_path, monkeypatch):
    """A self-signed certificate for the name localhost alone."""
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    key, file = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    request += " -subj /CN=camera -addext subjectAltName=DNS:localhost"
    subprocess.run(
        [*request.split(), "-keyout", key, "-out", file], check=True, capture_output=True
    )
    show = ["openssl", "x509", "-noout", "-fingerprint", "-sha256", "-in", file]
    pin = subprocess.check_output(show, text=True).strip().partition("=")[2]
    return SimpleNamespace(key=key, file=file, pin=pin)


@pytest.fixture
def causes(tmp_path):
    """Watches cameras until each has given two frames, or has failed `errors` times and given none.
    Gives each one's cause, which is empty where it works."""

    def run(errors=1, **cameras):
        tables = [
            {"name": name} | (each if isinstance(each, dict) else {"source": each})
            for name, each in cameras.items()
        ]
        found = {}

        def settled():
            for name, camera in watcher.status().cameras.items():
                if camera.searched >= 2:
                    found.setdefault(name, "")
                elif camera.errors >= errors and not camera.searched:
                    found.setdefault(name, camera.cause)
            return len(found) == len(cameras)

        with watching(toml(tmp_path / "c.toml", tables, timeout_seconds=10)) as watcher:
            until(settled)
        return found

    return run


@pytest.mark.parametrize("digest", [False, True], ids=["basic", "sha-256"])
def test_mjpeg_is_watched_however_its_parts_are_framed(serve, causes, digest):
    camera = serve(digest=digest)
    assert causes(**{name: camera.url + name for name in STREAMS}) == dict.fromkeys(STREAMS, "")


def test_detect_reads_every_picture_of_such_a_stream(serve, detect):
    camera = serve(digest=True, length=3)
    result = detect(camera.url + "boundary-last", camera.url + "jpg")
    assert result.status == 0, result.err
    assert [(row["frame"], row["width"]) for row in result.rows] == [
        (0, 160),
        (1, 160),
        (2, 160),
    ] * 2
    assert [row["seconds"] for row in result.rows[:3]] == pytest.approx([0, 0.04, 0.08])


def test_an_untrusted_camera_gets_no_login_and_its_error_gives_the_pin(serve, causes, identity):
    camera = serve(identity)
    found = causes(plain=camera.url, other={"source": camera.url, "certificate": "ab" * 32})
    assert f'certificate = "{identity.pin}"' in found["plain"]
    assert "not the pinned one" in found["other"]
    assert camera.logins == []


def test_a_pin_holds_for_snapshots_streams_and_video(serve, causes, identity, tmp_path):
    camera = serve(identity)
    moving = ["-vf", "noise=alls=20:allf=t", *H264]
    camera.files["clip.ts"] = film(tmp_path / "clip.ts", *moving).read_bytes()
    camera.files["list.m3u8"] = (
        b"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nclip.ts\n#EXT-X-ENDLIST\n"
    )
    cameras = {
        name: {"source": camera.url + name, "certificate": identity.pin}
        for name in ("snapshot", "jpg")
    }
    assert causes(**cameras) == dict.fromkeys(cameras, "")
    for name in camera.files:
        video = {"name": "a", "source": camera.url + name, "certificate": identity.pin}
        with watching(toml(tmp_path / "v.toml", [video], timeout_seconds=10)) as watcher:
            until(lambda: watcher.status().cameras["a"].searched)


def test_the_parts_of_a_playlist_need_a_trusted_certificate_too(
    serve, detect, identity, monkeypatch
):
    lists, parts = serve(), serve(identity)
    parts.files["clip.ts"] = film("clip.ts", *H264).read_bytes()
    part = parts.url.replace("127.0.0.1", "localhost") + "clip.ts"
    playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{part}\n#EXT-X-ENDLIST\n"
    lists.files["list.m3u8"] = playlist.encode()
    assert detect(lists.url + "list.m3u8").status == 1
    assert parts.logins == []
    monkeypatch.setenv("SSL_CERT_FILE", str(identity.file))
    assert len(detect(lists.url + "list.m3u8").rows) == 20


def test_a_redirect_keeps_the_login_only_where_that_is_safe(serve, causes, identity):
    plain, secure, other = serve(), serve(identity), serve()
    plain.redirects = {"up": secure.bare + "a b", "same": plain.bare + "jpg", "port": other.bare}
    plain.redirects["host"] = secure.bare.replace("127.0.0.1", "localhost")
    secure.redirects = {"down": other.bare}
    urls = {name: plain.url + name for name in plain.redirects} | {"down": secure.url + "down"}
    for name, url in urls.items():
        cause = causes(a={"source": url, "certificate": identity.pin})["a"]
        assert cause == "" if name in ("up", "same") else "HTTP 401" in cause
    assert set(other.logins) == {None}


def test_a_wrong_password_is_tried_twice_for_all_cameras(serve, causes):
    camera = serve()
    url = camera.url.replace(PASSWORD, "Rowan-61")
    found = causes(errors=5, **{f"c{i}": f"{url}{i}" for i in range(6)})
    assert all("refused the login" in cause for cause in found.values())
    assert len([login for login in camera.logins if login]) == 2


def test_a_login_that_fails_in_json_says_so_without_the_password(serve, causes):
    camera = serve()
    cause = causes(errors=5, a=camera.bare + "json?user=admin&password=Hazel%2B19")["a"]
    assert 'refused the login, saying: [{"error": {"detail": "login failed: ***"}}]' in cause
    assert len(camera.logins) == 2


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def rtsp(tmp_path, identity):
    """A real server that sends over UDP alone, and another that sends over TLS."""
    if not shutil.which("mediamtx"):
        pytest.skip("needs the RTSP server mediamtx")
    with contextlib.ExitStack() as stack:

        def start(*command):
            process = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.kill)

        def serve(scheme, transport):
            port, rtp = free_port(), free_port(socket.SOCK_DGRAM) // 2 * 2
            (tmp_path / f"{scheme}.yml").write_text(
                f"{scheme}Address: 127.0.0.1:{port}\nrtspTransports: [{transport}]\n"
                f"rtpAddress: 127.0.0.1:{rtp}\nrtcpAddress: 127.0.0.1:{rtp + 1}\n"
                f"rtspEncryption: '{'strict' if scheme == 'rtsps' else 'no'}'\n"
                f"rtspServerKey: {identity.key}\nrtspServerCert: {identity.file}\n"
                "rtmp: no\nhls: no\nwebrtc: no\nsrt: no\npaths: {all_others: }\n"
                f"authInternalUsers:\n- user: admin\n  pass: {PASSWORD}\n"
                "  permissions: [{action: publish}, {action: read}]\n"
            )
            start("mediamtx", f"{scheme}.yml")

            def listens():
                with socket.socket() as probe:
                    return probe.connect_ex(("127.0.0.1", port)) == 0

            until(listens)
            url = f"{scheme}://{LOGIN}@127.0.0.1:{port}/a"
            send = "ffmpeg -nostdin -v quiet -re -f lavfi -i testsrc=s=160x120:r=10,noise=alls=20:"
            send += "allf=t,format=yuv420p -g 5 -c:v libx264 -preset ultrafast -tune zerolatency"
            start(*send.split(), "-rtsp_transport", transport, "-f", "rtsp", url)
            return url

        yield serve


def test_a_camera_that_sends_over_udp_alone(rtsp, causes):
    assert causes(errors=1000, a=rtsp("rtsp", "udp")) == {"a": ""}


def test_rtsps_needs_a_trusted_or_pinned_certificate(rtsp, causes, identity, monkeypatch):
    url = rtsp("rtsps", "tcp")
    assert causes(errors=1000, a={"source": url, "certificate": identity.pin}) == {"a": ""}
    found = causes(
        plain=url,
        other={"source": url, "certificate": "ab" * 32},
        login={"source": url.replace(PASSWORD, "Rowan-62"), "certificate": identity.pin},
    )
    assert f'certificate = "{identity.pin}"' in found["plain"]
    assert "not the pinned one" in found["other"]
    assert "refused the login" in found["login"]
    monkeypatch.setenv("SSL_CERT_FILE", str(identity.file))
    found = causes(named=url.replace("127.0.0.1", "localhost"), unnamed=url)
    assert found["named"] == ""
    assert "names another host" in found["unnamed"]
