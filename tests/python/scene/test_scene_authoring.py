import collections
import csv
import json
import re

import pytest
from chat_mock import Http, completion, read_rows, right, write_picture, write_rows

import firesight as fs
from firesight import scene


def entry(number, **changes):
    question = {"dimension": "Classification", "question": f"No. {number}?"}
    return question | {"options": ["Fire", "Smoke", "Steam"], "answer": "A"} | changes


def annotation(*entries):
    return json.dumps({"caption": "A fire.", "key_indicators": ["flames"], "questions": entries})


def scenario_of(request):
    return re.search(r'scenario "(.*?)"', request.text)[1]


def is_filter(request):
    return "Does this picture show" in request.text


def test_generate_keeps_what_is_valid_and_resumes(serve, cli, tmp_path):
    whole = annotation(entry(1), entry(2, answer="None of the above"))
    replies = {
        "Forest": f"<think>{{}}</think>Here it is:\n```json\n{whole}\n```",
        "cut": completion(whole[:-30], "length"),
        "caption": '{"caption": "A fire.", "questions": [{"dimen',
        "invalid": annotation(
            entry(1, answer="F"), entry(2, options=["x", "X", "y"]), entry(3, dimension="Smell"),
            entry(4, options=None), entry(5), entry(5),
        ),
        "four": annotation(
            entry(1, options=["A. Ash", "B. Fog", "C. Dust", "D. Fire"], answer="D"),
            entry(2, options=["A) Fog", "B) Fire", "C) Ash", "D) None of the above."], answer="B"),
        ),
        "prose": "It is a fire.",
        "refused": Http(400, "too large"),
    }  # fmt: skip
    verdicts = {"cat": "B. No", "blur": "Hard to say."}
    for name in [*replies, *verdicts]:
        write_picture(tmp_path / "photos" / name / "a.jpg", 0)
    server = serve(
        lambda r: verdicts.get(scenario_of(r), "Yes") if is_filter(r) else replies[scenario_of(r)]
    )
    command = server.command("generate", "photos", "made")
    command += ["--questions", 2, "--guidance", "cut", "Count the stumps."]
    result = cli(*command)
    assert result.status == 1
    assert "2 complete, 3 partial, 1 irrelevant, 1 unclear, 2 failed" in result.out
    sent = {scenario_of(r): r for r in server.requests if not is_filter(r)}
    assert sent.keys() == replies.keys()
    assert "crown fire" in sent["Forest"].text
    assert "Count the stumps." in sent["cut"].text
    schema = sent["Forest"].body["response_format"]["json_schema"]["schema"]
    assert (
        schema["required"]
        == list(schema["properties"])
        == ["caption", "key_indicators", "questions"]
    )

    captions = {row["scenario"]: row for row in read_rows(tmp_path / "made/captions.jsonl")}
    counts = {name: row["questions"] for name, row in captions.items()}
    assert counts == {"Forest": 2, "cut": 1, "caption": 0, "invalid": 1, "four": 2}
    assert {row["caption"] for row in captions.values()} == {"A fire."}
    assert "question 1" in captions["invalid"]["problem"]
    made = scene.read_questions("made/questions.jsonl")
    assert [q.options[q.answer] for q in made] == ["Fire", "None of the above", *["Fire"] * 4]
    assert all(q.options[3:] == ["None of the above"] and q.image.is_file() for q in made)
    skipped = {row["scenario"]: row["reason"] for row in read_rows(tmp_path / "made/skipped.jsonl")}
    assert (skipped["cat"], skipped["refused"]) == ("irrelevant", "failed: HTTP 400: too large")

    server.requests.clear()
    replies |= {"prose": whole, "refused": whole}
    assert cli(*command).status == 0
    assert sorted(map(scenario_of, server.requests)) == ["prose", "refused"]
    assert len(scene.read_questions("made/questions.jsonl")) == 10


def test_a_reply_cut_anywhere_gives_a_start_of_the_whole(serve, tmp_path):
    whole = annotation(entry(1), entry(2))
    cuts = range(0, len(whole), 7)
    for cut in cuts:
        write_picture(tmp_path / "photos" / f"cut{cut}" / "a.jpg", 0)
    server = serve(lambda request: whole[: int(scenario_of(request)[3:])])
    scene.generate(
        tmp_path / "photos",
        server.model(),
        tmp_path / "made",
        questions=2,
        filter=False,
        schema=False,
    )
    found = {
        row["scenario"]: row["questions"] for row in read_rows(tmp_path / "made/captions.jsonl")
    }
    assert found == {
        f"cut{cut}": whole[:cut].count("}") for cut in cuts if '"A fire."' in whole[:cut]
    }
    assert not any("response_format" in request.body for request in server.requests)


def test_generated_answers_spread_over_the_letters(serve, tmp_path):
    for number in range(6):
        write_picture(tmp_path / "photos" / f"{number}.jpg", 0)
    model = serve(lambda r: "A" if is_filter(r) else annotation(*map(entry, range(20)))).model()
    with pytest.raises(fs.UsageError, match="named for its scenario"):
        scene.generate(tmp_path / "photos", model, tmp_path / "made")
    assert (
        scene.generate(tmp_path / "photos", model, tmp_path / "made", scenario="Torch").complete
        == 6
    )
    letters = collections.Counter(
        row["answer"] for row in read_rows(tmp_path / "made/questions.jsonl")
    )
    assert all(letters[letter] > 25 for letter in "ABC")


@pytest.fixture
def verified(serve, questions, cli):
    """Questions 1 to 5 are flagged."""
    odd = {1: "BBA", 2: "DDC", 3: "ABD", 4: ["A", "A", "no idea"], 5: ["B", "B", Http(400)]}
    path = questions(8)
    rows = read_rows(path)
    rows[1] |= {"id": "=1+1", "question": 'No. 1: é, "x"\n=cmd'}
    rows[2] |= {"id": "007"}
    write_rows(path, rows)
    server = serve(lambda r: odd[r.number][int(r.body["model"])] if r.number in odd else right(r))

    def run():
        return cli(
            "scene",
            "verify",
            path,
            "--endpoint",
            server.url,
            "--model",
            0,
            1,
            2,
            "--out",
            "checked",
        )

    return run, odd, server


def sheet_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def decide(path, decisions, **dialect):
    rows = sheet_rows(path)
    with path.open("w", encoding="cp1252", newline="") as file:
        sheet = csv.DictWriter(file, [*rows[0], "notes"], **dialect)
        sheet.writeheader()
        sheet.writerows(row | {"decision": word} for row, word in zip(rows, decisions, strict=True))


def test_votes_flag_and_never_relabel(verified, cli, tmp_path):
    run, odd, server = verified
    assert run().status == 1
    sheet = tmp_path / "checked/flagged.csv"
    assert [
        (row["id"], row["reason"], row["answer"], row["votes"]) for row in sheet_rows(sheet)
    ] == [
        ("#=1+1", "disputed", "B", "B B A"),
        ("#007", "outvoted", "C", "D D C"),
        ("#3", "split", "D", "A B D"),
        ("#4", "disputed", "A", "A A invalid"),
        ("#5", "unanswered", "B", "B B failed"),
    ]
    assert [q.id for q in scene.read_questions("checked/agreed.jsonl")] == ["0", "6", "7"]
    assert [q.answer for q in scene.read_questions("checked/votes.jsonl")] == [0, 1, 2, 3] * 2
    assert scene.apply_decisions("checked", "none.jsonl") == (3, 0, 0, 0, 5)

    decide(sheet, ["Keep ", "d", "DROP", "", ""], delimiter=";")
    decided = sheet.read_bytes()
    del odd[5]
    server.requests.clear()
    assert (run().status, len(server.requests), sheet.read_bytes()) == (0, 1, decided)
    assert len(sheet_rows(tmp_path / "checked/flagged-2.csv")) == 4
    result = cli("scene", "review", "checked", "--out", "final/questions.jsonl")
    assert "4 agreed, 1 kept, 1 relabelled, 1 dropped, 1 undecided" in result.out
    final = scene.read_questions("final/questions.jsonl")
    assert {q.id: q.answer for q in final} == {"0": 0, "=1+1": 1, "007": 3, "5": 1, "6": 2, "7": 3}
    assert all(question.image.is_file() for question in final)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("#3,E", "letter from A to D"),
        ("#9,keep", "no question has"),
        ("#4,drop", "decided otherwise"),
    ],
)
def test_a_bad_decision_is_named(line, cause, verified, tmp_path):
    verified[0]()
    (tmp_path / "mine.csv").write_text(f"id,decision\n#4,keep\n{line}\n")
    with pytest.raises(fs.Error, match=rf"mine\.csv: line 3: .*{cause}"):
        scene.apply_decisions("checked", "out.jsonl", "mine.csv")
    assert not (tmp_path / "out.jsonl").exists()


def test_each_verifier_gets_its_own_key(serve, questions, cli, monkeypatch):
    monkeypatch.setenv("FIRESIGHT_API_KEY", "first-key")
    servers = [serve(right) for _ in range(3)]
    command = ["scene", "verify", questions(), "--out", "checked", "--model", "a", "b", "c"]
    command += ["--endpoint", *(server.url for server in servers)]
    assert "several endpoints" in cli(*command).err
    assert cli(*command, "--key-env", "FIRESIGHT_API_KEY", "", "").status == 0
    keys = [{request.headers["Authorization"] for request in server.requests} for server in servers]
    assert keys == [{"Bearer first-key"}, {None}, {None}]


def test_the_last_verifiers_wrong_key_shows_before_the_first_has_run(serve, questions, tmp_path):
    good, bad = serve(right), serve(lambda request: Http(401))
    with pytest.raises(fs.Error, match="wants a key"):
        scene.verify(questions(40, 20), [good.model(), good.model(), bad.model()], tmp_path / "out")
    assert len(good.requests) == 4
