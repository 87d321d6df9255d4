"""Fine-tunes DETR from COCO on the smoke data, and scores it on splits that it never saw.

Run it as `./dev bench finetune`, with FIRESIGHT_DATA set. Run it again to resume.
"""

import argparse
import os
import sys
import time
from pathlib import Path

import firesight as fs

sys.path.append(str(Path(__file__).parents[1] / "models"))
from train_smoke import splits


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", type=Path, default=Path("runs/detr"))
    parser.add_argument("--epochs", type=float, default=5)
    options = parser.parse_args()
    data = Path(os.environ["FIRESIGHT_DATA"])

    architecture = fs.Architecture("detr-smoke")
    architecture.short_side = architecture.long_side = 512  # for two cores; the paper has 800
    training, held_out = splits(data)
    result = fs.train(
        training,
        options.run,
        val=held_out,
        architecture=architecture,
        epochs=options.epochs,
        batch_size=4,
        crop_sizes=[320, 384, 448],
        mosaic=0.25,
        dataset_weights=[1, 0.4, 0.1],
        validations=3,
    )
    print(*result.history, sep="\n")
    print(
        f"Steps {result.resumed_at} to {result.steps}: {time.process_time() / 60:.1f} CPU minutes"
    )

    fs.load_model(result.best).export_transformers(options.run / "exported")
    detectors = {
        "fp32": fs.load_detector(result.best, precision="fp32"),
        "default": fs.load_detector(result.best),
        "int8, as an imported model": fs.load_detector(options.run / "exported", precision="int8"),
    }
    for split in ("smoke-varied", "smoke/boxes"):
        for name, detector in detectors.items():
            report = fs.evaluate(data / split / "val.json", detector)
            print(f"{split} val, {name} ({detector.precision}): {report}", flush=True)


if __name__ == "__main__":
    main()
