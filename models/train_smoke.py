"""The recipe for smoke.safetensors. models/README.md describes the data and the result.

    .venv/bin/python models/train_smoke.py DATA

Run it again to resume. It reads train splits only; score_smoke.py reads the others.
"""

import argparse
import zlib
from pathlib import Path

import firesight as fs

CREDIT = (
    "Trained on HPWREN frames (University of California San Diego, https://www.hpwren.ucsd.edu/) "
    "with boxes from SmokeyNet (Dewangan et al., 2022), and on the collections that firesight's "
    "NOTICE file lists."
)
# Three camera views. They show four fires that no other training view shows.
HELD_OUT_CAMERAS = {"hpwren-wc-e", "hpwren-lo-s", "hpwren-om-w"}
PAINTED = {
    "validations": 1,
    "blend": 0.15,
    "mosaic": 0.25,
    "backbone_rate": 0.2,
    "transplants": 0.3,
}
# Each goes on from the last weights of the one before, with larger samples and more weather.
PAIRED_STAGES = [
    {
        "epochs": 2,
        "crop_sizes": [224, 256, 320],
        "dataset_weights": [0.8, 0.7, 0.7],
        "plumes": 0.5,
        "weather": 0.3,
    },
    {
        "epochs": 7,
        "crop_sizes": [256, 320, 384],
        "dataset_weights": [1, 0.5, 0.8],
        "plumes": 0.55,
        "weather": 0.35,
        "paired": 0.5,
    },
    {
        "epochs": 10,
        "crop_sizes": [256, 352, 448],
        "dataset_weights": [1, 0.45, 0.85],
        "plumes": 0.55,
        "weather": 0.45,
        "paired": 0.5,
        "learning_rate": 8e-4,
    },
]
MINING_STAGE = PAIRED_STAGES[-1] | {
    "epochs": 2,
    "learning_rate": 5e-4,
    "mining": 0.2,
    "keep": 0.5,
    "seed": 3,
}


def train_sets(data: Path) -> list[fs.Dataset]:
    names = "smoke-varied", "smoke/boxes", "smoke/negatives"
    return [fs.load_dataset(data / name / "train.json") for name in names]


def splits(data: Path) -> tuple[list[fs.Dataset], list[fs.Dataset]]:
    """The sets to train on, and those that choose the checkpoint and the threshold."""
    varied, boxes, negatives = train_sets(data)
    a_seventh = {scene for scene in varied.scenes if zlib.crc32(scene.encode()) % 7 == 0}
    pairs = [
        varied.hold_out(a_seventh),
        boxes.hold_out(HELD_OUT_CAMERAS),
        negatives.hold_out(HELD_OUT_CAMERAS),
    ]
    return [kept for kept, _ in pairs], [held_out for _, held_out in pairs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds smoke and smoke-varied")
    parser.add_argument("--run", type=Path, default=Path("runs/smoke"))
    parser.add_argument("--out", type=Path, default=Path(__file__).with_name("smoke.safetensors"))
    options = parser.parse_args()

    training, held_out = splits(options.data)
    result = fs.train(
        training,
        options.run / "single",
        val=held_out,
        epochs=6,  # with 20, the held-out scores peak early and then fall
        validations=3,
        blend=0.3,
        # The tower frames are many, but show few fires and fewer views.
        dataset_weights=[1, 0.6, 0.15],
    )
    architecture = fs.Architecture()
    architecture.reference = architecture.voting = True
    start = {"architecture": architecture, "transfer": result.best}
    for seed, stage in enumerate(PAIRED_STAGES):
        folder = options.run / f"paired-{seed}"
        result = fs.train(training, folder, val=held_out, seed=seed, **start, **PAINTED, **stage)
        start = {"start": result.last}
    last = {"val": held_out, "start": result.best} | PAINTED | MINING_STAGE
    chosen = fs.train(training, options.run / "mining", **last).best_validation
    print(chosen)
    # The same again with the held-out scenes, whose scores then no longer count.
    result = fs.train(train_sets(options.data), options.run / "all", **last | {"epochs": 5})
    model = fs.Model.load(result.best)
    model.threshold = chosen.threshold
    if not model.calibrated:
        raise SystemExit("int8 lost accuracy on the held-out scenes, or this CPU has no int8")
    trained = model.provenance["trained"]
    model.provenance = {"trained": trained, "credit": CREDIT, "recipe": "models/train_smoke.py"}
    model.save(options.out, compact=True)


if __name__ == "__main__":
    main()
