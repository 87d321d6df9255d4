"""Nemo's comparison on the data in FIRESIGHT_DATA, cut down to what one core does in an hour.

Run it as `./dev bench nemo`; again, it resumes. docs/benchmark.md has its tables.
"""

import argparse
import json
import os
from pathlib import Path

import firesight as fs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=3, help="of training for each model")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("runs/nemo"))
    options = parser.parse_args()
    data = Path(os.environ["FIRESIGHT_DATA"])

    # As in the paper, sc has no image without smoke.
    labels = json.loads((data / "smoke-varied/train.json").read_text())
    boxed = {box["image_id"] for box in labels["annotations"]}
    labels["images"] = [image for image in labels["images"] if image["id"] in boxed]
    options.out.mkdir(parents=True, exist_ok=True)
    (options.out / "boxed.json").write_text(json.dumps(labels))
    print(
        fs.benchmark(
            fs.load_dataset(options.out / "boxed.json", images=data / "smoke-varied/train"),
            data / "smoke-varied/val.json",
            options.out,
            negatives=data / "smoke-varied/train.json",
            val_negatives=data / "smoke/hard-negatives",
            sequences=sorted((data / "smoke/sequences").glob("*/")),
            minutes=options.minutes,
            side=448,
            batch_size=4,
            validations=1,
            hold_out=0.1,
            threads=options.threads,
            on_cell=lambda cell: print(cell.name, "is done", flush=True),
        )
    )


if __name__ == "__main__":
    main()
