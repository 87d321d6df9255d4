import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import firesight as fs

BUNDLED = Path(__file__).parents[2] / "models" / "smoke.safetensors"


def test_the_bundled_model_is_small_calibrated_and_credited():
    model = fs.Model.bundled()
    assert BUNDLED.stat().st_size <= 15_000_000
    assert model.calibrated
    assert "HPWREN" in model.provenance["credit"]


@pytest.mark.parametrize("compact", [False, True])
def test_a_model_comes_back_the_same(tmp_path, scene, compact):
    model = fs.Model.bundled()
    model.threshold = 0.25
    model.save(tmp_path / "model.safetensors", compact=compact)
    back = fs.Model.load(tmp_path)
    assert (back.threshold, back.provenance) == (0.25, model.provenance)
    logits = [each.outputs(scene[0][:96])["logits"] for each in (model, back)]
    np.testing.assert_allclose(*logits, atol=1e-4)


def test_an_uncalibrated_model_runs_in_fp32_until_it_is_calibrated(scene, detector):
    model = fs.Model(fs.Architecture(), ["a", "b"])
    assert fs.load_detector(model).precision == "fp32"
    with pytest.raises(fs.UsageError, match="calibrated"):
        fs.load_detector(model, precision="int8")
    model.calibrate([scene[0][:96]])
    assert fs.load_detector(model).precision == detector.precision


def flip_a_bit(data):
    return data[:9_000_000] + bytes([data[9_000_000] ^ 1]) + data[9_000_001:]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: b"", "the file is empty"),
        (lambda data: data[:100], "cut short"),
        (lambda data: data[:-1], "cut short"),
        (lambda data: data + b"x", "bytes over"),
        (flip_a_bit, "checksum"),
        (lambda data: b"\xff" * 8 + data[8:], "limit"),
        (lambda data: pickle.dumps({"weights": [1]}), "not a safetensors file"),
    ],
)
def test_a_damaged_file_is_a_clear_error(tmp_path, damage, cause):
    (tmp_path / "bad.safetensors").write_bytes(damage(BUNDLED.read_bytes()))
    with pytest.raises(fs.Error, match=rf"bad\.safetensors: .*{cause}"):
        fs.load_detector(tmp_path / "bad.safetensors")


BIAS = "head.classification_head.cls_logits.bias"


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda about, tensors: about.update(version=2), "newer firesight"),
        (lambda about, tensors: about.update(threshold=7), "threshold"),
        (lambda about, tensors: about.pop("class_names"), "class_names"),
        (lambda about, tensors: about["architecture"].update(channels=10**9), "channels"),
        (lambda about, tensors: about["architecture"].update(channels=32), "architecture needs"),
        (lambda about, tensors: about["architecture"].update(box_convs=1), "no place"),
        (lambda about, tensors: tensors.pop(BIAS), "is missing"),
        (lambda about, tensors: tensors[BIAS].fill(np.nan), "not finite"),
        (lambda about, tensors: tensors["backbone.body.bn1.running_var"].fill(-1), "negative"),
    ],
)
def test_a_well_formed_file_with_wrong_contents_is_a_clear_error(tmp_path, edit, cause):
    tensors = load_file(BUNDLED)
    with safe_open(BUNDLED, "numpy") as file:
        about = json.loads(file.metadata()["firesight.model"])
    edit(about, tensors)
    save_file(tensors, tmp_path / "odd.safetensors", {"firesight.model": json.dumps(about)})
    with pytest.raises(fs.Error, match=rf"odd\.safetensors: .*{cause}") as caught:
        fs.load_detector(tmp_path / "odd.safetensors")
    assert not isinstance(caught.value, fs.UsageError)


def test_a_hub_name_is_fetched_but_a_mistyped_path_is_not(tmp_path, monkeypatch):
    asked = []
    (tmp_path / "model.safetensors").symlink_to(BUNDLED)

    def download(name, allow_patterns):
        asked.append((name, {Path(pattern).suffix for pattern in allow_patterns}))
        return tmp_path

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs").mkdir()
    for path in ("runs/typo", "rnus/best.safetensors", "a/b/c"):
        with pytest.raises(fs.Error, match="No such file"):
            fs.load_detector(path)
    assert fs.load_detector("someone/smoke").class_names == ["smoke"]
    assert asked == [("someone/smoke", {".safetensors", ".json"})]
