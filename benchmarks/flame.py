"""Times the flame masks and the SVDD decision beside their peers, and scores the masks.

Run it as `./dev bench flame`, with FIRESIGHT_DATA set, on an idle machine.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

import cv2
import numpy as np
import torch
from sklearn.svm import OneClassSVM
from timing import milliseconds, race

import firesight as fs

DATA = Path(os.environ["FIRESIGHT_DATA"])
VIDEOS = DATA / "flame/videos"
MASKED = ["forest2", "forest1", "controlled1", "controlled2"]


def first_of(video, size=None):
    frame = fs.read_image(VIDEOS / video / "frames/0001.jpg")
    mask = fs.read_image(VIDEOS / video / "labels/0001.png")[..., 0]
    if size:
        frame, mask = (
            cv2.resize(each, size, interpolation=cv2.INTER_CUBIC) for each in (frame, mask)
        )
    return frame, mask > 127


def show(title, times, unit="ms"):
    print(f"\n{title:44}{unit:>10}{'ratio':>9}")
    for name, value in times.items():
        print(f"{name:44}{value:10.4g}{value / next(iter(times.values())):9.2f}", flush=True)


def accuracy():
    reports = [fs.evaluate_flame(VIDEOS / v / "frames", VIDEOS / v / "labels") for v in MASKED]
    others = [fs.read_image(path) for path in sorted(DATA.glob("flame/masks/nonfire/*.jpg"))]
    print(f"{'IoU':14}" + "".join(f"{name:>12}" for name in [*MASKED, "mean"]))
    for method in reports[0].mean:
        ious = [report.mean[method].iou for report in reports]
        print(f"{method:14}" + "".join(f"{iou:12.3f}" for iou in [*ious, np.mean(ious)]))
    for background in (True, False):
        models = [fs.FlameDetector.fit(*first_of(v), background=background) for v in MASKED]
        found = [[model.find(picture) for picture in others] for model in models]
        pixels = [f"{np.mean([f.area_ratio for f in row]):.1%}" for row in found]
        flagged = [sum(len(f.regions) > 0 for f in row) for row in found]
        print(f"Without fire, {background=}: pixels {pixels}, pictures {flagged} of {len(others)}")


def masks():
    cv2.setNumThreads(1)
    frame, mask = first_of("forest2", (1280, 720))
    clip = cv2.VideoCapture(str(VIDEOS / "flames720p/flames720p.mp4"))
    photos = sorted(DATA.glob("flame/masks/images/yang_*"))
    frames = {
        "forest2, enlarged": frame,
        "flames on black": [clip.read()[1] for _ in range(48)][-1][..., ::-1].copy(),
        "a photograph of a fire": cv2.resize(fs.read_image(photos[0]), (1280, 720)),
        "a tower camera": fs.read_image(next(DATA.glob("smoke/native/*/*.jpg")))[
            :720, :1280
        ].copy(),
        "random colours": np.random.default_rng(0).integers(0, 256, frame.shape, dtype=np.uint8),
    }
    pixels = frame[mask][:: mask.sum() // 2000 + 1]
    one_class, full = fs.FlameDetector.fit(pixels=pixels), fs.FlameDetector.fit(frame, mask)
    contestants = {
        "OpenCV": lambda x: cv2.inRange(
            cv2.cvtColor(x, cv2.COLOR_RGB2YCrCb), (90, 150, 0), (255, 255, 110)
        ),
        f"table, {len(one_class.colours.alpha)} support vectors": one_class.table_mask,
        f"table, {len(full.colours.alpha)} support vectors": full.table_mask,
        "default mask": full.mask,
        "mask, regions and area": full.find,
    }
    for name, pixels_720p in frames.items():
        show(f"1280 x 720, {name}", race(contestants, [pixels_720p] * 50, 3, pause=0))
    svm = OneClassSVM(nu=0.1, gamma=20).fit(pixels / 255)
    times = {
        "scikit-learn, one frame": milliseconds(
            lambda: svm.decision_function(frame.reshape(-1, 3) / 255)
        ),
        "fit pixels, with the table": milliseconds(lambda: fs.FlameDetector.fit(pixels=pixels)),
        "fit frame and mask, with all tables": milliseconds(
            lambda: fs.FlameDetector.fit(frame, mask)
        ),
    }
    show(f"Fitting; scikit-learn has {len(svm.support_)} support vectors", times)


def video():
    def decode(path, threads=0):
        clip = cv2.VideoCapture(str(path), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, threads])
        while clip.read()[0]:
            pass

    flame = fs.FlameDetector.fit(*first_of("forest2"))
    with tempfile.TemporaryDirectory() as folder:
        large = Path(folder, "forest2-720p.mp4")
        command = ["ffmpeg", "-v", "error", "-i", VIDEOS / "forest2/fire8.avi", "-s", "1280x720"]
        subprocess.run([*command, "-preset", "veryfast", large], check=True)
        contestants = {
            "flame detect, to CSV": lambda path: flame.scan(path, csv=Path(folder, "out.csv")),
            "OpenCV decoding alone": decode,
            "the same on one thread, as firesight decodes": lambda path: decode(path, 1),
        }
        for path in (large, VIDEOS / "flames720p/flames720p.mp4", VIDEOS / "house6/house6.mp4"):
            show(path.name, race(contestants, [path], 3))


def batched(svdd, xp):
    """In blocks that stay in the cache, which is faster than all at once."""
    vectors, alpha = xp.asarray(svdd.support_vectors), xp.asarray(svdd.alpha)
    scaled, offsets = 2 * svdd.gamma * vectors.T, -svdd.gamma * (vectors**2).sum(1)
    gamma, threshold = svdd.gamma, svdd.threshold

    def block(x):
        z = x @ scaled
        z += offsets
        z -= gamma * xp.einsum("ij,ij->i", x, x)[:, None]
        return threshold - xp.exp(z, out=z) @ alpha

    return lambda x: [block(xp.asarray(x[i : i + 2048])) for i in range(0, len(x), 2048)]


def decision():
    from sklearnex.svm import SVR

    random = np.random.default_rng(0)
    for dimensions in (3, 64, 512):
        samples = random.normal(size=(2000, dimensions))
        svdd = fs.Svdd.fit(samples, 0.1, 1 / dimensions)
        svm = OneClassSVM(nu=0.1, gamma=1 / dimensions).fit(samples)
        points = np.tile(random.normal(size=(10_000, dimensions)), (100, 1))
        fast = {
            "firesight": svdd.decision,
            "NumPy": batched(svdd, np),
            "PyTorch": batched(svdd, torch),
        }
        # Intel's extension has no one-class SVM, but its regression computes the same sum.
        targets = random.normal(size=len(svdd.alpha))
        intel = SVR(gamma=svdd.gamma, epsilon=1e-9).fit(svdd.support_vectors, targets)
        fast[f"Intel's SVR, {len(intel.support_)} vectors"] = intel.predict
        title = f"{dimensions} dimensions, {len(svdd.alpha)} vectors"
        rows = [points[i : i + 1] for i in range(200)]
        show(f"{title}, 1 row", race(fast | {"scikit-learn": svm.decision_function}, rows, 3))
        times = race(fast, [points], 1)
        part = race({"": svm.decision_function}, [points[:10_000]], 1)[""]
        times["scikit-learn (100 x 10,000 rows)"] = 100 * part
        show(f"{title}, a million rows", times)


def main():
    parts = {part.__name__: part for part in (accuracy, masks, video, decision)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    for name, part in parts.items():
        if only in (None, name):
            part()


if __name__ == "__main__":
    main()
