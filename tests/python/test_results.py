"""Results in a notebook, and in NumPy, pandas and supervision."""

import gc
import json
import os
import pickle
import sys
import weakref

import detr_twin
import numpy as np
import pandas as pd
import pytest
import supervision as sv
from camera_mocks import FIRE, RedSquares, view
from flames import burning
from test_replay import sequence
from test_train import QUICK, edit, make_set

import firesight as fs

MARKUP = "<script>&"
CORNERS = ["x1", "y1", "x2", "y2"]


def shown(result):
    """Its HTML, after checking what every result must do."""
    table, frame = result.to_numpy(), result.to_pandas()
    assert (list(frame), len(frame)) == (list(table.dtype.names), len(table))
    html = result._repr_html_()
    assert "<script" not in html
    return html


def test_detections_convert():
    found = RedSquares([MARKUP]).detect(view(0, fire=True))
    row = dict(zip(CORNERS, FIRE, strict=True)) | {"label": 0, "class_name": MARKUP}
    assert found.to_pandas().to_dict("records") == [row | {"score": pytest.approx(0.9)}]
    theirs = found.to_supervision()
    assert (theirs.xyxy.tolist(), theirs["class_name"].tolist()) == ([list(FIRE)], [MARKUP])
    assert (theirs.confidence, theirs.class_id) == (found.scores, found.labels)
    drawn = sv.BoxAnnotator().annotate(view(0), theirs)
    assert (drawn != view(0)).any()

    nothing = RedSquares().detect(view(0))
    assert nothing.to_numpy().dtype == found.to_numpy().dtype
    assert len(sv.Detections.merge([nothing.to_supervision(), theirs])) == 1
    assert "No boxes" in shown(nothing)


def test_detections_show_their_picture_without_keeping_it(tmp_path, site):
    detector, frame = RedSquares([MARKUP]), view(0, fire=True)
    found = detector.detect(frame)
    assert "<image" in shown(found)
    assert "&lt;script&gt;&amp; 0.90" in shown(found)
    assert len(pickle.dumps(found)) < 1000
    fs.write_image(path := tmp_path / "a.png", frame)
    alive = weakref.ref(frame)
    del frame
    gc.collect()
    assert alive() is None
    assert "<image" not in shown(found)

    found = detector.detect(path)
    assert "<image" in shown(found)
    path.write_bytes(b"damaged")
    assert "<image" not in shown(found)

    found = detector.detect(site.camera("a", "fire")["source"])
    asked = len(site.asked)
    assert "<td>0.900</td>" in shown(found)
    assert len(site.asked) == asked
    assert site.password.encode() not in pickle.dumps(found)


def test_a_list_is_still_a_list():
    frames = [view(0), view(1, fire=True)]
    found = RedSquares().detect(frames)
    assert isinstance(found, list)
    assert found.to_pandas().picture.tolist() == [1]
    assert [len(each) for each in found.to_supervision()] == [0, 1]
    assert "1 of 2 pictures" in shown(found)
    assert shown(found).count("<image") == 1
    assert "0 of 0" in shown(RedSquares().detect([]))


def test_a_scans_table_tells_no_smoke_from_unreadable(tmp_path):
    fs.write_image(tmp_path / f"a{MARKUP}.png", view(0, fire=True))
    fs.write_image(tmp_path / os.fsdecode(b"b\xff.png"), view(0))
    (tmp_path / "c.png").touch()
    scan = RedSquares().collect(tmp_path)
    table = scan.to_pandas()
    assert table.label.tolist() == [0, -1, -1]
    assert table.error.notna().tolist() == [False, False, True]
    assert [each if each is None else len(each) for each in scan.to_supervision()] == [1, 0, None]
    assert shown(scan).count("<image") == 1
    assert "unreadable" in shown(scan)
    assert "<image" in scan[0]._repr_html_()


def test_a_dataset_is_what_supervision_reads_from_its_file(tmp_path):
    labels = make_set(tmp_path, category=MARKUP)

    def complete(content):
        for number, box in enumerate(content["annotations"]):
            box |= {"id": number + 1, "iscrowd": int(number == 1), "area": 1}

    edit(labels, complete)
    data = fs.load_dataset(labels)
    ours = data.to_supervision()
    theirs = sv.DetectionDataset.from_coco(str(tmp_path / "train"), str(labels))
    assert (ours.classes, ours.image_paths) == (theirs.classes, theirs.image_paths)
    for (_, _, own), (_, _, other) in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(own.xyxy, other.xyxy, rtol=1e-6)
        assert own.class_id.tolist() == other.class_id.tolist()
    table = data.to_pandas()
    assert table.label.tolist() == [1, 1, -1, 1, 1, -1]
    assert table.crowd.tolist() == [False, True, False, False, False, False]
    assert tuple(table.loc[0, CORNERS]) == data.boxes(0)[0][0]
    assert shown(data).count("<image") == 6

    collages = fs.configure(data, "dg", negatives=make_set(tmp_path, "empty", [8]), collages=1)
    assert shown(collages).count("<image") == 6
    with pytest.raises(fs.UsageError, match="collage"):
        collages.to_supervision()
    (tmp_path / "train/0.jpg").unlink()
    assert "cannot be read" in shown(data)
    assert "0.jpg" in shown(fs.check_datasets(data))


def test_scores_and_training_runs(tmp_path):
    labels = make_set(tmp_path, category=MARKUP)
    result = fs.train(labels, tmp_path / MARKUP, val=labels, **QUICK | {"validations": 2})
    assert result.to_pandas().loss.tolist() == [row.loss for row in result.history]
    assert shown(result).count("<polyline") == 3
    assert repr(result).startswith("TrainResult(9 steps, best=Validation(")

    found = [box | {"score": 0.9} for box in json.loads(labels.read_text())["annotations"][1:]]
    report = fs.report(labels, found, against=[])
    table = report.to_pandas().set_index("metric")
    assert tuple(table.loc["AP50"]) == report.metrics["AP50"]
    assert report.comparison.to_pandas().value[0] == -report.metrics["AP"].value
    assert report.coco.to_numpy()[1].item() == ("AP50", report.coco.stats[1])
    assert list(pd.DataFrame(report.sweep))[:2] == ["threshold", "precision"]
    assert all("AP50" in shown(each) for each in (report, report.comparison, report.coco))

    times = fs.time_to_detection([fs.Fire(MARKUP, 2), None])
    np.testing.assert_array_equal(times.to_numpy()["minutes"], [2, np.nan])
    assert "missed" in shown(times)
    cell = fs.nn._benchmark_tables.Cell(MARKUP, "sc", 9, 0.5, report.metrics, [])
    pd.testing.assert_frame_equal(fs.Benchmark([cell]).to_pandas().iloc[:, 4:], report.to_pandas())


def test_a_small_mistake_gets_a_close_up(tmp_path):
    labels = make_set(tmp_path, seeds=[2])
    for box, pictures in (([0, 0, 60, 60], 1), ([124, 92, 9, 9], 2), ([-9, -9, 0, 0], 2)):
        alarm = {"image_id": 2, "category_id": 5, "bbox": box, "score": 0.9}
        assert shown(fs.report(labels, [alarm])).count("<image") == pictures


def test_flames(tmp_path):
    frames = [burning(seed) for seed in range(3)]
    flames = fs.FlameDetector.fit(*frames[0]).find(frames[1][0])
    assert flames.to_pandas()[CORNERS].to_numpy().tolist() == flames.regions.xyxy.tolist()
    assert len(flames.to_supervision()) == len(flames.regions) > 0
    assert "<image" in shown(pickle.loads(pickle.dumps(flames)))
    assert shown(flames) != shown(pickle.loads(pickle.dumps(flames)))

    for number, (frame, mask) in enumerate(frames):
        fs.write_image(tmp_path / f"frames/{number}.png", frame)
        fs.write_image(tmp_path / f"masks/{number}.png", np.dstack([mask * np.uint8(255)] * 3))
    report = fs.evaluate_flame(tmp_path / "frames", tmp_path / "masks")
    means = report.to_pandas().groupby("method").iou.mean().to_dict()
    assert means == pytest.approx({name: score.iou for name, score in report.mean.items()})
    assert shown(report).count("<polyline") == len(report.mean)


def test_replays(tmp_path):
    burns = sequence(tmp_path / MARKUP, range(2, 10), range(-3, 10))
    run = fs.replay([burns, sequence(tmp_path / "missed", (), range(-3, 3))], RedSquares())
    np.testing.assert_array_equal(run.to_numpy()["minutes_to_alert"], [3, np.nan])
    assert "&lt;script&gt;" in shown(run)
    sweep = run.sweep([0.5, 0.99])
    assert sweep.to_pandas().found.tolist() == [sweep[0.5].found, sweep[0.99].found]
    assert "0.990" in shown(sweep)


def test_attention(tmp_path):
    _, model = detr_twin.small(tmp_path)
    seen = fs.attend(model, view(0), threshold=0)
    assert len(seen.to_pandas()) == len(seen.to_supervision()) == len(seen.decoder) > 0
    assert shown(seen).count("<image") == min(6, len(seen.decoder))


def test_pandas_and_supervision_are_optional(python, monkeypatch):
    loaded = "import firesight, sys; print({'pandas', 'supervision', 'torch'} & set(sys.modules))"
    assert python(loaded) == "set()"
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(fs.Error, match="needs pandas: pip install"):
        RedSquares().detect(view(0)).to_pandas()
