"""DETR against transformers' and SciPy."""

import copy

import detr_twin
import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from scipy.optimize import linear_sum_assignment
from torchvision import ops

import firesight as fs
from firesight._core import assign

COCO = "facebook/detr-resnet-50"


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    return detr_twin.small(tmp_path_factory.mktemp("detr"))


@pytest.fixture(scope="module")
def pictures():
    sizes = [(171, 128), (128, 190), (128, 128)]
    return [fs.render_scene(*size, seed=seed)[0] for seed, size in enumerate(sizes)]


def assert_same_outputs(net, model, pixels, tolerance=1e-4):
    with torch.no_grad():
        theirs, ours = net(**detr_twin.inputs(pixels)), model.outputs(pixels)
    np.testing.assert_allclose(ours["logits"], theirs.logits[0], atol=tolerance, rtol=0)
    np.testing.assert_allclose(ours["boxes"], theirs.pred_boxes[0], atol=tolerance, rtol=0)


@pytest.mark.parametrize(
    "settings",
    [{"auxiliary_loss": True}, {"encoder_layers": 0}, {"backbone": "resnet101", "dilation": True}],
    ids=["norm between layers", "no encoder", "R101-DC5"],
)
def test_outputs_match_on_import_and_after_export(tmp_path, pictures, settings):
    net, model = detr_twin.small(tmp_path / "theirs", **settings)
    assert model.architecture.dilated == settings.get("dilation", False)
    assert model.outputs(pictures[0])["boxes"].std(0).max() > 1e-3
    assert_same_outputs(net, model, pictures[0])

    model.export_transformers(tmp_path / "ours")
    back, report = net.from_pretrained(tmp_path / "ours", output_loading_info=True)
    assert not any(report.values())
    assert back.config.id2label == net.config.id2label
    assert_same_outputs(back, model, pictures[1])
    assert fs.load_model(tmp_path / "ours").architecture.long_side == 200


@pytest.mark.parametrize(
    "objects",
    [
        [[([20, 30, 90, 120], 1, 2), ([25, 35, 99, 110], 1, 0)], [], [([3, 9, 6, 14], 1, 1)]],
        [[([i, i, 40 + 9 * i, 99 - i], 1, i % 3) for i in range(8)], [], []],
        [[], [], []],
    ],
    ids=["mixed", "more boxes than queries", "no boxes"],
)
def test_losses_and_gradients_match_on_a_padded_batch(pair, pictures, objects, tmp_path):
    net, model = pair
    labels = []
    for pixels, rows in zip(pictures, objects, strict=True):
        corners = torch.tensor([row[0] for row in rows], dtype=torch.float32).reshape(-1, 4)
        shares = corners / torch.tensor(pixels.shape[1::-1] * 2)
        classes = torch.tensor([row[2] for row in rows], dtype=torch.int64)
        labels.append({"class_labels": classes, "boxes": ops.box_convert(shares, "xyxy", "cxcywh")})
    net.requires_grad_().zero_grad()
    # Their own auxiliary losses would change the decoder, so their loss gets each layer's state.
    layers = net(**detr_twin.inputs(*pictures), output_hidden_states=True).decoder_hidden_states
    states = torch.stack([net.model.decoder.layernorm(layers[1]), layers[2]])
    logits, boxes = net.class_labels_classifier(states), net.bbox_predictor(states).sigmoid()
    config = copy.deepcopy(net.config)
    config.auxiliary_loss = True
    total, theirs, _ = net.loss_function(logits[1], labels, "cpu", boxes[1], config, logits, boxes)
    total.backward()

    batch = list(zip(pictures, objects, strict=True))
    weights = {"ce": 1, "bbox": 5, "giou": 2}
    expected = {
        name: weights[name.split("_")[1]] * loss.item()
        for name, loss in theirs.items()
        if name.startswith("loss")
    }
    assert model.losses(batch) == pytest.approx(expected, abs=1e-4)

    # Read as if they were weights, their gradients get our names.
    gradients = {name: value.grad for name, value in net.named_parameters()}
    save_file(net.state_dict() | {k: v.contiguous() for k, v in gradients.items()}, tmp_path / "g")
    fs.load_model(tmp_path / "g").save(tmp_path / "renamed")
    renamed, ours = load_file(tmp_path / "renamed"), model.gradients(batch)
    shared = [name for name in ours if ".bn" not in name and "downsample.1" not in name]
    assert len(shared) == len(gradients)
    for name in shared:
        scale = float(renamed[name].norm())
        assert np.linalg.norm(ours[name] - renamed[name].numpy()) <= 1e-3 * scale + 1e-5, name


@pytest.mark.parametrize("seed", range(4))
def test_the_matcher_equals_scipys(seed):
    random = np.random.default_rng(seed)
    for rows, columns in [(0, 3), (1, 1), (100, 40), *random.integers(1, 25, (50, 2))]:
        costs = random.normal(size=(rows, columns))
        assert assign(costs) == list(zip(*linear_sum_assignment(costs), strict=True))
        tied = costs.round()
        pairs = np.array(assign(tied), dtype=int).reshape(-1, 2).T
        assert len(set(pairs[0])) == len(set(pairs[1])) == min(rows, columns)
        assert tied[tuple(pairs)].sum() == tied[linear_sum_assignment(tied)].sum()
    with pytest.raises(fs.UsageError, match="finite"):
        assign(np.array([[np.nan]]))


@pytest.mark.parametrize(("layers", "millions"), [(0, 33.4), (3, 37.3), (6, 41.2)])
def test_parameter_counts_are_those_of_nemos_table_9(layers, millions):
    architecture = fs.Architecture("detr-smoke")
    architecture.encoder_layers = layers
    assert (architecture.queries, fs.Architecture("detr-density").queries) == (10, 20)
    assert fs.Model(architecture, ["smoke"]).num_parameters / 1e6 == pytest.approx(
        millions, abs=0.06
    )


@torch.no_grad()
def test_attention_matches_and_is_drawn(pair, pictures, tmp_path):
    net, model = pair
    theirs = net(**detr_twin.inputs(pictures[0]), output_attentions=True)
    seen = fs.attend(model, pictures[0], points=[(0, 0), (100, 70), (171, 128)], threshold=0)
    order = theirs.logits[0].softmax(1)[:, :-1].amax(1).argsort(descending=True)
    decoder = theirs.cross_attentions[-1][0].mean(0).view(-1, 4, 6)[order]
    encoder = theirs.encoder_attentions[-1][0].mean(0).view(4, 6, 4, 6)[[0, 2, 3], [0, 3, 5]]
    np.testing.assert_allclose(seen.decoder, decoder, atol=1e-5)
    np.testing.assert_allclose(seen.encoder, encoder, atol=1e-5)
    found = fs.load_detector(model, device="cpu", precision="fp32").detect(pictures[0], threshold=0)
    np.testing.assert_allclose(seen.detections.xyxy, found.xyxy, atol=1e-3)

    np.testing.assert_array_equal(
        seen.plot_decoder().axes[5].images[0].get_array(), seen.decoder[5]
    )
    assert seen.plot_encoder()._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(fs.UsageError, match="point's x"):
        fs.attend(model, pictures[0], points=[(500, 1)])
    with pytest.raises(fs.UsageError, match="only DETR"):
        fs.attend("bundled", pictures[0])


def test_suppression_across_classes_is_an_option(pair, pictures):
    model = pair[1]
    plain, thinned = (
        fs.load_detector(model, precision="fp32", nms=nms).detect(pictures[0], threshold=0)
        for nms in (False, True)
    )
    kept = ops.nms(torch.tensor(plain.xyxy), torch.tensor(plain.scores), 0.3)
    assert len(kept) < len(plain) == 6
    np.testing.assert_array_equal(thinned.xyxy, plain.xyxy[kept.numpy()])


def test_a_transfer_resets_the_class_head_and_the_queries_alone(pair, tmp_path):
    source = pair[1]
    model = fs.Model(source.architecture, ["a", "b", "c"])  # even where the shapes would fit
    reset = model.transfer(source)
    head = "class_labels_classifier."
    assert reset == [head + "bias", head + "weight", "query_position_embeddings.weight"]
    source.save(tmp_path / "source")
    model.save(tmp_path / "model")
    before, after = load_file(tmp_path / "source"), load_file(tmp_path / "model")
    assert sorted(name for name in before if not torch.equal(before[name], after[name])) == reset
    with pytest.raises(fs.UsageError, match="resnet18 do not transfer to a resnet50"):
        fs.Model(fs.Architecture("light", "resnet50"), ["a"]).transfer(source)


@torch.no_grad()
def test_real_coco_weights_match_on_real_photographs(coco):
    model, photos = coco
    net = transformers.DetrForObjectDetection.from_pretrained(COCO)
    processor = transformers.DetrImageProcessor.from_pretrained(COCO)
    detector = fs.load_detector(model, device="cpu", precision="fp32")
    assert "N/A" not in detector.class_names
    for photo in photos:
        assert_same_outputs(net, model, photo, tolerance=1e-3)
        outputs = net(**processor(photo, return_tensors="pt"))
        theirs = processor.post_process_object_detection(outputs, 0.5, [photo.shape[:2]])[0]
        order = theirs["scores"].argsort(descending=True)
        ours = detector.detect(photo)
        assert len(ours) > 0
        assert [detector.category_ids[label] for label in ours.labels] == theirs["labels"][
            order
        ].tolist()
        np.testing.assert_allclose(ours.scores, theirs["scores"][order], atol=1e-3)
        boxes = ops.clip_boxes_to_image(theirs["boxes"][order], photo.shape[:2])
        np.testing.assert_allclose(ours.xyxy, boxes, atol=1e-3 * max(photo.shape))
