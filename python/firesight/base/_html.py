"""Pieces of HTML for notebooks and reports. Whatever they are given stays text."""

import base64
import math
from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

from firesight._core import Dataset, Error, Evaluation, coco_figures, load_labelled_image
from firesight.media._images import Pixels, image_loader

NARROW, WIDE = 360, 640  #: Widths of a picture among others, and of one alone.
GALLERY = 6  #: The most pictures that a result shows.

_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555"]
_STYLE = """body{font:15px system-ui,sans-serif;margin:2em auto;max-width:76em;padding:0 1em}
table{border-collapse:collapse;margin:1em 0}td,th{border-bottom:1px solid #ccc;padding:.25em .8em;
text-align:right}td:first-child,th:first-child{text-align:left}"""

Line = tuple[str, Sequence[float], Sequence[float]]


class Outline(NamedTuple):
    xyxy: Sequence[float]
    colour: str
    name: str = ""


def text(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, float):
        return "-" if math.isnan(value) else f"{value:.3f}"
    return escape(str(value).encode(errors="replace").decode())  # file names need not be UTF-8


def tag(name: str, content: object) -> str:
    return f"<{name}>{text(content)}</{name}>"


def table(header: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    lines = ["".join(tag("th", cell) for cell in header)]
    lines += ["".join(tag("td", cell) for cell in row) for row in rows]
    return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


def chart(title: str, x_name: str, lines: Sequence[Line], x_max: float = 1) -> str:
    """Lines whose values run from 0 to 1, with a legend at the side."""
    parts = [f'<text x="40" y="14" font-weight="bold">{text(title)}</text>']
    parts += [f'<text x="190" y="278" text-anchor="middle">{text(x_name)}</text>']
    for i in range(6):
        x, y = 40 + 60 * i, 244 - 44 * i
        parts += [
            f'<path d="M{x} 24V244M40 {y}H340" stroke="#8884"/>',
            f'<text x="{x}" y="260" text-anchor="middle">{x_max * i / 5:g}</text>',
            f'<text x="34" y="{y + 4}" text-anchor="end">{i / 5:g}</text>',
        ]
    for i, (name, xs, ys) in enumerate(lines):
        colour = _COLOURS[i % len(_COLOURS)]
        known = [(x, y) for x, y in zip(xs, ys, strict=True) if y >= 0]
        known *= 2 if len(known) == 1 else 1  # a line of no length shows as a dot
        points = " ".join(f"{40 + 300 * x / x_max:.1f},{244 - 220 * y:.1f}" for x, y in known)
        parts += [
            f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2" '
            'stroke-linecap="round"/>',
            f'<text x="350" y="{34 + 18 * i}" fill="{colour}">{text(name)}</text>',
        ]
    return (
        f'<svg width="490" height="285" font-size="12" fill="currentColor">{"".join(parts)}</svg>'
    )


def whole_ticks(count: int) -> int:
    """An `x_max` for a chart of so many steps or frames."""
    return 5 * max(1, math.ceil(count / 5))


def picture(
    pixels: Pixels,
    outlines: Iterable[Outline],
    caption: str,
    shown: int = NARROW,
    focus: Sequence[float] | None = None,
) -> str:
    """A small copy, `shown` pixels wide. Outlines are in pixels of the full picture, as is `focus`,
    a box that gets a close-up if it would be too small to see.
    """
    height, width = pixels.shape[:2]
    parts = [_image(pixels, 0, 0, 2 * shown), *(_outline(o, 12 * width / shown) for o in outlines)]
    parts += [] if focus is None else [_close_up(pixels, focus, shown)]
    return (
        f'<figure style="display:inline-block;vertical-align:top;width:{shown}px;max-width:100%;'
        'margin:4px;overflow-wrap:anywhere;font-size:12px">'
        f'<svg viewBox="0 0 {width} {height}" width="100%">'
        f"{''.join(parts)}</svg>{tag('figcaption', caption)}</figure>"
    )


def labelled_picture(
    data: Dataset,
    index: int,
    outlines: Iterable[Outline],
    caption: str,
    focus: Sequence[float] | None = None,
) -> str:
    try:
        pixels = load_labelled_image(data, index, image_loader())
    except Error:
        return tag("p", f"{caption} (its picture cannot be read)")
    return picture(pixels, outlines, caption, focus=focus)


def _image(pixels: Pixels, x: int, y: int, side: int) -> str:
    from firesight import _pipeline

    height, width = pixels.shape[:2]
    data = base64.b64encode(_pipeline.encode_thumbnail(pixels, side)).decode()
    place = f'x="{x}" y="{y}" width="{width}" height="{height}"'
    return f'<image {place} href="data:image/jpeg;base64,{data}"/>'


def _outline(outline: Outline, letters: float = 0) -> str:
    (x1, y1, x2, y2), colour, name = outline
    return (
        f'<path d="M{x1:g} {y1:g}H{x2:g}V{y2:g}H{x1:g}Z" fill="none" stroke="{colour}" '
        'stroke-width="2" vector-effect="non-scaling-stroke"/>'
    ) + (
        f'<text x="{x1:g}" y="{max(y1 - letters / 3, letters):g}" font-size="{letters:g}" '
        f'fill="white" stroke="#333" stroke-width="{letters / 6:g}" stroke-linejoin="round" '
        f'paint-order="stroke">{text(name)}</text>'
    ) * bool(name)


def _close_up(pixels: Pixels, box: Sequence[float], shown: int) -> str:
    """An inset in the corner that is farthest from the box."""
    (height, width), (x1, y1, x2, y2) = pixels.shape[:2], box
    inset = 0.45 * min(width, height)
    side = math.ceil(max(1.6 * (x2 - x1), 1.6 * (y2 - y1), inset / 4))
    if side > inset / 1.5:
        return ""
    left = min(max(round((x1 + x2 - side) / 2), 0), width - side)
    top = min(max(round((y1 + y2 - side) / 2), 0), height - side)
    x, y = (width - inset) * (x1 + x2 < width), (height - inset) * (y1 + y2 < height)
    part = _image(pixels[top : top + side, left : left + side].copy(), left, top, shown)
    return (
        f'<svg x="{x:g}" y="{y:g}" width="{inset:g}" height="{inset:g}" '
        f'viewBox="{left} {top} {side} {side}">{part}{_outline(Outline(box, "red"))}</svg>'
    ) + _outline(Outline((x, y, x + inset, y + inset), "white"))


def page(title: str, body: str) -> str:
    """One file that loads nothing and runs nothing."""
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        f"{tag('title', title)}<style>{_STYLE}</style>{tag('h1', title)}{body}</html>\n"
    )


def coco_table(evaluation: Evaluation) -> str:
    figures = coco_figures(evaluation)
    return table(figures, [figures.values()])
