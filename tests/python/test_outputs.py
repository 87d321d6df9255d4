"""What an output may replace, through the commands and the Python API."""

import json
import lzma
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from camera_mocks import RedSquares, jpeg, view
from flames import burning

import firesight as fs
from firesight import _core

STORED = Path(__file__).parents[1] / "stored"


class Unused(fs.Detector):
    def predict(self, image, reference, threshold):
        pytest.fail("the refusal must come before the search")


def photograph(path, number=0):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(jpeg(view(number)))
    return path


@pytest.mark.parametrize("output", ["jsonl", "csv", "coco", "draw"])
@pytest.mark.parametrize("writer", ["camera", "firesight"])
def test_a_scan_spares_a_picture_unless_allowed(tmp_path, output, writer):
    source, kept = photograph(tmp_path / "north/1.jpg"), tmp_path / "south/1.jpg"
    if writer == "camera":
        photograph(kept, 1)
    else:
        fs.write_image(kept, view(1))
    before = kept.read_bytes()
    option = {output: kept.parent if output == "draw" else kept}
    with pytest.raises(fs.UsageError, match=r"south/1\.jpg.*--overwrite"):
        Unused().scan(source.parent, **option)
    assert kept.read_bytes() == before
    with fs.allow_overwrite(tmp_path):
        with pytest.raises(fs.UsageError, match="an input"):
            Unused().scan(kept.parent, **{output: kept.parent / "." if output == "draw" else kept})
        RedSquares().scan(source.parent, **option)
    assert kept.read_bytes() != before
    RedSquares().scan(source.parent, **option)


def test_the_flag_gives_up_other_files_for_one_command_but_no_input(cli, tmp_path):
    photograph(tmp_path / "in/1.jpg")
    for name in ("a.json", "b.json"):
        (tmp_path / name).write_text("theirs")
    check = ["data", "check", "in", "--json"]
    assert cli(*check, "a.json", "--overwrite").status != 2
    assert json.loads((tmp_path / "a.json").read_text())["sets"]
    assert cli(*check, "b.json").status == 2
    assert (tmp_path / "b.json").read_text() == "theirs"
    assert "an input" in cli("detect", "in", "--draw", "in", "--overwrite").err


def test_a_photograph_that_is_copied_over_a_drawing_is_spared(tmp_path):
    source = photograph(tmp_path / "in/1.jpg")
    RedSquares().scan(source, draw=tmp_path / "out")
    shutil.copyfile(source, tmp_path / "out/1.jpg")
    with pytest.raises(fs.UsageError, match="changed since"):
        RedSquares().scan(source, draw=tmp_path / "out")


def test_converted_labels_are_not_replaced_by_results(tmp_path):
    source = photograph(tmp_path / "in/1.jpg")
    fs.save_dataset(fs.load_dataset(source.parent), labels := tmp_path / "val.json")
    with pytest.raises(fs.UsageError, match="labels"):
        Unused().scan(source, coco=labels)
    with pytest.raises(fs.UsageError, match="labels"):
        fs.time_to_detection([fs.Fire("a", 2)]).save_json(labels)


@pytest.mark.parametrize("writer", ["picture", "flame", "json", "html"])
def test_each_writer_spares_other_files_and_replaces_its_own(tmp_path, writer):
    def write(path, number):
        times = fs.time_to_detection([fs.Fire("a", number)])
        {
            "picture": lambda: fs.write_image(path, view(number)),
            "flame": lambda: fs.FlameDetector.fit(*burning(number)).save(path),
            "json": lambda: times.save_json(path),
            "html": lambda: times.save_html(path),
        }[writer]()
        return path.read_bytes()

    (theirs := tmp_path / "theirs").write_text(json.dumps({"version": 1, "images": []}, indent=1))
    with pytest.raises(fs.UsageError, match="theirs: an output would overwrite"):
        write(theirs, 1)
    assert json.loads(theirs.read_text())["images"] == []
    (empty := tmp_path / "empty").touch()
    assert write(empty, 1) != write(empty, 2)
    if writer != "picture":  # A plain copy loses the mark.
        write(shutil.copyfile(empty, tmp_path / "copy"), 3)


@pytest.mark.parametrize("release", sorted(path.name for path in STORED.glob("0.*")))
@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("DETECTIONS", "detections.csv detections.jsonl"),
        ("MODEL", "training/last.safetensors.xz flame.safetensors.xz svdd.safetensors"),
        ("REPORT", "check.json eval.json probe.json replay.json run/scores.json"),
        ("REPORT", "grid/benchmark.json grid/light-sc/cell.json checked/votes.jsonl"),
        ("REPORT", "made/captions.jsonl made/questions.jsonl made/skipped.jsonl"),
        (None, "questions.jsonl run/replies.jsonl checked/flagged.csv model-scores.json"),
    ],
)
def test_outputs_of_earlier_releases_are_known_by_their_content(tmp_path, release, kind, names):
    for name in names.split():
        content = (STORED / release / name).read_bytes()
        path = tmp_path / Path(name).name
        path.write_bytes(lzma.decompress(content) if name.endswith(".xz") else content)
        for each in _core.OutputKind:
            if each.name == kind:
                _core.check_outputs([(path, each)], [])
            else:
                with pytest.raises(fs.UsageError):
                    _core.check_outputs([(path, each)], [])


def test_an_archive_is_not_taken_for_the_model_in_it(tmp_path):
    detector = fs.FlameDetector.fit(*burning())
    detector.save(tmp_path / "models/flame.safetensors")
    with pytest.raises(fs.UsageError, match="not marked"):
        detector.save(shutil.make_archive(tmp_path / "backup", "tar", tmp_path / "models"))


def test_flame_commands_can_be_repeated_and_refuse_early(cli, tmp_path):
    for number in range(2):
        frame, mask = burning(number)
        fs.write_image(f"clip/frames/{number}.png", frame)
        fs.write_image(f"clip/labels/{number}.png", np.dstack([mask * np.uint8(255)] * 3))
    fit = ["flame", "fit", "clip/frames/0.png", "--mask", "clip/labels/0.png"]
    (tmp_path / "flame.safetensors").touch()
    for seed in range(2):
        assert cli(*fit, "--save-mask", "mask.png", "--seed", seed).status == 0
    photograph(tmp_path / "out/curves.png")
    result = cli("flame", "eval", "clip", "--out", "out")
    assert (result.status, result.out, "curves.png" in result.err) == (2, "", True)


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1"])
def test_standard_output_is_the_shells_to_keep(tmp_path, name):
    (log := tmp_path / "log").write_text("earlier\n")
    code = f"import firesight as fs; fs.time_to_detection([None]).save_json({name!r})"
    with log.open("a") as file:
        subprocess.run([sys.executable, "-c", code], stdout=file, check=True)
    assert log.read_text().startswith('earlier\n{\n "version"')
