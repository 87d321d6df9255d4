"""Cameras and a webhook receiver on loopback, and a detector of red squares."""

import base64
import contextlib
import io
import itertools
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from PIL import Image

import firesight as fs

PASSWORD, TOKEN = "hunter2", "tok-3141592653"
FAST = {"listen": "", "interval_seconds": 0.1, "timeout_seconds": 0.5, "confirm_seconds": 0.3}
FIRE = (60, 40, 80, 60)


class RedSquares(fs.Detector):
    def predict(self, image, reference, threshold):
        rows, columns = np.nonzero((image[..., 0] > 200) & (image[..., 1] < 70))
        if not len(rows):
            return []
        return [((columns.min(), rows.min(), columns.max() + 1, rows.max() + 1), 0.9, 0)]


def view(number, fire=False, seed=0):
    """A camera's view with the grain of one frame."""
    ground = np.random.default_rng(seed).integers(90, 170, (15, 20, 3)).repeat(8, 0).repeat(8, 1)
    image = (ground + np.random.default_rng(number).integers(-6, 7, ground.shape)).astype(np.uint8)
    if fire:
        image[FIRE[1] : FIRE[3], FIRE[0] : FIRE[2]] = 255, 0, 0
    return image


def jpeg(image):
    Image.fromarray(image).save(file := io.BytesIO(), "JPEG", quality=90, subsampling=0)
    return file.getvalue()


def toml(path, cameras, **settings):
    """`cameras`, and any setting that is a list, are arrays of tables."""

    def lines(table, prefix=""):
        tables = {k: v for k, v in table.items() if isinstance(v, list) and isinstance(v[0], dict)}
        yield from (f"{k} = {json.dumps(v)}" for k, v in table.items() if k not in tables)
        for name, items in tables.items():
            for item in items:
                yield f"[[{prefix}{name}]]"
                yield from lines(item, f"{name}.")

    path.write_text("\n".join(lines(FAST | settings | {"camera": cameras})) + "\n")
    return path


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not come to pass"
        time.sleep(0.02)
    return result


@contextlib.contextmanager
def watching(config, detector=None, **callbacks):
    with fs.Watcher(config, detector or RedSquares()) as watcher:
        thread = threading.Thread(target=watcher.run, kwargs=callbacks)
        thread.start()
        try:
            yield watcher
        finally:
            watcher.stop()
            thread.join()


class Replies:
    """What the handlers of the mock servers share."""

    def reply(self, status, body, headers=None):
        self.send_response(status)
        for key, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(key, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class _Handler(Replies, BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path[1:].partition("?")[0]
        mode, number = self.server.modes.get(name, "clear"), next(self.server.count)
        self.server.asked.append(name)
        seed = self.server.views.get(name, 0)
        body = jpeg(view(0 if mode == "repeat" else number, mode == "fire", seed))
        login = "Basic " + base64.b64encode(f"admin:{self.server.password}".encode()).decode()
        if self.headers["Authorization"] != login or mode == "401":
            self.reply(401, b"", {"WWW-Authenticate": 'Basic realm="camera"'})
        elif mode == "stall":
            self.server.closing.wait(20)
        elif mode == "drip":
            self.reply(200, b"", {"Content-Length": len(body)})
            for byte in body:
                self.wfile.write(bytes([byte]))
                if self.server.closing.wait(0.02):
                    break
        elif mode == "cut":
            self.reply(200, body[:500], {"Content-Length": len(body)})
        elif mode != "drop":
            others = {
                "half": lambda: body[: len(body) // 2],
                "login": lambda: b"<!doctype html><title>Log in</title><form></form>",
                "text": lambda: b"Error: the sensor is busy, and there is no picture for now",
                "empty": lambda: b"",
                "night": lambda: jpeg(view(number) // 8),
                "blank": lambda: jpeg(np.full((120, 160, 3), 100 + number % 90, np.uint8)),
            }
            self.reply(200, others[mode]() if mode in others else body)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.endswith("completions"):
            self.server.may_answer.wait(30)
            choice = {"message": {"content": "A <b>barbecue</b>."}, "finish_reason": "stop"}
            self.server.questions.append(body)
            return self.reply(200, json.dumps({"choices": [choice]}).encode())
        status = self.server.answer(body)
        self.server.tries.append((time.monotonic(), status))
        if status == 200:
            self.server.received.append(body | {"headers": dict(self.headers)})
        return self.reply(status, b"", {"Retry-After": 1} if status == 429 else {}) if status else 0


class Site(ThreadingHTTPServer):
    """`modes` says what each camera does, `views` where it looks, and `answer` the receiver's
    status: 0 hangs up."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.password = PASSWORD
        self.modes, self.views, self.count = {}, {}, itertools.count(1)
        self.asked, self.received, self.tries, self.questions = [], [], [], []
        self.answer = lambda body: 200
        self.closing, self.may_answer = threading.Event(), threading.Event()
        self.host = f"127.0.0.1:{self.server_port}"
        self.webhook = [{"url": f"http://{self.host}/hook/{TOKEN}", "token": TOKEN}]
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def camera(self, name, mode="clear", path=None, **settings):
        path = path or name
        self.modes[path] = mode
        source = f"http://admin:{PASSWORD}@{self.host}/{path}?key={TOKEN}"
        return {"name": name, "source": source} | settings

    def kinds(self):
        return [message["kind"] for message in self.received]

    def handle_error(self, *arguments):
        pass  # clients that time out or are killed

    def __exit__(self, *exception):
        self.closing.set()
        self.may_answer.set()
        self.shutdown()
        self.server_close()
