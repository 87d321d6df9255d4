"""Annotation, the protocol and the flame commands."""

import csv
import subprocess

import cv2
import matplotlib
import numpy as np
import pytest
from flames import burning, iou
from matplotlib.backend_bases import KeyEvent, MouseEvent
from sklearn.metrics import jaccard_score, recall_score
from sklearn.neighbors import KNeighborsClassifier

import firesight as fs

FRAME, MASK = burning()
LIT = FRAME[..., 0] > 150


@pytest.fixture
def clip(tmp_path):
    """Eleven frames and masks, numbered without padding, and the same as a video."""
    for i in range(11):
        frame, mask = burning(i, width=164)
        fs.write_image(tmp_path / f"clip/frames/{i}.png", frame)
        fs.write_image(tmp_path / f"clip/labels/{i:03}.png", np.dstack([mask * np.uint8(255)] * 3))
    source = ["-framerate", "5", "-i", tmp_path / "clip/frames/%d.png"]
    subprocess.run(
        ["ffmpeg", "-v", "error", *source, "-c:v", "ffv1", tmp_path / "=fire.mkv"], check=True
    )
    return tmp_path / "clip"


def test_labels_are_scikit_learns_three_nearest_neighbours():
    frame = np.random.default_rng(0).integers(0, 256, (50, 60, 3), dtype=np.uint8)
    mask = fs.annotate(frame, flame=[(0, 0, 60, 2)], background=[(0, 2, 60, 5)])
    assert mask[:2].all()
    assert not mask[2:5].any()
    knn = KNeighborsClassifier(3).fit(frame[:5].reshape(-1, 3), mask[:5].ravel())
    rest = frame[5:].reshape(-1, 3)
    distances = knn.kneighbors(rest, 4)[0]
    untied = distances[:, 2] < distances[:, 3]
    np.testing.assert_array_equal(mask[5:].ravel()[untied], knn.predict(rest)[untied])


@pytest.mark.parametrize("paper", ["frame", "white", "clear"])
def test_scribbles_in_a_paint_programs_colours(tmp_path, paper):
    picture = {"frame": FRAME[..., ::-1].copy(), "white": np.full_like(FRAME, 255)}
    picture = picture.get(paper, np.zeros((*MASK.shape, 4), np.uint8))
    cv2.line(picture, (50, 50), (52, 60), (76, 177, 34, 255), 2)
    cv2.line(picture, (100, 10), (150, 100), (204, 72, 63, 255), 4)
    cv2.imwrite(str(tmp_path / "marks.png"), picture)
    assert iou(fs.annotate(FRAME, scribbles=tmp_path / "marks.png"), LIT) > 0.85


def test_strokes_drawn_with_the_mouse():
    matplotlib.use("agg")
    annotator = fs.Annotator(FRAME)
    canvas, axes = annotator.figure.canvas, annotator.figure.axes[0]
    canvas.draw()
    for button, start, end in [
        (1, (50, 50), (50, 60)),
        (3, (100, 10), (150, 99)),
        (1, (9, 9), (99, 9)),
    ]:
        for name, at in (("button_press", start), ("motion_notify", end), ("button_release", end)):
            event = MouseEvent(name + "_event", canvas, *axes.transData.transform(at), button)
            canvas.callbacks.process(event.name, event)
    assert annotator.mask[9, 10:99].all()
    canvas.callbacks.process("key_press_event", KeyEvent("key_press_event", canvas, "u"))
    assert iou(annotator.mask, LIT) > 0.85
    np.testing.assert_array_equal((axes.images[0].get_array() != FRAME).any(2), annotator.mask)


def test_the_protocol_scores_as_scikit_learn_does(clip, cli):
    report = fs.evaluate_flame(clip / "frames", clip / "labels")
    frame, truth = burning(10, width=164)
    found = fs.FlameDetector.fit(*burning(0, width=164)).mask(frame)
    pair = truth.ravel(), found.ravel()
    expected = recall_score(*pair), 1 - recall_score(*pair, pos_label=0), jaccard_score(*pair)
    assert report.frames["firesight"][-1][:4] == pytest.approx((*expected, found.mean()))
    assert min(report.mean[name].iou for name in ("two-class SVM", "YCbCr rule")) > 0.8
    assert report.mean["k-medoids"].fp_rate < 0.01 < report.mean["k-medoids"].tp_rate

    result = cli("flame", "eval", "=fire.mkv", "clip/labels", "--out", "report")
    assert "of 1/5 s" in result.out
    assert f"{report.mean['firesight'].iou:.3f}" in result.out
    assert len((clip.parent / "report/frames.csv").read_text().splitlines()) == 1 + 6 * 10
    assert min(fs.read_image(f"report/{name}.png").std() for name in ("curves", "boundaries")) > 5

    (clip / "labels/004.png").unlink()
    assert "11 frames, but there are 10 masks" in cli("flame", "eval", "clip").err
    assert "more frames than the 10 masks" in cli("flame", "eval", "=fire.mkv", "clip/labels").err


@pytest.mark.parametrize(
    "marks",
    [
        ["--mask", "clip/labels/000.png"],
        ["--flame", "47,55,52,60", "--background", "90,0,160,50", "0,0,20,99"],
        ["--flame", "40,40,60,80"],
    ],
)
def test_fit_and_detect_on_a_video(clip, cli, marks):
    assert cli("flame", "fit", "=fire.mkv", *marks, "--save-mask", "mask.png").status == 0
    (clip.parent / "broken.jpg").write_bytes(b"")
    result = cli("flame", "detect", "=fire.mkv", "broken.jpg", "--csv", "rows.csv", "--draw", "out")
    assert result.status == 1
    assert "Found flame in 11 of 11" in result.out
    *rows, broken = csv.DictReader((clip.parent / "rows.csv").read_text().splitlines())
    assert (rows[3]["source"], rows[3]["seconds"]) == ("'=fire.mkv", "0.600")
    expected = fs.FlameDetector.load("flame.safetensors").find(clip / "frames/3.png")
    assert float(rows[3]["area_ratio"]) == pytest.approx(expected.area_ratio, abs=1e-8)
    assert [float(rows[3][edge]) for edge in ("x1", "y1", "x2", "y2")] == list(
        expected.regions.xyxy[0]
    )
    assert (broken["status"], broken["area_ratio"], broken["boxes"]) == ("error", "", "")
    drawn = cv2.VideoCapture("out/=fire.mkv.mp4").read()[1]
    assert np.median(drawn[50:70, 40:60, 0]) > 110  # shaded with cyan


def test_wrong_calls_lose_nothing(clip, cli):
    fit = ["flame", "fit", "clip/frames/0.png"]
    mask = ["--mask", "clip/labels/000.png"]
    assert cli(*fit, *mask).status == 0
    for arguments, cause in [
        (fit, "give either"),
        ([*fit, *mask, "--seed", "-1"], "--seed: invalid"),
        ([*fit, "--flame", "1,2,3"], "not like"),
        ([*fit, "--flame", "900,900,950,950"], "covers no pixel"),
        ([*fit, "--scribbles", fit[2]], "no flame is marked"),
        ([*fit, *mask, "--out", fit[2]], "would be overwritten"),
        ([*fit, *mask, "--save-mask", fit[2]], "overwrite an input"),
        (["flame", "detect", "clip", "--csv", "flame.safetensors"], "overwrite an input"),
        (["flame", "detect", "clip", "--csv", fit[2]], "overwrite this picture"),
    ]:
        result = cli(*arguments)
        assert (result.status, cause in result.err) == (2, True), result.err
