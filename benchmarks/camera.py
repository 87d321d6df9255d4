"""Times a fixed camera's frame, with its earlier frame, beside OpenVINO's int8 on whole frames.

Run it as `./dev bench camera` on an idle machine, with FIRESIGHT_DATA. Each contestant goes from
two JPEG files to boxes. OpenVINO gets OpenCV's reduced decoding and firesight's change image.
"""

import argparse
import os
import tempfile
from pathlib import Path

import runtimes
import smoke_peers
import torch
from timing import race
from torchvision.ops import box_iou

import firesight as fs

# Frames, how many back the earlier one is, and the sizes at which OpenVINO looks at them.
CAMERAS = {
    "640 x 480": ("sequences/20180719_Skyline_sp-n-mobo-c", 8, [(640, 480)]),
    "1536 x 1024": ("sequences/20190925_FIRE_wc-s-mobo-c", 8, [(1536, 1024), (768, 512)]),
    "3072 x 2048": ("native/20190925_FIRE_wc-s-mobo-c", 1, [(1536, 1024), (768, 512)]),
}
WEAK = 0.4  # answers are compared from this score on, so that there are enough


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="default: the bundled one")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    model = fs.load_model(options.model)
    detector = fs.load_detector(model, device="cpu")

    def ours_at(pair, threshold=None):
        return detector.detect(pair[0], reference=pair[1], threshold=threshold).xyxy

    for name, (folder, back, sizes) in CAMERAS.items():
        paths = sorted(Path(os.environ["FIRESIGHT_DATA"], "smoke", folder).iterdir())
        pairs = list(zip(paths[back:], paths, strict=False))[:: 1 + len(paths) // 12]
        contestants = {"firesight": ours_at}
        for size in sizes:
            with tempfile.TemporaryDirectory() as scratch:
                full = fs.read_image(paths[0]).shape[1::-1]
                smoke_peers.export(model, full, size, pairs, Path(scratch))
                peer = smoke_peers.Peer(scratch, runtimes.openvino(scratch, "int8"))
                contestants[f"OpenVINO int8 at {size[0]} x {size[1]}"] = peer
        times = race(contestants, pairs, options.rounds)
        ours = [torch.as_tensor(ours_at(pair, WEAK - 0.1)) for pair in pairs]
        print(f"\n{name:32}frames/s   ratio  its boxes, and those that firesight has")
        for label, detect in contestants.items():
            theirs = [torch.as_tensor(detect(pair, WEAK)).float() for pair in pairs]
            shared = sum(
                int((box_iou(a, b) > 0.33).any(1).sum()) for a, b in zip(theirs, ours, strict=True)
            )
            ratio = times[label] / times["firesight"]
            boxes = f"{sum(map(len, theirs))}, {shared}"
            print(f"{label:32}{1e3 / times[label]:8.1f}{ratio:8.2f}  {boxes}")


if __name__ == "__main__":
    main()
