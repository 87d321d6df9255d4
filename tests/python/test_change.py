"""Earlier frames: what changed, the network that reads it, and training on it."""

import json

import cv2
import numpy as np
import pytest
import torch
import twin
from safetensors.numpy import load_file
from test_train import QUICK, assert_same_weights, narrow
from test_video import H264, film

import firesight as fs
from firesight import _core


def landscape(seed, size=(640, 480)):
    octaves = [
        np.random.default_rng([seed, n]).normal(0, 14, (3 * n, 4 * n)) for n in (3, 9, 27, 60)
    ]
    grey = sum(cv2.resize(octave, size, interpolation=cv2.INTER_CUBIC) for octave in octaves)
    return (grey[..., None] + [110, 120, 100]).clip(0, 255).astype(np.uint8)


def moved(image, dx, dy):
    matrix = np.float32([[1, 0, dx], [0, 1, dy]])
    return cv2.warpAffine(
        image, matrix, image.shape[1::-1], None, cv2.INTER_CUBIC, cv2.BORDER_REFLECT
    )


@pytest.mark.parametrize("seed", range(8))
def test_shake_and_exposure_are_taken_out_and_a_faint_plume_stays(seed):
    draw = np.random.default_rng(seed)
    frame, (dx, dy) = landscape(seed), draw.uniform(-12, 12, 2)
    earlier = (
        (255 * (moved(frame, dx, dy) / 255) ** draw.uniform(0.8, 1.25)).round().astype(np.uint8)
    )
    frame[200:230, 300:330] += 10
    assert _core.align(frame, earlier) == (
        True,
        pytest.approx(dx, abs=0.4),
        pytest.approx(dy, abs=0.4),
    )
    change = fs.change_between(frame, earlier).astype(float) - 128
    assert change.shape == (240, 320, 3)
    assert change[101:114, 151:164].mean() == pytest.approx(127 * 10 / 26, abs=6)
    assert np.abs(cv2.blur(change, (5, 5))[130:]).mean() < 10


def test_another_view_or_the_same_picture_gives_no_change():
    frame = landscape(0)
    zoomed = cv2.resize(frame[40:-40, 50:-50], (640, 480))
    for earlier in (frame, landscape(1), moved(frame, 90, 0), zoomed, frame[:400]):
        assert fs.change_between(frame, earlier) is None


@pytest.mark.parametrize("shape", [(1, 1), (1, 900), (900, 1), (2, 3), (37, 51), (5, 3001)])
def test_any_size_will_do(shape, detector):
    frame = np.random.default_rng(0).integers(0, 250, (*shape, 3), np.uint8)
    change = fs.change_between(frame + 1, frame)
    assert change.shape == ((shape[0] + 1) // 2, (shape[1] + 1) // 2, 3)
    assert np.all(change == 128)
    assert np.all(detector.detect(frame + 1, reference=frame, threshold=0).xyxy >= 0)


def test_the_paired_network_equals_its_twin(tmp_path):
    model = fs.Model.bundled()
    model.save(tmp_path / "model.safetensors")
    net = twin.DensePair(twin.load(tmp_path / "model.safetensors", model.architecture, 1))
    frame, earlier = (fs.render_scene(320, 256, smoke=smoke)[0] for smoke in (True, False))
    with torch.no_grad():
        logits, _ = net(torch.from_numpy(twin.stacked(frame, fs.change_between(frame, earlier))))
    exact, usual = (fs.load_detector(precision=precision) for precision in ("fp32", "auto"))
    best = exact.detect(frame, reference=earlier).scores[0]
    assert best == pytest.approx(logits.max().sigmoid().item(), abs=1e-4)
    assert usual.detect(frame, reference=earlier).scores[0] == pytest.approx(best, abs=0.05)
    assert best != pytest.approx(exact.detect(frame).scores[0], abs=1e-3)


def test_boxes_vote_whatever_the_threshold(scene):
    model, detector = fs.Model.bundled(), fs.load_detector(precision="fp32")
    raw = model.outputs(scene[0])
    anchors, deltas = raw["anchors"], raw["deltas"] / 2
    unit = anchors[:, 2:] - anchors[:, :2]
    centre, half = anchors[:, :2] + unit * (0.5 + deltas[:, :2]), unit * np.exp(deltas[:, 2:]) / 2
    boxes = np.hstack([centre - half, centre + half]).clip(0, [640, 480] * 2)
    scores = 1 / (1 + np.exp(-raw["logits"][:, 0]))
    expected = twin.voted(boxes, scores, [scores.argmax()], model.architecture.nms_iou)[0]
    assert np.abs(expected - boxes[scores.argmax()]).max() > 1
    for threshold in (0.1, scores.max() - 0.01):
        found = detector.detect(scene[0], threshold=threshold)
        assert found.xyxy[0] == pytest.approx(expected, abs=0.1)


def test_a_useless_reference_is_as_good_as_none(detector, scene):
    alone = detector.detect(scene[0]).scores
    for earlier in (scene[0], landscape(0)):
        assert np.array_equal(detector.detect(scene[0], reference=earlier).scores, alone)


def small_plume(frame, x, y):
    """A plume of 24 x 26 pixels with its foot at (x, y)."""
    rows, columns = np.mgrid[26:0:-1, -12:12]
    opacity = 0.6 * np.exp(
        -(((columns - 0.2 * rows + 3) / (2 + 0.2 * rows)) ** 2) - (rows / 24) ** 4
    )
    result = frame.copy()
    part = result[y - 26 : y, x - 12 : x + 12]
    part[:] = part + (205.0 - part) * opacity[..., None]
    return result


def test_a_24_by_26_plume_in_six_megapixels_is_within_reach(detector, data):
    paths = sorted(data.glob("smoke/native/*wc-s*/*.jpg"))
    earlier, frame = map(fs.read_image, paths[:2])
    hits = 0
    for x, y in [(500, 1200), (1100, 1300), (1700, 1150), (2300, 1250), (2700, 1400)]:
        found = detector.detect(small_plume(frame, x, y), reference=earlier)
        hits += any(x1 < x < x2 < x1 + 120 and y1 < y - 13 < y2 for x1, y1, x2, y2 in found.xyxy)
    assert hits >= 3


def test_a_videos_frames_get_an_earlier_one(tmp_path):
    class Recorder(fs.Detector):
        def predict(self, image, reference, threshold):
            calls.append((image, reference))
            return []

    calls = []
    Recorder().scan(film(tmp_path / "v.mp4", *H264), draw=tmp_path / "out")
    assert calls[0][1] is None
    assert all(np.array_equal(reference, calls[0][0]) for _, reference in calls[1:])


def camera_set(folder, names):
    """A frame for each name, with smoke on the second half."""
    content = {"images": [], "annotations": [], "categories": [{"id": 1, "name": "smoke"}]}
    for i, name in enumerate(names):
        pixels, (x1, y1, x2, y2) = fs.render_scene(160, 120, smoke=2 * i >= len(names))
        fs.write_image(folder / name, pixels // 2 + i)
        content["images"].append({"id": i, "file_name": name, "width": 160, "height": 120})
        if x2 > x1:
            box = {"image_id": i, "category_id": 1, "bbox": [x1, y1, x2 - x1, y2 - y1]}
            content["annotations"].append(box)
    (folder / "set.json").write_text(json.dumps(content))
    return folder / "set.json"


@pytest.mark.parametrize(
    "name",
    ["a_14650656{:02}_+00060", "14650656{:02}", "a 2016-06-04T20-40-{:02}", "a20160604_2040{:02}"],
)
def test_scoring_finds_earlier_frames_by_name(tmp_path, name):
    class Recorder(fs.Detector):
        def predict(self, image, reference, threshold):
            ages.append(
                reference if reference is None else int(image[0, 0, 0] - reference[0, 0, 0])
            )
            return []

    ages = []
    names = [name.format(i) + ".png" for i in range(3)] + ["other_1465065659.png"]
    fs.evaluate(camera_set(tmp_path, names), Recorder(), earlier=[])
    assert ages == [None, 1, 2, None]


def test_training_with_earlier_frames_and_painting_resumes_exactly(tmp_path):
    labels = camera_set(tmp_path, [f"a_{1465065600 + 60 * i}.png" for i in range(6)])
    architecture = narrow("light")
    architecture.reference = True
    settings = QUICK | {"architecture": architecture, "val": labels}
    painted = settings | {"plumes": 0.7, "transplants": 0.7, "weather": 0.7}

    def interrupt(progress):
        if progress.stage == "train" and progress.done == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fs.train(labels, tmp_path / "broken", progress=interrupt, **painted)
    runs = [fs.train(labels, tmp_path / name, **painted) for name in ("broken", "whole")]
    assert_same_weights(runs[0].last, runs[1].last)
    assert fs.Model.load(runs[0].best).architecture.reference
    plain = fs.train(labels, tmp_path / "plain", **settings)
    moments = [
        load_file(r.last)["training.mean.backbone.change.0.weight"] for r in (plain, runs[0])
    ]
    assert np.all([each.any() for each in moments])
    assert not np.array_equal(*moments)
