import json
import shutil

import numpy as np
import pytest
from chat_mock import OPTIONS, question_rows, read_rows, right, write_rows
from scipy import stats

import firesight as fs
from firesight import scene


def answering(correct):
    """Right where `correct` is, by the question's number."""
    return lambda request: "ABCD"[(request.number + (not correct[request.number])) % 4]


def test_the_built_in_names():
    assert (len(scene.SCENARIOS), len(set(scene.SCENARIOS.values())), len(scene.DIMENSIONS)) == (
        20,
        5,
        10,
    )


def test_scores_agree_with_numpy_and_scipy(serve, questions, tmp_path):
    images, draw = 60, np.random.default_rng(0)
    path = questions(images * 9, images)
    *rows, last = read_rows(path)
    write_rows(path, [*rows, last | {"scenario": last["scenario"].upper()}])
    skill = draw.beta(2, 1, images)
    first, second = (draw.random((9, images)) < skill + gain for gain in (0, 0.15))
    a, b = (
        scene.evaluate(
            path, serve(answering(correct.ravel())).model(), tmp_path / name, inputs="question"
        )
        for name, correct in {"a": first, "b": second}.items()
    )
    scores = a.inputs["question"]
    accuracies = {name: tally.accuracy.value for name, tally in scores.scenarios.items()}
    places = {"Volcano": 2, "Forest": 0, "Candle": 1, "Bonfire": 3}
    assert list(accuracies.items()) == [(name, first[:, i::4].mean()) for name, i in places.items()]
    assert list(scores.groups) == ["Natural Phenomena", "Civil Controlled Scenes", "Other"]
    assert scores.groups["Natural Phenomena"].correct == first[:, ::2].sum()
    assert [tally.correct for tally in scores.dimensions.values()] == [
        first[i::3].sum() for i in range(3)
    ]
    by_image = [first[i::3].mean(0) for i in range(3)]
    np.testing.assert_allclose(scores.associations, np.corrcoef(by_image))

    resampled = stats.bootstrap([first.mean(0)], np.mean, rng=0).confidence_interval
    assert scores.overall.accuracy == pytest.approx((first.mean(), *resampled), abs=0.006)
    by_question = stats.binomtest(int(first.sum()), first.size).proportion_ci()
    assert np.ptp(scores.overall.accuracy) > 1.4 * np.ptp(by_question)
    paired = stats.ttest_rel(second.mean(0), first.mean(0)).confidence_interval()
    gain = (second.mean() - first.mean(), *paired)
    assert scene.compare(a, b)["question"].accuracy == pytest.approx(gain, abs=1e-5)


def test_intervals_cover_the_truth_with_few_unequal_images(serve, tmp_path):
    """300 scenarios are 300 trials, each of 8 images with 1 to 5 questions."""
    draw = np.random.default_rng(1)
    images = np.repeat(np.arange(2400), draw.integers(1, 6, 2400))
    correct = draw.random(len(images)) < draw.beta(2.4, 0.6, 2400)[images]
    rows = [
        {
            "image": f"{i}.jpg",
            "scenario": f"trial {i // 8}",
            "question": "?",
            "options": OPTIONS,
            "answer": "A",
        }
        for i in images
    ]
    path, run = write_rows(tmp_path / "q.jsonl", rows[:1]), tmp_path / "run"
    scene.evaluate(path, serve(lambda request: "A").model(), run, inputs="question")
    header, reply = read_rows(run / "replies.jsonl")
    replies = [reply | {"id": n, "text": "BA"[int(good)]} for n, good in enumerate(correct)]
    write_rows(run / "replies.jsonl", [header, *replies, *replies[:50]])
    scores = scene.score(run, write_rows(path, rows)).inputs["question"]
    assert scores.overall.correct == correct.sum()
    covered = [
        tally.accuracy.low <= 0.8 <= tally.accuracy.high for tally in scores.scenarios.values()
    ]
    assert 0.93 <= np.mean(covered) < 1


def test_the_four_ablations(serve, questions, cli):
    def reply(request):
        knows = 2 * bool(request.image_url) + ("\n\nScenario: " in request.text)
        return right(request) if request.number < 3 * knows else "Z"

    server = serve(reply)
    result = cli(*server.command("eval", questions()), "--ablations")
    assert (result.status, result.err) == (0, "")
    correct = {name: each.overall.correct for name, each in scene.score("run").inputs.items()}
    assert correct == {"question": 0, "scenario": 3, "image": 6, "both": 9}
    assert any("Scenario: Candle\nQuestion: No. 1:" in request.text for request in server.requests)


def test_rotation_shows_a_model_that_likes_one_letter(serve, questions, tmp_path):
    path = questions()
    fair, biased = (
        scene.evaluate(path, serve(reply).model(), tmp_path / name, rotate=True).inputs["image"]
        for name, reply in {"fair": right, "biased": lambda request: "A"}.items()
    )
    assert [each.value for each in fair.rotations[1:4]] == [1, 1, 1]
    assert fair.rotations.letters == [0.25] * 4
    assert [each.value for each in biased.rotations[1:4]] == [0.25, 0, 0]
    assert (biased.rotations.letters, biased.overall.correct) == ([1, 0, 0, 0], 3)


def test_rescoring_sends_nothing_and_resuming_only_what_changed(serve, questions, cli, tmp_path):
    path, server = questions(), serve(lambda request: "(A)")
    assert scene.evaluate(path, server.model(), "run").inputs["image"].overall[1:4] == (0, 3, 9)
    server.requests.clear()
    rows = [row | {"answer": "A"} for row in question_rows(12, 4)]
    assert (
        cli(
            "scene",
            "score",
            "run",
            "--questions",
            write_rows(tmp_path / "fixed.jsonl", rows),
            "--jsonl",
            "s.jsonl",
        ).status
        == 0
    )
    (stored,) = read_rows(tmp_path / "s.jsonl")
    assert (stored["version"], stored["inputs"]["image"]["overall"]["correct"]) == (1, 12)
    assert cli("scene", "score", "run", "--html", "run/replies.jsonl").status == 2
    assert server.requests == []

    rows[5]["options"] = ["Cloud", "Fog"]
    write_rows(path, rows)
    assert scene.score("run").inputs["image"].overall.unasked == 1
    assert scene.evaluate(path, server.model(), "run").inputs["image"].overall.correct == 12
    assert [request.number for request in server.requests] == [5]
    for other in (server.model("other"), server.model(temperature=1)):
        with pytest.raises(fs.UsageError, match="holds replies of mock"):
            scene.evaluate(path, other, "run")

    for name in ("run", "set"):
        shutil.move(name, tmp_path / "moved" / name)
    assert scene.score("moved/run").inputs["image"].overall.correct == 12


def test_an_unreadable_picture_fails_its_questions_alone(serve, questions, tmp_path):
    path, server = questions(), serve(right)
    (path.parent / "images/1.jpg").write_text("no picture")
    scores = scene.evaluate(path, server.model(), tmp_path / "run", inputs=["image", "question"])
    assert [(each.overall.correct, each.overall.failed) for each in scores.inputs.values()] == [
        (12, 0),
        (9, 3),
    ]
    assert "1.jpg: not a JPEG" in scores.failure


def test_the_report_compares_models_and_keeps_text_as_text(serve, questions, cli, tmp_path):
    path, markup = questions(24, 8), "<script>alert(1)</script>\x1b[2J"
    rows = [row | {"scenario": markup, "group": markup} for row in read_rows(path)]
    write_rows(path, [*rows[:-1], rows[-1] | {"dimension": markup}])
    for run, name, reply in [("a", markup, lambda request: "A"), ("b", "good", right)]:
        scene.evaluate(path, serve(reply).model(name), run, inputs=["image", "both"], rotate=True)
    result = cli("scene", "score", "a", "b", "--html", "both.html")
    page = (tmp_path / "both.html").read_text()
    assert ("<script" in page, "\x1b" in result.out + result.err) == (False, False)
    for part in (
        "Ablations",
        "Points gained",
        "<td>75.0 (",
        "<td>100.0 (",
        "Associations",
        "rotated",
    ):
        assert part in page
    assert "the server calls its model mock" in result.err
    assert json.loads(scene.score("a").json)["model"] == markup
