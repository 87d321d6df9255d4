"""Other libraries' files, as people have them."""

import argparse
import json
import os
import zipfile

import detr_twin
import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import firesight as fs
from firesight.nn._torch_file import read_checkpoint

PICTURE = fs.render_scene(160, 128)[0]


@pytest.fixture(scope="module")
def nemo(tmp_path_factory):
    """A model of the released one's shape, and its state dict under the original names."""
    folder = tmp_path_factory.mktemp("nemo")
    heads = {"encoder_attention_heads": 8, "decoder_attention_heads": 8}
    _, model = detr_twin.small(folder, classes="abcdef", num_queries=32, **heads)
    model.save(folder / "ours")
    return model, detr_twin.original_names(load_file(folder / "ours"))


@pytest.mark.parametrize("zipped", [True, False], ids=["zip", "before torch 1.6"])
def test_nemos_checkpoint_converts(nemo, tmp_path, cli, zipped):
    model, state = nemo
    assert {"transformer.decoder.layers.1.multihead_attn.in_proj_bias", "query_embed.weight"} < set(
        state
    )
    args = argparse.Namespace(num_cl=6, dilation=False, nheads=8, output_dir=tmp_path)
    saved = {"model": state, "optimizer": {"state": {}}, "epoch": 492, "args": args}
    torch.save(saved, tmp_path / "Nemo-DETR-dg.pth", _use_new_zipfile_serialization=zipped)
    assert "for low, mid, high" in cli("export", "Nemo-DETR-dg.pth", "dg.safetensors").out
    back = fs.load_model("dg.safetensors")
    assert back.architecture.queries == 32
    logits = back.outputs(PICTURE)["logits"]
    np.testing.assert_array_equal(logits, model.outputs(PICTURE)["logits"])

    detector = fs.load_detector(back, precision="fp32")
    assert (detector.class_names, detector.category_ids) == (["low", "mid", "high"], [1, 3, 5])
    assert "would be overwritten" in cli("export", "dg.safetensors", "dg.safetensors").err


def test_a_dummy_that_wins_the_softmax_never_reaches_the_user(nemo, tmp_path):
    state = nemo[1] | {"class_embed.bias": torch.tensor([0, 0, 5, 0, 9.0, 0])}
    state["class_embed.weight"] = torch.zeros(6, 64)
    torch.save({"model": state, "args": argparse.Namespace(num_cl=5)}, tmp_path / "dda.pth")
    detector = fs.load_detector(tmp_path / "dda.pth", precision="fp32")
    assert detector.class_names == ["low", "mid", "high"]
    assert len(detector.detect(PICTURE)) == 0
    weak = detector.detect(PICTURE, threshold=0)
    assert set(weak.labels) == {1}
    np.testing.assert_allclose(weak.scores, state["class_embed.bias"].softmax(0)[2], rtol=1e-5)


def test_unknown_classes_are_numbered_until_they_are_named(nemo, tmp_path):
    state = {"module." + name: tensor.half() for name, tensor in nemo[1].items()}
    state["module.query_embed.weight"] = state["module.query_embed.weight"][:5]
    torch.save(state, tmp_path / "mine.PT")
    assert fs.load_model(tmp_path / "mine.PT").class_names[:2] == ["class 0", "class 1"]
    named = fs.load_model(tmp_path / "mine.PT", classes={1: "smoke"})
    assert fs.load_detector(named, precision="fp32").class_names == ["smoke"]
    with pytest.raises(fs.UsageError, match="class id must be from 0 to 5"):
        fs.load_model(tmp_path / "mine.PT", classes={6: "smoke"})


def test_the_original_coco_file_gets_its_names_and_its_dilation(tmp_path):
    architecture = fs.Architecture("detr")
    architecture.encoder_layers = architecture.decoder_layers = 1
    fs.Model(architecture, list(map(str, range(91)))).save(tmp_path / "ours")
    path = tmp_path / "detr-r50-dc5-f0fb7ef5.pth"
    torch.save({"model": detr_twin.original_names(load_file(tmp_path / "ours"))}, path)
    model = fs.load_model(path)
    assert model.architecture.dilated
    assert not fs.load_model(path, dilated=False).architecture.dilated
    from torchvision.models.detection import FasterRCNN_ResNet50_FPN_Weights as Weights

    assert model.class_names[1:] == Weights.COCO_V1.meta["categories"][1:]


@pytest.mark.parametrize("zipped", [True, False])
def test_tensors_are_read_as_torch_reads_them(tmp_path, zipped):
    values = torch.randn(4, 6)
    state = {"view": values[1:, ::2].T, "scalar": values[2, 3], "held": torch.nn.Parameter(values)}
    state |= {str(kind): values.to(kind) for kind in (torch.bfloat16, torch.float64, torch.int64)}
    torch.save(state, tmp_path / "state.pth", _use_new_zipfile_serialization=zipped)
    read = {name: torch.tensor(v) for name, v in read_checkpoint(tmp_path / "state.pth")[0].items()}
    torch.testing.assert_close(read, {k: v.float() for k, v in state.items()}, atol=0, rtol=0)
    (tmp_path / "state.pth").write_bytes((tmp_path / "state.pth").read_bytes()[:-30])
    with pytest.raises(fs.Error, match="cut short"):
        read_checkpoint(tmp_path / "state.pth")


def test_code_in_a_checkpoint_does_not_run(nemo, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"model": nemo[1], "args": Trap()}, tmp_path / "trap.pth")
    assert fs.load_model(tmp_path / "trap.pth").architecture.queries == 32
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "steps",
    [
        b"})" + b"\x85" * 500_000 + b"K\x01s",
        b"})" + b"2\x86" * 60 + b"K\x01s",
        b"\x96" + (1 << 50).to_bytes(8, "little"),
        b"ca\nb\n" * 300_000,
    ],
    ids=["a deep key", "a key that doubles", "a huge bytearray", "many classes"],
)
def test_a_pickle_cannot_exhaust_the_reader(tmp_path, steps, monkeypatch):
    monkeypatch.setattr("firesight.nn._torch_file._Steps.left", 100_000)
    with zipfile.ZipFile(tmp_path / "bad.pth", "w") as archive:
        archive.writestr("a/data.pkl", steps + b".")
    with pytest.raises(fs.Error, match=r"bad\.pth: .*(damaged|past the limit)"):
        read_checkpoint(tmp_path / "bad.pth")


def test_bad_checkpoints_name_their_cause(nemo, tmp_path):
    path, state = tmp_path / "bad.pth", nemo[1]
    for content, cause in [
        ([1, 2], "nor the weights of a DETR"),
        ({"huge": torch.zeros(1).expand(1 << 40)}, "limit of 4 GiB"),
        (state | {"transformer.encoder.norm.bias": torch.zeros(64)}, "no place"),
        (state | {"query_embed.weight": torch.zeros(())}, "queries must be"),
        (state | {"input_proj.bias": torch.full((64,), torch.nan)}, "not finite"),
        ({name: state[name] for name in state if name != "input_proj.bias"}, "is missing"),
    ]:
        torch.save(content, path)
        with pytest.raises(fs.Error, match=rf"bad\.pth: .*{cause}"):
            fs.load_model(path)
    for content in (b"", b"\n", path.read_bytes()[:5000]):
        path.write_bytes(content)
        with pytest.raises(fs.Error, match=r"bad\.pth: .*(cut short|damaged)"):
            fs.load_model(path)
    with pytest.raises(fs.Error, match="No such file"):
        fs.load_model(tmp_path / "absent.pth")


def test_settings_that_would_change_the_answers_are_refused(nemo, tmp_path):
    nemo[0].export_transformers(tmp_path)
    config, preprocessor = tmp_path / "config.json", tmp_path / "preprocessor_config.json"
    good = {path: json.loads(path.read_text()) for path in (config, preprocessor)}
    config.write_text("\ufeff" + json.dumps(good[config], indent=1).replace("\n", "\r\n"))
    assert fs.load_model(tmp_path).class_names == list("abcdef")
    for path, text, cause in [
        (config, json.dumps(good[config] | {"activation_function": "gelu"}), "gelu"),
        (config, json.dumps(good[config] | {"model_type": "conditional_detr"}), "model_type"),
        (config, "[" * 100_000 + "]" * 100_000, "nested too deeply"),
        (config, "{", "config: "),
        (preprocessor, '{"image_mean": [0.5, 0.5, 0.5]}', "image_mean"),
        (preprocessor, '{"size": {"height": 64, "width": 64}}', "shortest_edge"),
    ]:
        path.write_text(text)
        with pytest.raises(fs.Error, match=cause):
            fs.load_model(tmp_path)
        path.write_text(json.dumps(good[path]))
