"""How well the watcher tells a camera that sees from one that does not, on real frames.

Run it as `./dev bench conditions [QUIET...]`. It spoils the quiet part of each sequence in
FIRESIGHT_DATA in many ways, and sets each sequence on a patrol. QUIET are folders of untouched
frames; after a comma, a latitude and a longitude say which of them are dark.
"""

import argparse
import collections
import datetime
import io
import json
import math
import os
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

import firesight as fs

UNTOUCHED, SPOILT = 8, 8  # frames
BLIND = {"obscured", "repeat", "frozen"}


class Nothing(fs.Detector):
    def predict(self, image, reference, threshold):
        return []


def sights(folder):
    with tempfile.TemporaryDirectory() as scratch:
        fs.replay(folder, Nothing()).save(saved := Path(scratch, "saved.json"))
        return json.loads(saved.read_text())["recordings"][0]["frames"]


def mixed(image, level, share, part=(0, 0, 1, 1)):
    box = [round(side * size) for side, size in zip(part, image.size * 2, strict=True)]
    result = image.copy()
    flat = Image.new("RGB", image.size, (level,) * 3)
    result.paste(Image.blend(image, flat, share).crop(box), box)
    return result


def grainy(image, number):
    grain = np.random.default_rng(number).normal(0, 2, (image.height, image.width, 1))
    return Image.fromarray((np.asarray(image) + grain).clip(0, 255).astype(np.uint8))


def encoded(image, quality):
    image.save(file := io.BytesIO(), "JPEG", quality=quality)
    return Image.open(file)


#: Each takes the live frame, the last untouched one and a number.
FAULTS = {
    "blurred a little": lambda live, _, n: live.filter(ImageFilter.GaussianBlur(live.width / 160)),
    "blurred": lambda live, _, n: live.filter(ImageFilter.GaussianBlur(live.width / 50)),
    "fog": lambda live, _, n: grainy(mixed(live, 190, 0.7), n),
    "fog, sharp foreground": lambda live, _, n: mixed(live, 190, 0.9, (0, 0, 1, 0.8)),
    "covered": lambda live, _, n: grainy(mixed(live, 10, 1), n),
    "half covered": lambda live, _, n: grainy(mixed(live, 60, 1, (0, 0, 0.55, 1)), n),
    "whited out": lambda live, _, n: grainy(mixed(live, 245, 0.97), n),
    "frozen": lambda _, held, n: held,
    "frozen, encoded anew": lambda _, held, n: encoded(held, 70 + n * 11 % 26),
}


def labelled(image, number):
    draw = ImageDraw.Draw(image := image.convert("RGB"))
    text = f"Ridge north 13:{number:02}:{number * 7 % 60:02}"
    style = {"font_size": image.height // 24, "stroke_width": 1, "stroke_fill": "black"}
    draw.text((image.width // 3, image.height * 0.55), text, "white", **style)
    return image


def spoil(sequences):
    print(f"{'Of the spoilt frames, not called blind':40}plain  with a label and clock")
    for name, fault in FAULTS.items():
        counts = []
        for stamp in (lambda image, _: image, labelled):
            missed = 0
            for sequence in sequences:
                frames = [Image.open(path) for path in sequence[: UNTOUCHED + SPOILT]]
                with tempfile.TemporaryDirectory() as folder:
                    for n, live in enumerate(frames):
                        image = live if n < UNTOUCHED else fault(live, frames[UNTOUCHED - 1], n)
                        stamp(image, n).save(Path(folder, sequence[n].name), quality=90)
                    missed += sum(f["sight"] not in BLIND for f in sights(folder)[UNTOUCHED:])
            counts.append(f"{missed}/{SPOILT * len(sequences)}")
        print(f"{name:38}{counts[0]:>7}{counts[1]:>24}", flush=True)


def sun_height(time, latitude, longitude):
    """In degrees, to about one."""
    date = datetime.datetime.fromtimestamp(time, datetime.UTC)
    tilt = math.radians(-23.44 * math.cos(2 * math.pi * (date.timetuple().tm_yday + 10) / 365))
    hour, north = math.radians(time % 86400 / 240 + longitude - 180), math.radians(latitude)
    sine = math.sin(north) * math.sin(tilt) + math.cos(north) * math.cos(tilt) * math.cos(hour)
    return math.degrees(math.asin(sine))


def untouched(places):
    for place in places:
        folder, *position = str(place).split(",")
        counts = collections.defaultdict(collections.Counter)
        for frame in (frames := sights(folder)):
            height = sun_height(frame["time"], *map(float, position)) if position else None
            light = "all" if height is None else "day" if height > 0 else "dusk"
            counts["dark" if position and height < -6 else light][frame["sight"]] += 1
        away = sum(not frame["home"] for frame in frames)
        print(f"{Path(folder).name}: {away} off its view", {k: dict(v) for k, v in counts.items()})


def patrol(sequences, boxes):
    detector = fs.load_detector()
    print(f"{'Minutes to alert':36}alone  among three other views")
    for sequence in sequences:
        name = sequence[0].parent.name
        cameras = {each[0].parent.name.split("_")[-1][:4]: each for each in sequences}
        others = [each for camera, each in cameras.items() if camera not in name][:3]
        with tempfile.TemporaryDirectory() as scratch:
            (folder := Path(scratch, name)).mkdir()
            for n, path in enumerate(sequence):
                (folder / path.name).symlink_to(path)
                for turn, other in enumerate(others, 1):
                    # Back and forth over their frames from before ignition.
                    image = Image.open(other[abs(n % 46 - 23)]).resize(Image.open(path).size)
                    image.save(folder / f"{int(path.name[:10]) + 15 * turn}.jpg", quality=90)
            runs = [fs.replay(each, detector, boxes=boxes) for each in (sequence[0].parent, folder)]
        print(f"{name:36}{runs[0].minutes_to_alert!s:>5.5}{runs[1].minutes_to_alert!s:>25.5}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("quiet", nargs="*", metavar="QUIET")
    parser.add_argument("--only", choices=["untouched", "spoilt", "patrol"])
    options = parser.parse_args()
    smoke = Path(os.environ["FIRESIGHT_DATA"], "smoke").resolve()
    folders = sorted(smoke.glob("sequences/*/"))
    sequences = [sorted(folder.glob("*.jpg")) for folder in folders]
    if options.only in (None, "untouched"):
        untouched([*folders, *options.quiet])
    if options.only in (None, "spoilt"):
        spoil(sequences)
    if options.only in (None, "patrol"):
        patrol(sequences, smoke / "boxes/val.json")


if __name__ == "__main__":
    main()
