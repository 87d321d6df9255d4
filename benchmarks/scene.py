"""Times the chat client beside `openai`, and the linear probe beside scikit-learn.

Run it as `./dev bench scene [client] [memory] [probe]`, with FIRESIGHT_DATA set, on an idle
machine. The first run of `probe` also works out the embeddings.
"""

import argparse
import asyncio
import contextlib
import json
import multiprocessing
import os
import re
import socket
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import rivals
from timing import race

import firesight as fs

DATA = Path(os.environ.get("FIRESIGHT_DATA", ""))
IN_FLIGHT, LATENCY, QUESTIONS_EACH = 64, 0.25, 20
SPAWN = multiprocessing.get_context("spawn")

CHOICE = {"index": 0, "message": {"role": "assistant", "content": "B"}, "finish_reason": "stop"}
BODY = json.dumps({"id": "1", "object": "chat.completion", "model": "mock", "choices": [CHOICE]})
HEAD = f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(BODY)}"
RESPONSE = f"{HEAD}\r\n\r\n{BODY}".encode()


class Mock(asyncio.Protocol):
    """Answers each request a fixed time after its last byte, without reading its body."""

    def __init__(self, latency):
        self.latency, self.head, self.left = latency, b"", None

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        if self.left is None:
            self.head += data
            if (end := self.head.find(b"\r\n\r\n")) < 0:
                return
            self.left = int(re.search(rb"(?i)content-length: (\d+)", self.head[:end])[1]) + end + 4
            data, self.head = self.head, b""
        self.left -= len(data)
        if self.left == 0:
            self.left = None
            asyncio.get_running_loop().call_later(self.latency, self.transport.write, RESPONSE)


def serve(listener, latency):
    loop = asyncio.new_event_loop()
    loop.run_until_complete(loop.create_server(lambda: Mock(latency), sock=listener, backlog=256))
    loop.run_forever()


@contextlib.contextmanager
def mock_url(latency):
    with socket.create_server(("127.0.0.1", 0), backlog=256) as listener:
        server = SPAWN.Process(target=serve, args=(listener, latency))
        server.start()
        try:
            with socket.create_connection(listener.getsockname()) as probe:
                probe.sendall(b"POST / HTTP/1.1\r\nContent-Length: 0\r\n\r\n")
                probe.recv(1)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        finally:
            server.kill()


def write_questions(folder, pictures, images):
    """The questions about one picture lie far apart in the file."""
    folder.mkdir()
    for image in range(images):
        (folder / f"{image}.jpg").symlink_to(pictures[image % len(pictures)].resolve())
    scenarios = list(fs.scene.SCENARIOS)
    with (folder / "questions.jsonl").open("w") as lines:
        for n in range(images * QUESTIONS_EACH):
            row = {
                "image": f"{n % images}.jpg",
                "scenario": scenarios[n % images % 20],
                "dimension": fs.scene.DIMENSIONS[n // images % 10],
                "question": f"Where is the smoke in relation to fire number {n}?",
                "options": ["A. Above it", "B. To its left", "C. Behind it", "D. There is none"],
                "answer": "B",
            }
            print(json.dumps(row), file=lines)
    return folder / "questions.jsonl"


def with_firesight(path, url):
    model = fs.scene.connect(url, "mock", api_key="", concurrency=IN_FLIGHT)
    return lambda: (
        fs.scene.evaluate(path, model, path.parent / "run").inputs["image"].overall.correct
    )


def with_openai(path, url):
    work = rivals.ask(path, url)
    return lambda: work(None, IN_FLIGHT)


def measure(prepare, path, url):
    """Answers, seconds, CPU seconds and peak MiB, without the imports."""
    work = prepare(path, url)
    started, cpu = time.perf_counter(), time.process_time()
    answers = work()
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    return answers, seconds, cpu, int(peak) / 1024


def in_new_process(*arguments):
    with ProcessPoolExecutor(1, SPAWN) as pool:
        return pool.submit(measure, *arguments).result()


def client(scratch):
    pictures = sorted(DATA.glob("smoke/boxes/**/*.jpg"))[:128]
    path = write_questions(scratch / "client", pictures, 128)
    height, width, _ = fs.read_image(pictures[0]).shape
    print(f"\n{IN_FLIGHT} in flight, {LATENCY} s a reply, pictures of {width} x {height}")
    print(f"{'':12}{'answers':>9}{'a second':>10}{'of ideal':>10}{'CPU ms each':>13}")
    with mock_url(LATENCY) as url:
        for name, prepare in {"firesight": with_firesight, "openai": with_openai}.items():
            answers, seconds, cpu, _ = in_new_process(prepare, path, url)
            rate, each = answers / seconds, 1e3 * cpu / answers
            print(f"{name:12}{answers:9}{rate:10.1f}{rate * LATENCY / IN_FLIGHT:10.1%}{each:13.2f}")


def memory(scratch):
    pictures = sorted(DATA.glob("scenes/candle/*.jpg"))
    print(f"\n{'questions':>12}{'seconds':>9}{'CPU s':>8}{'peak MiB':>10}   (no latency)")
    with mock_url(0) as url:
        for images in (965, 9650):
            path = write_questions(scratch / str(images), pictures, images)
            answers, seconds, cpu, peak = in_new_process(with_firesight, path, url)
            print(f"{answers:12}{seconds:9.1f}{cpu:8.1f}{peak:10.1f}", flush=True)


def probe(scratch):
    from sklearn.preprocessing import normalize
    from sklearn.svm import SVC

    paths = sorted(DATA.glob("scenes/*/*.jpg"))
    labels = np.unique([path.parent.name for path in paths], return_inverse=True)[1]
    embeddings = fs.scene.Encoder("facebook/dinov2-small").images(paths)
    report = fs.scene.probe_embeddings(embeddings, labels)
    ours = [draw.predictions for step in report.steps for draw in step.draws]
    tests = [each >= 0 for each in ours]

    def with_svc(x):
        x = normalize(x.astype(float))
        return [
            SVC(kernel="linear").fit(x[~test], labels[~test]).predict(x[test]) for test in tests
        ]

    theirs = np.concatenate(with_svc(embeddings))
    same = (np.concatenate(ours)[np.concatenate(tests)] == theirs).sum()
    print(f"\nDINOv2-small on {len(paths)} pictures\n{report}")
    print(f"\n{len(ours)} fits: {same} of {len(theirs)} predictions are SVC's")
    contestants = {
        "firesight, one thread": lambda x: fs.scene.probe_embeddings(x, labels, threads=1),
        "scikit-learn, without the scores": with_svc,
    }
    times = race(contestants, [embeddings], rounds=5, pause=0.1)
    for name, value in times.items():
        print(f"{name:36}{value:8.1f} ms{value / min(times.values()):7.1f}x")


def main():
    parts = {part.__name__: part for part in (client, memory, probe)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    os.environ["no_proxy"] = "127.0.0.1"
    with tempfile.TemporaryDirectory() as scratch:
        for name in parser.parse_args().parts or parts:
            parts[name](Path(scratch))


if __name__ == "__main__":
    main()
