"""What is done to a model takes effect, or is refused."""

import copy
import json
import pickle

import numpy as np
import pytest
from safetensors.numpy import load_file

import firesight as fs
from firesight.nn import _libtorch


def test_a_models_architecture_is_fixed_and_its_copy_is_not():
    model = fs.Model.bundled()
    with pytest.raises(AttributeError, match=r"short_side.*architecture\.copy\(\)"):
        model.architecture.short_side = 512
    shape = model.architecture.copy()
    shape.short_side = 512
    assert fs.Model(shape, ["smoke"]).architecture.short_side == 512
    assert fs.Model(model.architecture, ["smoke"]).architecture.short_side == 768


def test_a_change_in_place_reaches_the_object(tmp_path):
    model, options = fs.Model.bundled(), _libtorch.TrainOptions()
    earlier = model.provenance
    model.provenance["site"] = "ridge"
    del earlier["credit"]
    model.save(tmp_path / "model.safetensors")
    stored = fs.load_model(tmp_path / "model.safetensors").provenance
    assert (stored["site"], "credit" in stored, stored == earlier) == ("ridge", False, True)
    options.augment.crop_sizes = [64]
    options.augment.crop_sizes.append(96)
    options.dataset_weights += [2]
    assert (options.augment.crop_sizes, options.dataset_weights) == ([64, 96], [2])


def test_a_change_in_place_that_cannot_take_effect_is_refused(detector):
    for owner in (fs.Model.bundled(), detector):
        with pytest.raises(TypeError, match="class_names cannot be changed"):
            owner.class_names[0] = "fire"
        with pytest.raises(TypeError, match="category_ids cannot be changed"):
            owner.category_ids.append(2)
        names = owner.class_names
        assert json.dumps(names) == '["smoke"]'
        for plain in (copy.copy(names), pickle.loads(pickle.dumps(names)), names.copy()):
            assert (type(plain), plain) == (list, ["smoke"])
    with pytest.raises(ValueError, match="read-only"):
        fs.Svdd.fit([[0], [1]]).alpha[0] = 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["b.onnx"], "cannot write .onnx files"),
        (["b.PT"], "cannot write .pt files"),
        (["b.safetensors", "--to", "torchvision"], "torchvision cannot load this light"),
    ],
)
def test_an_export_that_would_mislead_is_refused(arguments, cause, cli, tmp_path):
    result = cli("export", "bundled", *arguments)
    assert (result.status, result.out, list(tmp_path.iterdir())) == (2, "", [])
    assert cause in result.err


def test_only_torchvisions_own_retinanet_exports_for_it(tmp_path):
    shape = fs.Architecture("standard")
    shape.channels = 32
    with pytest.raises(fs.UsageError, match=r"cannot write \.pth"):
        fs.Model(shape, ["smoke"]).export_torchvision(tmp_path / "state.pth")
    shape.class_convs = 2
    with pytest.raises(fs.UsageError, match="four convolutions"):
        fs.Model(shape, ["smoke"]).export_torchvision(tmp_path / "state.safetensors")


def test_frozen_stages_pass_the_gradient_on_to_the_change_layers(tmp_path, capfd):
    """After one step, AdamW's first moment is a tenth of the gradient."""
    images, boxes = [], []
    for seed in range(2):
        picture, (x1, y1, x2, y2) = fs.render_scene(128, 96, seed=seed)
        fs.write_image(tmp_path / f"{seed}.png", picture)
        images.append({"id": seed, "file_name": f"{seed}.png", "width": 128, "height": 96})
        box = [float(side) for side in (x1, y1, x2 - x1, y2 - y1)]
        boxes.append({"id": seed + 1, "image_id": seed, "category_id": 1, "bbox": box})
    coco = {"images": images, "annotations": boxes, "categories": [{"id": 1, "name": "smoke"}]}
    (labels := tmp_path / "labels.json").write_text(json.dumps(coco))

    def gradient(frozen):
        fs.train(
            labels, tmp_path / str(frozen), val=labels, start="bundled", frozen_stages=frozen,
            epochs=1, batch_size=2, crop_sizes=[64], paired=1, validations=1, precision="fp32",
            max_gradient_norm=1000, device="cpu", threads=1,
        )  # fmt: skip
        state = load_file(tmp_path / str(frozen) / "last.safetensors")
        return state["training.mean.backbone.change.0.weight"]

    expected = gradient(1)
    assert np.linalg.norm(gradient(4) - expected) < 1e-3 * np.linalg.norm(expected)
    assert "autograd" not in capfd.readouterr().err
