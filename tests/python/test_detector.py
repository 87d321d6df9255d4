import os
import platform
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from PIL import Image
from torchvision.ops import box_iou

import firesight as fs


def overlap(box, other):
    return float(box_iou(*(torch.tensor(np.float32(each))[None] for each in (box, other))))


def assert_same(found, expected):
    for field in ("xyxy", "scores", "labels"):
        np.testing.assert_allclose(getattr(found, field), getattr(expected, field), atol=1e-3)


def test_finds_a_plume_and_leaves_a_clear_view_alone(detector, scene):
    found = detector.detect(scene[0])
    assert overlap(found.xyxy[0], scene[1]) > 0.5
    assert detector.class_names[found.labels[0]] == "smoke"
    assert detector.threshold <= found.scores[0] <= 1
    assert not np.array_equal(found.draw(scene[0]), scene[0])
    clear = detector.detect(fs.render_scene(smoke=False)[0])
    assert (clear.xyxy.shape, clear.scores.shape, clear.labels.shape) == ((0, 4), (0,), (0,))


def test_every_kind_of_input_gives_the_same_boxes(detector, photo):
    pixels = fs.read_image(photo)
    expected = detector.detect(pixels)
    backwards = pixels[..., ::-1].copy()[..., ::-1]
    kinds = [photo, str(photo), photo.read_bytes(), Image.open(photo), backwards]
    for picture in kinds:
        assert_same(detector.detect(picture), expected)
        assert_same(detector.detect(picture, reference=photo), expected)
    for found in detector.detect(kinds) + detector.detect(kinds, reference=pixels):
        assert_same(found, expected)
    assert detector.detect([]) == []


@pytest.mark.parametrize("precision", ["auto", "fp32"])
def test_a_result_depends_on_neither_batch_mates_nor_threads(precision):
    detector = fs.load_detector(precision=precision)
    sizes = [(320, 240), (97, 411), (900, 300), (1, 1), (33, 2000)]
    pictures = [fs.render_scene(*size, seed=i)[0] for i, size in enumerate(sizes)]
    alone = [detector.detect(picture, threshold=0.05) for picture in pictures]
    assert sum(map(len, alone)) > 0
    with ThreadPoolExecutor(3) as pool:
        threaded = list(pool.map(lambda p: detector.detect(p, threshold=0.05), pictures))
    together = detector.detect(pictures[::-1], threshold=0.05)[::-1]
    for found, expected in zip(together + threaded, alone * 2, strict=True):
        assert_same(found, expected)


def test_raising_the_threshold_only_removes_boxes(detector, scene):
    everything = detector.detect(scene[0], threshold=0)
    assert len(everything) == 100
    for threshold in (float(everything.scores[5]), float(everything.scores[0]), 1):
        found = detector.detect(scene[0], threshold=threshold)
        np.testing.assert_allclose(
            found.xyxy, everything.xyxy[everything.scores >= threshold], atol=1e-3
        )


def test_boxes_are_in_pixels_of_the_upright_full_size_picture(detector, scene, tmp_path):
    large = Image.fromarray(scene[0]).resize((3200, 2400))
    exif = Image.Exif()
    exif[274] = 6
    large.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "turned.jpg", exif=exif, quality=95)
    reduced = detector.detect(tmp_path / "turned.jpg")
    assert overlap(reduced.xyxy[0], np.multiply(scene[1], 5)) > 0.5
    assert overlap(reduced.xyxy[0], detector.detect(large).xyxy[0]) > 0.85
    assert len(detector.detect(tmp_path / "turned.jpg", reference=large)) == len(reduced)


def test_tiles_find_a_plume_on_a_seam_once(detector, scene):
    frame = np.pad(scene[0], ((600, 968), (500, 1932), (0, 0)), mode="edge")
    found = detector.detect(frame, tile=True)
    plume = np.add(scene[1], [500, 600] * 2)
    assert [overlap(box, plume) > 0.4 for box in found.xyxy if overlap(box, plume) > 0] == [True]


def test_int8_is_close_to_fp32(detector, scene):
    if detector.precision != "int8":
        pytest.skip("this machine has no int8 path")
    exact, fast = fs.load_detector(precision="fp32").detect(scene[0]), detector.detect(scene[0])
    assert overlap(fast.xyxy[0], exact.xyxy[0]) > 0.85
    assert fast.scores[0] == pytest.approx(exact.scores[0], abs=0.05)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="int8 needs x86-64")
def test_int8_without_vnni_neither_saturates_nor_shifts_the_scores(python):
    code = """
import firesight as fs
pictures = [fs.render_scene(320, 240, seed=seed)[0] for seed in range(12)]
fast, exact = (fs.load_detector(device="cpu", precision=name) for name in ("auto", "fp32"))
best = [[found.scores[0] for found in d.detect(pictures, threshold=0)] for d in (fast, exact)]
print(fast.precision, *(a - b for a, b in zip(*best)))
"""
    precision, *errors = python(code, ONEDNN_MAX_CPU_ISA="AVX2").split()
    assert precision == "int8"
    errors = np.array(errors, float)
    assert abs(errors.mean()) < 0.015
    assert abs(errors).max() < 0.05


@pytest.mark.skipif(platform.machine() != "x86_64", reason="AVX2 needs x86-64")
def test_fp32_with_avx2_packs_its_weights_once_for_each_shape(python):
    code = """
import firesight as fs
detector = fs.load_detector(device="cpu", precision="fp32")
for _ in range(2):
    print("round", flush=True)
    for size in ((128, 96), (320, 256)):
        detector.detect(fs.render_scene(*size)[0])
"""
    log = python(code, ONEDNN_VERBOSE="1", ONEDNN_MAX_CPU_ISA="AVX2", ATEN_CPU_CAPABILITY="avx2")
    first, second = log.split("round")[1:]
    assert ",reorder," in first
    assert ",convolution," in second
    assert ",reorder," not in second


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
def test_cuda_is_chosen_and_agrees_with_the_cpu(detector, scene):
    assert detector.device == "cuda:0"
    expected = fs.load_detector(device="cpu", precision="fp32").detect(scene[0])
    np.testing.assert_allclose(detector.detect(scene[0]).xyxy, expected.xyxy, atol=1)


def test_bad_input_raises_error(detector, scene, tmp_path):
    pixels = scene[0]
    wrong = [pixels[..., 0], pixels / 255, pixels[:0], None, 3, b"", b"text", tmp_path, "no.jpg"]
    for picture in [*wrong, [pixels, "no.jpg"]]:
        with pytest.raises(fs.Error):
            detector.detect(picture)
    for options in ({"threshold": 1.5}, {"tile": 3}, {"reference": pixels[:9]}):
        with pytest.raises(fs.UsageError):
            detector.detect(pixels, **options)
    for options in ({"device": "cuda:99"}, {"precision": "int4"}, {"threads": -1}):
        with pytest.raises(fs.UsageError):
            fs.load_detector(**options)


@pytest.mark.parametrize("job", ["list", "tiles"])
def test_ctrl_c_ends_a_long_call(detector, scene, job):
    """Left alone, either call would take minutes."""
    huge = np.zeros((10_000, 10_000, 3), np.uint8)
    picture, tile = ([scene[0]] * 100_000, 0) if job == "list" else (huge, 128)
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt) as caught:
        detector.detect(picture, tile=tile, threshold=0)
    assert caught.traceback[-1].name in ("detect", "_detect_all")
    assert len(detector.detect(scene[0])) == 1


def test_import_loads_neither_torch_nor_opencv(python):
    code = """
import sys, firesight
maps = open("/proc/self/maps").read()
print([name for name in ("torch", "cv2", "opencv") if name in sys.modules or "lib" + name in maps])
"""
    assert python(code) == "[]"


def test_cuda_kernels_load_where_there_is_a_driver(python, tmp_path, monkeypatch):
    if torch.version.cuda is None:
        pytest.skip("needs a CUDA build of torch")
    code = "import firesight.nn._libtorch; print('libtorch_cuda' in open('/proc/self/maps').read())"
    if "libcuda.so" not in subprocess.check_output(["/sbin/ldconfig", "-p"], text=True):
        assert python(code) == "False"
    empty = ["c++", "-shared", "-x", "c++", "/dev/null", "-o", tmp_path / "libcuda.so.1"]
    subprocess.run(empty, check=True)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    assert python(code) == "True"


@pytest.mark.parametrize("first", [True, False])
def test_works_beside_torch_and_cv2_in_either_order(python, photo, first):
    ours = f"import firesight as fs; p = fs.read_image({str(photo)!r})\n"
    ours += "n = len(fs.load_detector().detect(p))\n"
    theirs = f"import cv2, torch; q = torch.from_numpy(cv2.imread({str(photo)!r})).flip(2)\n"
    code = ours + theirs if first else theirs + ours
    assert python(code + "print(n, abs(q.numpy() - p.astype(int)).max() <= 2)") == "1 True"


def test_another_torch_release_is_named_with_the_fix(python):
    code = """
import firesight as fs
fs._core.TORCH_VERSION = "2.0.0"
try:
    fs.load_detector()
except ImportError as error:
    print(error)
"""
    assert "pip install torch==2.0.0" in python(code)


def test_the_bundled_model_scores_what_its_card_says(detector, data):
    """The figures are fp32's. int8 rounds differently on each kind of CPU."""
    for name, iou, expected in (("smoke-varied", 0.5, 0.694), ("smoke/boxes", 0.33, 0.292)):
        report = fs.evaluate(data / name / "val.json", detector, iou_thresholds=[iou])
        assert report.average_precision(iou) == pytest.approx(expected, abs=0.02)
    hard = sorted((data / "smoke/hard-negatives").glob("*.jpg"))
    assert sum(map(bool, detector.detect(hard))) == pytest.approx(13, abs=2)
