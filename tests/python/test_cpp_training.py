"""A C++ caller gets the answers that a Python caller gets."""

import subprocess

import pytest
from test_install import ROOT, build_project
from test_train import edit, make_set

import firesight as fs


def with_densities(content):
    names = {1: "low", 3: "mid", 5: "high"}
    content["categories"] = [{"id": key, "name": name} for key, name in names.items()]
    for i, box in enumerate(content["annotations"]):
        box["category_id"] = [1, 3, 5][i % 3]


def test_the_training_example_prints_the_figures_of_the_python_call(tmp_path):
    data = make_set(tmp_path, "train", [seed for seed in range(12) if seed % 3 != 2])
    val, empty = make_set(tmp_path, "val", range(30, 36)), make_set(tmp_path, "empty", [50, 53])
    edit(data, with_densities)
    edit(val, with_densities)
    build_project(ROOT / "examples/cpp/train", tmp_path / "app")
    command = [tmp_path / "app/train_density", data, empty, val]
    printed = subprocess.check_output([*command, "none", "4", tmp_path / "cpp"], text=True)
    figures = {name: float(value) for name, value in map(str.split, printed.splitlines())}

    settings = {"configuration": "dda", "negatives": empty, "weights": None, "epochs": 4}
    settings |= {"crop_sizes": [96], "batch_size": 2, "validations": 1, "threads": 1}
    run = fs.train(data, tmp_path / "python", **settings)
    detector = fs.load_detector(run.best, threads=1)
    metrics = fs.report(val, detector, configuration="dda").metrics
    expected = {"loss": run.best_validation.loss, "threshold": detector.threshold}
    expected |= {name: each.value for name, each in metrics.items()}
    assert figures == pytest.approx(expected, rel=1e-7, nan_ok=True)
    assert figures["loss"] > 0
    assert figures["AP33"] > 0

    refused = subprocess.run([*command, "auto", "1", "never"], text=True, capture_output=True)
    assert (refused.returncode, "timm/resnet18.tv_in1k" in refused.stderr) == (1, True)


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({}, "timm/resnet18.tv_in1k"),
        ({"architecture": "detr-smoke"}, "facebook/detr-resnet-50"),
        ({"architecture": "detr-smoke", "weights": "imagenet"}, "timm/resnet50.tv_in1k"),
    ],
)
def test_python_fetches_the_weights_that_cpp_chose(tmp_path, monkeypatch, settings, name):
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: tmp_path)
    with pytest.raises(fs.Error, match=f"^{name}: the hub has no model.safetensors"):
        fs.train(make_set(tmp_path, seeds=range(3)), tmp_path / "run", **settings)
