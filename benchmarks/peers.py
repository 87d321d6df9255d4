"""The same network on ONNX Runtime and OpenVINO, from a JPEG file to boxes.

The peers get what a careful user would give them: a graph of fixed size that takes bytes and
normalises them itself, and post-processing that decodes only the boxes past the threshold.
"""

import logging
import sys
from pathlib import Path

import cv2
import numpy as np
import torch

import firesight as fs

sys.path.append(str(Path(__file__).parents[1] / "tests" / "python"))
import twin


class Peers:
    """Each runtime's pipeline for pictures of one size. `samples` calibrate their int8."""

    def __init__(self, model: fs.Model, size: tuple[int, int], samples: list[Path], folder: Path):
        architecture = model.architecture
        scale = min(1.0, architecture.long_side / max(size))
        self._size = round(size[0] * scale), round(size[1] * scale)
        self._model, self._folder = model, folder
        self._inputs = [self._prepare(cv2.imread(str(path))) for path in samples]
        self._anchors = model.outputs(self._inputs[0][0])["anchors"]
        self._threshold, self._nms_iou = model.threshold, architecture.nms_iou

        model.save(folder / "model.safetensors")
        net = twin.Dense(twin.load(folder / "model.safetensors", architecture, 1)).eval()
        self._graph = folder / "model.onnx"
        example = (torch.from_numpy(self._inputs[0]),)
        torch.onnx.export(
            net, example, self._graph, input_names=["pixels"], external_data=False, verbose=False
        )

    def onnx_runtime(self, int8: bool):
        import onnxruntime
        from onnxruntime import quantization

        # Its optimiser folds the batch norms, which its quantiser needs done first.
        graph = self._graph
        if int8:
            folded, graph = self._folder / "folded.onnx", self._folder / "int8.onnx"
            quantization.quant_pre_process(self._graph, folded, skip_symbolic_shape=True)
            feeds = iter([{"pixels": pixels} for pixels in self._inputs])

            class Reader(quantization.CalibrationDataReader):
                def get_next(self):
                    return next(feeds, None)

            unsigned = quantization.QuantType.QUInt8
            quantization.quantize_static(
                folded, graph, Reader(), per_channel=True, activation_type=unsigned
            )
        session = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])
        return self._pipeline(lambda pixels: session.run(None, {"pixels": pixels}))

    def openvino(self, int8: bool):
        sys.modules["openvino_telemetry"] = None  # a benchmark reports to nobody
        import nncf
        import openvino

        core = openvino.Core()
        graph = core.read_model(self._graph)
        if int8:
            nncf.set_log_level(logging.ERROR)
            graph = nncf.quantize(graph, nncf.Dataset(self._inputs), subset_size=len(self._inputs))
        request = core.compile_model(graph, "CPU").create_infer_request()
        return self._pipeline(
            lambda pixels: request.infer(pixels, share_inputs=True, share_outputs=True).to_tuple()
        )

    def _prepare(self, bgr):
        if bgr.shape[1::-1] != self._size:
            bgr = cv2.resize(bgr, self._size, interpolation=cv2.INTER_AREA)
        return cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)[None]

    def _pipeline(self, network):
        def detect(path, threshold=self._threshold):
            bgr = cv2.imread(str(path))
            logits, deltas = network(self._prepare(bgr))
            chosen = np.flatnonzero(logits >= np.log(threshold / (1 - threshold)))
            anchors, deltas = self._anchors[chosen], deltas[chosen] / 2
            unit = anchors[:, 2:] - anchors[:, :2]
            centre = anchors[:, :2] + unit * (0.5 + deltas[:, :2])
            half = unit * np.exp(deltas[:, 2:]) / 2
            boxes = np.hstack([centre - half, centre + half]).clip(0, self._size * 2)
            scores = 1 / (1 + np.exp(-logits[chosen, 0]))
            xywh = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
            kept = list(cv2.dnn.NMSBoxes(xywh, scores, 0, self._nms_iou))
            return boxes[kept] * bgr.shape[1] / self._size[0]

        return detect
