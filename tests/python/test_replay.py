import json

import pytest
from camera_mocks import FIRE, RedSquares, toml, view
from scipy.stats import chi2

import firesight as fs

IGNITION = 1_700_000_000


def sequence(folder, burning, minutes=range(-40, 10)):
    for minute in minutes:
        name = f"{IGNITION + 60 * minute}_{60 * minute:+06}.png"
        fs.write_image(folder / name, view(minute + 99, fire=minute in burning))
    return folder


def test_it_times_the_alert_and_counts_those_before_ignition(tmp_path):
    early = sequence(tmp_path / "early", {-39, -38, -37, *range(2, 10)})
    run = fs.replay(early, RedSquares())
    assert (run.minutes_to_alert, run.false_alerts) == (3, 1)
    assert run.sequences[0].alerts[1].xyxy == FIRE
    flicker = sequence(tmp_path / "flicker", {-20, 3})
    assert fs.replay(flicker, RedSquares()).minutes_to_alert is None
    total = fs.replay([early, flicker], RedSquares()).summary
    assert (total.fires, total.found, total.unconfirmed) == (2, 0, 1)
    assert total.quiet_days * 1440 == pytest.approx(80)
    assert total.alarm_share == pytest.approx(31 / 80)
    assert total.false_per_day == pytest.approx(18)
    assert total.false_per_day_at_most == pytest.approx(chi2.ppf(0.95, 4) / 2 * 18, rel=1e-5)


def test_it_gives_the_watchers_own_alerts(tmp_path):
    folder = sequence(tmp_path / "fire", {-39, -38, -37, *range(2, 10)})
    config = toml(tmp_path / "c.toml", [{"name": "a", "source": "fire"}], confirm_seconds=300)
    with fs.Watcher(config, RedSquares()) as watcher:
        watcher.run(once=True)
    events = [m.fields["event"] for m in fs.read_messages(watcher.store) if m.kind == "start"]
    alerts = fs.replay(folder, RedSquares(), config=config).sequences[0].alerts
    assert len(alerts) == 2
    assert [event["id"].split("-")[1] for event in events] == [f"{a.time:.0f}000" for a in alerts]


@pytest.mark.parametrize(("box", "minutes"), [([50, 30, 40, 40], 3), ([0, 0, 20, 20], None)])
def test_with_boxes_only_an_alert_on_the_plume_counts(tmp_path, box, minutes):
    image = {"id": 1, "file_name": f"fire_{IGNITION + 240}_+00240.jpg", "width": 160, "height": 120}
    truth = {
        "images": [image],
        "annotations": [{"id": 1, "image_id": 1, "category_id": 1, "bbox": box}],
        "categories": [{"id": 1, "name": "smoke"}],
    }
    run = fs.replay(sequence(tmp_path / "fire", range(2, 10)), RedSquares(), boxes=truth)
    assert (run.minutes_to_alert, run.summary.other_alerts) == (minutes, int(minutes is None))
    assert run.sequences[0].confirmed == run.summary.found == (minutes is not None)


def test_saved_detections_sweep_without_a_detector(cli, tmp_path):
    run = fs.replay(sequence(tmp_path / "fire", range(2, 10)), RedSquares(), confirm_seconds=600)
    run.save("saved.json")
    again = fs.replay("saved.json", confirm_seconds=600)
    assert again.sequences == run.sequences
    sweep = again.sweep([0.2, 0.8])
    assert sweep[0.2].median_minutes < sweep[0.8].median_minutes
    result = cli("replay", "saved.json", "--sweep")
    assert (result.status, result.out.count("1/1")) == (0, 17)
    assert "0 of 1 fire found" in result.out
    saved = json.loads((tmp_path / "saved.json").read_text())
    (tmp_path / "saved.json").write_text(json.dumps(saved | {"version": 3}))
    assert "newer firesight" in cli("replay", "saved.json").err


def test_unreadable_frames_and_wrong_folders_are_named(cli, tmp_path):
    folder = sequence(tmp_path / "all" / "fire", (), range(-2, 2))
    (folder / f"{IGNITION}_+00000.png").write_bytes(b"\x89PNG")
    result = cli("replay", folder)
    assert result.status == 1
    assert f"{IGNITION}_+00000.png" in result.err
    sequence(tmp_path / "all" / "other", (), range(2))
    assert "several sequences" in cli("replay", "all").err
    fs.write_image(folder / "photo.png", view(0))
    assert "photo.png: its name must end in its time" in cli("replay", folder).err
