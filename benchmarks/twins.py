"""Nemo's three detectors on ResNet-50, each with the same weights in its usual Python library."""

import sys
from pathlib import Path

import torch
import transformers
from safetensors.torch import load_file
from torchvision.models import detection
from torchvision.ops import FrozenBatchNorm2d

import firesight as fs
from firesight.nn._libtorch import default_weights

FORMS = {"DETR": "detr", "Faster R-CNN": "faster-rcnn", "RetinaNet": "standard"}


def make(form: str, folder: Path):
    """DETR has COCO's weights and the others ImageNet's. Without the hub, all are random."""
    model = fs.Model(fs.Architecture(form, "resnet50"), ["smoke"])
    try:
        if form == "detr":
            model = fs.load_model(default_weights(model.architecture))
        else:
            model.load_backbone(fs.hub.locate(default_weights(model.architecture)))
    except fs.Error as error:
        print(f"{form} gets random weights: {error}", file=sys.stderr)

    # Both sides read the export, so firesight's model is an imported one, as a user's would be.
    path = folder / form
    if form == "detr":
        model.export_transformers(path)
        return fs.load_model(path), transformers.DetrForObjectDetection.from_pretrained(path).eval()
    model.export_torchvision(path)
    body = detection.backbone_utils.resnet_fpn_backbone
    options = {"backbone_name": "resnet50", "weights": None, "norm_layer": FrozenBatchNorm2d}
    if form == "faster-rcnn":
        net = detection.FasterRCNN(body(**options), 2, box_score_thresh=model.threshold)
    else:
        top = detection.retinanet.LastLevelP6P7(256, 256)
        backbone = body(**options, returned_layers=[2, 3, 4], extra_blocks=top)
        net = detection.RetinaNet(backbone, 1, score_thresh=model.threshold)
    net.load_state_dict(load_file(path))
    return fs.load_model(path), net.eval()


class DetrOnBytes(torch.nn.Module):
    """From N x H x W x 3 RGB bytes to each query's score, label and box."""

    def __init__(self, net):
        super().__init__()
        self.net = net
        self.mean = torch.nn.Buffer(255 * torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1))
        self.deviation = torch.nn.Buffer(255 * torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1))

    def forward(self, pixels):
        x = pixels.to(self.mean.dtype).permute(0, 3, 1, 2)
        out = self.net((x - self.mean) / self.deviation)
        scores, labels = out.logits.softmax(2)[..., :-1].max(2)
        centres, halves = out.pred_boxes[..., :2], out.pred_boxes[..., 2:] / 2
        return scores, labels, torch.cat([centres - halves, centres + halves], 2)
