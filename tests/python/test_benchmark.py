import json

import pytest
from test_replay import sequence
from test_train import edit, make_set

import firesight as fs

QUICK = ["--models", "light", "--weights", "none", "--side", 128, "--batch-size", 2]
QUICK += ["--validations", 1, "--threads", 1, "--out", "run"]


@pytest.fixture
def sets(tmp_path):
    """Train and val with three densities, and negatives."""

    def densities(content):
        names = {1: "low", 3: "mid", 5: "high"}
        content["categories"] = [{"id": key, "name": name} for key, name in names.items()]
        for i, box in enumerate(content["annotations"]):
            box["category_id"] = [1, 3, 5][i % 3]

    boxed = [seed for seed in range(18) if seed % 3 != 2]
    train, val = make_set(tmp_path, "train", boxed), make_set(tmp_path, "val", range(30, 36))
    edit(train, densities)
    edit(val, densities)
    return [train, val, "--negatives", make_set(tmp_path, "empty", [50, 53, 56])]


def test_a_grid_prints_the_three_tables_and_resumes(cli, tmp_path, sets, monkeypatch):
    fire = sequence(tmp_path / "fire", (), range(-1, 2))
    command = ["benchmark", *sets, *QUICK, "--configs", "sc", "dda", "--sequences", fire]
    first = cli(*command, "--minutes", 0.005)
    assert first.status == 0
    assert all(f"Table {number}." in first.out for number in (6, 7, 8))
    cells = json.loads((tmp_path / "run/benchmark.json").read_text())["cells"]
    scores = fs.report(sets[1], fs.load_detector("run/light-sc", threads=1), configuration="sc")
    assert cells[0]["metrics"]["AP50"]["value"] == scores.metrics["AP50"].value

    (tmp_path / "run/light-dda/cell.json").write_text(
        json.dumps(
            {
                k: v
                for k, v in json.loads((tmp_path / "run/light-dda/cell.json").read_text()).items()
                if k != "metrics"
            }
        )
    )
    assert cli(*command, "--minutes", 0.005).out == first.out
    assert "other minutes" in cli(*command, "--minutes", 1).err
    monkeypatch.setattr("firesight.grid.train", None)
    assert cli(*command, "--minutes", 0.005).out == first.out


def test_a_missing_part_stops_it_before_any_training(cli, tmp_path, sets):
    assert "needs negatives" in cli("benchmark", *sets[:2], *QUICK).err
    assert (
        "nowhere: there is no such" in cli("benchmark", *sets, *QUICK, "--sequences", "nowhere").err
    )
    assert not (tmp_path / "run").exists()


@pytest.mark.slow
def test_the_five_density_configurations_run_for_the_papers_models(cli, tmp_path, sets):
    grid = [
        "--models",
        "detr",
        "faster-rcnn",
        "retinanet",
        "--configs",
        "d",
        "dg",
        "de",
        "dda",
        "dge",
    ]
    result = cli("benchmark", *sets, *QUICK, *grid, "--backbone", "resnet18", "--epochs", 0.1)
    assert result.status == 0
    assert len(json.loads((tmp_path / "run/benchmark.json").read_text())["cells"]) == 15
