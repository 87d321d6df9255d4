"""`firesight detect` on pictures and folders."""

import json
import os
import signal

import numpy as np
import pytest
from pycocotools.coco import COCO

import firesight as fs


def test_without_arguments_it_says_that_the_sample_is_rendered(cli):
    result = cli()
    assert result.status == 0
    assert "rendered itself" in result.out
    assert "smoke 0." in result.out
    assert fs.read_image("out/rendered-sample.jpg").shape == (480, 640, 3)


def test_a_folder_is_finished_despite_bad_files(detect, detector, photo, tmp_path):
    folder, data = photo.parent, photo.read_bytes()
    fs.write_image(folder / "deep" / "clear.png", fs.render_scene(smoke=False)[0])
    files = {
        "cut.jpg": data[: len(data) // 2],
        "empty.JPG": b"",
        "no extension": data,
        os.fsdecode(b"odd\xff\n\x1b.txt"): data,
        "notes.txt": b"not a picture",
        "._smoke.jpg": b"\0\5\26\7 from macOS",
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    (folder / "gone.jpg").symlink_to("nowhere")
    (folder / "deep" / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe")

    result = detect("photos", "missing.jpg", "--draw", "out")
    assert result.status == 1
    assert [(row["source"], row["status"], len(row["boxes"])) for row in result.rows] == [
        ("photos/cut.jpg", "error", 0),
        ("photos/deep/clear.png", "ok", 0),
        ("photos/empty.JPG", "error", 0),
        ("photos/gone.jpg", "error", 0),
        ("photos/no extension", "ok", 1),
        ("photos/odd\ufffd\n\x1b.txt", "ok", 1),
        ("photos/smoke.jpg", "ok", 1),
        ("missing.jpg", "error", 0),
    ]
    for row in result.rows:
        assert (row["error"] is None) == (row["status"] == "ok")
        assert row["error"] is None or (row["source"] in row["error"] in result.err)
    assert "Found smoke in 3 of 4 images" in result.out
    assert "4 inputs could not be read" in result.out
    assert "Skipped 3 files" in result.out
    assert "\x1b" not in result.out

    found, (box,) = detector.detect(photo), result.rows[-2]["boxes"]
    assert box["xyxy"] == pytest.approx(found.xyxy[0], abs=0.006)
    assert (box["score"], box["label"]) == (pytest.approx(found.scores[0], abs=1e-5), "smoke")
    drawn = fs.read_image("out/smoke.jpg").astype(int)
    assert np.abs(drawn - found.draw(photo)).mean() < 2
    assert len([path for path in (tmp_path / "out").rglob("*") if path.is_file()]) == 4


def test_thumbnails_are_counted_and_can_be_named(detect, photo):
    fs.write_image("photos/thumbs/1.jpg", fs.render_scene(64, 64)[0])
    result = detect("photos")
    assert [row["source"] for row in result.rows] == ["photos/smoke.jpg"]
    assert "Skipped 1 thumbnail" in result.out
    assert len(detect("photos/", "photos/thumbs").rows) == 2


class Graded(fs.Detector):
    """A weak box and a strong one, which weak boxes shift as they do in voting."""

    def predict(self, image, reference, threshold):
        shift = int(threshold < 0.2)
        boxes = [((shift, 0, 20 + shift, 20), 0.9, 0), ((40, 40, 60, 60), 0.2, 0)]
        return [box for box in boxes if box[1] >= threshold]


def test_coco_results_have_the_weak_boxes_that_ap_needs(photo, tmp_path):
    boxes = [{"id": i, "image_id": 1, "category_id": 1, "bbox": [i, i, 20, 20]} for i in (0, 40)]
    truth = {"images": [{"id": 1, "file_name": "smoke.jpg"}], "annotations": boxes}
    truth["categories"] = [{"id": 1, "name": "smoke"}]
    (labels := tmp_path / "val.json").write_text(json.dumps(truth))
    files = {"coco": tmp_path / "r.json", "annotations": labels}

    (result,) = Graded().collect(photo, **files)
    assert result.detections.xyxy.tolist() == [[0, 0, 20, 20]]
    assert fs.evaluate(labels, files["coco"]).stats[1] == pytest.approx(1)
    Graded().scan(photo, threshold=0.5, **files)
    assert len(json.loads(files["coco"].read_text())) == 1


def test_drawing_changes_no_box_and_keeps_the_full_size(detect, tmp_path):
    fs.write_image("big.jpg", fs.render_scene(1600, 1100)[0])
    plain, drawn = detect("big.jpg"), detect("big.jpg", "--draw", "out")
    assert plain.rows == drawn.rows
    assert plain.rows[0]["boxes"]
    assert fs.read_image("out/big.jpg").shape == (1100, 1600, 3)


def test_drawings_of_the_same_name_are_all_kept(cli, photo, tmp_path):
    fs.write_image("other/smoke.jpg", fs.render_scene(64, 64)[0])
    assert cli("detect", "photos", "other", "--draw", "out").status == 0
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"smoke.jpg", "smoke-2.jpg"}


def test_inputs_are_never_overwritten_nor_drawings_searched(cli, detect, photo):
    before = photo.read_bytes()
    for output in (
        ["--draw", "photos"],
        ["--jsonl", photo],
        ["--coco", "photos/../photos/smoke.jpg"],
    ):
        result = cli("detect", "photos", *output)
        assert (result.status, photo.read_bytes()) == (2, before)
        assert "would overwrite" in result.err
    for _ in range(2):
        assert len(detect("photos", "--draw", "photos/out").rows) == 1


def test_a_picture_after_a_forgotten_output_name_is_not_overwritten(cli, photo):
    """As in `firesight detect --jsonl *.jpg`."""
    fs.write_image("first.jpg", fs.render_scene(64, 64)[0])
    assert cli("detect", "--jsonl", "first.jpg", photo).status == 2
    assert fs.read_image("first.jpg").shape == (64, 64, 3)


def test_coco_results_take_the_ids_of_the_annotations(cli, photo, scene, tmp_path):
    x1, y1, x2, y2 = scene[1]
    box = {"id": 1, "image_id": 42, "category_id": 5, "bbox": [x1, y1, x2 - x1, y2 - y1]}
    truth = {"images": [{"id": 42, "file_name": "smoke.jpg"}], "annotations": [box]}
    truth["categories"] = [{"id": 5, "name": "Smoke"}]
    (tmp_path / "val.json").write_text(json.dumps(truth))
    arguments = ["detect", "photos", "--coco", "results.json", "--annotations", "val.json"]
    assert cli(*arguments).status == 0
    assert COCO("val.json").loadRes("results.json").getAnnIds(imgIds=42, catIds=5)
    assert fs.evaluate("val.json", "results.json").stats[1] == pytest.approx(1)

    fs.write_image("photos/unlisted.jpg", scene[0])
    assert "lists no such image" in cli(*arguments).err
    assert cli(*arguments[:4], "--threshold", 0.5).status == 0
    rows = json.loads((tmp_path / "results.json").read_text())
    assert [(row["image_id"], row["category_id"]) for row in rows] == [(1, 1), (2, 1)]


@pytest.mark.parametrize(
    "arguments",
    [
        ["detect"],
        ["nonsense"],
        ["detect", "photos", "--threshold", "50"],
        ["detect", "photos", "--threshold", "nan"],
        ["detect", "photos", "--tile-size", "5"],
        ["detect", "photos", "--threads", "99999999999"],
        ["detect", "photos", "--device", "tpu"],
    ],
)
def test_a_wrong_call_exits_with_2(cli, photo, arguments):
    assert cli(*arguments).status == 2


def test_an_empty_folder_or_a_bad_model_is_no_all_clear(cli, photo, tmp_path):
    (tmp_path / "empty").mkdir()
    for arguments in (["empty"], [photo, "--model", photo], [photo, "--draw", photo / "x"]):
        result = cli("detect", *arguments)
        assert result.status == 1
        assert "Found" not in result.out


def test_json_lines_can_be_piped(spawn, photo):
    out, err = spawn("detect", photo, "--jsonl", "-").communicate()
    assert json.loads(out)["status"] == "ok"
    assert "Found smoke in 1 of 1 image" in err


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_keeps_both_the_old_results_and_the_new(
    spawn, detector, photo, tmp_path, stop
):
    detector.scan(photo, jsonl=tmp_path / "r.jsonl")
    old = (tmp_path / "r.jsonl").read_text()
    process = spawn("detect", *[photo] * 5000, "--jsonl", tmp_path / "r.jsonl")
    process.stdout.readline()
    process.send_signal(stop)
    _, err = process.communicate()
    assert (process.returncode, (tmp_path / "r.jsonl").read_text()) == (130, old)
    assert "Traceback" not in err
    lines = (tmp_path / "r.partial.jsonl").read_text().splitlines()
    assert 0 < len(lines) < 5000
    assert all(json.loads(line)["status"] == "ok" for line in lines)
