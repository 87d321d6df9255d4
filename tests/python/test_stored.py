"""Files that earlier releases stored, from tests/stored. Each must go on opening."""

import csv
import importlib.util
import json
import lzma
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from camera_mocks import FIRE, until, watching

import firesight as fs
from firesight import scene

STORED = Path(__file__).parents[1] / "stored"
_spec = importlib.util.spec_from_file_location("stored_write", STORED / "write.py")
made = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(made)


@pytest.fixture(autouse=True, params=sorted(path.name for path in STORED.glob("*.*.*")))
def release(request, tmp_path, monkeypatch):
    """Works in a copy of the release's files, beside the input that they were made from."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("signal.signal", lambda *_: None)
    shutil.copytree(STORED / request.param, ".", dirs_exist_ok=True)
    made.write_inputs()
    return STORED / request.param


def unpacked(name):
    Path(name).write_bytes(lzma.decompress(Path(f"{name}.xz").read_bytes()))
    return name


def test_a_model_gives_the_scores_that_it_gave():
    model = fs.Model.load(unpacked("model.safetensors"))
    assert (model.class_names, model.category_ids, model.threshold) == (["smoke"], [5], 0.25)
    assert (model.architecture.channels, model.calibrated) == (8, True)
    scores = json.loads(Path("model-scores.json").read_text())
    assert len(scores) == 3
    assert made.best_scores(model) == pytest.approx(scores, rel=1e-4)


def test_an_interrupted_run_resumes(release):
    unpacked("training/last.safetensors")
    result = fs.train(
        "labels.json", "training", start=unpacked("model.safetensors"), **made.TRAINING
    )
    assert (result.resumed_at, result.steps) == (2, 4 if release.name == "0.3.0" else 3)
    assert fs.load_detector("training").class_names == ["smoke"]


def test_an_svdd():
    ball = fs.Svdd.load("svdd.safetensors")
    assert ball.radius == pytest.approx(np.sqrt((1 - np.exp(-1)) / 2), abs=1e-6)
    middle = (1 + np.exp(-1)) / 2 - np.exp(-0.25)
    assert ball.decision([[1, 0], [2, 0]]) == pytest.approx([middle, 0], abs=1e-6)


def test_a_flame_model():
    flame = fs.FlameDetector.load(unpacked("flame.safetensors"))
    assert flame.find(made.frame(3)).regions.xyxy.tolist() == [list(FIRE)]
    assert not flame.mask(made.frame(3, fire=False)).any()


def test_a_pickled_detector_and_its_results(release):
    if release.name == "0.3.0":
        pytest.skip("none was kept from that release")
    flame, flames, (found,) = pickle.loads(Path(unpacked("flame.pickle")).read_bytes())
    for each in flame.detect(made.frame(3)), flames.regions, found:
        assert each.xyxy.tolist() == [list(FIRE)]


def test_a_store_sends_its_alert_and_goes_on_with_its_event(site):
    unpacked("store/alerts.sqlite")
    (start,) = fs.read_messages("store")
    assert (start.kind, start.camera, start.time) == ("start", "ridge", "2023-11-14T22:14:20Z")
    assert start.fields["event"]["xyxy"] == list(FIRE)
    assert [fs.read_image(jpeg).shape for jpeg in start.stills.values()] == [(120, 160, 3)] * 2
    made.write_minutes(range(4, 8))
    with watching(made.cameras(webhook=site.webhook)) as watcher:
        until(lambda: site.kinds() == ["start", "update"])
        assert watcher.status().cameras["ridge"].searched <= 4
    assert {message["event"]["id"] for message in site.received} == {start.fields["event"]["id"]}
    assert site.received[1]["event"]["bearing"] == start.fields["event"]["bearing"] == 82.87


def test_a_saved_replay():
    run = fs.replay("replay.json")
    assert (run.minutes_to_alert, run.false_alerts, run.sequences[0].alerts[0].xyxy) == (1, 0, FIRE)


def test_a_benchmarks_cell_is_not_trained_again(release, monkeypatch):
    monkeypatch.setattr("firesight.grid.train", None)
    fs.benchmark("labels.json", "labels.json", "grid", sequences=["fire"], **made.GRID)
    assert_kept(read(release / "grid/benchmark.json"), read(Path("grid/benchmark.json")))


def test_a_yolo_folder_gets_its_ids_back():
    Path("yolo/labels/train").mkdir(parents=True)
    Path("yolo/labels/train/c_FR-8.txt").write_text("0 0.5 0.5 0.25 0.5\n")
    Path("yolo/classes.txt").write_text("smoke\n")
    fs.save_dataset(fs.load_dataset("yolo"), "back.json")
    (box,) = read(Path("back.json"))["annotations"]
    assert (box["image_id"], box["category_id"], box["bbox"]) == (8, 5, [60, 30, 40, 60])


def test_the_embedding_cache(monkeypatch):
    monkeypatch.setattr(made.Lengths, "_embed_texts", None)
    rows = made.Lengths("any", cache="embeddings.sqlite").texts(["smoke", "fog"])
    assert rows.tolist() == [[5, 0.5], [3, 0.5]]


def test_logs_of_replies_are_scored_and_not_asked_again():
    (question,) = scene.read_questions("made/questions.jsonl")
    assert (question.scenario, question.options[question.answer]) == ("Forest", "Fire")
    with made.chat_server() as server:
        tally = scene.evaluate("questions.jsonl", server.model("a"), "run").inputs["image"].overall
        written = scene.generate("photos", server.model("a"), "made", questions=1)
    assert server.requests == []
    assert (tally.correct, tally.wrong, written.complete, written.irrelevant) == (7, 1, 1, 1)


def test_votes_and_their_sheet():
    sheet = Path("checked/flagged.csv")
    sheet.write_bytes(sheet.read_bytes().replace(b'"#1",,', b'"#1",A,'))
    review = scene.apply_decisions("checked", "reviewed.jsonl")
    assert (review.agreed, review.relabelled) == (7, 1)
    answers = [question.answer for question in scene.read_questions("reviewed.jsonl")]
    assert answers == [0, 0, 2, 3, 0, 1, 2, 3]


def read(path):
    text = path.read_text()
    if path.suffix == ".csv":
        return list(csv.DictReader(text.splitlines()))
    return json.loads(text) if path.suffix == ".json" else [*map(json.loads, text.splitlines())]


def assert_kept(old, new, where=""):
    """Fields may be added, and an error may be worded anew."""
    if isinstance(old, dict):
        for key in old:
            if key != "error":
                assert_kept(old[key], new[key], f"{where}/{key}")
        assert bool(old.get("error")) == bool(new.get("error")), where
    elif isinstance(old, list):
        for index, pair in enumerate(zip(old, new, strict=True)):
            assert_kept(*pair, f"{where}/{index}")
    else:
        assert new == pytest.approx(old), where


def test_reports_keep_each_field_and_its_meaning(release, monkeypatch):
    Path("anew").mkdir()
    monkeypatch.chdir("anew")
    made.write_inputs()
    made.write_reports()
    for name in made.REPORTS:
        assert_kept(read(release / name), read(Path(name)), name)
