"""Training images a second, beside the stock loops of transformers and torchvision.

Run it as `./dev bench training`. All have batches of four 512 x 512 pictures, AdamW, clipped
gradients, and the stem and first stage frozen. Only firesight's time includes making the batches.
"""

import contextlib
import itertools
import json
import re
import statistics
import tempfile
import time
from pathlib import Path

import torch
import twins
from torchvision.ops import box_convert

import firesight as fs

SIDE, BATCH, STEPS = 512, 4, 5


def rate(times):
    """The first step sets things up, and is left out."""
    return BATCH / statistics.median(b - a for a, b in itertools.pairwise(times[1:]))


def write_scenes(folder):
    scenes = [fs.render_scene(SIDE, SIDE, seed=seed) for seed in range(BATCH)]
    content = {"images": [], "annotations": [], "categories": [{"id": 1, "name": "smoke"}]}
    for i, (pixels, (x1, y1, x2, y2)) in enumerate(scenes):
        fs.write_image(folder / f"{i}.jpg", pixels)
        content["images"].append({"id": i, "file_name": f"{i}.jpg"})
        box = [x1, y1, x2 - x1, y2 - y1]
        content["annotations"].append({"image_id": i, "category_id": 1, "bbox": box})
    (folder / "train.json").write_text(json.dumps(content))
    return scenes


def ours(model, folder):
    times = []

    def clock(progress):
        times.extend([time.perf_counter()] * (progress.stage == "train"))
        if len(times) > STEPS:
            raise KeyboardInterrupt

    labels = folder / "train.json"
    settings = {"batch_size": BATCH, "crop_sizes": [SIDE], "validations": 1, "device": "cpu"}
    with tempfile.TemporaryDirectory() as out, contextlib.suppress(KeyboardInterrupt):
        fs.train(labels, out, val=labels, transfer=model, progress=clock, **settings)
    return rate(times)


def stock(form, net, scenes, bf16):
    images = torch.stack([torch.from_numpy(pixels).permute(2, 0, 1) / 255 for pixels, _ in scenes])
    boxes, label = (
        [torch.tensor([box]) for _, box in scenes],
        torch.tensor([int(form == "faster-rcnn")]),
    )
    for name, parameter in net.named_parameters():
        parameter.requires_grad_(not re.search(r"(body|model)\.(conv1|layer1)", name))
    optimiser = torch.optim.AdamW([p for p in net.parameters() if p.requires_grad], lr=1e-5)
    if form == "detr":
        net.config.auxiliary_loss = True
        targets = [
            {"class_labels": label, "boxes": box_convert(b / SIDE, "xyxy", "cxcywh")} for b in boxes
        ]
    else:
        net.transform.min_size = (SIDE,)
        targets = [{"labels": label, "boxes": b} for b in boxes]
    net.train()
    times = [time.perf_counter()]
    for _ in range(STEPS - 1):
        with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
            loss = (
                net(images, labels=targets).loss
                if form == "detr"
                else sum(net(list(images), targets).values())
            )
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(net.parameters(), 0.1)
        optimiser.step()
        times.append(time.perf_counter())
    return rate(times)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        scenes = write_scenes(folder)
        for title, form in twins.FORMS.items():
            model, net = twins.make(form, folder)
            own = ours(model, folder)
            print(f"\n{title:24}images/s  ratio\n{'firesight':24}{own:8.2f}")
            for bf16 in sorted({False, torch.cpu._is_avx512_bf16_supported()}):
                label = "stock" + ", bf16 autocast" * bf16
                theirs = stock(form, net, scenes, bf16)
                print(f"{label:24}{theirs:8.2f}{own / theirs:7.2f}", flush=True)


if __name__ == "__main__":
    main()
