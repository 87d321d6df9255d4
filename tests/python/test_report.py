"""Nemo's columns, intervals, times to detection and the eval command."""

import json
import random
from html.parser import HTMLParser

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from test_evaluation import guesses, write
from test_train import edit, make_set

import firesight as fs


def case(seed, scenes=6):
    draw = random.Random(seed)
    truth = {"images": [{"id": i, "scene": f"s{i % scenes}"} for i in range(24)], "annotations": []}
    truth["categories"] = [{"id": 1, "name": "low"}, {"id": 3, "name": "mid"}]
    for i in range(1, 60):
        box = [draw.randrange(99), draw.randrange(99), *(draw.choice([20, 50, 130]) for _ in "wh")]
        owner = {"id": i, "image_id": draw.randrange(1, 20), "category_id": draw.choice([1, 3])}
        truth["annotations"].append(
            owner | {"bbox": box, "area": box[2] * box[3], "iscrowd": i % 19 == 0}
        )
    return truth, [guess | {"score": draw.random()} for guess in guesses(truth, draw)]


def pycocotools_at(truth, results, iou):
    coco = COCO()
    coco.dataset = truth | {"info": {}}
    coco.createIndex()
    job = COCOeval(coco, coco.loadRes([dict(each) for each in results]), "bbox")
    job.params.iouThrs = np.array([iou])
    job.evaluate()
    job.accumulate()
    return [
        [v[v >= 0].mean() for v in np.moveaxis(job.eval[key][..., -1], -1, 0)]
        for key in ("precision", "recall")
    ]


@pytest.mark.parametrize("seed", range(3))
def test_nemos_columns_are_pycocotools_at_other_settings(seed):
    truth, results = case(seed)
    report = fs.report(truth, results)
    ours = {name: each.value for name, each in report.metrics.items()}
    sizes = ["", "_small", "_medium", "_large"]
    found = [[ours[name + size] for size in sizes] for name in ("AP50", "AR50")]
    np.testing.assert_allclose(found, pycocotools_at(truth, results, 0.5), atol=1e-12)
    assert ours["AP33"] == pytest.approx(pycocotools_at(truth, results, 0.33)[0][0], abs=1e-12)
    assert ours["AP"] == pytest.approx(report.coco.stats[0], abs=1e-12)
    kept = [each for each in results if each["score"] >= 0.4]
    assert report.sweep[39].threshold == 0.4
    assert report.sweep[39].recall == pytest.approx(
        pycocotools_at(truth, kept, 0.33)[1][0], abs=0.02
    )


def test_with_two_scenes_the_interval_runs_between_their_own_figures():
    """A round holds one scene twice, the other twice, or both."""
    truth, results = case(0, scenes=2)
    figures = [fs.evaluate(truth, results).stats[:2]]
    for scene in (0, 1):
        own = truth | {
            "annotations": [a for a in truth["annotations"] if a["image_id"] % 2 == scene]
        }
        figures.append(
            fs.evaluate(own, [r for r in results if r["image_id"] % 2 == scene]).stats[:2]
        )
    metrics = fs.report(truth, results).metrics
    found = [[metrics[name].low, metrics[name].high] for name in ("AP", "AP50")]
    np.testing.assert_allclose(
        found, np.transpose([np.min(figures, 0), np.max(figures, 0)]), atol=1e-12
    )


def frames(hits, misses, alarms, quiet):
    box = {"category_id": 1, "bbox": [0, 0, 10, 10]}
    truth = {"images": [{"id": i} for i in range(hits + misses + alarms + quiet)]}
    truth |= {
        "categories": [{"id": 1}],
        "annotations": [box | {"image_id": i} for i in range(hits + misses)],
    }
    flagged = [*range(hits), *range(hits + misses, hits + misses + alarms)]
    return truth, [box | {"image_id": i, "score": 0.9} for i in flagged]


def test_f1_both_ways_for_nemos_best_model():
    """DETR-sc in Table 6: FA 96.4, FPR 21, and a printed F1 of 88.7."""
    metrics = fs.report(*frames(241, 9, 21, 79), rounds=4000).metrics
    values = [100 * metrics[name].value for name in ("FA", "FPR", "F1_paper", "F1")]
    assert values == pytest.approx([96.4, 21, 88.7, 94.1], abs=0.05)
    spread = 1.96 * (0.21 * 0.79 / 100) ** 0.5
    assert metrics["FPR"][1:] == pytest.approx((0.21 - spread, 0.21 + spread), abs=0.01)


def test_a_paired_comparison_sees_what_separate_intervals_hide():
    truth, results = frames(60, 40, 0, 0)
    better = results + [results[0] | {"image_id": i} for i in range(60, 68)]
    report = fs.report(truth, results, against=better)
    assert report.metrics["FA"].high > 0.68
    gain = report.comparison.metrics["FA"]
    assert (gain.value, gain.low > 0) == (pytest.approx(0.08), True)
    assert fs.report(truth, results, against=results).comparison.metrics["AP"] == (0, 0, 0)
    assert np.isnan(report.metrics["FPR"].value)


def test_confusion_and_folding():
    truth, _ = frames(3, 0, 0, 1)
    truth["categories"] = [{"id": 1, "name": "low"}, {"id": 3, "name": "mid"}]
    rows = [(0, 1, 0.9), (1, 3, 0.8), (2, 1, 0.2), (3, 3, 0.7)]
    results = [
        {"image_id": i, "category_id": c, "bbox": [0, 0, 9, 9], "score": s} for i, c, s in rows
    ]
    report = fs.report(truth, results)
    assert report.confusion == [[1, 1, 1], [0, 0, 0], [0, 1, 0]]
    assert [(m.image, m.score) for m in report.misses + report.false_alarms] == [(2, 0.2), (3, 0.7)]
    assert fs.report(truth, results, configuration="sc").confusion == [[2, 1], [1, 0]]


def test_the_command_writes_json_and_a_page_in_which_names_stay_text(tmp_path, cli):
    truth, name = make_set(tmp_path), "<script>alert(1)<!--"
    (tmp_path / "train/0.jpg").rename(tmp_path / f"train/{name}.jpg")
    edit(
        truth,
        lambda c: (
            c["images"][0].update(file_name=f"{name}.jpg"),
            c["categories"][1].update(name=name),
        ),
    )
    write(
        tmp_path / "r.json", [{"image_id": 2, "category_id": 5, "bbox": [1, 1, 9, 9], "score": 0.8}]
    )
    result = cli(
        "eval", truth, "r.json", "--against", "r.json", "--json", "o.json", "--html", "o.html"
    )
    assert "4 images with boxes and 2 without" in result.out
    saved = json.loads((tmp_path / "o.json").read_text())
    assert (saved["version"], saved["metrics"]["FPR"]["value"], saved["coco"]["AP_large"]) == (
        1,
        0.5,
        None,
    )
    assert saved["false_alarms"] == [
        {"file": "2.jpg", "label": name, "xyxy": [1, 1, 10, 10], "score": 0.8}
    ]

    tags, links, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attrs: (
        tags.append(tag),
        links.extend(v for k, v in attrs if k in ("href", "src")),
    )
    parser.feed((tmp_path / "o.html").read_text())
    # Five mistakes, and a close-up of the small one.
    assert ("script" not in tags, tags.count("polyline"), len(links)) == (True, 7, 6)
    assert all(link.startswith("data:image/jpeg") for link in links)
    assert "<td>0.000</td>" in fs.evaluate(truth, [])._repr_html_()


def test_times_against_numpy(tmp_path):
    minutes = np.random.default_rng(0).integers(0, 15, 20).tolist()
    times = fs.time_to_detection([*minutes, None, None])
    assert (times.mean, times.deviation, times.median) == pytest.approx(
        (np.mean(minutes), np.std(minutes, ddof=1), np.median(minutes))
    )
    assert times.cdf == [(m, sum(t <= m for t in minutes) / 22) for m in sorted(set(minutes))]
    assert fs.time_to_detection([2, None], miss_minutes=40).mean == 21
    assert "not recorded" in str(times)
    assert "0 of 1" in fs.time_to_detection([None])._repr_html_()
    (tmp_path / "t.csv").write_text("Our fires\nfire;Minutes;false alarms\na;1,5;2\nb;nd;1\nc;;\n")
    times = fs.time_to_detection(tmp_path / "t.csv")
    assert (times.fires, times.false_alarms) == ([("a", 1.5, 2), ("b", None, 1)], 3)


def test_a_sequence_gives_its_time_beside_its_false_alarms(tmp_path, cli):
    for seconds, smoke in [(-120, True), (-60, False), (0, False), (180, True), (240, True)]:
        fs.write_image(
            tmp_path / f"fire/1465065600_{seconds:+06}.jpg", fs.render_scene(smoke=smoke)[0]
        )
    assert cli("eval", "--sequences", "fire", "--json", "t.json").status == 0
    assert json.loads((tmp_path / "t.json").read_text())["fires"] == [
        {"name": "fire", "minutes": 3, "false_alarms": 1}
    ]
    (tmp_path / "fire/1465065600_+00060.jpg").write_bytes(b"")
    assert "is empty" in cli("eval", "--sequences", "fire").err


def test_nemos_times(data, cli):
    out = cli(
        "eval", "--times", data / "smoke/nemo/time_to_detection.csv", "--column", "detr_sc"
    ).out
    for figure in ("93 of 95", "3.57 ± 4.14, median 2", "67.4% and 80.0%"):
        assert figure in out
