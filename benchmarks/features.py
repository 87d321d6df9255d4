"""What the suite times: each feature's inputs, its three interfaces and its peers.

A feature is a function from the inputs and a size to a Contest. Its sizes are a small one, a large
one, and one of ten times that.
"""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scene
from inputs import PHOTO
from rivals import corners

import firesight as fs

FEATURES = {}
PICTURES = PHOTO, (2560, 1920), (8096, 6072)
OUT = "{out}"  # in a command, a new folder
servers = contextlib.ExitStack()


@dataclass
class Contest:
    cpp: list  #: The arguments of time_feature.
    python: Callable  #: From a folder for results to the answer.
    command: list | None
    rivals: Callable  #: Gives each peer's arguments for rivals.py, by its name.
    tolerance: float = 1e-9  #: How far, as a share, equal answers may lie apart.


def feature(title, unit, *sizes):
    def register(function):
        FEATURES[function.__name__] = title, unit, sizes, function
        return function

    return register


def smoke_rivals(job, source, graphs):
    runtimes = {"OpenVINO": "openvino", "ONNX Runtime": "onnx_runtime"}
    return {
        name + " int8" * (kind == "int8"): [job, source, graphs, runtime, kind]
        for name, runtime in runtimes.items()
        for kind in ("default", "int8")
    }


@feature("Load the model and search a picture", "", *PICTURES)
def load(inputs, size):
    folder = inputs.picture(size)
    return Contest(
        ["load", folder],
        lambda out: corners(fs.load_detector().detect(folder / "0.jpg").xyxy),
        ["detect", folder / "0.jpg"],
        lambda: smoke_rivals("load", folder, inputs.exported(size)),
        0.05,
    )


@feature("Smoke in a JPEG", "", *PICTURES)
def detect(inputs, size):
    folder, detector = inputs.picture(size), fs.load_detector()
    return Contest(
        ["detect", folder],
        lambda out: corners(detector.detect(folder / "0.jpg").xyxy),
        None,
        lambda: smoke_rivals("detect", folder, inputs.exported(size)),
        0.05,
    )


def scanning(detector, source, *model):
    return (
        ["scan", source, *model],
        lambda out: detector.scan(source, jsonl=out / "boxes.jsonl").frames,
    )


@feature("Smoke in a folder", "pictures", 8, 80, 800)
def folder(inputs, count):
    source = inputs.photos(count) / "labels"
    return Contest(
        *scanning(fs.load_detector(), source),
        ["detect", source, "--jsonl", f"{OUT}/boxes.jsonl"],
        lambda: smoke_rivals("scan_photos", source, inputs.exported(PHOTO)),
    )


@feature("Smoke in video", "s", 1, 3, 30)
def video(inputs, seconds):
    source = inputs.video(PHOTO, seconds)

    def rivals():
        return {
            "OpenVINO int8": [
                "scan_video",
                source,
                inputs.exported(PHOTO, True),
                "openvino",
                "int8",
            ]
        }

    command = ["detect", source, "--jsonl", f"{OUT}/boxes.jsonl"]
    return Contest(*scanning(fs.load_detector(), source), command, rivals)


@feature("Replay 12 frames of a camera", "", *PICTURES)
def camera(inputs, size):
    source, detector = inputs.camera(size), fs.load_detector()
    return Contest(
        ["camera", source],
        lambda out: 12 * len(fs.replay(source, detector).sequences),
        ["replay", source],
        lambda: {
            "OpenVINO int8": ["camera", source, inputs.exported(size, True), "openvino", "int8"]
        },
    )


@feature("DETR on a JPEG", "", (704, 528), *PICTURES[1:])
def detr(inputs, size):
    folder, model = inputs.picture(size), inputs.detr()
    detector = fs.load_detector(model, precision="int8")
    return Contest(
        ["detr", folder, model],
        lambda out: corners(detector.detect(folder / "0.jpg", threshold=0).xyxy),
        ["detect", folder / "0.jpg", "--model", model, "--precision", "int8"],
        lambda: {"OpenVINO": ["detr", folder, model]},
        0.05,
    )


@feature("Train the light RetinaNet for an epoch", "pictures", 8, 80, 800)
def train(inputs, count):
    folder = inputs.training(count)
    data, val, start = folder / "labels.json", folder / "val.json", folder / "start.safetensors"
    settings = {"epochs": 1, "batch_size": 4, "crop_sizes": [256], "validations": 1}
    flags = ["--epochs=1", "--batch-size=4", "--crop-sizes=256", "--validations=1"]
    return Contest(
        ["train", folder],
        lambda out: fs.train(data, out, val=val, start=start, progress=False, **settings).steps,
        ["train", data, "--val", val, "--start", start, "--out", OUT, *flags],
        lambda: {"torchvision": ["train", folder]},
    )


@feature("Read a JPEG", "", *PICTURES)
def read_picture(inputs, size):
    folder = inputs.picture(size)
    return Contest(
        ["read_picture", folder],
        lambda out: fs.read_image(folder / "0.jpg").shape[1],
        None,
        lambda: {"OpenCV": ["read_picture", folder]},
    )


@feature("Draw ten boxes and save", "", *PICTURES)
def draw(inputs, size):
    folder = inputs.picture(size)
    boxes = np.fromfile(folder / "boxes.bin", np.float32).reshape(-1, 4)
    found = fs.Detections(boxes, np.full(10, 0.5, np.float32), np.zeros(10, int), ["smoke"])
    picture = fs.read_image(folder / "0.jpg")

    def work(out):
        fs.write_image(out / "drawn.jpg", found.draw(picture))
        return len(found)

    return Contest(["draw", folder], work, None, lambda: {"OpenCV": ["draw", folder]})


def reading(path, rivals):
    command = ["data", "check", path, "--labels-only"]
    return Contest(
        ["read_labels", path], lambda out: fs.load_dataset(path).num_boxes, command, lambda: rivals
    )


@feature("Read COCO labels", "images", 50, 2500, 25_000)
def read_coco(inputs, images):
    path = inputs.scored(images) / "truth.json"
    return reading(path, {n: ["read_coco", path, n] for n in ("hotcoco", "ultrafast_pycocotools")})


@feature("Read YOLO labels", "images", 40, 800, 8000)
def read_yolo(inputs, images):
    path = inputs.converted(images, "yolo")
    return reading(path, {"globox": ["read_labels", path, "yolo"]})


@feature("Read VOC labels", "images", 40, 800, 8000)
def read_voc(inputs, images):
    path = inputs.converted(images, "voc")
    return reading(path, {"globox": ["read_labels", path, "voc"]})


@feature("Convert COCO to YOLO", "images", 40, 800, 8000)
def convert(inputs, images):
    path = inputs.photos(images) / "labels.json"

    def work(out):
        data = fs.load_dataset(path)
        fs.save_dataset(data, out / "yolo", "yolo")
        return data.num_boxes

    command = ["data", "convert", path, f"{OUT}/yolo", "--to", "yolo"]
    return Contest(["convert", path], work, command, lambda: {"globox": ["convert", path]})


@feature("Check a dataset's pictures", "images", 40, 800, 8000)
def check(inputs, images):
    path = inputs.photos(images) / "labels.json"
    return Contest(
        ["check", path],
        lambda out: fs.check_datasets(path).sets[0].images,
        ["data", "check", path],
        lambda: {"OpenCV": ["check", path]},
    )


@feature("Make collages", "collages", 4, 80, 800)
def collages(inputs, count):
    path, empty = inputs.photos(40) / "labels.json", inputs.photos(40) / "empty"

    def work(out):
        made = fs.configure(path, "dg", negatives=empty, collages=count)
        fs.save_dataset(made, out / "dg")
        return made.num_images

    flags = ["--config=dg", "--negatives", empty, "--collages", count]
    return Contest(
        ["collages", path, count],
        work,
        ["data", "configure", path, f"{OUT}/dg", *flags],
        lambda: {"OpenCV": ["collages", path, count]},
    )


@feature("Frames from 1080p video", "s", 1, 6, 60)
def frames(inputs, seconds):
    path = inputs.video((1920, 1080), seconds)
    return Contest(
        ["frames", path],
        lambda out: fs.extract_frames(path, out / "frames").frames,
        ["data", "frames", path, f"{OUT}/frames"],
        lambda: {"OpenCV": ["frames", path]},
    )


@feature("COCO's figures", "images", 50, 2500, 25_000)
def evaluate(inputs, images):
    folder = inputs.scored(images)
    files = folder / "truth.json", folder / "results.json"
    return Contest(
        ["evaluate", folder],
        lambda out: fs.evaluate(*files).stats[0],
        ["eval", *files, "--rounds=0"],
        lambda: {n: ["evaluate", folder, n] for n in ("hotcoco", "ultrafast_pycocotools")},
    )


@feature("A report with 100 resamplings", "images", 50, 250, 2500)
def report(inputs, images):
    folder = inputs.scored(images)
    files = folder / "truth.json", folder / "results.json"

    def work(out):
        made = fs.report(*files, rounds=100)
        made.save_html(out / "report.html")
        return made.coco.stats[0]

    command = ["eval", *files, "--rounds=100", "--html", f"{OUT}/report.html"]
    rivals = {"hotcoco": ["report", folder, "hotcoco"]}
    return Contest(["report", folder], work, command, lambda: rivals)


@feature("Fit an SVDD in 16 dimensions", "samples", 200, 2000, 20_000)
def fit_svdd(inputs, count):
    path = inputs.points(count)
    samples = np.fromfile(path).reshape(-1, 16)
    return Contest(
        ["fit_svdd", path],
        lambda out: len(fs.Svdd.fit(samples, 0.1, 1 / 16).alpha),
        None,
        lambda: {"scikit-learn": ["fit_svdd", path]},
        0.05,
    )


@feature("Its decision", "points", 10, 100_000, 1_000_000)
def decide(inputs, count):
    path, model = inputs.points(count), inputs.svdd()
    points, svdd = np.fromfile(path).reshape(-1, 16), fs.Svdd.load(model)
    return Contest(
        ["decide", path, model],
        lambda out: svdd.decision(points).sum(),
        None,
        lambda: {name: ["decide", path, model, name] for name in ("numpy", "torch")},
    )


@feature("Fit flames and mask the frame", "", (320, 240), PHOTO, (2224, 1822))
def fit_flame(inputs, size):
    folder = inputs.flames(size)

    def work(out):
        frame = fs.read_image(folder / "0.jpg")
        return np.count_nonzero(fs.FlameDetector.fit(frame, folder / "mask.png").mask(frame))

    flags = ["--mask", folder / "mask.png", "--out", f"{OUT}/flame.safetensors"]
    command = ["flame", "fit", folder / "0.jpg", *flags]
    rivals = {"scikit-learn": ["fit_flame", folder]}
    return Contest(["fit_flame", folder], work, command, lambda: rivals, 0.2)


@feature("Flame regions in a JPEG", "", *PICTURES)
def find_flame(inputs, size):
    folder, model = inputs.flames(size), inputs.flame_model()
    flame = fs.FlameDetector.load(model)
    return Contest(
        ["find_flame", folder, model],
        lambda out: np.count_nonzero(flame.find(fs.read_image(folder / "0.jpg")).mask),
        ["flame", "detect", folder / "0.jpg", "--model", model],
        lambda: {"OpenCV's colour range": ["find_flame", folder]},
        0.2,
    )


@feature("Flame in 1080p video", "s", 1, 6, 60)
def flame_video(inputs, seconds):
    source, model = inputs.video((1920, 1080), seconds), inputs.flame_model()
    return Contest(
        *scanning(fs.FlameDetector.load(model), source, model),
        ["flame", "detect", source, "--model", model, "--jsonl", f"{OUT}/boxes.jsonl"],
        lambda: {"OpenCV's colour range": ["flame_video", source]},
    )


@feature("Ask a mock 20 questions each", "pictures", 2, 40, 400)
def ask(inputs, images):
    path, url = inputs.questions(images), servers.enter_context(scene.mock_url(0))
    model = fs.scene.connect(url, "mock", api_key="")
    return Contest(
        ["ask", path, url],
        lambda out: fs.scene.evaluate(path, model, out).inputs["image"].overall.correct,
        ["scene", "eval", path, "--endpoint", url, "--model=mock", "--out", OUT],
        lambda: {"openai": ["ask", path, url]},
    )


@feature("Linear probe", "embeddings", 100, 1000, 10_000)
def probe(inputs, count):
    folder = inputs.embeddings(count)
    rows = np.fromfile(folder / "embeddings.bin", np.float32).reshape(-1, 384)
    labels = np.fromfile(folder / "labels.bin", np.int32)
    return Contest(
        ["probe", folder],
        lambda out: fs.scene.probe_embeddings(rows, labels).steps[-1].mean.accuracy,
        None,
        lambda: {"scikit-learn": ["probe", folder]},
        0.05,
    )
