"""One network on ONNX Runtime and OpenVINO, at their defaults or with their int8."""

import sys
from pathlib import Path

sys.modules["openvino_telemetry"] = None  # a benchmark reports to nobody


def export(net, inputs, folder, int8=True):
    """`net` takes a batch of one picture as bytes. `inputs` calibrate the runtimes' int8."""
    import openvino
    import torch

    graph = folder / "default.onnx"
    example = (torch.from_numpy(inputs[0]),)
    torch.onnx.export(
        net, example, graph, input_names=["pixels"], external_data=False, verbose=False
    )
    converted = openvino.Core().read_model(graph)
    openvino.save_model(converted, folder / "default.xml", compress_to_fp16=False)
    if int8:
        _quantise(converted, inputs, folder)


def _quantise(converted, inputs, folder):
    import logging

    import nncf
    import openvino
    from onnxruntime import quantization

    nncf.set_log_level(logging.ERROR)
    quantised = nncf.quantize(converted, nncf.Dataset(inputs), subset_size=len(inputs))
    openvino.save_model(quantised, folder / "int8.xml", compress_to_fp16=False)

    # Its optimiser folds the batch norms, which its quantiser needs done first.
    folded = folder / "folded.onnx"
    quantization.quant_pre_process(folder / "default.onnx", folded, skip_symbolic_shape=True)
    feeds = iter([{"pixels": pixels} for pixels in inputs])

    class Reader(quantization.CalibrationDataReader):
        def get_next(self):
            return next(feeds, None)

    unsigned = quantization.QuantType.QUInt8
    quantization.quantize_static(
        folded, folder / "int8.onnx", Reader(), per_channel=True, activation_type=unsigned
    )


def onnx_runtime(folder, kind):
    """`kind` is "default" or "int8"."""
    import onnxruntime

    graph = Path(folder, f"{kind}.onnx")
    session = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])
    return lambda pixels: session.run(None, {"pixels": pixels})


def openvino(folder, kind):
    import openvino

    compiled = openvino.Core().compile_model(Path(folder, f"{kind}.xml"), "CPU")
    request = compiled.create_infer_request()
    return lambda pixels: request.infer(pixels, share_inputs=True, share_outputs=True).to_tuple()
