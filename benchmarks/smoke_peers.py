"""The bundled model's network on ONNX Runtime and OpenVINO, from JPEG files to boxes.

The peers get what a careful user would give them: a graph of fixed size that takes bytes and
normalises them itself, reduced JPEG decoding, and post-processing that decodes only the boxes past
the threshold. Running one imports neither torch nor, without an earlier frame, firesight.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
import runtimes

REDUCED = {1: cv2.IMREAD_COLOR, 2: cv2.IMREAD_REDUCED_COLOR_2, 4: cv2.IMREAD_REDUCED_COLOR_4}


def export(model, full, size, samples, folder):
    """For pictures of size `full`, looked at in `size`. `samples` are files, or pairs of a file and
    an earlier one, and calibrate the runtimes' int8."""
    sys.path.append(str(Path(__file__).parents[1] / "tests" / "python"))
    import twin

    blank = np.zeros((size[1], size[0], 3), np.uint8)
    settings = {"threshold": model.threshold, "nms_iou": model.architecture.nms_iou}
    anchors = model.outputs(blank)["anchors"]
    np.savez(folder / "settings.npz", full=full, size=size, anchors=anchors, **settings)
    model.save(folder / "model.safetensors")
    net = twin.load(folder / "model.safetensors", model.architecture, 1)
    dense = twin.DensePair if isinstance(samples[0], tuple) else twin.Dense
    inputs = [Peer(folder, None).read(sample) for sample in samples]
    runtimes.export(dense(net).eval(), inputs, folder)


class Peer:
    """`network` is one of those that `runtimes` opens from the folder."""

    def __init__(self, folder, network):
        stored = np.load(Path(folder, "settings.npz"))
        self._size, self._anchors = tuple(stored["size"].tolist()), stored["anchors"]
        self._threshold, self._nms_iou = float(stored["threshold"]), float(stored["nms_iou"])
        self._scale = stored["full"][0] / self._size[0]
        self._network = network

    def read(self, source):
        """The network's input, from a file, OpenCV's pixels, or a pair of either."""
        if not isinstance(source, tuple):
            return self.pixels(source)[None]
        import firesight as fs

        frame, earlier = map(self.pixels, source)
        change = fs.change_between(frame, earlier)
        both = np.full((1, len(frame) * 3 // 2, *frame.shape[1:]), 128, np.uint8)
        both[0, : len(frame)] = frame
        if change is not None:
            both[0, len(frame) :, : change.shape[1]] = change
        return both

    def pixels(self, bgr):
        if not isinstance(bgr, np.ndarray):
            bgr = cv2.imread(str(bgr), REDUCED[max(k for k in REDUCED if k <= self._scale)])
        if bgr.shape[1::-1] != self._size:
            bgr = cv2.resize(bgr, self._size, interpolation=cv2.INTER_AREA)
        return cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)

    def __call__(self, source, threshold=None):
        threshold = threshold or self._threshold
        logits, deltas = self._network(self.read(source))
        chosen = np.flatnonzero(logits >= np.log(threshold / (2 - threshold)))  # half of it votes
        anchors, deltas = self._anchors[chosen], deltas[chosen] / 2
        unit = anchors[:, 2:] - anchors[:, :2]
        centre = anchors[:, :2] + unit * (0.5 + deltas[:, :2])
        half = unit * np.exp(deltas[:, 2:]) / 2
        boxes = np.hstack([centre - half, centre + half]).clip(0, self._size * 2)
        scores = 1 / (1 + np.exp(-logits[chosen, 0]))
        xywh = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
        kept = list(cv2.dnn.NMSBoxes(xywh, scores, threshold, self._nms_iou))
        return self._voted(boxes, scores, kept) * self._scale

    def _voted(self, boxes, scores, kept):
        leaders = boxes[kept, None]
        low = np.maximum(leaders[..., :2], boxes[:, :2])
        shared = (np.minimum(leaders[..., 2:], boxes[:, 2:]) - low).clip(0).prod(2)
        areas = (boxes[:, 2:] - boxes[:, :2]).prod(1)
        near = shared > self._nms_iou * (areas[kept, None] + areas - shared)
        votes = near & (near.cumsum(0) == 1) & (scores >= scores[kept, None] / 2)
        return votes @ boxes / votes.sum(1, keepdims=True)
