"""Pictures of more than 8 bits or 3 channels, as files and as PIL images."""

import struct
import subprocess

import numpy as np
import pytest
from PIL import Image
from test_images import PICTURE, PIXELS, assert_close, encode

import firesight as fs

GREY = PIXELS[..., [0, 0, 0]]
DEEP = PIXELS.astype(np.uint16) * 257
ROWS, TILE = 10, 32


def tiff(samples, *, photometric=2, planar=False, tiled=False, order="<", tags=None):
    """An uncompressed TIFF, in several strips or tiles."""
    height, width, channels = samples.shape
    samples = samples.astype(samples.dtype.newbyteorder(order))
    if tiled:
        samples = np.pad(samples, [(0, -height % TILE), (0, -width % TILE), (0, 0)])
    down, across = (TILE, TILE) if tiled else (ROWS, width)
    blocks = [
        plane[y : y + down, x : x + across].tobytes()
        for plane in (samples.transpose(2, 0, 1) if planar else [samples])
        for y in range(0, height, down)
        for x in range(0, width, across)
    ]
    sizes = [len(block) for block in blocks]
    starts = np.cumsum([8, *sizes[:-1]]).tolist()
    fields = {256: [width], 257: [height], 258: [8 * samples.itemsize] * channels, 259: [1]}
    fields |= {262: [photometric], 277: [channels], 284: [1 + planar], **(tags or {})}
    if tiled:
        fields |= {322: [TILE], 323: [TILE], 324: starts, 325: sizes}
    else:
        fields |= {278: [ROWS], 273: starts, 279: sizes}
    body, entries = b"".join(blocks), b""
    for tag, values in sorted(fields.items()):
        packed = struct.pack(f"{order}{len(values)}I", *values)
        if len(values) > 1:
            body, packed = body + packed, struct.pack(f"{order}I", 8 + len(body))
        entries += struct.pack(f"{order}HHI", tag, 4, len(values)) + packed
    head = (b"II" if order == "<" else b"MM") + struct.pack(f"{order}HI", 42, 8 + len(body))
    return head + body + struct.pack(f"{order}H", len(fields)) + entries + bytes(4)


@pytest.mark.parametrize("samples", [PIXELS, DEEP], ids=["8", "16"])
@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize("tiled", [False, True])
@pytest.mark.parametrize("order", "<>")
def test_every_layout_of_a_tiff(samples, planar, tiled, order):
    layout = {"planar": planar, "tiled": tiled, "order": order}
    if samples is DEEP or not tiled:
        assert_close(fs.read_image(tiff(samples, **layout)), PIXELS, 0)
    infrared = np.dstack([samples, samples[..., :2] // 9])
    assert_close(fs.read_image(tiff(infrared, tags={338: [0, 0]}, **layout)), PIXELS, 0)


def test_the_tests_tiff_is_what_ffmpeg_reads(tmp_path):
    (path := tmp_path / "planar.tif").write_bytes(tiff(DEEP, planar=True))
    raw = ["-f", "rawvideo", "-pix_fmt", "rgb48le", "-"]
    theirs = subprocess.check_output(["ffmpeg", "-v", "error", "-i", path, *raw])
    assert theirs == DEEP.astype("<u2").tobytes()


def test_what_a_tiffs_samples_mean():
    assert_close(fs.read_image(tiff(65535 - DEEP[..., :1], photometric=0)), GREY, 0)
    assert_close(fs.read_image(tiff(DEEP, tags={274: [6]})), np.rot90(PIXELS, -1), 0)
    alpha = np.full_like(DEEP[..., :1], 0.6 * 65535)
    straight = tiff(np.dstack([DEEP[..., :1], alpha]), photometric=1, tags={338: [2]})
    assert_close(fs.read_image(straight), 0.6 * GREY + 102)
    multiplied = tiff(np.dstack([(0.6 * DEEP).astype(np.uint16), alpha]), tags={338: [1]})
    assert_close(fs.read_image(multiplied), 0.6 * PIXELS + 102)


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (lambda: tiff(np.dstack([DEEP, DEEP[..., :1]]), photometric=5), "grey or RGB"),
        (lambda: tiff(PIXELS.view(np.int8), tags={339: [2, 2, 2]}), "unsigned"),
        (lambda: tiff(PIXELS.astype("f4"), tags={339: [3, 3, 3]}), "unsigned"),
        (lambda: tiff(PIXELS, tags={254: [1]}), "only a preview"),
        (lambda: tiff(DEEP, tags={257: [200]}), "damaged"),
        (lambda: encode(Image.new("RGBA", (9, 9), (9, 9, 9, 0)), "PNG"), "wholly transparent"),
    ],
)
def test_what_cannot_be_shown_is_refused(file, cause):
    with pytest.raises(fs.Error, match=cause):
        fs.read_image(file())


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
def test_fewer_bits_in_a_16_bit_file(bits):
    samples = np.rint(PIXELS * ((2**bits - 1) / 255)).astype(np.uint16)
    assert_close(fs.read_image(tiff(samples)), PIXELS, 0)
    grey = Image.fromarray(samples[..., 0])
    big_endian = Image.frombytes("I;16B", grey.size, samples[..., 0].astype(">u2").tobytes())
    for picture in (encode(grey, "PNG"), encode(grey, "TIFF"), grey, grey.convert("I"), big_endian):
        assert_close(fs.read_image(picture), GREY, 0)


@pytest.mark.parametrize("mode", ["RGBX", "RGBa", "CMYK", "YCbCr", "HSV", "La"])
def test_pillows_other_modes(mode):
    source = PICTURE.convert({"RGBa": "RGBA", "La": "LA"}.get(mode, "RGB"))
    assert_close(fs.read_image(source.convert(mode)), source.convert("RGB"), 7)


@pytest.mark.parametrize(
    "levels",
    [GREY[..., 0] / np.float32(255), GREY[..., 0].astype("i4") << 12, -GREY[..., 0].astype("i4")],
)
def test_levels_without_a_known_white_are_refused(levels):
    with pytest.raises(fs.Error, match="8 or 16 unsigned bits"):
        fs.read_image(Image.fromarray(levels))
    with pytest.raises(fs.UsageError, match="uint8"):
        fs.read_image(np.dstack([levels] * 3))
