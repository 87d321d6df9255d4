"""The watcher's confirmation beside Pyronear's window vote, on the same detections.

Run it as `./dev bench alerts`. The vote is tuned on the train events in FIRESIGHT_DATA, as the
watcher's defaults were, and both are then scored on `smoke/sequences`.
"""

import argparse
import itertools
import json
import math
import os
import statistics
import tempfile
from pathlib import Path

import firesight as fs

MERGE_SECONDS = 1800  # Pyronear's server joins alerts for this long, as the watcher does
MISS_MINUTES, FALSE_ALERT_MINUTES = 40, 20  # what tuning charges for each


def overlap(a, b):
    return min(a[2], b[2]) > max(a[0], b[0]) and min(a[3], b[3]) > max(a[1], b[1])


def apart(boxes):
    """Non-maximum suppression at an IoU of 0."""
    kept = []
    for box in sorted(boxes, key=lambda box: -box[4]):
        kept += [box] * (not any(overlap(box, other) for other in kept))
    return kept


def vote(frames, window, threshold):
    """Each alert's time and box. A box alerts when half the window's frames have one on it, and
    their scores average more than the threshold over the whole window."""
    history, fires, alerts, alerting = [], [], [], False
    for frame in frames:
        narrow = [b for b in frame["boxes"] if b[4] > 0.05 and b[2] - b[0] < 0.4 * frame["width"]]
        history = [*history, apart(narrow)][-window:]
        pool, bar = list(itertools.chain(*history)), threshold * (0.8 if alerting else 1)
        alerting = False
        for box in apart(pool):
            scores = [other[4] for other in pool if overlap(box, other)]
            if len(scores) < math.ceil(window / 2) or sum(scores) / window <= bar:
                continue
            alerting = True
            known = [
                f for f in fires if frame["time"] - f[0] < MERGE_SECONDS and overlap(f[1], box)
            ]
            alerts += [(frame["time"], box[:4])] * (not known)
            fires = [f for f in fires if f not in known] + [(frame["time"], box)]
    return alerts


def plumes(labels, recording):
    """The labelled boxes by time, in pixels of the recording."""
    boxes = {box["image_id"]: box["bbox"] for box in labels["annotations"]}
    found, frame = {}, recording["frames"][0]
    for image in labels["images"]:
        if image["event"] == recording["name"]:
            x, y, w, h = boxes[image["id"]]
            sx, sy = frame["width"] / image["width"], frame["height"] / image["height"]
            found[int(image["file_name"].split("_")[-2])] = (
                x * sx,
                y * sy,
                (x + w) * sx,
                (y + h) * sy,
            )
    return found


def judge(alerts, recording, labels):
    """Minutes to the first alert on the plume, false alerts before ignition, and other alerts."""
    ignition, truth = recording["ignition"] or math.inf, plumes(labels, recording)
    hits = [
        (time - ignition) / 60
        for time, box in alerts
        if time >= ignition
        and (not truth or overlap(box, truth[min(truth, key=lambda t: abs(t - time))]))
    ]
    false = sum(time < ignition for time, _ in alerts)
    return hits[0] if hits else None, false, len(alerts) - false - bool(hits)


def cost(rows, recordings):
    late = [
        MISS_MINUTES if row[0] is None else row[0]
        for row, recording in zip(rows, recordings, strict=True)
        if recording["ignition"]
    ]
    return sum(late) + FALSE_ALERT_MINUTES * sum(row[1] for row in rows)


def train_events(smoke, folder):
    """The events that have a frame a minute, each as a folder."""
    for kind in ("boxes", "negatives"):
        for image in json.loads((smoke / kind / "train.json").read_text())["images"]:
            if image["width"] == 640:
                (event := folder / image["event"]).mkdir(exist_ok=True)
                (event / image["file_name"]).symlink_to(smoke / kind / "train" / image["file_name"])
    return sorted(folder.iterdir())


def recorded(folders, detector, path):
    if not path.exists():
        fs.replay(folders, detector).save(path)
    return json.loads(path.read_text())["recordings"]


def compare(title, path, recordings, labels, votes):
    ours = [[(a.time, a.xyxy) for a in each.alerts] for each in fs.replay(path).sequences]
    methods = {"firesight": ours} | {
        f"vote {name}: {window}, {threshold}": [
            vote(r["frames"], window, threshold) for r in recordings
        ]
        for name, (window, threshold) in votes.items()
    }
    print(f"\n{title}\n{'':28}found  median  mean  false  other  minutes")
    for name, alerts in methods.items():
        rows = [judge(*pair, labels) for pair in zip(alerts, recordings, strict=True)]
        fires = [
            (row[0], bool(plumes(labels, r)))
            for row, r in zip(rows, recordings, strict=True)
            if r["ignition"]
        ]
        on_plume = [minutes for minutes, labelled in fires if minutes is not None and labelled]
        found = on_plume or [math.nan]
        # A question mark is an alert on a fire without boxes, which may be of anything.
        each = " ".join(
            "-" if minutes is None else f"{minutes:.0f}{'' if labelled else '?'}"
            for minutes, labelled in fires
        )
        print(
            f"{name:28}{len(on_plume):2}/{len(fires):<2}"
            f"{statistics.median(found):8.1f}{statistics.mean(found):6.1f}"
            f"{sum(row[1] for row in rows):7}{sum(row[2] for row in rows):7}  {each}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="default: the bundled one")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the detections between runs")
    parser.add_argument("--train-only", action="store_true", help="leave the scored events unseen")
    options = parser.parse_args()
    smoke, detector = Path(os.environ["FIRESIGHT_DATA"], "smoke"), fs.load_detector(options.model)
    with tempfile.TemporaryDirectory() as events, tempfile.TemporaryDirectory() as scratch:
        path = Path(options.keep or scratch, "train.json")
        recordings = recorded(train_events(smoke.resolve(), Path(events)), detector, path)
        labels = json.loads((smoke / "boxes/train.json").read_text())

        def cost_of(setting):
            return cost(
                [judge(vote(r["frames"], *setting), r, labels) for r in recordings], recordings
            )

        settings = itertools.product(range(2, 9), [step / 20 for step in range(2, 13)])
        votes = {"tuned": min(settings, key=cost_of), "as deployed": (6, 0.25)}
        compare("Train events", path, recordings, labels, votes)
        if not options.train_only:
            path = path.with_name("sequences.json")
            recordings = recorded(sorted(smoke.glob("sequences/*/")), detector, path)
            labels = json.loads((smoke / "boxes/val.json").read_text())
            compare("smoke/sequences", path, recordings, labels, votes)


if __name__ == "__main__":
    main()
