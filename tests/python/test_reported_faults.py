"""Faults that users have reported of other tools, each with its smallest trigger.

Those that a feature's own tests cover are listed in docs/testing.md.
"""

import json
import subprocess
import time

import numpy as np
import pytest
from camera_mocks import RedSquares, toml, until, view, watching
from test_evaluation import tiny
from test_train import QUICK, edit, make_set, narrow
from test_watch import states, write_frames

import firesight as fs


def test_class_ids_with_gaps_are_mapped_and_stored(tmp_path):
    def densities(content):
        content["categories"] = [{"id": i, "name": f"density {i}"} for i in (5, 1, 3)]
        for i, box in enumerate(content["annotations"]):
            box["category_id"] = [1, 3, 5][i % 3]

    edit(labels := make_set(tmp_path), densities)
    result = fs.train(labels, tmp_path / "run", val=labels, **QUICK | {"epochs": 0.1})
    model = fs.Model.load(result.best)
    assert model.category_ids == [1, 3, 5]
    assert model.class_names == ["density 1", "density 3", "density 5"]


@pytest.mark.parametrize("form", ["light", "faster-rcnn", "detr-smoke"])
def test_stand_in_boxes_on_negatives_are_left_out(tmp_path, form):
    stand_ins = [{"image_id": i, "category_id": 0, "bbox": [0, 0, 0, 0]} for i in (2, 5)]
    labels, val = make_set(tmp_path), make_set(tmp_path, "val", [6])
    edit(labels, lambda content: content["annotations"].extend(stand_ins))
    settings = QUICK | {"epochs": 1, "architecture": narrow(form)}
    result = fs.train(labels, tmp_path / "run", val=val, **settings)
    assert result.flat_boxes == 2
    assert np.isfinite(result.history[0].loss)


def test_the_headline_ap_uses_the_last_limit():
    misses = [{"bbox": [100 + i, 100, 5, 5], "score": 0.9} for i in range(199)]
    rows = [*misses, {"bbox": [1, 2, 30, 40], "score": 0.5}]
    rows = [row | {"image_id": 1, "category_id": 3} for row in rows]
    assert fs.evaluate(tiny(), rows).stats[0] == 0
    wide = fs.evaluate(tiny(), rows, max_detections=(1, 10, 300))
    assert wide.stats[0] == pytest.approx(1 / 200)
    assert list(wide.max_detections) == [1, 10, 300]


def test_a_file_without_info_is_read_and_gets_one(tmp_path):
    assert "info" not in tiny()
    fs.save_dataset(tiny(), tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text())["info"] == {}


def test_a_small_nu_keeps_near_points_inside():
    points = [[1, 2, 3], [1.1, 2, 3], [1, 2.1, 3]]
    assert (fs.Svdd.fit(points, nu=0.02).decision(points) <= 0).all()


def test_the_default_nu_keeps_nine_in_ten_and_the_model_owns_its_vectors():
    points = np.random.default_rng(0).normal(size=(500, 3))
    kept = points.copy()
    svdd = fs.Svdd.fit(points)
    points[:] = np.nan
    assert (svdd.decision(kept) <= 0).mean() >= 0.9
    np.testing.assert_array_equal(svdd.decision(kept), fs.Svdd.fit(kept).decision(kept))


def test_a_variable_rate_clip_has_its_own_times(detect):
    film = "-f lavfi -i testsrc=s=64x48:r=10:d=0.6 -vf setpts=N*N/TB -fps_mode vfr -c:v ffv1 v.mkv"
    subprocess.run(["ffmpeg", "-v", "error", *film.split()], check=True)
    assert [row["seconds"] for row in detect("v.mkv").rows] == [0, 1, 4, 9, 16, 25]


def poses(site, **aims):
    for seed, name in enumerate(aims):
        site.views[name] = seed
    return [site.camera(name, **aim) for name, aim in aims.items()]


def test_a_stuck_turret_is_flagged_and_gives_no_bearing(site, tmp_path):
    aims = {
        str(heading): {"heading": heading, "field_of_view": 90} for heading in (0, 90, 180, 270)
    }
    cameras = poses(site, **aims, other={})
    site.views |= dict.fromkeys(aims, 0)
    config = toml(tmp_path / "c.toml", cameras, blind_seconds=0, webhook=site.webhook)
    with watching(config) as watcher:
        until(lambda: states(watcher) == dict.fromkeys(aims, "frozen") | {"other": "clear"})
        assert "is the turret stuck" in watcher.status().cameras["90"].cause
        until(lambda: set(aims) <= {m["camera"] for m in site.received if m["kind"] == "blind"})
        site.modes |= dict.fromkeys(aims, "fire")
        until(lambda: site.kinds().count("start") == 4)
        assert {m["event"]["bearing"] for m in site.received if m["kind"] == "start"} == {None}
        poses(site, **aims)
        until(lambda: "frozen" not in states(watcher).values())


def test_without_headings_a_turret_is_stuck_once_its_poses_become_alike(site, tmp_path):
    cameras = [*poses(site, a={}, b={}), site.camera("second lens of a", path="a")]
    with watching(toml(tmp_path / "c.toml", cameras)) as watcher:
        until(lambda: all(each.searched > 5 for each in watcher.status().cameras.values()))
        assert set(states(watcher).values()) == {"clear"}
        site.views["b"] = site.views["a"]
        until(lambda: states(watcher)["b"] == "frozen")


def test_light_is_judged_for_each_camera_and_times_are_utc(tmp_path, monkeypatch):
    write_frames(tmp_path / "dark", [view(i) // 8 for i in range(4)])
    write_frames(tmp_path / "lit", [view(i, fire=True) for i in range(4)])
    cameras = [{"name": name, "source": name} for name in ("dark", "lit")]
    try:
        with monkeypatch.context() as patch:
            patch.setenv("TZ", "XXX-13")
            time.tzset()
            config = toml(tmp_path / "c.toml", cameras, interval_seconds=5)
            with watching(config, RedSquares()) as watcher:
                until(lambda: states(watcher) == {"dark": "night", "lit": "smoke"})
    finally:
        time.tzset()
    assert fs.read_messages(watcher.store)[0].time == "2023-11-14T22:14:20Z"


def dawn(frames, folder):
    """Grey and grainy night, from which the colours and the light come up over the frames."""
    for minute, frame in enumerate(frames):
        light = np.clip(1.5 * minute / len(frames) - 0.25, 0, 1)
        grey = frame.mean(2, keepdims=True)
        pixels = (grey + (frame - grey) * (light > 0.3)) * (0.15 + 0.85 * light)
        pixels += np.random.default_rng(minute).normal(0, 4 - 3 * light, grey.shape)
        pixels = pixels.clip(0, 255).astype(np.uint8)
        fs.write_image(folder / f"{1_700_000_000 + 60 * minute}.jpg", pixels)
    return folder


def test_daybreak_raises_no_alert(tmp_path, detector):
    frames = [fs.render_scene(320, 240, smoke=False)[0]] * 24
    run = fs.replay(dawn(frames, tmp_path / "dawn"), detector)
    run.save(tmp_path / "run.json")
    (recording,) = json.loads((tmp_path / "run.json").read_text())["recordings"]
    assert [recording["frames"][i]["sight"] for i in (0, -1)] == ["night", "day"]
    assert run.false_alerts == 0
