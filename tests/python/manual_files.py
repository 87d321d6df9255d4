"""The files that the manual's snippets name, made up and as small as will do."""

import argparse
import json
import shutil

import detr_twin
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import torch
from camera_mocks import toml
from chat_mock import question_rows, write_picture, write_rows
from matplotlib import cbook
from safetensors.torch import load_file
from test_scene_finetune import save_tiny_llava
from test_train import edit, make_set
from test_video import H264, ffmpeg, film

import firesight as fs

IGNITION = 1_700_000_000


def furnish(folder, chat):
    for write in (pictures, datasets, sequences, models, flames, cameras):
        write(folder)
    questions(folder, chat)


def pictures(folder):
    for name in ("tower.jpg", "PHOTOS/a.jpg", "archive/a.jpg", "frames/a.jpg"):
        fs.write_image(folder / name, fs.render_scene()[0])
    # The one photograph at hand in which a COCO model finds something.
    shutil.copy(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False), folder / "street.jpg")
    for seed in range(20):
        picture, _ = fs.render_scene(128, 96, seed=seed, smoke=seed < 10)
        fs.write_image(
            folder / "photos" / ["Forest", "Candle"][seed // 10] / f"{seed}.jpg", picture
        )
    film(folder / "clip.mp4", *H264)


def datasets(folder):
    def densities(content):
        content["categories"] = [{"id": i, "name": n} for i, n in enumerate(["low", "mid", "high"])]
        for i, box in enumerate(content["annotations"]):
            box["category_id"] = i % 3

    for family in (folder, folder / "sc", folder / "d"):
        for name, seeds in (("train", range(12)), ("val", range(30, 34))):
            labels = make_set(family, name, seeds)
            if family.name == "d":
                edit(labels, densities)
    for name in ("labels", "mine", "smoke"):
        make_set(folder, name)
    for first, name in ((50, "empty"), (80, "fog"), (110, "hard")):
        make_set(folder, name, range(first, first + 9, 3))
    boxes = json.loads((folder / "val.json").read_text())["annotations"]
    for name, found in (("results", boxes), ("other", boxes[1:])):
        (folder / f"{name}.json").write_text(json.dumps([box | {"score": 0.9} for box in found]))


def sequences(folder):
    for minute in range(-2, 4):
        picture, _ = fs.render_scene(320, 240, smoke=minute >= 0)
        grain = np.random.default_rng(minute + 9).integers(-6, 7, picture.shape)
        time = IGNITION + 60 * minute
        names = [f"{fire}/{time}_{60 * minute:+06}.jpg" for fire in ("figlib/a", "fires/a")]
        names += [f"20190925_FIRE_wc-s-mobo-c/{time}_{60 * minute:+06}.jpg"]
        names += [f"{view}/a/view_{time}.jpg" for view in ("quiet", "ridge") if minute < 0]
        for name in names:
            fs.write_image(folder / name, (picture + grain).clip(0, 255).astype(np.uint8))


def models(folder):
    for run in ("mine", "detr", "frcnn"):
        (folder / "runs" / run).mkdir(parents=True)
    fs.load_model().save(folder / "runs/mine/best.safetensors", compact=True)
    faster_rcnn = fs.Model(fs.Architecture("faster-rcnn", "resnet18"), ["smoke"])
    faster_rcnn.save(folder / "runs/frcnn/best.safetensors", compact=True)
    heads = {"encoder_attention_heads": 8, "decoder_attention_heads": 8}
    _, detr = detr_twin.small(folder / "twin", classes="abcdef", num_queries=32, **heads)
    shutil.rmtree(folder / "twin")
    detr.save(folder / "runs/detr/best.safetensors")
    state = detr_twin.original_names(load_file(folder / "runs/detr/best.safetensors"))
    saved = {"model": state, "args": argparse.Namespace(num_cl=6, dilation=False, nheads=8)}
    torch.save(saved, folder / "checkpoint.pth")
    (folder / "Nemo-DETR-dg.pth").symlink_to("checkpoint.pth")
    save_tiny_llava(folder / "NAME")


def flame_frame(seed=0):
    mask = np.zeros((240, 320), bool)
    mask[80:150, 170:220] = True
    noise = np.random.default_rng(seed).normal(0, 8, (*mask.shape, 3))
    colours = np.where(mask[..., None], [240, 150, 40], [60, 80, 50]) + noise
    return colours.clip(0, 255).astype(np.uint8), mask


def flames(folder):
    frames, masks = zip(*map(flame_frame, range(3)), strict=True)
    source = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", "320x240", "-i", "-"]
    ffmpeg(*source, *H264, folder / "fire.mp4", input=np.stack(frames).tobytes())
    for number, mask in enumerate(masks):
        fs.write_image(folder / f"masks/{number}.png", np.dstack([mask * np.uint8(255)] * 3))


def cameras(folder):
    """Its sources are videos, so a watcher ends by itself. The store has an alert of a third."""
    path, settings = folder / "cameras.toml", {"interval_seconds": 60, "confirm_seconds": 60}
    with fs.Watcher(toml(path, [{"name": "Past", "source": "fires/a"}], **settings)) as watcher:
        watcher.run(once=True)
    assert "start" in [message.kind for message in fs.read_messages(watcher.store)]
    toml(path, [{"name": name, "source": "clip.mp4"} for name in ("Ridge north", "Valley")])


def questions(folder, chat):
    rows = question_rows(20, 20)
    for number in range(20):
        write_picture(folder / f"images/{number}.jpg", number)
    for name in ("questions", "reviewed"):
        write_rows(folder / f"{name}.jsonl", rows)
    fs.scene.evaluate(folder / "questions.jsonl", chat.model("other"), folder / "runs/b")
    stored = [row | {"image": {"bytes": (folder / row["image"]).read_bytes()}} for row in rows]
    (folder / "SAFIRE_MCVQA").mkdir()
    pq.write_table(pa.Table.from_pylist(stored), folder / "SAFIRE_MCVQA/test.parquet")
