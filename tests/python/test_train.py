import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

import firesight as fs

FORMS = ["light", "standard", "faster-rcnn", "detr-smoke"]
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


def test_mining_draws_the_false_alarms_more_often_and_resumes(tmp_path):
    labels = make_set(tmp_path, seeds=range(30))
    empty = [i for i in range(30) if i % 3 == 2]
    decoy = fs.render_scene(128, 96, seed=empty[4], smoke=True)[0]  # labelled as having no smoke
    fs.write_image(tmp_path / "train" / f"{empty[4]}.jpg", decoy)
    settings = QUICK | {"start": "bundled", "weights": "auto", "val": make_set(tmp_path, "val")}
    settings |= {"epochs": 1, "crop_sizes": [96], "mosaic": 0, "blend": 0, "learning_rate": 1e-4}

    def interrupt(progress):
        if progress.stage == "train" and progress.done == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fs.train(labels, tmp_path / "broken", mining=0.7, progress=interrupt, **settings)
    runs = {"broken": 0.7, "whole": 0.7, "plain": 0}
    last = {n: fs.train(labels, tmp_path / n, mining=m, **settings).last for n, m in runs.items()}
    assert_same_weights(last["broken"], last["whole"])
    mined, plain = (
        fs.load_detector(last[name]).detect(decoy, threshold=0).scores[0]
        for name in ("whole", "plain")
    )
    assert mined < plain - 0.1
    with pytest.raises(fs.UsageError, match="mining needs a model to start from"):
        fs.train(labels, tmp_path / "none", mining=0.2, **QUICK)


def test_keep_mixes_the_starting_weights_into_the_best_model(labels, tmp_path):
    start = tmp_path / "start.safetensors"
    fs.Model(fs.Architecture(), ["smoke"]).save(start)
    settings = QUICK | {"start": start, "weights": "auto", "val": labels, "epochs": 1}
    result = fs.train(labels, tmp_path / "run", keep=0.25, **settings)
    first, best, last = map(load_file, (start, result.best, result.last))
    assert not np.allclose(*(each["backbone.body.layer4.1.conv2.weight"] for each in (first, last)))
    for name, weight in first.items():
        np.testing.assert_allclose(best[name], 0.25 * weight + 0.75 * last[name], atol=1e-6)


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


def narrow(form):
    architecture = fs.Architecture(form, "resnet18")
    architecture.channels, architecture.enlarge = 16, False
    architecture.feedforward, architecture.heads, architecture.proposals = 32, 2, 20
    architecture.encoder_layers = architecture.decoder_layers = 2
    return architecture


@pytest.mark.parametrize("form", FORMS)
def test_a_cancelled_run_resumes_to_the_same_weights(labels, tmp_path, form):
    """The standard form's top levels here are one cell wide, the hard case for bf16."""
    settings = QUICK | {"architecture": narrow(form), "val": labels, "validations": 2}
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


@pytest.mark.parametrize(
    "shape", [[], ["--form", "detr-smoke", "--backbone", "resnet18", "--decoder-layers", 1]]
)
def test_the_command_survives_ctrl_c_and_a_kill(labels, tmp_path, spawn, cli, shape):
    shape = shape and [*shape, "--encoder-layers", 1, "--long-side", 128]
    command = ["train", labels, "--weights", "none", "--epochs", 5, "--batch-size", 2]
    command += ["--crop-sizes", 64, "--validations", 1, *shape]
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


@pytest.mark.parametrize(
    ("pattern", "trained"),
    [
        ("{0}_FR-{1}.jpg", 8),
        ("{0}_170000000{1}.jpg", 8),
        ("one video_FR-{0}{1}.jpg", 10),
        ("{0}{1}.jpg", 10),
    ],
)
def test_without_val_a_videos_frames_stay_on_one_side(tmp_path, pattern, trained):
    """Three videos of four frames: 15% is one video, or else two frames."""

    def rename(content):
        for i, image in enumerate(content["images"]):
            old, image["file_name"] = image["file_name"], pattern.format(i // 4, i % 4)
            (tmp_path / "train" / old).rename(tmp_path / "train" / image["file_name"])

    edit(labels := make_set(tmp_path, seeds=range(0, 36, 3)), rename)
    settings = QUICK | {"epochs": 0.1, "architecture": narrow("light")}
    result = fs.train(labels, tmp_path / "run", **settings)
    assert fs.Model.load(result.best).provenance["trained"].endswith(f"on {trained} images")
    assert fs.train(labels, tmp_path / "run", **settings).resumed_at == result.steps


def test_a_misspelt_class_is_not_learnt(tmp_path):
    many, one = make_set(tmp_path, seeds=range(15)), make_set(tmp_path, "more", [0], "Smkoe")
    with pytest.raises(fs.Error, match=r'"smkoe" \(1\) looks like a misspelling of "smoke"'):
        fs.train([many, one], tmp_path / "run", **QUICK)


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


@pytest.mark.parametrize("form", FORMS)
def test_a_diverging_run_names_its_step_and_keeps_a_good_checkpoint(labels, tmp_path, form):
    with pytest.raises(fs.Error, match=r"not finite at step \d, on \d\.jpg"):
        fs.train(labels, tmp_path / "run", **QUICK, architecture=narrow(form), learning_rate=1e8)
    assert fs.Model.load(tmp_path / "run" / "last.safetensors").class_names == ["smoke"]


def test_wrong_calls(labels, tmp_path):
    for setting in ({"epochs": 0}, {"epocs": 1}, {"batch_size": "4"}, {"dataset_weights": [1, 2]}):
        with pytest.raises(fs.UsageError):
            fs.train(labels, tmp_path / "run", **QUICK | setting)
    with pytest.raises(fs.Error, match="no boxes to learn"):
        fs.train(make_set(tmp_path, "empty", [2, 5]), tmp_path / "run", **QUICK)
    with pytest.raises(fs.Error, match='boxes of "fire", but the model\'s classes are: smoke'):
        fs.train(make_set(tmp_path, "fire", category="fire"), tmp_path / "run", start="bundled")


def test_a_transfer_says_what_it_reset_and_resuming_resets_nothing(labels, tmp_path, cli):
    fs.Model(narrow("detr"), ["person", "kite"]).save(tmp_path / "coco.safetensors")
    command = ["train", labels, "--transfer", "coco.safetensors", "--epochs", 0.5]
    command += ["--batch-size", 2, "--crop-sizes", 64, "--validations", 1]
    first = cli(*command)
    assert first.status == 0
    assert "reset class_labels_classifier.bias, class_labels_classifier.weight, query_" in first.err
    before = (tmp_path / "runs/train/last.safetensors").read_bytes()
    assert "reset" not in cli(*command).err
    assert (tmp_path / "runs/train/last.safetensors").read_bytes() == before
    assert fs.load_detector(tmp_path / "runs/train").class_names == ["smoke"]


def test_a_dummy_class_is_learnt_but_never_scored_or_reported(labels, tmp_path):
    def add_dummies(content):
        content["categories"].append({"id": 1, "name": "dummy"})
        marks = [{"image_id": i, "category_id": 1, "bbox": [50, 50, 1, 1]} for i in (2, 5)]
        content["annotations"] += marks

    edit(labels, add_dummies)
    result = fs.train(labels, tmp_path / "run", val=labels, architecture=narrow("detr"), **QUICK)
    assert fs.load_model(result.best).class_names == ["dummy", "smoke"]
    detector = fs.load_detector(result.best)
    assert (detector.class_names, detector.category_ids) == (["smoke"], [5])
    assert set(detector.detect(tmp_path / "train/2.jpg", threshold=0).labels) == {0}


TEAM_SCRIPT = """
import sys
import torch.distributed
import firesight as fs
from test_train import FORMS, TEAM, narrow

torch.distributed.init_process_group("gloo")
for form in FORMS:
    labels, out = sys.argv[1], f"{sys.argv[2]}/{form}"
    fs.train(labels, out, architecture=narrow(form), **TEAM)
    assert fs.load_model(out).class_names == ["smoke"]
"""
TEAM = QUICK | {"batch_size": 3, "epochs": 2, "precision": "fp32", "device": "cpu"}
TORCHRUN = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
TORCHRUN += [
    "--rdzv-backend",
    "c10d",
    "--rdzv-endpoint",
    "127.0.0.1:0",
    "--local-addr",
    "127.0.0.1",
]


def test_two_torchrun_processes_give_the_weights_of_one(labels, tmp_path, monkeypatch):
    """The batch of three splits unevenly, and the team takes over a run that one process began."""

    def cancel(progress):
        if (progress.stage, progress.done) == ("train", 1):
            raise KeyboardInterrupt

    first = {}
    for form in FORMS:
        settings = TEAM | {"architecture": narrow(form)}
        fs.train(labels, tmp_path / "one" / form, **settings)
        with pytest.raises(KeyboardInterrupt):
            fs.train(labels, tmp_path / "two" / form, progress=cancel, **settings)
        first[form] = load_file(tmp_path / "two" / form / "last.safetensors")
    (tmp_path / "team.py").write_text(TEAM_SCRIPT)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    subprocess.run(
        [*TORCHRUN, tmp_path / "team.py", labels, tmp_path / "two"], check=True, timeout=300
    )

    for form in FORMS:
        one, two = (load_file(tmp_path / n / form / "last.safetensors") for n in ("one", "two"))
        names = [name for name in one if not name.startswith("training.")]

        def distance(a, b, names=names):
            return sum(np.square(a[name] - b[name]).sum() for name in names) ** 0.5

        assert distance(one, two) < 0.01 * distance(one, first[form]), form


@pytest.mark.slow
@pytest.mark.parametrize("form", FORMS[1:])
def test_each_model_overfits_eight_real_images(data, tmp_path, form):
    content = json.loads((data / "smoke-varied/train.json").read_text())
    boxed = sorted({box["image_id"] for box in content["annotations"]})
    chosen = boxed[:: len(boxed) // 8][:8]
    content["images"] = [image for image in content["images"] if image["id"] in chosen]
    content["annotations"] = [box for box in content["annotations"] if box["image_id"] in chosen]
    (tmp_path / "eight.json").write_text(json.dumps(content))
    eight = fs.load_dataset(tmp_path / "eight.json", images=data / "smoke-varied/train")

    architecture = fs.Architecture(form, "resnet50")
    architecture.short_side = architecture.long_side = 224
    architecture.proposals = 100
    plain = {"zoom": 1, "colour": 0, "mosaic": 0, "blend": 0, "crop_sizes": [224]}
    settings = {"epochs": 150, "batch_size": 4, "validations": 1, **plain}
    result = fs.train(eight, tmp_path / "run", val=eight, architecture=architecture, **settings)
    print(form, result.best_validation, fs.load_detector(result.best))
    assert result.best_validation.ap50 > 0.9
