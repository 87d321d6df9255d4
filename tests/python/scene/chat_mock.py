"""A chat server on the loopback interface, whose replies a test writes."""

import base64
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import numpy as np

import firesight as fs

OPTIONS = ["A. Fire", "B. Smoke", "C. Both", "D. Neither"]


class Http(NamedTuple):
    status: int
    body: object = ""
    headers: tuple = ()


HANG_UP = Http(0)


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return Http(200, {"model": "mock", "choices": [choice]})


class Request:
    def __init__(self, path, headers, body):
        self.path, self.headers, self.body = path, headers, body
        content = body["messages"][0]["content"]
        self.text = content if isinstance(content, str) else content[-1]["text"]
        self.image_url = None if isinstance(content, str) else content[0]["image_url"]["url"]

    @property
    def jpeg(self):
        return base64.b64decode(self.image_url.removeprefix("data:image/jpeg;base64,"))

    @property
    def number(self):
        """Of a question from `write_questions`."""
        return int(re.search(r"Question: No\. (\d+)", self.text)[1])

    def letter_of(self, option):
        return re.search(rf"^(\w)\. {option}$", self.text, re.MULTILINE)[1]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, self.headers, body)
        self.server.requests.append(request)
        reply = self.server.reply(request)
        status, body, headers = reply if isinstance(reply, Http) else completion(reply)
        if not status:
            self.close_connection = True
            return
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in [*headers, ("Content-Length", len(data))]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


class ChatMock(ThreadingHTTPServer):
    """`reply` maps a Request to the text of a reply, or to an Http."""

    request_queue_size = 256

    def __init__(self, reply):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply, self.requests = reply, []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=[0.005], daemon=True).start()

    def model(self, name="mock", **settings):
        return fs.scene.connect(self.url, name, **settings)

    def command(self, job, source, out="run"):
        return ["scene", job, source, "--endpoint", self.url, "--model", "mock", "--out", out]

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""


def write_picture(path, seed, size=(32, 24)):
    fs.write_image(path, np.random.default_rng(seed).integers(0, 256, (*size[::-1], 3), np.uint8))


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def question_rows(count, images):
    """Question n is about picture n % images, and its answer is option n % 4."""
    return [
        {
            "image": f"images/{n % images}.jpg",
            "scenario": ["Forest", "Candle", "Volcano", "Bonfire"][n % images % 4],
            "dimension": fs.scene.DIMENSIONS[n // images % 3],
            "question": f"No. {n}: what is visible?",
            "options": OPTIONS,
            "answer": "ABCD"[n % 4],
        }
        for n in range(count)
    ]


def right(request):
    return request.letter_of(OPTIONS[request.number % 4][3:])
