"""Video files, made and read back by the ffmpeg command."""

import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest

import firesight as fs

SIZE = (320, 240)


def ffmpeg(*arguments, **options):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True, **options)


def film(path, *options, turned=False):
    """Two seconds at ten frames a second, with smoke in the second one."""
    frames = np.stack([fs.render_scene(*SIZE, seed=0, smoke=i >= 10)[0] for i in range(20)])
    frames = np.rot90(frames, -1, (1, 2)) if turned else frames
    size = "{}x{}".format(*frames.shape[2:0:-1])
    source = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", size, "-r", 10, "-i", "-"]
    ffmpeg(*source, *options, path, input=frames.tobytes())
    return Path(path)


def flags(rows):
    return [bool(row["boxes"]) for row in rows]


H264 = ["-c:v", "libx264", "-pix_fmt", "yuv420p", "-crf", 14]
CONTAINERS = [
    ("clip.mp4", [*H264, "-g", 3, "-movflags", "faststart"]),
    ("clip.mkv", [*H264, "-g", 3]),
    ("clip.avi", ["-c:v", "mjpeg", "-q:v", 2]),
]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *CONTAINERS,
        ("clip.ts", H264),
        ("clip.mjpeg", ["-q:v", 2]),
        ("unnamed", [*H264, "-f", "mp4"]),
        ("sound.mkv", ["-f", "lavfi", "-i", "sine=d=4", *H264]),
    ],
)
def test_every_frame_is_searched_in_order(detect, name, options):
    result = detect(film(name, *options))
    assert result.status == 0
    assert [row["frame"] for row in result.rows] == list(range(20))
    assert flags(result.rows) == [False] * 10 + [True] * 10


def test_annotated_video(detect):
    result = detect(film("clip.mkv", *H264), "--draw", "out")
    assert result.out.count("clip.mkv from 1.0 s: smoke") == 1
    assert [row["seconds"] for row in result.rows] == pytest.approx(np.arange(20) / 10)
    video = cv2.VideoCapture("out/clip.mkv.mp4")
    frames = [video.read()[1] for _ in range(21)]
    assert frames.pop() is None
    red = [bool((frame[..., 2].astype(int) - frame[..., 1] > 100).any()) for frame in frames]
    assert red == flags(result.rows)


def test_a_phone_video_is_turned_upright(detect):
    film("stored.mp4", *H264, turned=True)
    data = Path("stored.mp4").read_bytes()
    matrices = [[1, 0, 0, 0, 1, 0], [0, -1, 0, 1, 0, 0]]
    plain, turn = ((np.array(values) << 16).astype(">i4").tobytes() for values in matrices)
    track = data.index(b"tkhd")
    Path("turned.mp4").write_bytes(data[:track] + data[track:].replace(plain, turn, 1))
    ffmpeg("-i", "turned.mp4", "-ss", 1.9, "shown.png")
    shown, last = detect("shown.png").rows[0], detect("turned.mp4").rows[-1]
    assert (last["width"], last["height"]) == SIZE
    assert last["boxes"][0]["xyxy"] == pytest.approx(shown["boxes"][0]["xyxy"], abs=6)


def test_a_trimmed_or_uneven_video_is_not_taken_for_a_cut_one(detect):
    film("whole.mp4", *H264)
    ffmpeg("-ss", 0.75, "-i", "whole.mp4", "-t", 0.6, "-c", "copy", "trimmed.mp4")
    ffmpeg("-i", "whole.mp4", "-vf", "setpts=N*N/TB", "-fps_mode", "vfr", "uneven.mp4")
    ffmpeg("-i", "whole.mp4", "-c", "copy", "-output_ts_offset", 100, "late.mkv")
    assert detect("trimmed.mp4", "uneven.mp4", "late.mkv").status == 0


@pytest.mark.parametrize(("name", "options"), CONTAINERS)
def test_a_cut_video_gives_its_frames_and_then_an_error(detect, name, options):
    path = film(name, *options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    result = detect(path)
    assert result.status == 1
    assert result.rows[0]["status"] == "ok"
    assert name in result.rows[-1]["error"]


def test_a_damaged_frame_is_an_error_and_later_ones_are_still_searched(detect):
    path = film("clip.mp4", *H264, "-g", 5, "-bf", 0, "-sc_threshold", 0)
    probe = ["ffprobe", "-v", "error", "-show_entries", "packet=pos", "-of", "csv=p=0", path]
    start = int(subprocess.check_output(probe).split()[10])
    data = bytearray(path.read_bytes())
    data[start + 500 : start + 3000] = bytes(2500)
    path.write_bytes(data)
    rows = detect(path).rows
    assert [row["status"] for row in rows] == ["ok"] * 10 + ["error"] * 5 + ["ok"] * 5


def test_a_playlist_named_as_a_video_opens_nothing_else(detect):
    film("private.mp4", *H264)
    Path("list.mp4").write_text("ffconcat version 1.0\nfile private.mp4\n")
    assert [row["status"] for row in detect("list.mp4").rows] == ["error"]
