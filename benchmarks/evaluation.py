"""Times COCO evaluation from two files to the summary, beside the fastest evaluators.

Run it as `./dev bench evaluation` on an idle machine. The files are drawn at the size of COCO's
val2017, and at ten times that. Each contestant has a process of its own, held to one or two cores.
"""

import argparse
import contextlib
import importlib
import io
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import milliseconds

PEERS = ["vernier", "ultrafast_pycocotools", "hotcoco", "faster_coco_eval"]


def write_files(folder, images, seed=0):
    """Skewed classes, outlines, and 100 boxes an image, of which a few lie on each object."""
    random = np.random.default_rng(seed)
    shares = 1 / np.arange(1, 81)

    def draw(count):
        sizes = np.exp(random.uniform(2, 5.7, (count, 2)))
        classes = 1 + random.choice(80, count, p=shares / shares.sum())
        return np.hstack([random.uniform(0, 1, (count, 2)) * (640 - sizes), sizes]), classes

    annotations, results = [], []
    for image in range(1, images + 1):
        boxes, classes = draw(random.geometric(1 / 7.4))
        for box, category in zip(boxes.round(2).tolist(), classes.tolist(), strict=True):
            record = {"id": len(annotations) + 1, "image_id": image, "category_id": category}
            record |= {
                "bbox": box,
                "area": 0.6 * box[2] * box[3],
                "iscrowd": int(random.random() < 0.01),
            }
            outline = random.uniform(0, 640, 48).round(2).tolist()
            annotations.append(json.dumps(record | {"segmentation": [outline]}))
        found, labels = draw(100)
        near = random.integers(0, len(boxes), min(60, 3 * len(boxes)))
        noise = random.normal(0, 0.1, (len(near), 4)) * np.tile(boxes[near, 2:], 2)
        found[: len(near)], labels[: len(near)] = np.abs(boxes[near] + noise), classes[near]
        scores = (random.random(100) ** np.where(np.arange(100) < len(near), 1, 6)).round(5)
        rows = zip(labels.tolist(), found.round(3).tolist(), scores.tolist(), strict=True)
        results += [
            f'{{"image_id": {image}, "category_id": {c}, "bbox": {b}, "score": {s}}}'
            for c, b, s in rows
        ]
    pictures = [
        {"id": i, "file_name": f"{i}.jpg", "width": 640, "height": 640}
        for i in range(1, images + 1)
    ]
    head = {
        "info": {},
        "images": pictures,
        "categories": [{"id": i, "name": f"c{i}"} for i in range(1, 81)],
    }
    (folder / "truth.json").write_text(
        f'{json.dumps(head)[:-1]}, "annotations": [{", ".join(annotations)}]}}'
    )
    (folder / "results.json").write_text(f"[{', '.join(results)}]")


def evaluator(name, threads):
    """A function from the two paths to the twelve figures."""
    module = importlib.import_module("vernier.instance" if name == "vernier" else name)
    if name == "firesight":
        return lambda truth, results: module.evaluate(truth, results, threads=threads).stats
    if name == "vernier":
        native = module.Evaluator(iou=module.Bbox(), parity_mode="strict")
        return lambda truth, results: (
            native.evaluate(
                module.CocoDataset.from_json(Path(truth).read_bytes()),
                Path(results).read_bytes(),
                num_threads=threads,
            ).stats
        )

    def run(truth, results):
        coco = module.COCO(truth)
        job = (getattr(module, "COCOeval_faster", None) or module.COCOeval)(
            coco, coco.loadRes(results), "bbox"
        )
        job.evaluate()
        job.accumulate()
        job.summarize()
        return job.stats

    return run


def contest(name, threads, folder, rounds):
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:threads])
    run, stats = evaluator(name, threads), []
    paths = str(folder / "truth.json"), str(folder / "results.json")
    times = [milliseconds(lambda: stats.append(list(run(*paths))[:12]))]
    peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024
    times += [milliseconds(lambda: run(*paths)) for _ in range(rounds - 1)]
    (folder / "out.json").write_text(json.dumps([statistics.median(times), peak, stats[0]]))


def race(folder, threads, names, rounds):
    print(f"{f'{threads} thread(s)':26}{'ms':>9}{'ratio':>7}{'peak MB':>9}  largest difference")
    first = None
    for name in names:
        count = 1 if name == "faster_coco_eval" else rounds
        command = [sys.executable, __file__, "--contest", name, str(threads), folder, str(count)]
        subprocess.run(command, check=True, capture_output=True)
        time, peak, stats = json.loads((folder / "out.json").read_text())
        first = first or (time, stats)
        difference = np.abs(np.subtract(stats, first[1])).max()
        print(
            f"{name:26}{time:9.1f}{time / first[0]:7.2f}{peak:9.0f}  {difference:.1e}", flush=True
        )


def bootstrap(data, folder):
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval

    import firesight as fs

    truth = Path(data, "smoke/nemo/single-class/sc/annotations/annotation_val.json")
    random = np.random.default_rng(0)
    results = [
        box
        | {
            "bbox": np.abs(box["bbox"] * random.normal(1, 0.1, 4)).tolist(),
            "score": random.random(),
        }
        for box in json.loads(truth.read_text())["annotations"] * 10
    ]
    (folder / "nemo.json").write_text(json.dumps(results))

    def theirs():
        coco = COCO(truth)
        job = COCOeval(coco, coco.loadRes(str(folder / "nemo.json")), "bbox")
        job.evaluate()
        job.accumulate()

    with contextlib.redirect_stdout(io.StringIO()):
        one = min(milliseconds(theirs) for _ in range(3))
    ours = min(
        milliseconds(lambda: fs.report(truth, folder / "nemo.json", threads=1)) for _ in range(3)
    )
    print(f"\nNemo's val, with 1,000 rounds: {ours:.0f} ms, or {ours / one:.2f} pycocotools runs")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--contest", nargs=4, help=argparse.SUPPRESS)
    parser.add_argument("--images", nargs="+", type=int, default=[5000, 50_000])
    options = parser.parse_args()
    if options.contest:
        name, threads, folder, rounds = options.contest
        contest(name, int(threads), Path(folder), int(rounds))
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for images in options.images:
            write_files(folder, images)
            print(f"\n{images} images, {100 * images} detections")
            for threads in (1, 2):
                large = images > 10_000
                race(folder, threads, ["firesight", *PEERS[: 2 if large else 4]], 2 if large else 7)
        if data := os.environ.get("FIRESIGHT_DATA"):
            bootstrap(data, folder)


if __name__ == "__main__":
    main()
