"""The same network on ONNX Runtime and OpenVINO, from a JPEG file to boxes.

The peers get what a careful user would give them: a graph of fixed size that takes bytes and
normalises them itself, and post-processing that decodes only the boxes past the threshold.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from runtimes import Runtimes

import firesight as fs

sys.path.append(str(Path(__file__).parents[1] / "tests" / "python"))
import twin
from twin import voted


class Peers:
    """Each runtime's pipeline for pictures of one size. `samples` calibrate their int8."""

    network = twin.Dense

    def __init__(self, model: fs.Model, size: tuple[int, int], samples: list, folder: Path):
        architecture = model.architecture
        self._size = self._input_size(architecture, size)
        self._inputs = [self._read(sample)[0] for sample in samples]
        self._anchors = model.outputs(self._inputs[0][0, : self._size[1]])["anchors"]
        self._threshold, self._nms_iou = model.threshold, architecture.nms_iou
        self._voting = architecture.voting

        model.save(folder / "model.safetensors")
        net = self.network(twin.load(folder / "model.safetensors", architecture, 1)).eval()
        self._runtimes = Runtimes(net, self._inputs, folder)

    def onnx_runtime(self, int8: bool):
        return self._pipeline(self._runtimes.onnx_runtime(int8))

    def openvino(self, int8: bool):
        return self._pipeline(self._runtimes.openvino(int8))

    def _input_size(self, architecture, size):
        scale = min(1.0, architecture.long_side / max(size))
        return round(size[0] * scale), round(size[1] * scale)

    def _read(self, path):
        """The network's input, and the picture's width."""
        bgr = cv2.imread(str(path))
        return self._prepare(bgr), bgr.shape[1]

    def _prepare(self, bgr):
        if bgr.shape[1::-1] != self._size:
            bgr = cv2.resize(bgr, self._size, interpolation=cv2.INTER_AREA)
        return cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)[None]

    def _pipeline(self, network):
        def detect(path, threshold=self._threshold):
            pixels, width = self._read(path)
            logits, deltas = network(pixels)
            least = threshold / 2 if self._voting else threshold
            chosen = np.flatnonzero(logits >= np.log(least / (1 - least)))
            anchors, deltas = self._anchors[chosen], deltas[chosen] / 2
            unit = anchors[:, 2:] - anchors[:, :2]
            centre = anchors[:, :2] + unit * (0.5 + deltas[:, :2])
            half = unit * np.exp(deltas[:, 2:]) / 2
            boxes = np.hstack([centre - half, centre + half]).clip(0, self._size * 2)
            scores = 1 / (1 + np.exp(-logits[chosen, 0]))
            xywh = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
            kept = list(cv2.dnn.NMSBoxes(xywh, scores, threshold, self._nms_iou))
            if self._voting and kept:
                return voted(boxes, scores, kept, self._nms_iou) * width / self._size[0]
            return boxes[kept] * width / self._size[0]

        return detect


class PairedPeers(Peers):
    """The same for a frame and an earlier one, which are looked at whole at `size`."""

    network = twin.DensePair

    def _input_size(self, architecture, size):
        return size

    def _read(self, pair):
        with Image.open(pair[0]) as picture:
            width = picture.width
        flags = {1: cv2.IMREAD_COLOR, 2: cv2.IMREAD_REDUCED_COLOR_2, 4: cv2.IMREAD_REDUCED_COLOR_4}
        flag = flags[width // self._size[0]]
        frame, earlier = (self._prepare(cv2.imread(str(path), flag))[0] for path in pair)
        return twin.stacked(frame, fs.change_between(frame, earlier)), width
