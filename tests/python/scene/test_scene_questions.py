import io
import json
import random

import pytest
from chat_mock import OPTIONS, read_rows, write_rows
from PIL import Image

import firesight as fs
from firesight import scene

ROW = {"image": "images/a.jpg", "question": "What is visible?", "options": OPTIONS, "answer": "B"}


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"answer": "B. Smoke"},
        {"answer": " b"},
        {"answer": "(B)"},
        {"answer": "smoke"},
        {"options": ["Fire", "Smoke", "Both", "Neither"]},
        {"options": ["a) Fire", "b) Smoke", "c) Both", "d) Neither"]},
        {"options": {"A": "Fire", "B": "Smoke", "C": "Both", "D": "Neither"}},
        {"image": ".\\images\\a.jpg"},
        {"id": 0, "scenario": None, "note": [1]},
    ],
)
def test_ways_of_writing_a_question(change, tmp_path):
    (question,) = scene.read_questions(write_rows(tmp_path / "q.jsonl", [ROW | change]))
    assert (question.id, question.image) == ("0", tmp_path / "images/a.jpg")
    assert (question.options, question.answer) == (["Fire", "Smoke", "Both", "Neither"], 1)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_line_ends_and_blank_lines(end, tmp_path):
    path, line = tmp_path / "q.jsonl", json.dumps(ROW)
    path.write_bytes(("\ufeff" + end.join([line, "", " "] * 999 + [line])).encode())
    assert [question.id for question in scene.read_questions(path)] == list(map(str, range(1000)))
    path.write_bytes(end.join([line, ""] * 999 + [line[:-5]]).encode())
    with pytest.raises(fs.Error, match=r"q\.jsonl: line 1999: column"):
        scene.read_questions(path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"answer": "E"}, "none of the options"),
        ({"answer": 1}, "must be a letter"),
        ({"answer": "A. Smoke"}, "letter A but the text of B"),
        ({"answer": None}, "missing"),
        ({"options": ["A. Fire"]}, "2 to 10 options"),
        ({"options": "A, B"}, "must be a list"),
        ({"options": ["B. Smoke", "A. Fire"]}, "in order"),
        ({"options": ["A.", "B. Smoke"]}, "A is empty"),
        ({"image": "https://127.0.0.1/a.jpg"}, "not a URL"),
        ({"question": ["?"]}, "must be text"),
        ({"id": "0"}, 'has the id "0" too'),
        ({"version": 2}, "format version is 2"),
    ],
)
def test_a_bad_question_is_named(change, cause, tmp_path):
    with pytest.raises(fs.Error, match=rf"q\.jsonl: line 2: .*{cause}"):
        scene.read_questions(write_rows(tmp_path / "q.jsonl", [ROW, ROW | change]))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no questions"),
        (json.dumps([ROW], indent=1).encode(), "JSON Lines"),
        (json.dumps(ROW).encode("utf-16"), "UTF-16"),
        (b"x" * (17 << 20), "16 MiB"),
    ],
    ids=["empty", "array", "utf-16", "long"],
)
def test_a_bad_file_is_named(content, cause, tmp_path):
    (tmp_path / "q.jsonl").write_bytes(content)
    with pytest.raises(fs.Error, match=rf"q\.jsonl: .*{cause}"):
        scene.read_questions(tmp_path / "q.jsonl")


def test_a_prompt_with_the_scenario_needs_one(tmp_path):
    model = scene.connect("http://127.0.0.1:1", "mock")
    with pytest.raises(fs.UsageError, match='question "0" has none'):
        scene.evaluate(
            write_rows(tmp_path / "q.jsonl", [ROW]), model, tmp_path / "run", inputs="both"
        )


def test_rotations_move_the_answer_through_each_place(tmp_path):
    draw, rows = random.Random(0), []
    for _ in range(50):
        options = [f"{n} fires" for n in range(draw.randint(2, 9))] + [
            "None of the above"
        ] * draw.randint(0, 1)
        rows.append(ROW | {"options": options, "answer": draw.choice(options)})
    rows.append(ROW | {"options": ["Fire", "Smoke", "Both A and B"]})
    *plain, bound = scene.read_questions(write_rows(tmp_path / "q.jsonl", rows))
    assert (bound.rotations, bound.rotated(1).options) == (1, bound.options)
    for question in plain:
        turns = [question.rotated(steps) for steps in range(question.rotations)]
        assert {turn.options[turn.answer] for turn in turns} == {question.options[question.answer]}
        assert {turn.options.index("0 fires") for turn in turns} == set(range(len(turns)))
        assert len(turns) == len(question.options) - ("None of the above" in turns[-1].options[-1:])


def png(colour):
    file = io.BytesIO()
    Image.new("RGB", (8, 8), colour).save(file, "PNG")
    return {"bytes": file.getvalue(), "path": None}


def test_import_of_what_the_datasets_library_writes(cli, tmp_path):
    import datasets

    names = ["1.Forest Fire", "../../Candle"]
    table = datasets.Dataset.from_dict(
        {
            "image": [png("red"), png("red"), png("blue"), png("blue"), png("blue")],
            "image_name": ["../same.png"] * 5,
            "scenario": [0, 0, 1, 1, 1],
            "question": [f"No. {n}?" for n in range(5)],
            "options": [OPTIONS] * 5,
            "answer": ["A. Fire", "B. Smoke", "Z", "C. Both", "D"],
        }
    )
    table = table.cast_column("image", datasets.Image()).cast_column(
        "scenario", datasets.ClassLabel(names=names)
    )
    for shard in range(2):
        table.shard(2, shard).to_parquet(tmp_path / "mcqa" / f"test-0000{shard}-of-00002.parquet")
    result = cli("scene", "import", "mcqa", "--out", "set")
    assert (result.status, "test-00000-of-00002.parquet: row 2:" in result.err) == (1, True)
    found = scene.read_questions("set/questions.jsonl")
    assert [(q.id, q.answer, q.scenario) for q in found] == [
        ("0", 0, names[0]),
        ("1", 1, names[0]),
        ("3", 2, names[1]),
        ("4", 3, names[1]),
    ]
    assert [tuple(fs.read_image(q.image)[0, 0]) for q in found[1:3]] == [(255, 0, 0), (0, 0, 255)]
    assert sorted(tmp_path.rglob("*.png")) == sorted({tmp_path / q.image for q in found})
    assert len(list((tmp_path / "set/images").glob("*/*.png"))) == 2
    assert cli("scene", "import", "mcqa", "--out", "set").status == 2

    table.select_columns(["image", "scenario"]).to_parquet(tmp_path / "pictures.parquet")
    assert scene.import_parquet("pictures.parquet", "pictures") == (0, 2, [])
    table.remove_columns("options").add_column("options", [str(OPTIONS)] * 5).to_parquet(
        tmp_path / "printed.parquet"
    )
    assert scene.import_parquet("printed.parquet", "printed").questions == 4
    (tmp_path / "cut.parquet").write_bytes((tmp_path / "printed.parquet").read_bytes()[:-9])
    with pytest.raises(fs.Error, match=r"cut\.parquet: cannot read it as Parquet"):
        scene.import_parquet("cut.parquet", "cut")
    assert not (tmp_path / "cut").exists()


def test_export_splits_by_image(questions, cli, tmp_path):
    path = questions(120, 40)
    pictures = path.parent / "images"
    for copy in range(20, 40):
        (pictures / f"{copy}.jpg").write_bytes((pictures / f"{copy - 20}.jpg").read_bytes())
    held = []
    for seed in (0, 0, 1):
        out = tmp_path / f"out{len(held)}"
        assert cli("scene", "export", path, "--out", out, "--seed", seed).status == 0
        train, test = (read_rows(out / name) for name in ("train.jsonl", "test.jsonl"))
        seen, unseen = (
            {(out / row["images"][0]).read_bytes() for row in rows} for rows in (train, test)
        )
        assert (len(train), len(test), len(seen), len(unseen), seen & unseen) == (
            96,
            24,
            16,
            4,
            set(),
        )
        asked = scene.read_questions(out / "test-questions.jsonl")
        assert len({question.scenario for question in asked}) == 4
        for row, question in zip(test, asked, strict=True):
            assert row["messages"] == [
                {
                    "role": "user",
                    "content": [{"type": "image"}, {"type": "text", "text": question.prompt()}],
                },
                {
                    "role": "assistant",
                    "content": [{"type": "text", "text": "ABCD"[int(row["id"]) % 4]}],
                },
            ]
        held.append(unseen)
    assert held[0] == held[1] != held[2]
    assert cli("scene", "export", path, "--out", "none", "--test-share", 0.01).status == 2
    assert not (tmp_path / "none").exists()
