"""Configurations, splits, checks and frames."""

import json
import subprocess

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO
from test_formats import boxes_of
from test_train import QUICK, edit, make_set, narrow

import firesight as fs

NEMO = "smoke/nemo/{}/annotations/annotation_{}.json"


@pytest.fixture
def sets(tmp_path):
    """Grey pictures of two sizes whose boxes are painted in their class's colour, and negatives."""
    content = {"images": [], "annotations": []}
    content["categories"] = [
        {"id": 2 * i + 1, "name": name} for i, name in enumerate(["low", "mid", "high"])
    ]
    for i in range(6):
        pixels = np.full((64 + 16 * (i % 2), 96, 3), 90, np.uint8)
        for label, x in ((i % 3, 4 * i), ((i + 1) % 3, 4 * i + 16)):
            pixels[8:40, x : x + 16] = 255 * np.eye(3)[label]
            box = {"image_id": i, "category_id": 2 * label + 1, "bbox": [x, 8, 16, 32]}
            content["annotations"].append(box)
        fs.write_image(tmp_path / f"smoke/clip{i // 2}_FR-{i}.png", pixels)
        content["images"].append({"id": i, "file_name": f"clip{i // 2}_FR-{i}.png"})
        fs.write_image(tmp_path / f"empty/{i}.png", np.full((30 + 20 * i, 50, 3), 30, np.uint8))
    (tmp_path / "smoke.json").write_text(json.dumps(content))
    return fs.load_dataset(tmp_path / "smoke.json"), fs.load_dataset(tmp_path / "empty")


@pytest.mark.parametrize(
    ("name", "images", "classes"),
    [
        ("sc", 6, 1),
        ("sce", 10, 1),
        ("d", 6, 3),
        ("dg", 9, 3),
        ("de", 10, 3),
        ("dda", 10, 4),
        ("dge", 13, 3),
    ],
)
def test_each_configuration_is_seeded_and_saves_clean(sets, tmp_path, name, images, classes):
    def make(seed):
        return fs.configure(sets[0], name, negatives=sets[1], count=4, collages=3, seed=seed)

    data = make(0)
    assert (data.num_images, len(data.class_names)) == (images, classes)
    assert boxes_of(data) == boxes_of(make(0))
    assert (boxes_of(data) == boxes_of(make(1))) == (images == 6)
    assert fs.save_dataset(data, tmp_path / "out") == {}
    assert fs.check_datasets(tmp_path / "out").clean
    assert len(COCO(tmp_path / "out/annotations.json").anns) == data.num_boxes


def test_a_collages_boxes_lie_on_their_plumes_in_every_quarter(sets, tmp_path):
    fs.save_dataset(fs.configure(sets[0], "dg", negatives=sets[1], count=30), tmp_path / "dg")
    data, quarters = fs.load_dataset(tmp_path / "dg"), []
    for i in range(6, 36):
        pixels = fs.read_image(data.paths[i]).astype(int)
        painted = np.ptp(pixels, axis=2) > 128
        assert painted.sum() == pytest.approx(16 * 32 * len(data.boxes(i)), rel=0.05)
        assert (np.abs(pixels - 30).max(2) < 8).mean() > 0.2  # an empty picture fills its quarter
        for xyxy, label in data.boxes(i):
            x1, y1, x2, y2 = map(int, xyxy)
            assert pixels[y1:y2, x1:x2, label].mean() > 220
            quarters.append(2 * (2 * y1 // len(pixels)) + x1 // 96)
    assert np.bincount(quarters).min() > len(quarters) / 8


def test_dummies_lie_inside_and_are_never_scored(sets, tmp_path):
    data = fs.configure(sets[0], "dda", negatives=sets[1])
    fs.save_dataset(data, tmp_path / "dda.json")
    truth = COCO(tmp_path / "dda.json").dataset["annotations"]
    assert [box["bbox"][2:] for box in truth[12:]] == [[1, 1]] * 6
    assert all(
        0 <= x < 50 and 0 <= y < 30 + 20 * i
        for i, (x, y, _, _) in enumerate(box["bbox"] for box in truth[12:])
    )
    results = [box | {"score": 1} for box in truth[:13]]
    scores = fs.report(data, results).metrics
    assert (scores["AP"].value, scores["FPR"].value) == pytest.approx((1, 0))


def test_density_folds_into_one_class(sets):
    assert fs.configure(sets[0], "sc").num_boxes == 12
    merged = fs.configure(sets[0], "sc", merge=True)
    assert (merged.class_names, merged.boxes(1)) == (["smoke"], [((4, 8, 36, 40), 0)])
    for arguments, cause in [
        ({}, "needs negatives"),
        ({"negatives": sets[1], "count": 7}, "have 6"),
    ]:
        with pytest.raises(fs.UsageError, match=cause):
            fs.configure(sets[0], "de", **arguments)


@pytest.mark.parametrize(("name", "classes"), [("sce", ["smoke"]), ("dge", ["low", "mid", "high"])])
def test_train_and_eval_take_a_configuration(sets, tmp_path, cli, name, classes):
    settings = QUICK | {"epochs": 0.1, "architecture": narrow("light"), "negatives": sets[1]}
    result = fs.train(sets[0], tmp_path / "run", configuration=name, **settings)
    assert fs.load_detector(result.best).class_names == classes
    scored = cli("eval", "smoke.json", "--model", "run", "--config", name, "--negatives", "empty")
    assert "6 images with boxes and 6 without" in scored.out


def test_added_images_join_the_training_split(sets, tmp_path):
    edit(
        tmp_path / "smoke.json",
        lambda c: [i.update(split=["train", "val"][i["id"] // 4]) for i in c["images"]],
    )
    data = fs.configure(tmp_path / "smoke.json", "dge", negatives=sets[1], collages=2)
    assert (data.splits, data.num_images) == (["train"], 4 + 6 + 2)
    assert data.notes == {"images of other splits, left out": 2}


def test_a_split_keeps_videos_together(sets, cli):
    assert cli("data", "split", "smoke.json", "parts", "--share", 0.3).status == 0
    train, val = (fs.load_dataset(f"parts/{name}.json") for name in ("train", "val"))
    assert (train.num_images, val.num_images, train.num_boxes + val.num_boxes) == (4, 2, 12)
    assert not train.scenes & val.scenes
    assert all(path.exists() for path in val.paths)
    assert cli("data", "split", "smoke.json", "parts").status == 2
    mixed = fs.split_dataset(sets[0], 0.5, by_scene=False)
    assert "video" in [leak.kind for leak in fs.check_datasets(*mixed).leaks]


def test_check_finds_each_problem_and_a_renamed_copy(tmp_path, cli):
    train, val = make_set(tmp_path), make_set(tmp_path, "val", range(10, 16))
    for name in ["0", "1"]:  # the same names for other pictures are no leak
        (tmp_path / f"val/1{name}.jpg").rename(tmp_path / f"val/{name}.jpg")
    edit(val, lambda c: [c["images"][i].update(file_name=f"{i}.jpg") for i in (0, 1)])
    assert fs.check_datasets(train, val).clean

    copy = Image.open(tmp_path / "train/3.jpg").resize((256, 192)).point(lambda level: level * 0.9)
    copy.save(tmp_path / "val/12.jpg")
    (tmp_path / "val/13.jpg").unlink()
    (tmp_path / "val/14.jpg").write_bytes(b"no picture")
    boxes = [[5, 5, 0, 9], [120, 5, 50, 9], [-0.5, 5, 9, 9], [-0.5, 5, 9, 9]]
    edit(
        val,
        lambda c: c.update(
            annotations=[{"image_id": 15, "category_id": 5, "bbox": b} for b in boxes]
        ),
    )
    result = cli("data", "check", train, val, "--json", "check.json")
    assert result.status == 1
    found = json.loads((tmp_path / "check.json").read_text())
    assert [problem[:2] for problem in found["sets"][1]["problems"]] == [
        ["wrong size", "12.jpg"],
        ["missing image", "13.jpg"],
        ["unreadable image", "14.jpg"],
        *[
            [kind, "15.jpg"]
            for kind in ("box without area", "box outside the image", "repeated box")
        ],
    ]
    assert [leak[2:] for leak in found["leaks"]] == [["look", [["12.jpg", "3.jpg"]]]]


def test_frames_skip_repeats_but_not_a_small_change(tmp_path, cli):
    frame = fs.render_scene(smoke=False)[0].copy()
    for i in range(12):
        frame[200 : 200 + 12 * (i >= 6), 300:312] = 230
        fs.write_image(tmp_path / f"in/{i}.png", frame)
    source = ["-framerate", "2", "-i", tmp_path / "in/%d.png"]
    subprocess.run(["ffmpeg", "-v", "error", *source, tmp_path / "cam.mp4"], check=True)
    assert "Wrote 2 of 12 frames to out; skipped 4" in cli("data", "frames", "cam.mp4", "out").out
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "cam_FR-000000.jpg",
        "cam_FR-000006.jpg",
    ]
    assert cli("data", "frames", "cam.mp4", "out").status == 2
    assert cli("data", "frames", "cam.mp4", "absent.mp4", "two").status == 1


def test_nemos_counts_and_leaks(data):
    for kind, sizes, leak, count in [
        ("single-class/sc", (2342, 2450), "video", 233),
        ("density/dg", (2680, 4102), "file", 23),
    ]:
        found = fs.check_datasets(*(data / NEMO.format(kind, split) for split in ("train", "val")))
        assert (found.sets[0].images, found.sets[0].boxes) == sizes
        assert {each.kind: len(each.files) for each in found.leaks}[leak] == count


def test_nemos_labels_survive_every_format(data, tmp_path):
    source = original = fs.load_dataset(data / NEMO.format("density/dg", "val"))
    for kind in ("yolo", "voc", "coco"):
        fs.save_dataset(source, tmp_path / kind, kind)
        source = fs.load_dataset(tmp_path / kind)
    assert boxes_of(source) == boxes_of(original)
    assert source.category_ids == [1, 3, 5]


def test_looks_tell_real_cameras_apart(data):
    train, val, before = (
        data / f"smoke/{name}.json" for name in ("boxes/train", "boxes/val", "negatives/val")
    )
    leaks = fs.check_datasets(train, val, before).leaks
    assert {(leak.first, leak.second) for leak in leaks} == {(str(val), str(before))}
    assert "look" in [leak.kind for leak in leaks]
