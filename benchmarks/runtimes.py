"""One network on ONNX Runtime and OpenVINO, at their defaults or with their int8."""

import logging
import sys
from pathlib import Path

import torch


class Runtimes:
    """`net` takes a batch of one picture as bytes. `inputs` calibrate the runtimes' int8."""

    def __init__(self, net: torch.nn.Module, inputs: list, folder: Path):
        self._inputs, self._folder = inputs, folder
        self._graph = folder / "model.onnx"
        example = (torch.from_numpy(inputs[0]),)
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
        return lambda pixels: session.run(None, {"pixels": pixels})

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
        return lambda pixels: request.infer(
            pixels, share_inputs=True, share_outputs=True
        ).to_tuple()
