"""COCO files and scores, against pycocotools."""

import json
import random

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import firesight as fs


def write(path, value):
    path.write_text(json.dumps(value))
    return path


def tiny(**annotation):
    box = {"id": 1, "image_id": 1, "category_id": 3, "bbox": [1, 2, 30, 40]} | annotation
    images, categories = [{"id": 1, "file_name": "a.jpg"}], [{"id": 3, "name": "smoke"}]
    return {"images": images, "categories": categories, "annotations": [box]}


def guesses(truth, draw):
    """On a coarse grid, so that scores and overlaps tie."""
    results = []
    for annotation in truth["annotations"]:
        for _ in range(draw.randrange(4)):
            box = [max(0, value + 4 * draw.randint(-2, 2)) for value in annotation["bbox"]]
            image = annotation["image_id"] if draw.random() < 0.8 else truth["images"][0]["id"]
            ids = {"image_id": image, "category_id": annotation["category_id"]}
            results.append(ids | {"bbox": box, "score": round(draw.random(), 1)})
    return results


def assert_same_as_pycocotools(truth_path, results_path, ious=()):
    truth = COCO(truth_path)
    theirs = COCOeval(truth, truth.loadRes(str(results_path)), "bbox")
    if ious:
        theirs.params.iouThrs = np.array(ious)
    theirs.evaluate()
    theirs.accumulate()
    theirs.summarize()
    ours = fs.evaluate(truth_path, results_path, iou_thresholds=ious)
    np.testing.assert_array_equal(ours.precision, theirs.eval["precision"])
    np.testing.assert_array_equal(ours.recall, theirs.eval["recall"])
    np.testing.assert_allclose(ours.stats, theirs.stats, atol=1e-12, rtol=0)


@pytest.mark.parametrize("seed", range(12))
def test_random_cases_with_crowds_ties_and_empty_classes(tmp_path, seed):
    draw = random.Random(seed)
    ids = [str(i) if seed % 4 == 0 else i for i in draw.sample(range(50), 12)]
    truth = {"images": [{"id": i} for i in ids], "categories": [{"id": i} for i in (7, 0, 3)]}
    truth["annotations"] = []
    for i in range(1, draw.choice([20, 200, 900])):
        box = [8 * draw.randrange(6), 8 * draw.randrange(6)]
        box += [draw.choice([8, 32, 33.3, 96, 120]) for _ in "wh"]
        extra = {"area": box[2] * box[3] * draw.choice([1, 0.5]), "iscrowd": draw.random() < 0.1}
        owner = {"image_id": draw.choice(ids[1:]), "category_id": draw.choice([0, 7])}
        truth["annotations"].append({"id": i, "bbox": box} | extra | owner)
    paths = write(tmp_path / "t.json", truth), write(tmp_path / "r.json", guesses(truth, draw))
    assert_same_as_pycocotools(*paths, ious=[0.33, 0.5] if seed % 3 == 0 else ())


def test_nemos_real_file(data, tmp_path):
    path = data / "smoke/nemo/density/dg/annotations/annotation_val.json"
    truth = json.loads(path.read_text())
    for number, annotation in enumerate(truth["annotations"], 1):
        annotation["id"] = number  # pycocotools cannot match an id of 0
    results = write(tmp_path / "r.json", guesses(truth, random.Random(0)))
    assert_same_as_pycocotools(write(tmp_path / "t.json", truth), results)


def test_annotation_id_zero_and_empty_results_get_the_right_answer(tmp_path):
    truth = write(tmp_path / "t.json", tiny(id=0))
    perfect = write(tmp_path / "r.json", [tiny(score=1)["annotations"][0]])
    assert fs.evaluate(truth, perfect).stats[0] == pytest.approx(1)
    assert fs.evaluate(truth, write(tmp_path / "r.json", [])).stats[0] == 0


def test_a_file_as_windows_saves_it(tmp_path):
    content = tiny(category_id=3.0, bbox=["1", "2", "30.5", "40"])
    content["images"][0]["file_name"] = "day 1\\é.jpg"
    text = json.dumps(content, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    (tmp_path / "t.json").write_bytes(text.encode("utf-8-sig"))
    data = fs.load_dataset(tmp_path / "t.json", images=tmp_path)
    assert (data.num_boxes, data.class_names) == (1, ["smoke"])
    assert data.paths == [tmp_path / "day 1" / "é.jpg"]
    (tmp_path / "t.json").write_bytes(text.encode("utf-16"))
    with pytest.raises(fs.Error, match="UTF-16"):
        fs.load_dataset(tmp_path / "t.json")


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("extra", [{}, {"note": '"}, {"'}, {"parts": [{}, {}, {"a": {}}]}])
def test_a_large_results_file_reads_the_same_in_pieces(tmp_path, indent, extra):
    """The extra fields look like the gaps between records. The scores differ only as doubles."""
    draw = random.Random(0)
    truth = {"images": [{"id": i} for i in range(40)], "categories": [{"id": 5000}, {"id": 1}]}
    truth["annotations"] = [
        {
            "id": i + 1,
            "image_id": i % 40,
            "category_id": [1, 5000][i % 3 // 2],
            "iscrowd": 0,
            "area": 900,
        }
        | {"bbox": [draw.uniform(0, 300), draw.uniform(0, 300), 30, 30]}
        for i in range(4500 // 10)
    ]
    results = [each for _ in range(8) for each in guesses(truth, draw)]
    results = [
        extra | each | {"score": each["score"] - 0.3 + 1e-12 * draw.randrange(3)}
        for each in results
    ]
    paths = write(tmp_path / "t.json", truth), tmp_path / "r.json"
    paths[1].write_text(json.dumps(results, indent=indent))
    assert paths[1].stat().st_size > 3 << 17
    np.testing.assert_array_equal(
        fs.evaluate(*paths).precision, fs.evaluate(truth, results).precision
    )
    if not extra and not indent:
        assert_same_as_pycocotools(*paths)
    results[4000].pop("score")
    for text, cause in [
        (json.dumps(results), r'results\[4000\]: "score" is missing'),
        (paths[1].read_text()[:-1], "parse error"),
        (paths[1].read_text() * 2, "parse error"),
    ]:
        paths[1].write_text(text)
        with pytest.raises(fs.Error, match=cause):
            fs.evaluate(*paths)


def test_more_iou_thresholds_than_a_word_has_bits(tmp_path):
    truth = tiny(area=1200, iscrowd=0)
    results = [truth["annotations"][0] | {"bbox": [1, 2, 30, 35], "score": 1}]
    paths = write(tmp_path / "t.json", truth), write(tmp_path / "r.json", results)
    assert_same_as_pycocotools(*paths, ious=[i / 100 for i in range(1, 101)])
