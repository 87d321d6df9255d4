"""The watcher's sources, states and events."""

import base64
import os
import shutil
import socket
import subprocess
import time

import numpy as np
import pytest
from camera_mocks import FIRE, PASSWORD, TOKEN, RedSquares, toml, until, view, watching
from PIL import Image, ImageDraw, ImageFilter

import firesight as fs

FAULTS = {
    "stall": "offline",
    "drip": "offline",
    "drop": "offline",
    "cut": "offline",
    "401": "offline",
    "repeat": "frozen",
    "half": "undecodable",
    "login": "undecodable",
    "text": "undecodable",
    "empty": "undecodable",
    "night": "night",
    "blank": "obscured",
}


def states(watcher):
    return {name: camera.state for name, camera in watcher.status().cameras.items()}


def test_each_fault_has_its_state_is_never_clear_and_recovers(site, tmp_path):
    cameras = [site.camera(mode, mode) for mode in [*FAULTS, "clear"]]
    config = toml(tmp_path / "c.toml", cameras, interval_seconds=0.2, timeout_seconds=1)
    changes, wanted = [], FAULTS | {"clear": "clear"}
    with watching(config, on_state=changes.append) as watcher:
        until(lambda: states(watcher) == wanted)
        searched = watcher.status().cameras["clear"].searched
        until(lambda: watcher.status().cameras["clear"].searched > searched + 5)
        assert {change.name for change in changes if change.state == "clear"} == {"clear"}
        assert watcher.status().cameras["repeat"].searched == 1
        site.modes.clear()
        until(lambda: set(states(watcher).values()) == {"clear"})
        site.modes.update({mode: mode for mode in FAULTS})
        until(lambda: states(watcher) == wanted)
    assert all(change.cause for change in changes if change.state in ("offline", "undecodable"))


def test_a_camera_that_is_down_is_asked_less_often_and_reported(site, tmp_path):
    cameras = [site.camera("down", "drop"), site.camera("up")]
    config = toml(tmp_path / "c.toml", cameras, blind_seconds=0.3, webhook=site.webhook)
    with watching(config) as watcher:
        until(lambda: watcher.status().cameras["up"].searched > 20)
        assert watcher.status().cameras["down"].errors < 12
    with watching(config):
        site.modes.clear()
        until(lambda: len(site.received) == 2)
    assert [(m["camera"], m["kind"]) for m in site.received] == [
        ("down", "blind"),
        ("down", "seeing"),
    ]


def test_one_fire_is_one_event_with_start_updates_and_end(site, tmp_path):
    camera = site.camera("ridge", "fire", heading=90, field_of_view=90)
    settings = {"update_seconds": 0.3, "end_seconds": 1, "webhook": site.webhook}
    with watching(toml(tmp_path / "c.toml", [camera], **settings)) as watcher:
        until(lambda: "update" in site.kinds())
        assert states(watcher) == {"ridge": "smoke"}
        site.modes["ridge"] = "clear"
        until(lambda: "end" in site.kinds())
    start, *updates, end = site.received
    assert (start["kind"], {m["kind"] for m in updates}, end["kind"]) == (
        "start",
        {"update"},
        "end",
    )
    assert len({message["event"]["id"] for message in site.received}) == 1
    assert start["event"]["xyxy"] == list(FIRE)
    assert start["event"]["bearing"] == pytest.approx(90 - np.degrees(np.arctan(10 / 80)), abs=0.01)
    assert start["headers"]["Idempotency-Key"] == start["id"]
    assert start["headers"]["Authorization"] == f"Bearer {TOKEN}"
    stored = fs.read_messages(tmp_path / "firesight-store")
    assert [message.id for message in stored] == [message["id"] for message in site.received]
    assert stored[0].jpeg == base64.b64decode(start["picture"].partition(",")[2])
    assert fs.read_image(stored[0].jpeg).shape == (120, 160, 3)


def test_a_mask_counts_what_it_suppressed(site, tmp_path):
    masks = [{"name": "road", "box": [0, 0.9, 1, 1]}, {"name": "chimney", "box": [0, 0, 1, 0.8]}]
    with watching(toml(tmp_path / "c.toml", [site.camera("a", "fire", mask=masks)])) as watcher:
        until(lambda: watcher.status().cameras["a"].suppressed["chimney"] > 8)
        assert watcher.status().cameras["a"].suppressed["road"] == 0
    assert not fs.read_messages(watcher.store)


def test_under_overload_the_newest_frame_wins_and_drops_are_counted(site, tmp_path):
    class Slow(RedSquares):
        def predict(self, image, reference, threshold):
            found = super().predict(image, reference, threshold)
            seen.append(bool(found))
            if len(seen) == 1:
                until(lambda: len(site.asked) > 10)
                site.modes["a"], asked = "fire", len(site.asked)
                until(lambda: len(site.asked) > asked + 6)
            return found

    seen = []
    with watching(toml(tmp_path / "c.toml", [site.camera("a")]), Slow()) as watcher:
        until(lambda: len(seen) > 1)
        assert seen[:2] == [False, True]
        assert watcher.status().cameras["a"].dropped >= 4


def test_a_failing_detector_is_never_clear(site, tmp_path):
    class Broken(fs.Detector):
        def predict(self, image, reference, threshold):
            raise RuntimeError("out of memory")

    with watching(toml(tmp_path / "c.toml", [site.camera("a")]), Broken()) as watcher:
        until(lambda: states(watcher) == {"a": "unsearched"})
        assert "out of memory" in watcher.status().cameras["a"].cause


def write_frames(folder, frames, first=0):
    for minute, frame in enumerate(frames, first):
        fs.write_image(folder / f"{1_700_000_000 + 60 * minute}.png", frame)
        os.utime(folder / f"{1_700_000_000 + 60 * minute}.png", (1, 1))


def test_the_detector_gets_an_earlier_frame_until_the_camera_moves(tmp_path):
    class Recorder(fs.Detector):
        def predict(self, image, reference, threshold):
            same = [i for i, frame in enumerate(frames) if np.array_equal(frame, reference)]
            references.append(same[0] if same else None)
            return []

    references = []
    frames = [view(i) for i in range(16)] + [view(i, seed=1) for i in range(16, 19)]
    write_frames(tmp_path / "in", frames)
    with fs.Watcher(toml(tmp_path / "c.toml", [{"name": "a", "source": "in"}]), Recorder()) as w:
        w.run(once=True)
        assert w.status().cameras["a"].moves == 1
    assert references == [None, *[0] * 9, *[4] * 4, 8, 8, None, 16, 16]


def test_a_folder_is_followed_and_not_searched_twice(tmp_path):
    folder = tmp_path / "in"
    write_frames(folder, [view(i, fire=i > 2) for i in range(4)])
    config = toml(tmp_path / "c.toml", [{"name": "a", "source": "in"}], confirm_seconds=120)
    with watching(config) as watcher:
        until(lambda: watcher.status().cameras["a"].searched == 4)
        until(lambda: states(watcher) == {"a": "offline"})
    assert not fs.read_messages(watcher.store)
    with watching(config) as watcher:
        write_frames(folder, [view(i, fire=True) for i in range(4, 7)], first=4)
        until(lambda: watcher.status().cameras["a"].last_frame == 1_700_000_360)
    with fs.Watcher(config, RedSquares()) as watcher:
        watcher.run(once=True)
        assert watcher.status().cameras["a"].searched == 0
    assert [message.kind for message in fs.read_messages(watcher.store)] == ["start"]


def test_the_flame_detector_watches_a_video_from_the_command_line(cli, tmp_path):
    frames = np.stack([view(i, fire=i >= 20) for i in range(60)])
    raw = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", "160x120", "-r", "10", "-i", "-"]
    subprocess.run(["ffmpeg", "-v", "error", *raw, "-c:v", "ffv1", "v.mkv"], input=frames.tobytes())
    reds = np.random.default_rng(0).integers((240, 0, 0), (256, 12, 12), (300, 3)).astype(np.uint8)
    fs.FlameDetector.fit(pixels=np.vstack([reds, [[255, 0, 0]] * 100]).astype(np.uint8)).save(
        "f.st"
    )
    config = toml(tmp_path / "c.toml", [{"name": "=a", "source": "v.mkv"}], model="f.st")
    for alerts in (1, 0):
        result = cli("watch", config)
        assert (result.status, result.out.count("ALERT =a: flame")) == (0, alerts)
    assert cli("watch", config, "--export", "out").status == 0
    assert len(list(tmp_path.glob("out/pictures/*-start.jpg"))) == 1
    earlier, frame = map(fs.read_image, fs.load_dataset("out/frames").paths)
    assert np.abs(earlier - frames[0].astype(int)).mean() < 10
    assert np.abs(frame - frames[-1].astype(int)).mean() < 10


def test_a_second_opinion_is_attached_and_delays_nothing(site, tmp_path):
    opinion = [{"url": f"http://{site.host}/v1", "model": "m", "api_key": TOKEN}]
    cameras = [site.camera("a", "fire")]
    config = toml(tmp_path / "c.toml", cameras, webhook=site.webhook, second_opinion=opinion)
    with watching(config):
        until(lambda: site.kinds() == ["start"])
    with watching(config) as watcher:
        site.may_answer.set()
        until(lambda: site.kinds() == ["start", "opinion"])
        assert watcher.status().cameras["a"].open_events == 1
    start, answer = site.received
    assert (answer["opinion"], answer["event"]["id"]) == (
        "A <b>barbecue</b>.",
        start["event"]["id"],
    )
    assert start["picture"] in str(site.questions[-1])


@pytest.mark.skipif(not shutil.which("mediamtx"), reason="needs the RTSP server mediamtx")
def test_a_real_rtsp_stream_that_stops_stalls_and_returns(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (tmp_path / "m.yml").write_text(
        f"rtspAddress: 127.0.0.1:{port}\nrtspTransports: [tcp]\npaths: {{all_others: }}\n"
        + "".join(f"{name}: no\n" for name in ("rtmp", "hls", "webrtc", "srt"))
        + f"authInternalUsers:\n- user: admin\n  pass: {PASSWORD}\n"
        + "  permissions: [{action: publish}, {action: read}]\n"
    )
    url = f"rtsp://admin:{PASSWORD}@127.0.0.1:{port}/a"
    film = "-re -f lavfi -i testsrc=s=160x120:r=10,noise=alls=20:allf=t,format=yuv420p -g 5"
    film += " -c:v libx264 -preset ultrafast -tune zerolatency -rtsp_transport tcp -f rtsp"
    started = []

    def start(*command):
        started.append(subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL))
        return started[-1]

    def serve():
        server = start("mediamtx", "m.yml")
        until(lambda: socket.socket().connect_ex(("127.0.0.1", port)) == 0)
        return server, start("ffmpeg", "-nostdin", "-v", "quiet", *film.split(), url)

    class Blind(fs.Detector):
        def predict(self, image, reference, threshold):
            return []

    cameras = [{"name": "a", "source": url}, {"name": "b", "source": url.replace("hunter", "x")}]
    config = toml(tmp_path / "c.toml", cameras, interval_seconds=0.5, timeout_seconds=2)
    try:
        server, camera = serve()
        with watching(config, Blind()) as watcher:

            def becomes(state):
                until(lambda: states(watcher) == {"a": state, "b": "offline"})

            becomes("clear")
            camera.send_signal(19)  # SIGSTOP: the connection stays, and no picture comes
            becomes("offline")
            camera.send_signal(18)
            becomes("clear")
            server.kill()
            becomes("offline")
            time.sleep(0.2)
            serve()
            becomes("clear")
    finally:
        for process in started:
            process.kill()
            process.wait()


def test_webhooks_can_be_tried_without_a_fire(cli, site, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as unused:
        closed = {"name": "pager", "url": f"http://127.0.0.1:{unused.getsockname()[1]}/{TOKEN}"}
    config = toml(tmp_path / "c.toml", [site.camera("a")], webhook=site.webhook)
    assert cli("watch", config, "--test-webhooks").status == 0
    (message,) = site.received
    assert (message["kind"], message["headers"]["Authorization"]) == ("test", f"Bearer {TOKEN}")
    assert message["picture"].startswith("data:image/jpeg")
    assert "event" not in message
    assert site.asked == []

    site.answer = lambda body: 401
    toml(config, [site.camera("a")], webhook=[*site.webhook, closed])
    tried = cli("watch", config, "--test-webhooks")
    assert tried.status == 1
    assert "HTTP 401" in tried.out
    assert "pager fails" in tried.out
    assert TOKEN not in tried.out
    assert cli("watch", toml(config, [site.camera("a")]), "--test-webhooks").status == 2


def test_named_views_give_each_pose_its_bearing_after_a_restart_too(tmp_path):
    poses = [{"name": f"pose {n}", "picture": f"{n}.png", "heading": 90 * n} for n in range(3)]
    for number, pose in enumerate(poses):
        pose["field_of_view"] = 90
        fs.write_image(tmp_path / pose["picture"], view(99, seed=number))
    config = toml(tmp_path / "c.toml", [{"name": "a", "source": "in", "view": poses}])
    frames = [view(i, fire=i % 3 == 2 or i >= 12, seed=i % 3) for i in range(1, 21)]
    for part, first in (frames[:10], 0), (frames[10:], 10):
        write_frames(tmp_path / "in", part, first)
        with fs.Watcher(config, RedSquares()) as watcher:
            watcher.run(once=True)
            assert watcher.status().cameras["a"].views == 3
    events = [m.fields["event"] for m in fs.read_messages(watcher.store) if m.kind == "start"]
    assert [(event["view"], event["bearing"]) for event in events] == [
        ("pose 2", 172.87),
        ("pose 0", 352.87),
        ("pose 1", 82.87),
    ]
    assert len(fs.replay(tmp_path / "in", RedSquares(), config=config).sequences[0].alerts) == 3


def test_real_frames_are_blind_when_spoilt_and_see_when_not(data, tmp_path):
    frames = sorted((data / "smoke/sequences/20180719_Skyline_sp-n-mobo-c").glob("*.jpg"))[:20]
    spoilers = {
        "clear": lambda image: image,
        "obscured": lambda image: image.filter(ImageFilter.GaussianBlur(5)),
        "frozen": lambda image: Image.open(frames[5]).convert("RGB"),
    }
    for state, spoil in spoilers.items():
        (tmp_path / state).mkdir()
        for number, path in enumerate(frames):
            image = spoil(Image.open(path)) if number > 5 else Image.open(path)
            ImageDraw.Draw(image).text((300, 300), f"12:{number:02}", font_size=20)
            image.save(tmp_path / state / path.name, quality=80 + number % 3 * 5)
    messages = []
    config = toml(tmp_path / "c.toml", [{"name": each, "source": each} for each in spoilers])
    with fs.Watcher(config, RedSquares()) as watcher:
        watcher.run(once=True, on_message=messages.append)
    assert sorted((m.camera, m.kind, m.fields["state"]) for m in messages) == [
        ("frozen", "blind", "frozen"),
        ("obscured", "blind", "obscured"),
    ]
