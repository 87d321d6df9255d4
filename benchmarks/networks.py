"""Times DETR, Faster R-CNN and RetinaNet from a 1200 x 800 array to boxes, beside their peers.

`./dev bench networks` does so on the CPU. `./dev gpu` does so on CUDA in half precision, after it
has checked the answers against the CPU's, and fails if they differ or the lead is under 2x.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import runtimes
import torch
import twins
from PIL import Image
from timing import race
from torchvision.ops import box_iou

import firesight as fs

SIZE = (1200, 800)
THRESHOLD = 0.5


def pictures(count):
    if data := os.environ.get("FIRESIGHT_DATA"):
        paths = sorted(Path(data, "scenes/building_fire").iterdir())[8:][:count]
        images = [Image.open(path).convert("RGB") for path in paths]
    else:
        blocks = np.random.default_rng(0).integers(0, 256, (count, 20, 30, 3), dtype=np.uint8)
        images = map(Image.fromarray, blocks)
    return [np.array(image.resize(SIZE, Image.Resampling.BILINEAR))[None] for image in images]


def detr_boxes(network):
    def detect(frames):
        scores, _, boxes = (torch.as_tensor(part).cpu() for part in network(frames))
        return [
            b[s >= THRESHOLD].float() * torch.tensor(SIZE * 2)
            for s, b in zip(scores, boxes, strict=True)
        ]

    return detect


def in_python(form, net, device, dtype):
    if form == "detr":
        network = twins.DetrOnBytes(net).to(device, dtype)
        return detr_boxes(lambda frames: network(torch.as_tensor(frames, device=device)))
    net.to(device)

    def detect(frames):
        images = torch.as_tensor(frames, device=device).permute(0, 3, 1, 2) / 255
        with torch.autocast(device, dtype, enabled=dtype != torch.float32):
            return [found["boxes"].float().cpu() for found in net(list(images))]

    return detect


def in_firesight(detector):
    def detect(frames):
        one = isinstance(frames, np.ndarray) and len(frames) == 1
        results = [detector.detect(frames[0])] if one else detector.detect_batch(frames)
        return [torch.from_numpy(found.xyxy) for found in results]

    return detect


def shared_boxes(detect, reference, inputs):
    """How many of the reference's boxes come again at IoU 0.7."""
    same = total = 0
    for frames, expected in zip(inputs, reference, strict=True):
        for ours, theirs in zip(detect(frames), expected, strict=True):
            same += int((box_iou(theirs, ours) >= 0.7).any(1).sum())
            total += len(theirs)
    return same, total


def report(title, contestants, inputs, rounds):
    """The first contestant is firesight and the second the Python library. Gives their ratio."""
    times = race(contestants, inputs, rounds)
    ours, theirs = list(times)[:2]
    reference = [contestants[theirs](frames) for frames in inputs]
    print(f"\n{title:40}{'ms':>9}{'ratio':>7}  boxes as {theirs}")
    for name, value in times.items():
        same, total = shared_boxes(contestants[name], reference, inputs)
        print(f"{name:40}{value:9.1f}{value / times[ours]:7.2f}  {same}/{total}", flush=True)
    return times[theirs] / times[ours]


def on_cpu(name, form, folder, rounds):
    model, net = twins.make(form, folder)
    inputs = pictures(3)
    detector = fs.load_detector(model, device="cpu", precision="int8")
    contestants = {
        f"firesight, {detector.precision}": in_firesight(detector),
        type(net).__module__.partition(".")[0]: in_python(form, net, "cpu", torch.float32),
        "firesight in fp32": in_firesight(fs.load_detector(model, device="cpu", precision="fp32")),
    }
    if form == "detr":
        runtimes.export(twins.DetrOnBytes(net).eval(), inputs, folder)
        for kind in ("default", "int8"):
            contestants[f"OpenVINO, {kind}"] = detr_boxes(runtimes.openvino(folder, kind))
            contestants[f"ONNX Runtime, {kind}"] = detr_boxes(runtimes.onnx_runtime(folder, kind))
    report(name, contestants, inputs, rounds)
    return []


def on_gpu(name, form, folder, rounds, device, precision):
    """Gives what failed."""
    model, net = twins.make(form, folder)
    frames = torch.from_numpy(np.concatenate(pictures(8 if device == "cuda" else 2)))
    exact = fs.load_detector(model, device="cpu", precision="fp32")
    expected = exact.detect_batch(frames, threshold=0)
    failures = []
    for kind, tolerance in (("fp32", 0.01), (precision, 0.05)):
        detector = fs.load_detector(model, device=device, precision=kind)
        for call in ("direct", "recorded", "replayed"):
            step = -1 if call == "replayed" else 1  # a replay must read its new input
            batch = (frames.flip(0) if step < 0 else frames).to(device)
            pairs = list(
                zip(detector.detect_batch(batch, threshold=0)[::step], expected, strict=True)
            )
            error = max(np.abs(a.scores[:10] / b.scores[:10] - 1).mean() for a, b in pairs)
            overlap = np.mean(
                [
                    box_iou(torch.tensor(b.xyxy[:10]), torch.tensor(a.xyxy)).amax(1).mean()
                    for a, b in pairs
                ]
            )
            print(f"{name}, {kind}, {call}: scores differ by {error:.2%}, box IoU {overlap:.3f}")
            if not (error <= tolerance and overlap >= 0.85):
                failures.append(f"{name} in {kind}, {call}, differs from the CPU")

    dtype = torch.float16 if precision == "fp16" else torch.bfloat16
    contestants = {
        "firesight": in_firesight(detector),
        "Python": in_python(form, net, device, dtype),
    }
    for batch in (frames[:1], frames):
        title = f"{name}, {precision}, batch of {len(batch)}"
        inputs = [batch.to(device)] * (10 if device == "cuda" else 1)
        if (ratio := report(title, contestants, inputs, rounds)) < 2 and device == "cuda":
            failures.append(f"{title} leads by only {ratio:.2f}")
    return failures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--device",
        choices=["cpu", "cuda", "rehearsal"],
        default="cpu",
        help="rehearsal runs the GPU's checks on the CPU, in bf16",
    )
    parser.add_argument("--only", choices=twins.FORMS.values())
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    where = {"cuda": ("cuda", "fp16"), "rehearsal": ("cpu", "bf16")}.get(options.device)
    failures = []
    with tempfile.TemporaryDirectory() as folder, torch.no_grad():
        for name, form in twins.FORMS.items():
            if options.only in (None, form):
                job = name, form, Path(folder), options.rounds
                failures += on_gpu(*job, *where) if where else on_cpu(*job)
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main()
