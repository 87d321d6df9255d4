"""A firesight model's network built from torchvision's parts: the oracle of the tests, and what
the benchmark exports for other runtimes."""

import numpy as np
import torch
import torchvision
from safetensors.torch import load_file, save_file
from torchvision.models.detection import RetinaNet
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.backbone_utils import BackboneWithFPN
from torchvision.ops import FrozenBatchNorm2d
from torchvision.ops.feature_pyramid_network import LastLevelP6P7

import firesight as fs

CLASSES = ["low", "mid", "high"]


def unsettle(net):
    """Fresh batch norms and heads are near the identity or zero, which would hide mistakes."""
    for name, tensor in net.state_dict().items():
        if (".bn" in name or "downsample.1" in name) and tensor.is_floating_point():
            positive = name.endswith(("weight", "running_var"))
            tensor.copy_(torch.rand_like(tensor) * 0.4 + (0.5 if positive else -0.2))
        elif name.startswith("head") and tensor.dim() == 4:
            torch.nn.init.normal_(tensor, std=0.02)


def adopt(net, architecture, folder):
    save_file(net.state_dict(), folder / "state.safetensors")
    model = fs.Model(architecture, CLASSES)
    model.load_state_dict(folder / "state.safetensors")
    return model


def as_tensor(pixels):
    return torch.from_numpy(pixels).permute(2, 0, 1) / 255


class OnlyP6(LastLevelP6P7):
    def __init__(self, channels):
        super().__init__(channels, channels)
        del self.p7

    def forward(self, pyramid, stages, names):
        return [*pyramid, self.p6(pyramid[-1])], [*names, "p6"]


def build(architecture, classes, **options):
    """With torchvision's own first weights."""
    resnet = getattr(torchvision.models, architecture.backbone)(norm_layer=FrozenBatchNorm2d)
    stages = range(architecture.first_level - 1, 5)
    width, standard = architecture.channels, architecture.form == "standard"
    backbone = BackboneWithFPN(
        resnet,
        {f"layer{stage}": str(stage) for stage in stages},
        [resnet.inplanes >> (4 - stage) for stage in stages],
        width,
        LastLevelP6P7(width, width) if architecture.last_level == 7 else OnlyP6(width),
    )
    if not standard:
        sizes = [(5 << level,) for level in range(2, architecture.last_level + 1)]
        options["anchor_generator"] = AnchorGenerator(sizes, [(1.0,)] * len(sizes))
    net = RetinaNet(backbone, classes, **options)
    del net.head.classification_head.conv[architecture.class_convs :]
    del net.head.regression_head.conv[architecture.box_convs :]
    if architecture.reference:
        widths = [(3, 32, 5, 2, 2), (32, 32, 3, 1, 1), (32, resnet.inplanes >> 3, 3, 1, 1)]
        net.backbone.change = torch.nn.ModuleList(torch.nn.Conv2d(*each) for each in widths)
    return net.eval()


def load(path, architecture, classes):
    """With the weights of a firesight model file."""
    tensors = load_file(path)
    net = build(architecture, classes)
    net.load_state_dict(
        {name: tensors[name] * tensors.get(name + ".scale", 1) for name in net.state_dict()}
    )
    return net


class Dense(torch.nn.Module):
    """From 1 x H x W x 3 RGB bytes, with sides that are multiples of 32, to logits and deltas."""

    def __init__(self, net):
        super().__init__()
        self.net = net

    def features(self, x):
        return self.net.backbone(x)

    def forward(self, pixels, *more):
        mean, deviation = (
            255 * torch.tensor(values).view(3, 1, 1)
            for values in (self.net.transform.image_mean, self.net.transform.image_std)
        )
        x = (pixels.float().permute(0, 3, 1, 2) - mean) / deviation
        outputs = self.net.head(list(self.features(x, *more).values()))
        return outputs["cls_logits"][0], outputs["bbox_regression"][0]


class DensePair(Dense):
    """The same from what `stacked` gives."""

    def features(self, x, change):
        backbone, stages = self.net.backbone, {}
        for name, layer in backbone.body.items():
            x = layer(x)
            if name == "layer1":
                first, second, last = backbone.change
                x = (last(second(first(change).relu()).relu()) + x).relu()
            if name.startswith("layer"):
                stages[name] = x
        return backbone.fpn(stages)

    def forward(self, both):
        height, width = both.shape[1] * 2 // 3, both.shape[2]
        change = (both[:, height:, : width // 2].float().permute(0, 3, 1, 2) - 128) / 32
        return super().forward(both[:, :height], change)


def stacked(frame, change):
    """A frame above its change image, as one input."""
    both = np.empty((1, len(frame) + len(change), *frame.shape[1:]), np.uint8)
    both[0, : len(frame)], both[0, len(frame) :, : change.shape[1]] = frame, change
    return both


def voted(boxes, scores, kept, min_iou):
    """The mean of each kept box and of those that it suppressed which have half its score."""
    corners = torch.from_numpy(boxes)
    near = (torchvision.ops.box_iou(corners[kept], corners) > min_iou).numpy()
    votes = near & (near.cumsum(0) == 1) & (scores >= scores[kept, None] / 2)
    return votes @ boxes / votes.sum(1, keepdims=True)
