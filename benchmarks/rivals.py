"""The peers' ways of doing each job of features.py.

Each takes the job's arguments and gives a function from a folder for results to the answer. It
imports only what it needs, so that `python rivals.py OUT NAME ARGUMENT...` takes as long as a
user's own script would. Where no library does a job, its peer is the script that one would write
on OpenCV.
"""

import json
import os
import sys
from pathlib import Path


def corners(boxes):
    return float(boxes[:1].sum())


def _smoke(graphs, runtime, kind):
    import runtimes
    from smoke_peers import Peer

    return Peer(graphs, getattr(runtimes, runtime)(graphs, kind))


def _frames(video):
    import cv2

    clip = cv2.VideoCapture(video)
    while (frame := clip.read()[1]) is not None:
        yield frame


def _on_all_cores(work, items):
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(work, items))


def detect(folder, *how):
    find = _smoke(*how)
    return lambda out: corners(find(Path(folder, "0.jpg")))


def load(folder, *how):
    return lambda out: detect(folder, *how)(out)


def scan_photos(folder, *how):
    find = _smoke(*how)

    def work(out):
        lines = [json.dumps(find(path).tolist()) for path in sorted(Path(folder).iterdir())]
        (out / "boxes.jsonl").write_text("\n".join(lines))
        return len(lines)

    return work


def scan_video(video, *how):
    """Each frame goes with the first, as it does in firesight for the first minutes."""
    find = _smoke(*how)

    def work(out):
        first, count = None, 0
        for count, frame in enumerate(_frames(video), 1):  # noqa: B007
            first = frame if first is None else first
            find((frame, first))
        return count

    return work


def camera(folder, *how):
    find, paths = _smoke(*how), sorted(Path(folder).iterdir())
    return lambda out: len([find((path, paths[max(0, i - 8)])) for i, path in enumerate(paths)])


def detr(folder, model):
    import cv2
    import runtimes

    network = runtimes.openvino(Path(model).parent, "default")

    def work(out):
        bgr = cv2.imread(f"{folder}/0.jpg")
        pixels = cv2.cvtColor(cv2.resize(bgr, (1066, 800)), cv2.COLOR_BGR2RGB)
        scores, _, boxes = (part[0] for part in network(pixels[None]))
        return corners(boxes[scores.argsort()[::-1]] * (bgr.shape[1::-1] * 2))

    return work


def read_picture(folder):
    import cv2

    return lambda out: cv2.imread(f"{folder}/0.jpg", cv2.IMREAD_COLOR_RGB).shape[1]


def draw(folder):
    import cv2
    import numpy as np

    picture = cv2.imread(f"{folder}/0.jpg")
    boxes = np.fromfile(f"{folder}/boxes.bin", np.float32).reshape(-1, 4).astype(int).tolist()
    unit = max(1, round(picture.shape[1] / 800))

    def work(out):
        copy, font = picture.copy(), cv2.FONT_HERSHEY_SIMPLEX
        for x1, y1, x2, y2 in boxes:
            cv2.rectangle(copy, (x1, y1), (x2, y2), (30, 30, 230), 2 * unit)
            cv2.rectangle(copy, (x1, y1 - 18 * unit), (x1 + 96 * unit, y1), (30, 30, 230), -1)
            cv2.putText(copy, "smoke 0.50", (x1, y1), font, unit / 2, (255,) * 3, unit, cv2.LINE_AA)
        cv2.imwrite(str(out / "drawn.jpg"), copy)
        return len(boxes)

    return work


def read_coco(path, library):
    module = __import__(library)
    return lambda out: len(module.COCO(path).getAnnIds())


def _globox_read(path, kind):
    from globox import AnnotationSet

    if kind == "coco":
        return AnnotationSet.from_coco(path)
    if kind == "voc":
        return AnnotationSet.from_pascal_voc(Path(path, "Annotations"))
    labels = next(Path(path).glob("labels/**/0.txt")).parent
    images = next(Path(path).glob("images/**/0.jpg")).parent
    return AnnotationSet.from_yolo_v5(labels, image_folder=images)


def read_labels(path, kind):
    return lambda out: _globox_read(path, kind).nb_boxes()


def convert(path):
    import shutil

    def work(out):
        data = _globox_read(path, "coco")
        data.save_yolo_v5(out / "labels", label_to_id={"smoke": 0})
        shutil.copytree(Path(path).with_suffix(""), out / "images")
        return data.nb_boxes()

    return work


def check(path):
    """Opens every picture, and takes its perceptual hash."""
    import cv2

    def hashed(image):
        grey = cv2.imread(f"{path[:-5]}/{image['file_name']}", cv2.IMREAD_GRAYSCALE)
        small = cv2.resize(grey, (64, 64), interpolation=cv2.INTER_AREA).astype("float32")
        return cv2.dct(small)[1:17, 1:17] > 0

    return lambda out: len(_on_all_cores(hashed, json.loads(Path(path).read_text())["images"]))


def collages(path, count):
    import random
    import shutil

    import cv2

    def work(out):
        content, folder = json.loads(Path(path).read_text()), Path(path).with_suffix("")
        shutil.copytree(folder, out / "images")

        def collage(number):
            chosen = random.sample(content["images"], 4)
            parts = [cv2.imread(str(folder / image["file_name"])) for image in chosen]
            rows = [cv2.hconcat(parts[:2]), cv2.hconcat(parts[2:])]
            cv2.imwrite(str(out / f"images/collage-{number}.jpg"), cv2.vconcat(rows))
            return {"id": -number, "file_name": f"collage-{number}.jpg"}

        content["images"] = content["images"] + _on_all_cores(collage, range(int(count)))
        (out / "labels.json").write_text(json.dumps(content))
        return len(content["images"])

    return work


def frames(video):
    import cv2

    def work(out):
        clip, count, last = cv2.VideoCapture(video), 0, None
        while clip.grab():
            if count % 25 == 0:
                frame = clip.retrieve()[1]
                look = cv2.resize(frame, (64, 64), interpolation=cv2.INTER_AREA).mean(2)
                if last is None or abs(look - last).max() >= 8:
                    last = look
                    cv2.imwrite(str(out / f"{count}.jpg"), frame)
            count += 1
        return count

    return work


def evaluate(folder, library):
    module = __import__(library)

    def work(out):
        truth = module.COCO(f"{folder}/truth.json")
        job = module.COCOeval(truth, truth.loadRes(f"{folder}/results.json"), "bbox")
        job.evaluate()
        job.accumulate()
        job.summarize()
        return job.stats[0]

    return work


def report(folder, library):
    """One evaluation, and 100 more of resampled images. It writes no page."""
    import random

    module = __import__(library)

    def work(out):
        truth = module.COCO(f"{folder}/truth.json")
        results, ids, scores = truth.loadRes(f"{folder}/results.json"), truth.getImgIds(), []
        for images in [ids, *(random.choices(ids, k=len(ids)) for _ in range(100))]:
            job = module.COCOeval(truth, results, "bbox")
            job.params.imgIds = sorted(set(images))
            job.evaluate()
            job.accumulate()
            job.summarize()
            scores.append(job.stats[0])
        return scores[0]

    return work


def train(folder):
    """An epoch of the same layers in torchvision, in bf16 where the CPU has it, then a validation
    and a checkpoint."""
    import torch
    from torchvision.io import decode_image
    from torchvision.transforms.functional import resize

    sys.path.append(str(Path(__file__).parents[1] / "tests" / "python"))
    import twin

    import firesight as fs

    def work(out):
        layout = fs.Architecture()
        net = twin.load(f"{folder}/start.safetensors", layout, 1).train()
        for frozen in (net.backbone.body.conv1, net.backbone.body.layer1):
            frozen.requires_grad_(False)
        optimiser = torch.optim.AdamW([p for p in net.parameters() if p.requires_grad], lr=1e-5)
        paths = sorted(Path(folder, "labels").iterdir())
        target = {"boxes": torch.tensor([[60.0, 60, 160, 200]]), "labels": torch.tensor([0])}
        net.transform.min_size = (256,)
        for first in range(0, len(paths), 4):
            images = [resize(decode_image(path), [256, 256]) / 255 for path in paths[first:][:4]]
            with torch.autocast("cpu", torch.bfloat16, torch.cpu._is_avx512_bf16_supported()):
                loss = sum(net(images, [target] * 4).values())
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(net.parameters(), 10)
            optimiser.step()
        net.eval().transform.min_size = (576,)  # as it is
        with torch.no_grad():
            for path in paths[:4]:
                net([decode_image(path) / 255])
        torch.save([net.state_dict(), optimiser.state_dict()], out / "last.pth")
        return len(paths) // 4

    return work


def fit_svdd(path):
    import numpy as np
    from sklearn.svm import OneClassSVM

    samples = np.fromfile(path).reshape(-1, 16)
    return lambda out: len(OneClassSVM(nu=0.1, gamma=1 / 16).fit(samples).support_)


def decide(path, model, library):
    """In blocks that stay in the cache, which is faster than all at once."""
    import numpy as np

    xp, stored = __import__(library), np.load(Path(model).with_suffix(".npz"))
    points = xp.asarray(np.fromfile(path).reshape(-1, 16))
    vectors, alpha = xp.asarray(stored["support_vectors"]), xp.asarray(stored["alpha"])
    gamma, threshold = float(stored["gamma"]), float(stored["threshold"])
    scaled, offsets = 2 * gamma * vectors.T, -gamma * (vectors**2).sum(1)

    def block(x):
        z = x @ scaled
        z += offsets
        z -= gamma * xp.einsum("ij,ij->i", x, x)[:, None]
        return float((threshold - xp.exp(z, out=z) @ alpha).sum())

    return lambda out: sum(block(points[i : i + 2048]) for i in range(0, len(points), 2048))


def fit_flame(folder):
    """The paper's one-class model, and its mask of the frame."""
    import cv2
    from sklearn.svm import OneClassSVM

    def work(out):
        frame = cv2.imread(f"{folder}/0.jpg") / 255
        flame = frame[cv2.imread(f"{folder}/mask.png", cv2.IMREAD_GRAYSCALE) > 127]
        svm = OneClassSVM(nu=0.1, gamma=20).fit(flame[:: len(flame) // 2000 + 1])
        return int((svm.predict(frame.reshape(-1, 3)) > 0).sum())

    return work


def _colour_rule(bgr):
    """A fixed range of colours, and its regions. Nothing is learnt, so its masks are poorer."""
    import cv2

    mask = cv2.inRange(cv2.cvtColor(bgr, cv2.COLOR_BGR2YCrCb), (90, 150, 0), (255, 255, 110))
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.countNonZero(mask), list(map(cv2.boundingRect, outlines))


def find_flame(folder):
    import cv2

    return lambda out: _colour_rule(cv2.imread(f"{folder}/0.jpg"))[0]


def flame_video(video):
    return lambda out: len(list(map(_colour_rule, _frames(video))))


def ask(path, url):
    """It too encodes each picture once, but neither stores nor scores its replies."""
    import asyncio
    import base64
    import functools
    import io

    from openai import AsyncOpenAI
    from PIL import Image

    @functools.lru_cache(1)
    def encoded(name):
        jpeg = io.BytesIO()
        Image.open(Path(path).parent / name).save(jpeg, "JPEG", quality=80)
        data = "data:image/jpeg;base64," + base64.b64encode(jpeg.getvalue()).decode()
        return {"type": "image_url", "image_url": {"url": data}}

    async def correct(client, queue):
        count = 0
        for row in queue:
            text = {"type": "text", "text": "\n".join([row["question"], *row["options"]])}
            messages = [{"role": "user", "content": [encoded(row["image"]), text]}]
            reply = await client.chat.completions.create(model="mock", messages=messages)
            count += reply.choices[0].message.content == row["answer"]
        return count

    async def run(in_flight):
        rows = map(json.loads, Path(path).read_text().splitlines())
        queue = iter(sorted(rows, key=lambda row: row["image"]))
        async with AsyncOpenAI(base_url=url, api_key="none") as client:
            return sum(await asyncio.gather(*(correct(client, queue) for _ in range(in_flight))))

    return lambda out, in_flight=16: asyncio.run(run(in_flight))


def probe(folder):
    import numpy as np
    from sklearn.preprocessing import normalize
    from sklearn.svm import SVC

    rows = np.fromfile(f"{folder}/embeddings.bin", np.float32).reshape(-1, 384)
    labels = np.fromfile(f"{folder}/labels.bin", np.int32)

    def accuracy(x, share, seed):
        rank = np.random.default_rng(seed).permutation(len(x) // 5).repeat(5)
        known = rank < max(5, int(len(x) // 5 * share))
        return SVC(kernel="linear").fit(x[known], labels[known]).score(x[~known], labels[~known])

    def work(out):
        x, shares = normalize(rows.astype(float)), [0.01, 0.03, 0.05, 0.07, 0.1, 0.2, 0.3]
        return np.mean([[accuracy(x, share, seed) for seed in range(5)] for share in shares][-1])

    return work


if __name__ == "__main__":
    globals()[sys.argv[2]](*sys.argv[3:])(Path(sys.argv[1]))
