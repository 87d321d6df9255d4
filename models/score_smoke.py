"""The figures of the model card, on splits that the model was not trained on.

.venv/bin/python models/score_smoke.py DATA [MODEL]
"""

import argparse
from pathlib import Path

import firesight as fs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds smoke and smoke-varied")
    parser.add_argument("model", nargs="?", help="default: the bundled model")
    parser.add_argument("--precisions", nargs="+", default=["auto", "fp32"])
    options = parser.parse_args()

    for precision in options.precisions:
        detector = fs.load_detector(options.model, precision=precision)
        print(detector)
        for name in ("smoke-varied", "smoke/boxes", "smoke/negatives"):
            data = fs.load_dataset(options.data / name / "val.json")
            if data.num_boxes:
                report = fs.evaluate(data, detector, iou_thresholds=[0.33, 0.5])
                ap33, ap50 = map(report.average_precision, report.iou_thresholds)
                print(f"  {name} val: AP50 {ap50:.3f}, AP at IoU 0.33 {ap33:.3f}")
            if name == "smoke/boxes":
                earlier = [options.data / "smoke/negatives/val.json"]
                report = fs.evaluate(data, detector, iou_thresholds=[0.33, 0.5], earlier=earlier)
                ap33, ap50 = map(report.average_precision, report.iou_thresholds)
                print(f"    with an earlier frame: AP50 {ap50:.3f}, AP at IoU 0.33 {ap33:.3f}")
            flags = [bool(found) for found in detector.detect(data.paths)]
            for kind, wanted in (("with", True), ("without", False)):
                group = [
                    f for f, n in zip(flags, data.box_counts, strict=True) if bool(n) == wanted
                ]
                if group:
                    print(f"  {name} val: {sum(group)} of {len(group)} {kind} smoke flagged")
        hard = detector.scan(options.data / "smoke" / "hard-negatives")
        print(f"  smoke/hard-negatives: {hard.flagged} of {hard.frames} flagged")
        sequences = sorted(options.data.glob("smoke/sequences/*/"))
        run = fs.replay(sequences, detector, boxes=options.data / "smoke/boxes/val.json")
        print("  smoke/sequences:", [each.minutes_to_alert for each in run.sequences], run.summary)


if __name__ == "__main__":
    main()
