"""Which images a run uses, and how it knows them again."""

import json
import shutil

import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from test_replay import sequence
from test_train import QUICK, edit, make_set, narrow

import firesight as fs

TINY = QUICK | {"epochs": 0.1}


def train(data, out, **settings):
    """The result, and the number of training images."""
    result = fs.train(data, out, **{"architecture": narrow("light")} | TINY | settings)
    return result, int(fs.Model.load(result.best).provenance["trained"].split()[-2])


def camera_days(folder, name, seeds, per_day):
    def rename(content):
        for i, image in enumerate(content["images"]):
            time = 1_700_010_000 + 86400 * (i // per_day) + 60 * seeds[i]
            old, image["file_name"] = image["file_name"], f"ridge_{time}.jpg"
            (folder / name / old).rename(folder / name / image["file_name"])

    edit(labels := make_set(folder, name, seeds), rename)
    return labels


def repaint(path):
    fs.write_image(path.with_name("new" + path.suffix), 255 - fs.read_image(path))
    path.with_name("new" + path.suffix).replace(path)


def test_a_path_and_a_loaded_dataset_give_the_same_splits(tmp_path):
    splits = ["train"] * 4 + ["valid"] * 2 + ["test"] * 3
    labels = make_set(tmp_path, seeds=range(0, 27, 3))
    edit(labels, lambda c: [i.update(split=s) for i, s in zip(c["images"], splits, strict=True)])
    content = json.loads(labels.read_text())
    results = [box | {"score": 1} for box in content["annotations"][4:6]]
    for given in (labels, fs.load_dataset(labels), content):
        assert fs.evaluate(given, results).stats[0] == pytest.approx(1)
        assert fs.report(given, results).positive_images == 2
        assert fs.configure(given, "sc").num_images == 4
    assert train(fs.load_dataset(labels), tmp_path / "run")[1] == 4


def test_a_configuration_keeps_a_cameras_day_together(tmp_path):
    """Three days of four frames and two negatives each: one whole day is set aside."""
    labels = camera_days(tmp_path, "train", range(0, 36, 3), 4)
    empty = camera_days(tmp_path, "empty", range(2, 20, 3), 2)
    assert train(labels, tmp_path / "run", configuration="sce", negatives=empty)[1] == 8 + 4


def test_a_day_without_boxes_does_not_make_the_split_go_image_by_image(tmp_path):
    labels = camera_days(tmp_path, "train", [0, 3, 6, 9, 12, 15, *range(2, 20, 3)], 3)
    assert [train(labels, tmp_path / str(seed), seed=seed)[1] for seed in range(3)] == [9] * 3


def test_a_configured_run_that_split_a_day_goes_on_with_its_split(tmp_path):
    labels = camera_days(tmp_path, "train", range(0, 24, 3), 4)
    kept, held_out = fs.split_dataset(labels, 0.15, by_scene=False)
    first, _ = train(kept, tmp_path / "run", val=held_out, configuration="sc")
    with safe_open(first.last, "numpy") as file:
        metadata = file.metadata()
    run = json.loads(metadata["firesight.training"])
    del run["settings"]["pictures"], metadata["firesight.crc32"]
    save_file(load_file(first.last), first.last, metadata | {"firesight.training": json.dumps(run)})
    again, images = train(labels, tmp_path / "run", configuration="sc")
    assert (again.resumed_at, images) == (first.steps, 6)


def test_a_run_knows_its_pictures_by_content(tmp_path):
    labels = make_set(tmp_path / "here")
    first, _ = train(labels, tmp_path / "run")
    shutil.copytree(tmp_path / "here", tmp_path / "moved")
    assert train(tmp_path / "moved/train.json", tmp_path / "run")[0].resumed_at == first.steps
    repaint(tmp_path / "here/train/1.jpg")
    with pytest.raises(fs.UsageError, match="other pictures"):
        train(labels, tmp_path / "run")


def test_a_run_knows_the_pictures_in_its_collages(tmp_path):
    labels, empty = make_set(tmp_path, seeds=range(0, 18, 3)), make_set(tmp_path, "empty", [2])
    settings = {"configuration": "dg", "negatives": empty, "epochs": 0.01}
    train(labels, tmp_path / "run", **settings)
    repaint(tmp_path / "empty/2.jpg")
    with pytest.raises(fs.UsageError, match="other pictures"):
        train(labels, tmp_path / "run", **settings)


def test_a_grid_knows_each_input_by_content(tmp_path, monkeypatch):
    data, val = make_set(tmp_path), make_set(tmp_path, "val", [30, 31])
    fire = sequence(tmp_path / "fire", (), range(-1, 1))
    weights = tmp_path / "start.safetensors"
    fs.Model(narrow("light"), ["kite"]).save(weights)
    settings = TINY | {"weights": "auto", "transfer": weights, "side": 64, "sequences": [fire]}

    def run():
        fs.benchmark(
            data, val, tmp_path / "grid", models=["light"], configurations=["sc"], **settings
        )

    run()
    monkeypatch.setattr("firesight.grid.train", None)
    settings["transfer"] = weights.rename(tmp_path / "renamed.safetensors")
    run()
    files = {"data": tmp_path / "train/0.jpg", "val": tmp_path / "val/30.jpg"}
    files |= {"sequences": min(fire.iterdir())}
    for name, path in files.items():
        before = path.read_bytes()
        path.write_bytes(before[:-1] + bytes([before[-1] ^ 1]))
        with pytest.raises(fs.UsageError, match=f"a run with other {name}$"):
            run()
        path.write_bytes(before)
    settings["transfer"] = fs.Model(narrow("light"), ["kite"], seed=1)
    with pytest.raises(fs.UsageError, match=r"a run with other transfer$"):
        run()
