"""Faster R-CNN and RoIAlign against torchvision's."""

import numpy as np
import pytest
import torch
import twin
from safetensors.torch import load_file
from torchvision.models.detection import fasterrcnn_resnet50_fpn

import firesight as fs

SIZES = {"min_size": 150, "max_size": 400}


def their_net():
    counts = {f"rpn_{when}_nms_top_n_test": 60 for when in ("pre", "post")}
    counts |= {f"rpn_{when}_nms_top_n_train": 120 for when in ("pre", "post")}
    return fasterrcnn_resnet50_fpn(weights_backbone=None, num_classes=4, **SIZES, **counts).eval()


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    torch.manual_seed(0)
    net, path = their_net(), tmp_path_factory.mktemp("weights") / "state.safetensors"
    twin.unsettle(net)
    net.rpn.head.bbox_pred.weight.data *= 4  # for proposals of every level's size
    architecture = fs.Architecture("faster-rcnn")
    architecture.short_side, architecture.long_side = SIZES.values()
    architecture.proposals = 60
    return net, twin.adopt(net, architecture, path.parent)


@pytest.fixture(scope="module")
def pictures():
    sizes = [(203, 150), (150, 170), (330, 150)]
    return [fs.render_scene(*size, seed=seed)[0] for seed, size in enumerate(sizes)]


@torch.no_grad()
@pytest.mark.parametrize("size", [(203, 150), (800, 608)], ids=["small", "all four levels"])
def test_proposals_pooled_features_and_verdicts_match(pair, size, monkeypatch):
    net, model = pair
    pixels = fs.render_scene(*size)[0]
    monkeypatch.setattr(net.transform, "resize", lambda image, target: (image, target))
    batch, _ = net.transform([twin.as_tensor(pixels)])
    levels = net.backbone(batch.tensors)
    ours = model.outputs(pixels)
    theirs = net.rpn(batch, levels)[0][0]
    assert len(theirs) == len(ours["proposals"])
    assert torch.cdist(torch.tensor(ours["proposals"]), theirs, p=1).amin(1).max() < 0.05

    regions = [torch.tensor(ours["proposals"])]  # near-equal scores may swap places
    pooled = net.roi_heads.box_roi_pool(levels, regions, batch.image_sizes)
    logits, deltas = net.roi_heads.box_predictor(net.roi_heads.box_head(pooled))
    assert logits.std(0).min() > 1e-3
    np.testing.assert_allclose(ours["pooled"], pooled.flatten(1), atol=1e-4, rtol=1e-4)
    np.testing.assert_allclose(ours["logits"], logits, atol=1e-4, rtol=0)
    np.testing.assert_allclose(ours["deltas"], deltas.view(-1, 4, 4), atol=1e-4, rtol=0)


@torch.no_grad()
def test_boxes_match(pair, pictures):
    net, model = pair
    detector = fs.load_detector(model, device="cpu", precision="fp32")
    for pixels in pictures:
        theirs = net([twin.as_tensor(pixels)])[0]
        ours = detector.detect(pixels, threshold=net.roi_heads.score_thresh)
        assert len(ours) > 10
        np.testing.assert_allclose(ours.scores, theirs["scores"], atol=1e-4, rtol=0)
        distances = np.abs(ours.xyxy[:, None] - theirs["boxes"].numpy()).max(2)
        distances += ours.labels[:, None] + 1 != theirs["labels"].numpy()
        assert distances.min(1).max() < 0.05


@pytest.mark.parametrize(
    "objects",
    [
        [[([20, 30, 90, 120], 1, 2), ([25, 35, 99, 110], 1, 0)], [], [([9, 9, 320, 140], 1, 1)]],
        [[], [], []],
    ],
    ids=["mixed", "no boxes"],
)
def test_losses_and_gradients_match(pair, pictures, objects, monkeypatch):
    net, model = pair
    targets = [
        {
            "boxes": torch.tensor([row[0] for row in rows], dtype=torch.float32).reshape(-1, 4),
            "labels": torch.tensor([row[2] + 1 for row in rows], dtype=torch.int64),
        }
        for rows in objects
    ]
    monkeypatch.setattr(torch, "randperm", torch.arange)  # the first candidates, as we take them
    for part in (net, net.rpn, net.roi_heads):  # losses, with the batch norms frozen
        monkeypatch.setattr(part, "training", True)
    net.zero_grad()
    theirs = net([twin.as_tensor(pixels) for pixels in pictures], targets)
    sum(theirs.values()).backward()
    batch = list(zip(pictures, objects, strict=True))
    assert model.losses(batch) == pytest.approx({k: v.item() for k, v in theirs.items()}, abs=1e-4)
    ours = model.gradients(batch)
    for name, value in net.named_parameters():
        if value.dim() > 1:
            assert (torch.tensor(ours[name]) - value.grad).norm() <= 5e-3 * value.grad.norm(), name


def test_it_goes_back_to_torchvision_and_comes_in_without_a_description(pair, tmp_path):
    net, model = pair
    model.export_torchvision(tmp_path / "state.safetensors")
    back = their_net()
    back.load_state_dict(load_file(tmp_path / "state.safetensors"))
    torch.testing.assert_close(back.state_dict(), net.state_dict())

    old = {  # as torchvision's COCO file names them
        name.replace("conv.0.0.", "conv.").replace("blocks.0.0.", "blocks.0."): tensor
        for name, tensor in net.state_dict().items()
    }
    torch.save(old, tmp_path / "old.pth")
    imported = fs.load_model(tmp_path / "old.pth", classes={1: "low", 3: "high"})
    assert (imported.architecture.form, imported.architecture.backbone) == (
        "faster-rcnn",
        "resnet50",
    )
    assert fs.load_detector(imported, precision="fp32").class_names == ["low", "high"]
