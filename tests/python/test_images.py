"""Reading pictures, against Pillow."""

import io
import os
import random
import struct
import subprocess

import numpy as np
import pytest
from PIL import Image, ImageOps

import firesight as fs

PIXELS = fs.render_scene(123, 77)[0]
PICTURE = Image.fromarray(PIXELS)
FORMATS = [
    ("JPEG", {}),
    ("JPEG", {"progressive": True}),
    ("JPEG", {"restart_marker_rows": 1}),
    ("PNG", {}),
    ("WEBP", {}),
    ("WEBP", {"lossless": True}),
    ("TIFF", {}),
    ("TIFF", {"compression": "tiff_lzw"}),
    ("BMP", {}),
]


def encode(picture, format, **options):
    buffer = io.BytesIO()
    picture.save(buffer, format, **options)
    return buffer.getvalue()


def assert_close(ours, theirs, tolerance=1):
    assert ours.dtype == np.uint8
    assert ours.shape == np.shape(theirs)
    assert np.abs(ours.astype(int) - np.asarray(theirs)).max() <= tolerance


def assert_as_pillow_shows_it(data):
    shown = ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert("RGBA")
    shown = Image.alpha_composite(Image.new("RGBA", shown.size, "white"), shown)
    assert_close(fs.read_image(data), shown.convert("RGB"), 2)


@pytest.mark.parametrize(("format", "options"), FORMATS)
@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_formats(format, options, mode):
    assert_as_pillow_shows_it(encode(PICTURE.convert(mode), format, **options))


@pytest.mark.parametrize(
    ("mode", "format"),
    [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("P", "PNG"), ("P", "BMP"), ("P", "TIFF"), ("1", "PNG")],
)
def test_modes(mode, format):
    picture = PICTURE.convert(mode)
    if mode == "CMYK":
        picture = Image.merge(
            mode, [*picture.split()[:3], picture.getchannel(0).point(lambda v: v // 3)]
        )
    assert_as_pillow_shows_it(encode(picture, format))


@pytest.mark.parametrize(
    ("mode", "format"),
    [("RGBA", "PNG"), ("LA", "PNG"), ("P", "PNG"), ("RGBA", "WEBP"), ("RGBA", "TIFF")],
)
def test_transparent_parts_lie_over_white(mode, format):
    picture = PICTURE.copy()
    picture.putalpha(Image.linear_gradient("L").resize(picture.size))
    picture = picture.convert(mode)
    assert_as_pillow_shows_it(encode(picture, format))
    assert_close(fs.media._images.to_native(picture), fs.read_image(encode(picture, "PNG")))


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_sixteen_bits(format, tmp_path):
    grey = Image.fromarray(PIXELS[..., 0].astype(np.uint16) * 257)
    assert_close(fs.read_image(encode(grey, format)), PIXELS[..., [0, 0, 0]], 0)
    assert_close(fs.media._images.to_native(grey), PIXELS[..., [0, 0, 0]], 0)
    path = tmp_path / f"deep.{format.lower()}"
    raw = ["-f", "rawvideo", "-pix_fmt", "rgb48le", "-s", "123x77", "-i", "-"]
    deep = (PIXELS.astype("<u2") * 257).tobytes()
    subprocess.run(["ffmpeg", "-v", "error", *raw, path], input=deep, check=True)
    assert_close(fs.read_image(path), PIXELS, 0)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_rotated_and_mirrored(format, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    assert_as_pillow_shows_it(encode(PICTURE, format, exif=exif))


@pytest.mark.parametrize("name", ["wrong.png", "no extension", "feu é 火.JPG", b"\xff\xfe.jpg"])
def test_any_name(tmp_path, name):
    path = tmp_path / os.fsdecode(name)
    path.write_bytes(encode(PICTURE, "JPEG"))
    assert_close(fs.read_image(path), Image.open(path))
    path.write_bytes(b"")
    with pytest.raises(fs.Error) as caught:
        fs.read_image(path)
    assert str(caught.value) == f"{path}: the file is empty"


@pytest.mark.parametrize(("format", "options"), FORMATS)
def test_a_cut_file_is_an_error_unless_every_pixel_is_there(format, options):
    data = encode(PICTURE, format, **options)
    whole = fs.read_image(data)
    ends = {*range(0, len(data), len(data) // 150), *range(len(data) - 30, len(data))}
    ends |= {i for i in range(len(data)) if data[i : i + 2] == b"\xff\xda"}  # between scans
    for end in ends:
        try:
            pixels = fs.read_image(data[:end])
        except fs.Error:
            continue
        assert np.array_equal(pixels, whole), f"{end} of {len(data)} bytes"


def test_a_jpeg_that_was_cut_and_closed_or_padded_is_an_error():
    data = encode(PICTURE, "JPEG", quality=95)
    half = data[: len(data) // 2]
    for damaged in (half + b"\xff\xd9", half.ljust(len(data), b"\0"), half.ljust(99_999, b"\0")):
        with pytest.raises(fs.Error, match=r"cut short|damaged"):
            fs.read_image(damaged)


def test_a_cameras_stray_bytes_are_harmless():
    data = encode(PICTURE, "JPEG")
    for odd in (data + b"trailer", data[:-2], data[:-2] + b"\0\0\0\0\0\0\0\0\0\0\0\0\xff\xd9"):
        assert_close(fs.read_image(odd), fs.read_image(data), 0)


@pytest.mark.parametrize(("format", "options"), FORMATS)
def test_random_damage_gives_pixels_or_an_error(format, options):
    data, draw, errors = encode(PICTURE, format, **options), random.Random(0), 0
    for _ in range(60):
        damaged = bytearray(data)
        for _ in range(3):
            damaged[draw.randrange(draw.choice([40, len(data)]))] = draw.randrange(256)
        try:
            assert fs.read_image(bytes(damaged)).shape[2] == 3
        except fs.Error:
            errors += 1
    assert errors > 0


@pytest.mark.parametrize("format", ["JPEG", "PNG", "BMP", "TIFF"])
def test_an_oversized_picture_is_refused_from_its_header(format):
    data = encode(PICTURE, format)
    if format == "TIFF":
        for tag, side in ((256, 123), (257, 77)):
            old, new = (struct.pack("<HHII", tag, 4, 1, value) for value in (side, 20_000))
            data = data.replace(old, new)
    else:
        layout, size = {"JPEG": (">HH", (77, 123)), "PNG": (">II", (123, 77))}.get(
            format, ("<II", (123, 77))
        )
        data = data.replace(struct.pack(layout, *size), struct.pack(layout, 20_000, 20_000))
    with pytest.raises(fs.Error, match="20000 x 20000 pixels, and the limit is 120 megapixels"):
        fs.read_image(data)


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.jpg").open("wb") as file:
        file.truncate(1 << 40)
    with pytest.raises(fs.Error, match=r"huge\.jpg.*limit of 256 MiB"):
        fs.read_image(tmp_path / "huge.jpg")


def test_a_written_jpeg_is_pillows(tmp_path):
    pixels = fs.render_scene(333, 201)[0]
    fs.write_image(tmp_path / "ours.jpg", pixels)
    Image.fromarray(pixels).save(tmp_path / "theirs.jpg", quality=95)
    np.testing.assert_array_equal(
        *(fs.read_image(tmp_path / f"{n}.jpg") for n in ("ours", "theirs"))
    )
    with pytest.raises(fs.Error, match=r"long\.jpg.*at most 65500 pixels"):
        fs.write_image(tmp_path / "long.jpg", np.zeros((1, 65501, 3), np.uint8))
