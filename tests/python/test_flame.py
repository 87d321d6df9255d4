import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch
from flames import burning, iou
from PIL import Image
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from sklearn.svm import OneClassSVM

import firesight as fs

FRAME, MASK = burning()
NOISE = np.random.default_rng(0).integers(0, 256, (97, 211, 3), dtype=np.uint8)


@pytest.fixture(scope="module")
def flame():
    return fs.FlameDetector.fit(FRAME, MASK)


@pytest.mark.parametrize("background", [False, True])
def test_the_table_agrees_with_the_decision_on_all_colours(background):
    detector = fs.FlameDetector.fit(FRAME, MASK, background=background, max_pixels=150)
    colours = np.arange(1 << 24, dtype="<u4").view(np.uint8).reshape(16, 1024, 1024, 4)[..., :3]
    inside = 0
    for part in colours:
        values, mask = detector.decision(part), detector.table_mask(part)
        assert np.abs(values[mask != (values <= 0)]).max(initial=0) < 1e-12
        inside += mask.sum()
    assert 10_000 < inside < 1 << 23


def test_from_pixels_alone_it_is_the_papers_model():
    pixels = FRAME[MASK][:800]
    detector = fs.FlameDetector.fit(pixels=pixels)
    svm = OneClassSVM(nu=0.1, gamma=20, tol=1e-9).fit(pixels / 255)
    expected = -svm.decision_function(FRAME.reshape(-1, 3) / 255).reshape(MASK.shape) / 80
    np.testing.assert_allclose(detector.decision(FRAME), expected, atol=1e-6)
    clear = np.abs(expected) > 1e-6
    np.testing.assert_array_equal(detector.mask(FRAME)[clear], expected[clear] <= 0)


@pytest.mark.parametrize("simd", ["baseline", "avx2"])
def test_every_instruction_set_gives_the_same(flame, tmp_path, python, simd):
    flame.save(tmp_path / "flame")
    picture = np.hstack([NOISE, FRAME[:97]])
    np.save(tmp_path / "in.npy", picture)
    code = f"""
import os, numpy as np, firesight as fs
os.chdir({str(tmp_path)!r})
f, x = fs.FlameDetector.load("flame"), np.load("in.npy")
np.savez("out", f.decision(x), f.table_mask(x), f.table_mask(x[..., ::-1], bgr=True))"""
    python(code, FIRESIGHT_SIMD=simd)
    values, rgb, bgr = np.load(tmp_path / "out.npz").values()
    np.testing.assert_allclose(values, flame.decision(picture), atol=1e-12)
    np.testing.assert_array_equal(rgb, flame.table_mask(picture))
    np.testing.assert_array_equal(bgr, rgb)


def test_context_closes_the_gaps_that_colour_alone_leaves(flame):
    frame, truth = burning(seed=5)
    assert flame.has_context
    assert iou(flame.mask(frame), truth) > 0.95 > iou(flame.table_mask(frame), truth) > 0.85
    large = [cv2.resize(each, (1001, 737), interpolation=0) for each in (frame, np.uint8(truth))]
    assert iou(flame.mask(large[0]), large[1] > 0) > 0.94
    plain = fs.FlameDetector.fit(FRAME, MASK, context=False)
    np.testing.assert_array_equal(plain.mask(frame), flame.table_mask(frame))


def test_a_small_new_flame_is_found_and_unseen_colours_are_not(flame):
    frame = FRAME.copy()
    frame[10:18, 140:148] = FRAME[56:64, 46:54]
    assert flame.mask(frame)[10:18, 140:148].mean() > 0.4
    for colour in ([255, 255, 255], [255, 0, 255], [0, 0, 0], [0, 90, 255]):
        assert not flame.mask(np.full_like(FRAME, colour)).any()


@pytest.mark.parametrize("method", ["mask", "table_mask"])
def test_order_and_stride_change_nothing(flame, method):
    mask = getattr(flame, method)
    for width in (1, 2, 9, 15, 16, 17, 33, 100):
        for window in (
            FRAME[30:31, 40 : 40 + width],
            FRAME[::2, 40 : 40 + width],
            FRAME[::-1, :width],
        ):
            expected = mask(window.copy())
            assert (expected.shape, expected.dtype) == (window.shape[:2], bool)
            np.testing.assert_array_equal(mask(window), expected)
            np.testing.assert_array_equal(mask(window[..., ::-1], bgr=True), expected)
    with ThreadPoolExecutor(4) as pool:
        assert all(np.array_equal(each, mask(FRAME)) for each in pool.map(mask, [FRAME] * 16))


@pytest.mark.parametrize("device", ["cpu", *["cuda"] * torch.cuda.is_available()])
def test_the_table_is_read_on_a_tensors_device(flame, device):
    frames = torch.from_numpy(np.stack([FRAME, FRAME[::-1]])).to(device)
    masks = flame.table_mask(frames)
    assert masks.device.type == device
    np.testing.assert_array_equal(masks[0].cpu(), flame.table_mask(FRAME))
    assert torch.equal(flame.table_mask(frames.flip(3), bgr=True), masks)


@pytest.mark.parametrize("density", [0, 0.1, 0.4, 0.6, 1])
def test_regions_are_opencvs_connected_components(density):
    mask = np.random.default_rng(0).random((25, 31)) < density
    detector = fs.FlameDetector.fit(pixels=[[200, 200, 200]], min_area=3)
    found = detector.find(np.dstack([mask * np.uint8(200)] * 3), threshold=0)
    stats = cv2.connectedComponentsWithStats(np.uint8(mask))[2][1:]
    expected = {(x, y, x + w, y + h, area) for x, y, w, h, area in stats}
    areas = np.round(3 * found.regions.scores / (1 - found.regions.scores))
    assert set(map(tuple, np.column_stack([found.regions.xyxy, areas]))) == expected
    assert found.area_ratio == mask.mean()


def test_degenerate_frames_give_models_that_hold_their_data():
    frame = np.full((40, 60, 3), 20, np.uint8)
    for where in (np.s_[7, 9], np.s_[5], np.s_[::4, ::4], np.s_[10:30, 10:30], np.s_[:]):
        lit = frame.copy()
        lit[where] = (250, 120, 10)
        mask = lit[..., 0] == 250
        assert iou(fs.FlameDetector.fit(lit, mask).mask(lit), mask) > 0.9
    assert (
        fs.FlameDetector.fit(pixels=FRAME[MASK][:999], nu=1e-9).decision(FRAME[MASK][:999]).max()
        <= 0
    )


def test_masks_as_people_save_them(tmp_path):
    grey = np.uint8(MASK)
    pictures = {"1.png": grey, "255.png": grey * 255, "bit.png": MASK, "lossy.jpg": grey * 255}
    pictures |= {"red.png": np.dstack([grey * 128, 0 * grey, 0 * grey])}
    for name, pixels in pictures.items():
        Image.fromarray(pixels).save(tmp_path / name, quality=90)
    for given in [*map(tmp_path.joinpath, pictures), grey * 7, MASK * 1.0, MASK[..., None]]:
        np.testing.assert_array_equal(fs.flame._detector.as_mask(given), MASK)


def test_wrong_calls(flame):
    for arguments, cause in [
        ({"frame": FRAME, "mask": 0 * MASK}, "no flame pixels"),
        ({"frame": FRAME, "mask": MASK.T}, "mask is 120 x 163"),
        ({"frame": FRAME, "mask": MASK * np.nan}, "finite"),
        ({"frame": FRAME, "mask": MASK * 0.7}, "between 0 and 1"),
        ({"frame": FRAME / 255, "mask": MASK}, "uint8"),
        ({"frame": FRAME, "mask": MASK, "nu": 1}, "nu must be"),
        ({"frame": FRAME, "mask": MASK, "gama": 1}, "no setting"),
        ({"frame": FRAME}, "either"),
        ({"pixels": FRAME[MASK] / 255}, "whole numbers"),
        ({"pixels": [[1, np.nan, 3]]}, "whole numbers"),
        ({"pixels": FRAME[MASK][:0]}, "no flame pixels"),
    ]:
        with pytest.raises(fs.UsageError, match=cause):
            fs.FlameDetector.fit(**arguments)
    for wrong in (FRAME[..., 0], FRAME[:0], np.zeros((4, 4, 4), np.uint8)):
        with pytest.raises(fs.Error):
            flame.mask(wrong)


def test_it_is_saved_and_pickled_and_needs_no_torch(flame, tmp_path, python):
    path = tmp_path / "flame.safetensors"
    flame.save(path)
    for back in (fs.load_detector(path), pickle.loads(pickle.dumps(flame))):
        np.testing.assert_array_equal(back.mask(FRAME), flame.mask(FRAME))
        np.testing.assert_array_equal(back.detect(FRAME).xyxy, flame.find(FRAME).regions.xyxy)
    code = f"import firesight as fs; fs.load_detector({str(path)!r}); "
    assert "libtorch" not in python(code + "print(open('/proc/self/maps').read())")


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda about, tensors: about.update(version=2), "newer firesight"),
        (lambda about, tensors: about.update(gamma=-1), "gamma"),
        (lambda about, tensors: about["context"].update(cells=0), "context"),
        (lambda about, tensors: tensors.pop("context.shares"), "context"),
        (lambda about, tensors: tensors["alpha"].fill(np.nan), "finite"),
        (lambda about, tensors: tensors["support_vectors"].fill(7), "8-bit colours"),
    ],
)
def test_a_wrong_file_is_a_clear_error(flame, tmp_path, edit, cause):
    flame.save(tmp_path / "odd")
    tensors = load_file(tmp_path / "odd")
    about = json.loads(safe_open(tmp_path / "odd", "numpy").metadata()["firesight.flame"])
    edit(about, tensors)
    save_file(tensors, tmp_path / "odder", {"firesight.flame": json.dumps(about)})
    with pytest.raises(fs.Error, match=f"odder: .*{cause}"):
        fs.FlameDetector.load(tmp_path / "odder")


def test_real_videos_from_their_first_frame(data):
    """The baselines' figures were computed apart, with NumPy and scikit-learn."""
    videos = [
        Path(data, "flame/videos", v) for v in ("forest2", "forest1", "controlled1", "controlled2")
    ]
    reports = [fs.evaluate_flame(video / "frames", video / "labels").mean for video in videos]
    assert np.mean([report["firesight"].iou for report in reports]) >= 0.70
    for name, ious, tolerance in [
        ("YCbCr rule", [0.547, 0.237, 0.491, 0.630], 0.005),
        ("two-class SVM", [0.570, 0.465, 0.268, 0.617], 0.02),
    ]:
        assert [report[name].iou for report in reports] == pytest.approx(ious, abs=tolerance)
