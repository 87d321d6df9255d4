"""The manual's limits, at each and one past it. Those of gigabytes are tried only past it."""

import io
import json
import resource
import subprocess
import sys

import pytest
from PIL import Image

import firesight as fs
from firesight import scene

MIB = 1 << 20
HEADER = "filename,class,xmin,ymin,xmax,ymax\n"
QUESTION = {"image": "a.jpg", "question": "What?", "options": ["Fire", "Smoke"], "answer": "A"}
CAMERA = '[[camera]]\nname = "{}"\nsource = "."\n'


def written(name, text):
    with open(name, "w") as file:  # noqa: PTH123
        file.write(text)
    return name


def scans(count):
    """A progressive JPEG whose first scan, made whole, comes again and again."""
    Image.new("L", (8, 8)).save(file := io.BytesIO(), "JPEG", progressive=True)
    head, scan, *_ = file.getvalue().split(b"\xff\xda")
    scan = b"\xff\xda" + scan[:7] + b"\0" + scan[8:].partition(b"\xff\xc4")[0]
    return fs.read_image(head + scan * count + b"\xff\xd9").shape == (8, 8, 3)


def csv_classes(count):
    rows = "".join(f"a.jpg,c{i},1,2,3,4\n" for i in range(count))
    return len(fs.load_dataset(written("a.csv", HEADER + rows)).class_names) == count


def title_lines(count):
    text = "title\n" * count + HEADER + "a.jpg,smoke,1,2,3,4"
    return fs.load_dataset(written("a.csv", text)).num_boxes == 1


def yolo_bytes(count):
    Image.new("L", (8, 8)).save("a.png")
    written("a.txt", "0 0.5 0.5 1 1\n".ljust(count))
    return fs.load_dataset(".").num_boxes == 1


def classes(count):
    box = {"image_id": 1, "category_id": 0, "bbox": [1, 2, 3, 4]}
    categories = [{"id": i, "name": f"c{i}"} for i in range(count)]
    truth = {"images": [{"id": 1}], "categories": categories, "annotations": [box]}
    return truth, [box | {"score": 1}]


def reported_classes(count):
    return fs.report(*classes(count), rounds=2).metrics["AP50"].value == pytest.approx(1)


def cameras(text):
    from firesight import _watch

    return _watch.WatchConfig(written("c.toml", text)).cameras


def options(count):
    row = QUESTION | {"options": [f"option {i}" for i in range(count)]}
    return len(scene.read_questions(written("q.jsonl", json.dumps(row)))[0].options) == count


def question_bytes(count):
    return scene.read_questions(written("q.jsonl", json.dumps(QUESTION).ljust(count) + "\n"))


LIMITS = {
    "scans": (scans, 200, "more than 200 scans"),
    "CSV classes": (csv_classes, 10_000, "more than 10000 classes"),
    "title lines": (title_lines, 99, "found no header"),
    "YOLO bytes": (yolo_bytes, 16 * MIB, "over the limit of 16 MiB"),
    "reported classes": (reported_classes, 2000, "2000"),
    "cameras": (lambda n: cameras("".join(map(CAMERA.format, range(n)))), 5000, "5000 cameras"),
    "TOML bytes": (lambda n: cameras(CAMERA.ljust(n)), 8 * MIB, "over the limit of 8 MiB"),
    "options": (options, 10, "2 to 10 options"),
    "question bytes": (question_bytes, 16 * MIB - 1, "limit of 16 MiB"),
    "requests": (lambda n: scene.connect("http://127.0.0.1", "m", concurrency=n), 256, "256"),
}


@pytest.mark.parametrize(("read", "limit", "cause"), LIMITS.values(), ids=LIMITS)
def test_a_limit_is_where_the_manual_says(read, limit, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert read(limit)
    with pytest.raises(fs.Error, match=cause):
        read(limit + 1)


@pytest.mark.parametrize(
    ("read", "name", "mebibytes"),
    [
        (fs.read_image, "a.jpg", 256),
        (fs.load_dataset, "a.csv", 256),
        (fs.load_dataset, "a.yaml", 1),
        (fs.load_dataset, "a.json", 1024),
        (lambda path: fs.evaluate(classes(1)[0], path), "a.json", 1024),
        (fs.replay, "a.json", 1024),
        (fs.Svdd.load, "a.safetensors", 4096),
    ],
)
def test_a_file_one_byte_too_large_is_refused(tmp_path, read, name, mebibytes):
    with (tmp_path / name).open("wb") as file:
        file.truncate(mebibytes * MIB + 1)
    with pytest.raises(fs.Error, match=f"{name}: .*over the limit of {mebibytes} MiB"):
        read(tmp_path / name)


def test_a_key_of_very_many_parts_is_refused(tmp_path, cli):
    result = cli("watch", written("c.toml", "\na" + ".a" * 500_000 + " = 1"), "--check")
    assert (result.status, "c.toml: line 2: it has more than" in result.err) == (2, True)


def test_too_little_memory_is_an_error_and_no_traceback(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    with (tmp_path / "a.json").open("wb") as file:
        file.truncate(1024 * MIB)
    result = subprocess.run(
        [sys.executable, "-m", "firesight", "data", "check", tmp_path / "a.json"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (1000 * MIB, 1000 * MIB)),
    )
    assert result.returncode == 1
    assert result.stderr == "firesight: there is not enough memory for this input.\n"
