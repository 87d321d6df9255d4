"""Results that C++ declares behave in Python as named tuples and frozen dataclasses do."""

import dataclasses
import os
import pickle

import pytest

import firesight as fs

TRUTH = {
    "images": [{"id": 1, "file_name": "a.jpg", "width": 100, "height": 80}],
    "annotations": [{"id": 1, "image_id": 1, "category_id": 1, "bbox": [10, 20, 30, 40]}],
    "categories": [{"id": 1, "name": "smoke"}],
}


def test_a_row_unpacks_prints_and_pickles():
    found = [{"image_id": 1, "category_id": 1, "bbox": [60, 5, 10, 15], "score": 0.75}]
    report = fs.report(TRUTH, found, rounds=10)
    assert report.misses == [(0, 0, (10, 20, 40, 60), 0)]
    [alarm] = report.false_alarms
    assert repr(alarm) == "Mistake(image=0, label=0, xyxy=(60.0, 5.0, 70.0, 20.0), score=0.75)"
    again = pickle.loads(pickle.dumps(alarm))
    assert (type(again), again) == (type(alarm), alarm)


def test_a_last_field_that_may_be_none_may_be_left_out():
    assert fs.Fire("a", 2)._asdict() == {"name": "a", "minutes": 2, "false_alarms": None}
    with pytest.raises(TypeError, match="minutes"):
        fs.Fire("a")


def test_a_dataclass_is_frozen_and_compared_by_its_fields():
    check = fs.check_datasets(TRUTH, open_images=False)
    assert pickle.loads(pickle.dumps(check)) == check
    assert check != fs.check_datasets(TRUTH | {"annotations": []}, open_images=False)
    [summary] = dataclasses.asdict(check)["sets"]
    assert (summary["boxes_by_class"], summary["boxes_by_size"]) == ({"smoke": 1}, [0, 1, 0])
    with pytest.raises(dataclasses.FrozenInstanceError):
        check.sets[0].boxes = 2


def test_a_file_name_that_is_not_utf8_comes_back_as_it_went_in(tmp_path):
    class Blind(fs.Detector):
        def predict(self, image, reference, threshold):
            return []

    path = tmp_path / os.fsdecode(b"caf\xe9.jpg")
    path.write_bytes(b"no picture")
    [result] = Blind().collect(path)
    assert (result.source, result.detections) == (str(path), None)
    assert path.name in result.error
