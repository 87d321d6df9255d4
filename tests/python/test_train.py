import json
import signal
import time

import numpy as np
import pytest
from safetensors.numpy import load_file

import firesight as fs

QUICK = {"weights": None, "epochs": 3, "batch_size": 2, "crop_sizes": [64], "validations": 1}
QUICK["threads"] = 1  # several crawl on a busy machine, as they wait for each other


def make_set(folder, name="train", seeds=range(6), category="smoke"):
    """Rendered pictures; every third has no smoke."""
    content = {"images": [], "annotations": []}
    content["categories"] = [{"id": 0, "name": "unused parent"}, {"id": 5, "name": category}]
    for seed in seeds:
        pixels, (x1, y1, x2, y2) = fs.render_scene(128, 96, seed=seed, smoke=seed % 3 != 2)
        fs.write_image(folder / name / f"{seed}.jpg", pixels)
        image = {"id": seed, "file_name": f"{seed}.jpg", "width": 128, "height": 96}
        content["images"].append(image)
        if x2 > x1:
            box = {"image_id": seed, "category_id": 5, "bbox": [x1, y1, x2 - x1, y2 - y1]}
            content["annotations"].append(box)
    (folder / f"{name}.json").write_text(json.dumps(content))
    return folder / f"{name}.json"


def edit(path, change):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content))


def assert_same_weights(path, other):
    ours, theirs = load_file(path), load_file(other)
    assert ours.keys() == theirs.keys()
    assert [name for name in ours if not np.array_equal(ours[name], theirs[name])] == []


@pytest.fixture
def labels(tmp_path):
    return make_set(tmp_path)


def test_it_learns_from_random_weights(tmp_path):
    training = make_set(tmp_path, seeds=range(24))
    validation = make_set(tmp_path, "val", range(30, 42))
    settings = QUICK | {"epochs": 25, "batch_size": 4, "crop_sizes": [96], "validations": 2}
    settings |= {"mosaic": 0, "blend": 0, "zoom": 1.1, "learning_rate": 3e-4}
    result = fs.train(training, tmp_path / "run", val=validation, **settings)
    assert [row.step for row in result.history] == [75, 150]
    assert result.best_validation.ap50 > 0.7

    best = fs.Model.load(result.best)
    assert (best.class_names, best.category_ids) == (["smoke"], [5])
    assert best.threshold == result.best_validation.threshold
    exact = fs.load_detector(tmp_path / "run", precision="fp32")
    assert fs.evaluate(validation, exact).stats[1] == pytest.approx(result.best_validation.ap50)
    assert (
        fs.evaluate(validation, fs.load_detector(best)).stats[1]
        >= result.best_validation.ap50 - 0.01
    )
    assert fs.load_detector(result.last).class_names == ["smoke"]


@pytest.mark.parametrize("form", ["light", "standard"])
def test_a_cancelled_run_resumes_to_the_same_weights(labels, tmp_path, form):
    """The standard form's top levels here are one cell wide, the hard case for bf16."""
    architecture = fs.Architecture(form)
    architecture.channels, architecture.enlarge = 16, False
    settings = QUICK | {"architecture": architecture, "val": labels, "validations": 2}
    unbroken = fs.train(labels, tmp_path / "a", **settings)
    for stage, done in (("train", 2), ("validate", 3)):

        def cancel(progress, point=(stage, done)):
            if (progress.stage, progress.done) == point:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            fs.train(labels, tmp_path / "b", progress=cancel, **settings)
    resumed = fs.train(labels, tmp_path / "b", **settings)
    assert (resumed.resumed_at, resumed.steps) == (5, 9)
    assert repr(resumed.history) == repr(unbroken.history)
    assert_same_weights(resumed.last, unbroken.last)
    assert_same_weights(resumed.best, unbroken.best)


def test_the_command_survives_ctrl_c_and_a_kill(labels, tmp_path, spawn, cli):
    command = ["train", labels, "--weights", "none", "--epochs", 5, "--batch-size", 2]
    command += ["--crop-sizes", 64, "--validations", 1]
    broken = [*command, "--out", tmp_path / "b"]
    for stop, status in ((signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)):
        process = spawn(*broken, "--checkpoint-seconds", 0)
        assert "step/s" in "".join(process.stderr.readline() for _ in range(3))
        process.send_signal(signal.SIGSTOP)
        assert "another run is training" in cli(*broken).err
        process.send_signal(signal.SIGCONT)
        while stop == signal.SIGKILL and not list((tmp_path / "b").glob(".*tmp*")):
            time.sleep(0.001)  # strike in the middle of a checkpoint
        process.send_signal(stop)
        assert process.wait() == status
    assert "Resumed at step" in cli(*broken).out
    assert cli(*command, "--out", "a").status == 0
    assert_same_weights("a/last.safetensors", "b/last.safetensors")
    assert len(list((tmp_path / "b").iterdir())) == 2


def test_another_runs_folder_is_left_alone(labels, tmp_path):
    settings = QUICK | {"epochs": 0.1}
    result = fs.train(labels, tmp_path / "run", **settings)
    before = result.last.stat().st_mtime_ns, result.best.stat().st_mtime_ns
    with pytest.raises(fs.UsageError, match="other augment, learning_rate"):
        fs.train(labels, tmp_path / "run", **settings, learning_rate=0.5, zoom=2)
    edit(labels, lambda content: content["annotations"][0].update(bbox=[1, 1, 9, 9]))
    with pytest.raises(fs.UsageError, match="other data"):
        fs.train(labels, tmp_path / "run", **settings)
    assert (result.last.stat().st_mtime_ns, result.best.stat().st_mtime_ns) == before


def test_fine_tuning_keeps_frozen_stages_and_learns_from_images_without_boxes(labels, tmp_path):
    empty = make_set(tmp_path, "empty", [8, 11])
    edit(labels, lambda content: content["annotations"][0].update(bbox=[5, 5, 20, 0]))
    settings = {"start": "bundled", "epochs": 1, "crop_sizes": [64], "dataset_weights": [1e-9, 1]}
    result = fs.train([labels, empty], tmp_path / "run", val=labels, **settings)
    assert result.flat_boxes == 1
    assert 0 < result.history[0].loss < 1
    fs.Model.bundled().save(tmp_path / "start.safetensors")
    start, end = load_file(tmp_path / "start.safetensors"), load_file(result.last)
    frozen, trained = (f"backbone.body.layer{stage}.0.conv1.weight" for stage in (1, 2))
    assert np.array_equal(start[frozen], end[frozen])
    assert not np.array_equal(start[trained], end[trained])
    assert "HPWREN" in fs.Model.load(result.best).provenance["credit"]


def test_bad_images_stop_the_run_before_it_starts(labels, tmp_path):
    (tmp_path / "train" / "1.jpg").write_bytes(b"")
    edit(labels, lambda content: content["images"][3].update(width=96, height=128))
    with pytest.raises(fs.Error, match=r"(?s)2 of 6 images") as caught:
        fs.train(labels, tmp_path / "run", **QUICK)
    assert "1.jpg: the file is empty" in str(caught.value)
    assert "3.jpg: upright, it is 128 x 96" in str(caught.value)
    assert not list((tmp_path / "run").iterdir())


def test_a_diverging_run_names_its_step_and_keeps_a_good_checkpoint(labels, tmp_path):
    with pytest.raises(fs.Error, match=r"not finite at step \d, on \d\.jpg"):
        fs.train(labels, tmp_path / "run", **QUICK, learning_rate=1e8)
    assert fs.Model.load(tmp_path / "run" / "last.safetensors").class_names == ["smoke"]


def test_wrong_calls(labels, tmp_path):
    for setting in ({"epochs": 0}, {"epocs": 1}, {"batch_size": "4"}, {"dataset_weights": [1, 2]}):
        with pytest.raises(fs.UsageError):
            fs.train(labels, tmp_path / "run", **QUICK | setting)
    with pytest.raises(fs.Error, match="no boxes to learn"):
        fs.train(make_set(tmp_path, "empty", [2, 5]), tmp_path / "run", **QUICK)
    with pytest.raises(fs.Error, match='boxes of "fire", but the model\'s classes are: smoke'):
        fs.train(make_set(tmp_path, "fire", category="fire"), tmp_path / "run", start="bundled")
