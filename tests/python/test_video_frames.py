"""The pixels and times of frames from real kinds of recordings, against the ffmpeg command."""

import itertools
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from test_video import H264, ffmpeg, film

import firesight as fs

H265 = ["-c:v", "libx265", "-pix_fmt", "yuv420p", "-preset", "ultrafast", "-x265-params"]
START = b"\0\0\1"


def first_frame(path):
    fs.extract_frames(path, folder := Path(f"{path}-frames"))
    return np.asarray(Image.open(min(folder.iterdir())), float)


def units_of(path):
    return [unit.rstrip(b"\0") for unit in path.read_bytes().split(START)[1:]]


def joined(path, units):
    Path(path).write_bytes(b"".join(b"\0" + START + unit for unit in units))
    return path


def statuses(result):
    return "".join("." if row["status"] == "ok" else "x" for row in result.rows)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_each_turn_and_mirror_is_shown_as_ffmpeg_shows_it():
    ffmpeg("-f", "lavfi", "-i", "testsrc=s=160x96", "-frames:v", 1, *H264, "stored.mp4")
    data = bytearray(Path("stored.mp4").read_bytes())
    matrix = data.index(b"tkhd") + 44
    for x, y, turned in itertools.product([65536, -65536], [65536, -65536], [False, True]):
        a, b, c, d = (0, x, y, 0) if turned else (x, 0, 0, y)
        data[matrix : matrix + 20] = struct.pack(">5i", a, b, 0, c, d)
        (path := Path(f"m{x}{y}{turned}.mp4")).write_bytes(data)
        ffmpeg("-i", path, "shown.png")
        assert np.abs(first_frame(path) - np.asarray(Image.open("shown.png"))).mean() < 6, path


@pytest.mark.parametrize("transfer", ["arib-std-b67", "smpte2084", "iec61966-2-1"])
def test_hdr_and_wide_gamut_give_the_colours_of_the_scene(transfer):
    colours = np.array(
        [[200, 90, 20], [60, 120, 50], [90, 140, 210], [128] * 3, [30] * 3], np.uint8
    )
    Image.fromarray(colours[None].repeat(64, 0).repeat(64, 1)).save("scene.png")
    convert = "format=gbrpf32le,zscale=tin=iec61966-2-1:pin=bt709:min=gbr:rin=full:npl=203"
    convert += f":t={transfer}:p=bt2020:m=bt2020nc:r=limited:agamma=0,format=yuv420p10le"
    ffmpeg("-i", "scene.png", "-vf", convert, "-c:v", "ffv1", "clip.mkv")
    # zimg applies HLG's display gamma to each channel, and not to the luminance as BT.2100 does.
    tolerance = 16 if transfer == "arib-std-b67" else 4
    assert first_frame("clip.mkv")[32, 32::64] == pytest.approx(colours, abs=tolerance)


@pytest.mark.parametrize("offset", [0, 5000])
def test_time_goes_on_where_recordings_are_joined(detect, offset):
    piece = [*H264, "-mpegts_flags", "+initial_discontinuity", "-output_ts_offset"]
    pieces = film("a.ts", *piece, 100), film("b.ts", *piece, offset)
    Path("joined.ts").write_bytes(b"".join(path.read_bytes() for path in pieces))
    seconds = [row["seconds"] for row in detect("joined.ts").rows]
    assert seconds == pytest.approx(np.arange(40) / 10)


@pytest.mark.parametrize(
    ("lost", "wanted"), [(range(3), "x" * 7 + "." * 10), ([4], "." * 4 + "x" * 5 + "." * 10)]
)
def test_h265_frames_that_lack_earlier_ones_are_not_searched(detect, lost, wanted):
    settings = "keyint=10:scenecut=0:bframes=0:open-gop=0:log-level=none:pools=1"
    units = units_of(film("whole.hevc", *H265, settings))
    pictures = [i for i, unit in enumerate(units) if unit[0] >> 1 < 32]
    gone = {pictures[number] for number in lost}
    kept = [unit for i, unit in enumerate(units) if i not in gone]
    assert statuses(detect(joined("cut.h265", kept))) == wanted


def test_h265_with_open_groups_of_pictures_is_whole(detect):
    settings = "keyint=6:bframes=3:open-gop=1:log-level=none:pools=1"
    assert statuses(detect(film("open.mp4", *H265, settings))) == "." * 20


def test_h264_that_refreshes_without_key_frames_can_be_joined(detect):
    units = units_of(
        film("whole.h264", *H264, "-x264-params", "intra-refresh=1:keyint=5:bframes=0")
    )
    result = detect(joined("cut.h264", [unit for unit in units if unit[0] & 31 != 5]))
    assert statuses(result).endswith("." * 5)


@pytest.mark.parametrize("note", [b"\xff\xff\xfe\x22" + b"x" * 30, b"\5\3abc\x80", b"\6\x09\xc4"])
@pytest.mark.parametrize("codec", ["h264", "hevc"])
def test_a_malformed_note_is_no_damage(detect, codec, note):
    h264 = codec == "h264"
    whole = film(f"whole.{codec}", *(H264 if h264 else [*H265, "log-level=none:pools=1"]))
    units = []
    for unit in units_of(whole):
        if unit[0] & 31 in (1, 5) if h264 else unit[0] >> 1 < 32:
            units.append((b"\6" if h264 else b"\x4e\1") + note)
        units.append(unit)
    ffmpeg("-v", "quiet", "-i", joined(f"noted.{codec}", units), "-c", "copy", "noted.mp4")
    assert statuses(detect(f"noted.{codec}")) == "." * 20
    assert set(statuses(detect("noted.mp4"))) == {"."}
    assert (first_frame(f"noted.{codec}") == first_frame(whole)).all()
