"""Writes one small file of each of firesight's formats, from made-up input: write.py FOLDER.

Run it once for a release that changes a format, with a new folder. Never write an old one again:
tests/python/test_stored.py checks that what earlier releases stored still opens.
"""

import contextlib
import json
import lzma
import os
import pickle
import shutil
import sqlite3
import sys
import tempfile
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

import firesight as fs
from firesight import scene
from firesight.cli import main

TESTS = Path(__file__).resolve().parents[1] / "python"
sys.path += [str(TESTS), str(TESTS / "scene")]

from camera_mocks import FIRE, RedSquares, toml  # noqa: E402
from chat_mock import ChatMock, question_rows, right, write_picture, write_rows  # noqa: E402

IGNITION = 1_700_000_000
TRAINING = {"epochs": 1, "batch_size": 2, "crop_sizes": [64], "frozen_stages": 4, "threads": 1}
TRAINING |= {"validations": 1, "precision": "fp32", "device": "cpu"}
GRID = {"models": ["light"], "configurations": ["sc"], "side": 64, "weights": None} | TRAINING
#: Output that firesight never reads again. Other programs do, so its fields must stay.
REPORTS = ["detections.jsonl", "detections.csv", "eval.json", "check.json", "probe.json"]
REPORTS += ["run/scores.json", "made/captions.jsonl", "made/skipped.jsonl", "talks/train.jsonl"]


def frame(number, fire=True):
    """Without random numbers, whose streams may change with NumPy."""
    rows, columns = np.mgrid[:120, :160]
    image = np.dstack([90 + (rows // 8 * 37 + columns // 8 * 53 + number % 5) % 80] * 3)
    image[100 - number, :, 2] += 5
    if fire:
        image[FIRE[1] : FIRE[3], FIRE[0] : FIRE[2]] = 255, 0, 0
    return image.astype(np.uint8)


def write_inputs():
    """Labelled frames of three videos, a fire's sequence, and pictures to ask about."""
    x1, y1, x2, y2 = FIRE
    labels = {"images": [], "annotations": [], "categories": [{"id": 5, "name": "smoke"}]}
    for number in range(9):
        name = f"{'abc'[number % 3]}_FR-{number}.png"
        fs.write_image(Path("labels", name), frame(number))
        labels["images"].append({"id": number, "file_name": name, "width": 160, "height": 120})
        box = [x1, y1, x2 - x1, y2 - y1 + 5 * number]
        labels["annotations"].append({"image_id": number, "category_id": 5, "bbox": box})
    Path("labels.json").write_text(json.dumps(labels))
    write_minutes(range(-2, 4))
    for number in range(4):
        write_picture(Path(f"images/{number}.jpg"), number)
    write_picture(Path("photos/Forest/a.jpg"), 0)
    write_picture(Path("photos/cat/a.jpg"), 0)


def write_minutes(minutes):
    for minute in minutes:
        path = Path(f"fire/{IGNITION + 60 * minute}_{60 * minute:+06}.png")
        fs.write_image(path, frame(minute + 2, fire=minute >= 0))
        os.utime(path, (1, 1))


def cameras(**settings):
    camera = {"name": "ridge", "source": "fire", "heading": 90, "field_of_view": 90}
    usual = {"store": "store", "confirm_seconds": 180, "keep_days": 36500}
    return toml(Path("cameras.toml"), [camera], **usual, **settings)


def answer(request):
    if "Does this picture show" in request.text:
        return "No" if "cat" in request.text else "Yes"
    if "response_format" in request.body:
        question = {"dimension": "Classification", "question": "What?", "answer": "A"}
        question["options"] = ["Fire", "Smoke", "Steam"]
        return json.dumps({"caption": "Fire.", "key_indicators": ["ash"], "questions": [question]})
    return "A" if request.number == 1 and request.body["model"] == "a" else right(request)


@contextlib.contextmanager
def chat_server():
    server = ChatMock(answer)
    with server:
        yield server
        server.shutdown()


class Lengths(scene.Encoder):
    """A real model's identity holds its path."""

    _identity = b"lengths"

    def _embed_texts(self, texts):
        return np.array([[len(text), 0.5] for text in texts])


def write_reports():
    Path("cut.jpg").write_bytes(b"\xff\xd8\xff")
    sources = ["labels/a_FR-0.png", "cut.jpg"]
    RedSquares().scan(sources, jsonl="detections.jsonl", csv="detections.csv")
    fs.report("labels.json", RedSquares()).save_json("eval.json")
    main(["data", "check", "labels.json", "labels.json", "--json", "check.json"])
    points = [[1 + i % 2, 2 - i % 2, i / 100] for i in range(24)]
    probe = scene.probe_embeddings(points, ["fog", "smoke"] * 12, fractions=[0.5])
    Path("probe.json").write_text(probe.to_json())

    write_rows(Path("questions.jsonl"), question_rows(8, 4))
    with chat_server() as server:
        scene.generate("photos", server.model("a"), "made", questions=1)
        scores = scene.evaluate("questions.jsonl", server.model("a"), "run")
        scene.verify("questions.jsonl", [server.model(name) for name in "abc"], "checked")
    Path("run/scores.json").write_text(scores.json)
    scene.export_conversations("questions.jsonl", "talks")


def write_state():
    fs.Svdd.fit([[0, 0], [2, 0]], nu=0.5, gamma=0.25).save("svdd.safetensors")
    mask = frame(0)[..., 0] == 255
    flame = fs.FlameDetector.fit(frame(0), mask, max_pixels=20)
    flame.save("flame.safetensors")
    kept = flame, flame.find(frame(3)), flame.detect([frame(3)])
    Path("flame.pickle").write_bytes(pickle.dumps(kept))
    fs.replay("fire", RedSquares()).save("replay.json")
    fs.save_dataset(fs.load_dataset("labels.json"), "yolo", "yolo")
    Lengths("any", cache="embeddings.sqlite").texts(["fog", "smoke"])
    # Nothing listens at the webhook, so the alert stays unsent.
    with chat_server() as server:
        gone = server.url
    with fs.Watcher(cameras(webhook=[{"url": gone}]), RedSquares()) as watcher:
        watcher.run(once=True)
    with contextlib.closing(sqlite3.connect("store/alerts.sqlite")) as store:
        store.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def best_scores(model):
    found = fs.load_detector(model, precision="fp32", threads=1).detect(frame(0), threshold=0.001)
    return found.scores[:3].tolist()


def write_networks():
    """The weights repeat a short pattern, so that 45 MB compress to kilobytes."""
    shape = fs.Architecture("light")
    shape.channels, shape.class_convs, shape.box_convs, shape.last_level = 8, 1, 1, 5
    model = fs.Model(shape, ["smoke"], [5])
    model.save("random.safetensors")
    weights = load_file("random.safetensors")
    for name, values in weights.items():
        if values.ndim == 4:
            pattern = np.sin(np.arange(61.0) ** 2) * 1.6 / np.sqrt(values[0].size)
            weights[name] = np.resize(pattern, values.shape).astype(np.float32)
    save_file(weights, "pattern.safetensors")
    model.load_state_dict("pattern.safetensors")
    model.threshold = 0.25
    model.calibrate([frame(0)])
    model.save("model.safetensors")
    Path("model-scores.json").write_text(json.dumps(best_scores("model.safetensors")))

    def interrupt(progress):
        if (progress.stage, progress.done) == ("train", 2):
            raise KeyboardInterrupt

    with contextlib.suppress(KeyboardInterrupt):
        fs.train(
            "labels.json", "training", start="model.safetensors", progress=interrupt, **TRAINING
        )
    fs.benchmark("labels.json", "labels.json", "grid", sequences=["fire"], **GRID)


KEPT = [*REPORTS, "svdd.safetensors", "replay.json", "embeddings.sqlite"]
KEPT += [
    "questions.jsonl",
    "yolo/images.firesight.json",
    "made/questions.jsonl",
    "made/replies.jsonl",
]
KEPT += ["run/replies.jsonl", "checked/votes.jsonl", "checked/flagged.csv", "checked/agreed.jsonl"]
KEPT += ["model-scores.json", "grid/benchmark.json", "grid/light-sc/cell.json"]
COMPRESSED = ["model.safetensors", "training/last.safetensors", "store/alerts.sqlite"]
COMPRESSED += ["flame.safetensors", "flame.pickle"]

if __name__ == "__main__":
    out = Path(sys.argv[1]).resolve()
    out.mkdir()
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for write in (write_inputs, write_reports, write_state, write_networks):
            write()
        for name in KEPT + COMPRESSED:
            (out / name).parent.mkdir(parents=True, exist_ok=True)
        for name in KEPT:
            shutil.copy(name, out / name)
        for name in COMPRESSED:
            (out / f"{name}.xz").write_bytes(lzma.compress(Path(name).read_bytes(), preset=2))
