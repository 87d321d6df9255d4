"""The tuned paths give the answers of the plain one."""

import detr_twin
import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from torchvision.ops import box_iou

import firesight as fs

CUDA = pytest.param(
    "cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
)
FRAMES = np.stack([fs.render_scene(171, 130, seed=seed)[0] for seed in range(9)])


@pytest.fixture(scope="module", params=["light", "faster-rcnn", "detr"])
def model(request, tmp_path_factory):
    if request.param == "detr":
        return detr_twin.small(tmp_path_factory.mktemp("detr"))[1]
    if request.param == "light":
        return fs.Model.bundled()
    architecture = fs.Architecture("faster-rcnn", "resnet18")
    architecture.channels, architecture.proposals = 32, 30
    architecture.short_side = 128
    return fs.Model(architecture, ["smoke"])


@pytest.fixture
def int8():
    if fs.load_detector(device="cpu").precision != "int8":
        pytest.skip("this CPU has no exact int8")


def assert_close(ours, theirs, tolerance, least_iou):
    assert abs(ours.scores[0] - theirs.scores[0]) < tolerance
    assert box_iou(torch.tensor(theirs.xyxy[:1]), torch.tensor(ours.xyxy)).max() > least_iou


@pytest.mark.parametrize("device", ["cpu", CUDA])
def test_batches_and_replays_equal_single_pictures(model, device):
    exact = fs.load_detector(model, device="cpu", precision="fp32")
    expected = exact.detect(list(FRAMES), threshold=0)
    detector = fs.load_detector(model, device=device, precision="fp32")
    frames, tolerance = torch.from_numpy(FRAMES).to(device), 1e-5 if device == "cpu" else 5e-3
    for order in ([0, 1], [2, 3], [5, 4], range(9)):  # direct, recorded, replayed, and two batches
        planar = frames[list(order)].permute(0, 3, 1, 2).contiguous()
        for i, found in zip(order, detector.detect_batch(planar, threshold=0), strict=True):
            assert_close(found, expected[i], tolerance, 0.95)
    assert_close(detector.detect(frames[7], threshold=0), expected[7], tolerance, 0.95)


@pytest.mark.parametrize("device", ["cpu", CUDA])
@pytest.mark.parametrize(("precision", "tolerance"), [("fp16", 0.005), ("bf16", 0.02)])
def test_half_precision_is_close(model, device, precision, tolerance):
    expected = fs.load_detector(model, device="cpu", precision="fp32").detect(
        FRAMES[0], threshold=0
    )
    detector = fs.load_detector(model, device=device, precision=precision)
    assert detector.precision == precision
    assert_close(detector.detect(FRAMES[0], threshold=0), expected, tolerance, 0.7)


@pytest.mark.usefixtures("int8")
def test_int8_is_close(model, tmp_path):
    model.save(tmp_path / "copy")
    model = fs.load_model(tmp_path / "copy")
    model.calibrate(list(FRAMES[1:]))
    found, expected = (
        fs.load_detector(model, device="cpu", precision=precision).detect(FRAMES[0], threshold=0)
        for precision in ("int8", "fp32")
    )
    assert_close(found, expected, 0.04, 0.6)  # random weights rank near-equal boxes by chance


def test_tensors_are_checked_and_reach_every_detector(detector, scene):
    frame = torch.from_numpy(scene[0])
    expected = detector.detect(scene[0]).xyxy
    for given in (frame, frame.permute(2, 0, 1)):
        np.testing.assert_array_equal(detector.detect(given).xyxy, expected)
        np.testing.assert_array_equal(detector.detect([given])[0].xyxy, expected)
    assert detector.detect_batch(FRAMES[:0]) == []
    for wrong in (frame.float(), frame[..., :2], frame[None], frame[:0]):
        with pytest.raises(fs.Error):
            detector.detect(wrong)


@pytest.mark.usefixtures("int8")
def test_the_coco_detr_keeps_its_boxes_in_int8(coco):
    model, photos = coco
    exact = fs.load_detector(model, device="cpu")
    calibrated = model.copy()
    calibrated.calibrate(photos)
    for fast in (
        fs.load_detector(model, device="cpu", precision="int8"),
        fs.load_detector(calibrated, device="cpu"),
    ):
        assert (exact.precision, fast.precision) == ("fp32", "int8")
        for photo in photos:
            sure, found = exact.detect(photo, threshold=0.9), fast.detect(photo)
            overlaps = box_iou(torch.tensor(sure.xyxy), torch.tensor(found.xyxy)).numpy()
            assert ((overlaps > 0.7) & (sure.labels[:, None] == found.labels)).any(1).all()


def import_bundled(path, change=lambda state: None):
    """The bundled model as a bare state dict, after `change`."""
    fs.Model.bundled().save(path)
    state = {
        name: tensor
        for name, tensor in load_file(path).items()
        if not name.endswith(".range") and ".change." not in name
    }
    change(state)
    save_file(state, path)
    return fs.load_model(path, classes={0: "smoke"})


@pytest.mark.usefixtures("int8")
def test_an_imported_model_runs_in_int8_only_if_asked_or_checked(tmp_path, scene):
    model = import_bundled(tmp_path / "state")
    assert fs.load_detector(model, device="cpu").precision == "fp32"
    assert fs.load_detector(model, device="cpu", precision="int8").precision == "int8"
    model.calibrate([scene[0]])
    assert fs.load_detector(model, device="cpu").precision == "int8"


@pytest.mark.usefixtures("int8")
def test_pictures_without_smoke_do_not_cost_a_smoke_model_its_accuracy(data, tmp_path):
    """They leave its head silent, so ranges taken from them would clip real smoke."""
    model, val = import_bundled(tmp_path / "state"), data / "smoke-varied/val.json"
    exact = fs.evaluate(val, fs.load_detector(model, precision="fp32")).stats[1]
    assert exact > 0.6
    drawn = fs.load_detector(model, device="cpu", precision="int8")
    quiet = sorted((data / "smoke/sequences/20160604_FIRE_rm-n-mobo-c").glob("*.jpg"))[:3]
    model.calibrate([fs.read_image(path) for path in quiet])
    for detector in (drawn, fs.load_detector(model, device="cpu")):
        assert fs.evaluate(val, detector).stats[1] > exact - 0.02


@pytest.mark.usefixtures("int8")
@pytest.mark.parametrize(
    ("loud", "reader"),
    [
        ("backbone.body.layer2.0.bn1", "backbone.body.layer2.0.conv2"),
        ("head.classification_head.conv.0.0", "head.classification_head.conv.1.0"),
    ],
)
def test_weights_that_int8_would_harm_are_not_calibrated(loud, reader, cli, photo, scene, tmp_path):
    def change(state):
        """The same function, with some channels so loud that they leave the others no steps."""
        for name in ("weight", "bias"):
            state[f"{loud}.{name}"][:4] *= 3000
        state[f"{reader}.weight"][:, :4] /= 3000

    model = import_bundled(tmp_path / "state", change)
    with pytest.raises(fs.Error, match="int8 would change this model's answers"):
        model.calibrate([scene[0]])
    assert not model.calibrated
    assert cli("export", "state", "out.safetensors", "--calibrate", photo).status == 1
    assert not (tmp_path / "out.safetensors").exists()
