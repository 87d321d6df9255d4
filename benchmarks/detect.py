"""Times JPEG file to boxes, beside ONNX Runtime and OpenVINO on the same network.

Run it as `./dev bench` on an idle machine. It uses real frames from FIRESIGHT_DATA, or else
rendered ones. Contestants take turns, so that each sees the same machine.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import torch
from peers import Peers
from PIL import Image
from timing import milliseconds, race
from torchvision.ops import box_iou

import firesight as fs

SIZES = [(640, 480), (3072, 2048)]
PICTURES = 12
TIME_DETECT = Path(__file__).parents[1] / "build" / "benchmarks" / "time_detect"


def pictures(size, folder):
    if data := os.environ.get("FIRESIGHT_DATA"):
        found = []
        for path in sorted(Path(data, "smoke").glob("[ns][ae][tq]*/*/*.jpg")):
            with Image.open(path) as picture:
                found += [path] * (picture.size == size)
        return [found[i * len(found) // PICTURES] for i in range(PICTURES)]
    paths = [folder / f"{seed}.jpg" for seed in range(PICTURES)]
    for seed, path in enumerate(paths):
        fs.write_image(path, fs.render_scene(*size, seed=seed, smoke=seed % 2 == 0)[0])
    return paths


def agreement(detect, reference, paths):
    """On how many pictures the best box, however weak, is among the reference's at IoU 0.7."""
    same = 0
    for path in paths:
        ours, theirs = (torch.as_tensor(f(path, 0.02)).float() for f in (detect, reference))
        same += bool((box_iou(ours[:1], theirs) >= 0.7).any())
    return f"{same}/{len(paths)}"


def interfaces(detector, model_path, paths):
    """Milliseconds for a picture through firesight's other interfaces."""
    many = paths * 10
    command = [sys.executable, "-m", "firesight", "detect", "-q", "--model", model_path]
    one, all_ = (
        min(milliseconds(lambda: subprocess.run([*command, *files], check=True)) for _ in range(3))  # noqa: B023
        for files in (paths[:1], many)
    )
    return {
        "firesight, C++": float(subprocess.check_output([TIME_DETECT, model_path, *many])),
        "firesight, Python, a list": milliseconds(lambda: detector.detect(many)) / len(many),
        "firesight, command line, each further file": (all_ - one) / (len(many) - 1),
        "firesight, command line, start-up and one file": one,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="a light model with one class (default: the bundled one)")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    model = fs.Model.load(options.model) if options.model else fs.Model.bundled()
    default, exact = (
        fs.load_detector(model, device="cpu"),
        fs.load_detector(model, precision="fp32"),
    )
    for size in SIZES:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            paths = pictures(size, folder)
            peers = Peers(model, size, paths, folder)
            contestants = {
                "firesight": lambda path, t=None: default.detect(path, threshold=t).xyxy,
                "firesight, fp32": lambda path, t=None: exact.detect(path, threshold=t).xyxy,
                "ONNX Runtime": peers.onnx_runtime(int8=False),
                "OpenVINO": peers.openvino(int8=False),
                "ONNX Runtime, int8": peers.onnx_runtime(int8=True),
                "OpenVINO, int8": peers.openvino(int8=True),
            }
            times = race(contestants, paths, options.rounds)
            print(f"\n{size[0]} x {size[1]}, {default}")
            print(f"{'':48}{'ms':>8}{'ratio':>8}  best box as ONNX Runtime")
            for label, value in times.items():
                same = agreement(contestants[label], contestants["ONNX Runtime"], paths)
                print(f"{label:48}{value:8.1f}{value / times['firesight']:8.2f}  {same}")
            model.save(folder / "compact.safetensors", compact=True)
            for label, value in interfaces(default, folder / "compact.safetensors", paths).items():
                print(f"{label:48}{value:8.1f}", flush=True)


if __name__ == "__main__":
    main()
