"""Peak memory of `firesight detect` as folders grow, and on the largest pictures it takes."""

import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

import firesight as fs


def measure(label, pictures, count, folder, *options):
    """On a folder of `count` links to `pictures`."""
    links = Path(tempfile.mkdtemp(dir=folder))
    for i in range(count):
        picture = pictures[i % len(pictures)]
        (links / f"{i}{picture.suffix}").hardlink_to(picture)
    command = ["-m", "firesight", "detect", "-q", links, "--jsonl", folder / "out.jsonl", *options]
    # GNU time's child starts small. One of ours would inherit this process's peak.
    report = subprocess.run(
        ["time", "-f", "%M", sys.executable, *command], stderr=subprocess.PIPE, check=True
    )
    print(f"{label:50}{int(report.stderr.split()[-1]) * 1024 / 1e6:6.0f} MB", flush=True)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sizes = [(640, 480), (1280, 720), (480, 640), (1920, 1080), (448, 448), (256, 256)]
        mixed = [folder / f"{seed}.jpg" for seed in range(len(sizes))]
        for seed, path in enumerate(mixed):
            fs.write_image(path, fs.render_scene(*sizes[seed], seed=seed)[0])
        for count in (1_000, 10_000):
            measure(f"{count} pictures of six sizes", mixed, count, folder)

        drawing = ["--draw", folder / "drawn"]
        for size, suffix, options in (
            ((3072, 2048), ".jpg", ["--tile", *drawing]),
            ((12_000, 10_000), ".jpg", drawing),
            ((12_000, 10_000), ".png", drawing),
        ):
            path = folder / f"{size[0]}{suffix}"
            Image.open(mixed[0]).resize(size, Image.Resampling.NEAREST).save(path)
            flags = " ".join(option for option in options if isinstance(option, str))
            measure(f"4 of {size[0]} x {size[1]} {suffix}, {flags}", [path], 4, folder, *options)


if __name__ == "__main__":
    main()
