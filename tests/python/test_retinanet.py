"""RetinaNet against torchvision's."""

import numpy as np
import pytest
import torch
import torchvision
import twin
from safetensors.torch import load_file, save_file
from torchvision import ops
from torchvision.models.detection import retinanet_resnet50_fpn

import firesight as fs


@pytest.fixture(scope="module", params=["resnet18", "resnet50"])
def pair(request, tmp_path_factory):
    torch.manual_seed(0)
    architecture = fs.Architecture("standard", request.param)
    architecture.short_side, architecture.long_side = 150, 400
    sizes = {"min_size": 150, "max_size": 400}
    if request.param == "resnet50":
        net = retinanet_resnet50_fpn(weights_backbone=None, num_classes=3, **sizes).eval()
    else:
        net = twin.build(architecture, 3, **sizes)
    twin.unsettle(net)
    return net, twin.adopt(net, architecture, tmp_path_factory.mktemp("weights"))


@pytest.fixture(scope="module")
def pictures():
    """Of sizes that need padding but no resizing."""
    sizes = [(203, 150), (150, 170), (330, 150)]
    return [fs.render_scene(*size, seed=seed)[0] for seed, size in enumerate(sizes)]


@torch.no_grad()
def test_outputs_and_anchors_match(pair, pictures):
    net, model = pair
    for pixels in pictures:
        batch, _ = net.transform([twin.as_tensor(pixels)])
        levels = list(net.backbone(batch.tensors).values())
        theirs, ours = net.head(levels), model.outputs(pixels)
        assert theirs["cls_logits"].std() > 0.01
        np.testing.assert_allclose(ours["logits"], theirs["cls_logits"][0], atol=1e-4, rtol=0)
        np.testing.assert_allclose(ours["deltas"], theirs["bbox_regression"][0], atol=1e-4, rtol=0)
        np.testing.assert_array_equal(ours["anchors"], net.anchor_generator(batch, levels)[0])


@pytest.mark.parametrize(
    "objects",
    [
        [[([20, 30, 90, 120], 1, 2), ([25, 35, 99, 110], 1, 0)], [], [([300, 9, 306, 14], 1, 1)]],
        [[], [], []],
    ],
    ids=["mixed", "no boxes"],
)
@torch.no_grad()
def test_losses_match(pair, pictures, objects):
    net, model = pair
    targets = [
        {
            "boxes": torch.tensor([row[0] for row in rows], dtype=torch.float32).reshape(-1, 4),
            "labels": torch.tensor([row[2] for row in rows], dtype=torch.int64),
        }
        for rows in objects
    ]
    net.training = True  # asks for losses, and leaves the batch norms frozen
    theirs = net([twin.as_tensor(pixels) for pixels in pictures], targets)
    net.eval()
    ours = model.losses(list(zip(pictures, objects, strict=True)))
    assert ours == pytest.approx({name: float(loss) for name, loss in theirs.items()}, abs=1e-4)


@pytest.mark.parametrize("kept", [3, 60, 3000])
@torch.no_grad()
def test_boxes_match_whether_few_or_many_pass(pair, pictures, kept):
    """Few candidates take the path that runs the box tower on windows alone."""
    net, model = pair
    wide = np.concatenate([pictures[2], pictures[0][:, :70]], axis=1)
    best = np.sort(model.outputs(wide)["logits"], axis=None)[::-1]
    net.score_thresh = float(torch.tensor(best[kept - 1 : kept + 1].mean()).sigmoid())
    net.detections_per_img = 10_000
    theirs = net([twin.as_tensor(wide)])[0]
    real = ops.box_area(theirs["boxes"]) > 0  # torchvision keeps boxes that lie in the padding
    theirs = {name: values[real][:100] for name, values in theirs.items()}
    ours = fs.load_detector(model, device="cpu", precision="fp32").detect(
        wide, threshold=net.score_thresh
    )
    np.testing.assert_allclose(ours.scores, theirs["scores"], atol=1e-4, rtol=0)
    distances = np.abs(ours.xyxy[:, None] - theirs["boxes"].numpy()).max(2)
    distances += ours.labels[:, None] != theirs["labels"].numpy()
    assert len(ours) > 0
    assert distances.min(1).max() < 1e-2  # near-equal scores may swap places


@torch.no_grad()
def test_the_bundled_light_form_matches_torchvision_parts(tmp_path, scene):
    model = fs.Model.bundled()
    model.save(tmp_path / "model.safetensors", compact=True)
    net = twin.Dense(twin.load(tmp_path / "model.safetensors", model.architecture, 1))
    logits, deltas = net(torch.from_numpy(scene[0])[None])
    ours = model.outputs(scene[0])
    np.testing.assert_allclose(ours["logits"], logits, atol=1e-4, rtol=0)
    np.testing.assert_allclose(ours["deltas"], deltas, atol=1e-4, rtol=0)


def test_light_losses_follow_their_formulas():
    pixels, box = fs.render_scene(256, 192)
    model = fs.Model.bundled()
    out = {name: torch.from_numpy(values) for name, values in model.outputs(pixels).items()}
    anchors, truth = out["anchors"], torch.tensor([box])
    centres = (anchors[:, :2] + anchors[:, 2:]) / 2
    distances = (centres - (truth[:, :2] + truth[:, 2:]) / 2).norm(dim=1)
    levels = anchors[:, 2] - anchors[:, 0]
    near = torch.cat(
        [distances.where(levels == side, torch.inf).argsort()[:9] for side in levels.unique()]
    )
    ious = ops.box_iou(truth, anchors[near])[0]
    inside = ((centres[near] > truth[:, :2]) & (centres[near] < truth[:, 2:])).all(1)
    chosen = near[(ious >= ious.mean() + ious.std()) & inside]
    coder = torchvision.models.detection._utils.BoxCoder((2.0, 2.0, 2.0, 2.0))
    boxes = coder.decode_single(out["deltas"][chosen], anchors[chosen])
    targets = torch.zeros_like(out["logits"])
    targets[chosen] = ops.box_iou(boxes, truth)
    scores = out["logits"].sigmoid()
    focal = torch.binary_cross_entropy_with_logits(out["logits"], targets, reduction=0)
    expected = {
        "classification": (focal * (scores - targets) ** 2).sum(),
        "bbox_regression": ops.generalized_box_iou_loss(boxes, truth.expand_as(boxes), "sum"),
    }
    expected = {name: 2 * float(loss) / max(4, len(chosen)) for name, loss in expected.items()}
    assert model.losses([(pixels, [(box, 1, 0)])]) == pytest.approx(expected, abs=1e-4)


def test_imagenet_weights_load_from_a_folder_and_wrong_ones_are_named(tmp_path):
    resnet = torchvision.models.resnet18().state_dict()
    save_file(resnet, tmp_path / "model.safetensors")
    model = fs.Model(fs.Architecture(), ["smoke"])
    model.load_backbone(tmp_path)
    model.save(tmp_path / "saved.safetensors")
    saved = load_file(tmp_path / "saved.safetensors")
    name = "layer4.0.downsample.0.weight"
    assert torch.equal(saved["backbone.body." + name], resnet[name])

    with pytest.raises(fs.Error, match=r"model\.safetensors: as resnet50 weights: the tensor"):
        fs.Model(fs.Architecture("light", "resnet50"), ["smoke"]).load_backbone(tmp_path)
    save_file(torchvision.models.resnet34().state_dict(), tmp_path / "model.safetensors")
    with pytest.raises(fs.Error, match="no place for the tensor"):
        model.load_backbone(tmp_path)


@pytest.mark.usefixtures("data")  # a run with real data may also reach the hub
def test_timm_and_transformers_names_both_load_from_the_hub(tmp_path):
    for name in ("timm/resnet18.tv_in1k", "microsoft/resnet-18"):
        try:
            path = fs.hub.locate(name)
        except fs.Error as error:
            pytest.skip(str(error))
        model = fs.Model(fs.Architecture(), ["smoke"])
        model.load_backbone(path)
        model.save(tmp_path / name)
    timm = load_file(tmp_path / "timm/resnet18.tv_in1k")
    # Both hold torchvision's ImageNet weights.
    torch.testing.assert_close(load_file(tmp_path / "microsoft/resnet-18"), timm)
