"""Stored replies, decisions and embeddings serve the inputs that they were made for."""

import hashlib
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from chat_mock import completion, read_rows, right, write_picture, write_rows

import firesight as fs
from firesight import scene

CAPTION = json.dumps({"caption": "A fire.", "key_indicators": []})


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def asked(server):
    numbers = sorted(request.number for request in server.requests)
    server.requests.clear()
    return numbers


def as_of_0_4(log):
    rows = read_rows(Path(log))
    write_rows(Path(log), [{k: v for k, v in row.items() if k != "digest"} for row in rows])


@pytest.mark.parametrize("old", [False, True])
def test_a_reply_belongs_to_the_bytes_of_its_picture(old, serve, questions):
    path, server = questions(4, 2), serve(right)
    scene.evaluate(path, server.model(), "run")
    assert asked(server) == [0, 1, 2, 3]
    if old:
        as_of_0_4("run/replies.jsonl")

    shutil.copytree("set", "other")
    write_picture("other/images/1.jpg", 9)
    assert scene.score("run", "other/questions.jsonl").inputs["image"].overall.unasked == 2
    server.reply = lambda request: "A"
    tally = scene.evaluate("other/questions.jsonl", server.model(), "run").inputs["image"].overall
    assert (asked(server), tally.correct, tally.wrong) == ([1, 3], 2, 2)
    assert scene.evaluate(path, server.model(), "run").inputs["image"].overall.correct == 4
    assert asked(server) == []

    write_picture("set/images/0.jpg", 8)
    scene.evaluate(path, server.model(), "run")
    assert asked(server) == [0, 2]


def test_a_renamed_picture_keeps_its_replies_and_a_missing_one_gets_none(serve, questions):
    path, server = questions(2, 1), serve(right)
    scene.evaluate(path, server.model(), "run")
    Path("set/images/0.jpg").rename("set/new.jpg")
    assert scene.score("run").inputs["image"].overall.correct == 2
    assert scene.evaluate(path, server.model(), "run").inputs["image"].overall.failed == 2
    write_rows(path, [row | {"image": "new.jpg"} for row in read_rows(path)])
    assert scene.evaluate(path, server.model(), "run").inputs["image"].overall.correct == 2
    assert asked(server) == [0, 1]


@pytest.mark.parametrize("old", [False, True])
def test_a_caption_belongs_to_the_bytes_of_its_picture(old, serve):
    for folder, seeds in {"photos": (0, 1), "others": (0, 2)}.items():
        for name, seed in zip("ab", seeds, strict=True):
            write_picture(f"{folder}/Forest/{name}.jpg", seed)
    server, settings = serve(lambda request: CAPTION), {"questions": 0, "filter": False}
    scene.generate("photos", server.model(), "made", **settings)
    if old:
        as_of_0_4("made/replies.jsonl")
    for _ in range(2):
        assert scene.generate("others", server.model(), "made", **settings).complete == 2
        assert len(server.requests) == 3


@pytest.mark.parametrize("old", [False, True])
def test_a_decision_belongs_to_the_question_that_was_seen(old, serve, questions):
    path, verifiers = questions(2, 2), [serve(lambda request: "D").model()] * 3
    sheet = scene.verify(path, verifiers, "checked").sheet
    lines = sheet.read_text().replace('",,', '",keep,').splitlines()
    sheet.write_text("\n".join(line.rpartition(",")[0] if old else line for line in lines))
    assert scene.apply_decisions("checked", "a.jsonl").kept == 2

    first, second = read_rows(path)
    write_rows(path, [first, second | {"question": "No. 1: what burns?"}])
    scene.verify(path, verifiers, "checked")
    review = scene.apply_decisions("checked", "b.jsonl")
    assert (review.kept, review.undecided) == (1, 1)
    with pytest.raises(fs.Error, match=r"line 3.*another question or picture"):
        scene.apply_decisions("checked", "c.jsonl", sheet)

    write_picture("set/images/0.jpg", 9)
    with pytest.raises(fs.Error, match=r"0\.jpg has changed since the vote"):
        scene.apply_decisions("checked", "c.jsonl")
    scene.verify(path, verifiers, "checked")
    assert scene.apply_decisions("checked", "c.jsonl").kept == (1 if old else 0)


class Constant(scene.Encoder):
    """Embeds everything as `value`."""

    value = 0

    def _embed_texts(self, texts):
        return np.full((len(texts), 1), self.value)


def test_an_encoder_is_known_by_its_bytes_and_keeps_the_rows_of_0_4():
    def embed(folder, value, **attributes):
        encoder = Constant(folder, cache="cache")
        vars(encoder).update(value=value, **attributes)
        return encoder.texts(["smoke"]).item()

    Path("model").mkdir()
    (config := Path("model/config.json")).write_text("one")
    before = config.stat()
    stamps = [(str(config.resolve()), before.st_size, before.st_mtime_ns)]
    assert embed("model", 1, _identity=hashlib.sha256(ascii(stamps).encode()).digest()) == 1
    assert embed("model", 2) == 1
    assert embed(shutil.copytree("model", "copy"), 3) == 1
    config.write_text("two")
    os.utime(config, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert embed("model", 4) == 4


def test_a_strangers_file_is_not_cut_off_as_a_torn_log(serve, questions):
    Path("run").mkdir()
    (log := Path("run/replies.jsonl")).write_text("my notes")
    with pytest.raises(fs.UsageError, match="no log of replies"):
        scene.evaluate(questions(), serve(right).model(), "run")
    assert log.read_text() == "my notes"


def test_an_answer_is_found_wherever_the_server_files_the_thinking(serve, questions):
    def text(words, kind="text"):
        return {"type": kind, "text": words}

    doubt = "The answer is Z, or the answer is A. No, wait."
    forms = [
        lambda letter: completion("", reasoning_content=letter),
        lambda letter: completion(None, reasoning=f"{doubt}</think>{letter}"),
        lambda letter: completion("\n", reasoning_details=[text(letter, "reasoning.text")]),
        lambda letter: completion([{"type": "thinking", "thinking": [text(letter)]}]),
        lambda letter: completion([text(doubt, "reasoning"), text(letter)]),
        lambda letter: completion(letter, reasoning_content=doubt),
        lambda letter: f"[THINK]{doubt}[/THINK]{letter}",
    ]
    server = serve(lambda request: forms[request.number](right(request)))
    scores = scene.evaluate(questions(len(forms)), server.model(retries=0), "run")
    assert scores.inputs["image"].overall.correct == len(forms)


def test_generate_reads_what_is_filed_as_reasoning_and_skips_nothing_that_was_cut_off(serve):
    def reply(request):
        if "Candle" in request.text:
            return completion("", "length", reasoning="Let me look")
        return completion("", reasoning="Yes" if "Does this" in request.text else CAPTION)

    for name in ("Forest", "Candle"):
        write_picture(f"photos/{name}/a.jpg", 0)
    made = scene.generate("photos", serve(reply).model(), "made", questions=0)
    assert (made.complete, made.unclear, made.failed) == (1, 0, 1)
    assert "raise max_tokens" in made.failure
