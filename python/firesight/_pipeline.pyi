from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias, final

from firesight._core import (
    Detector,
    FlameOptions,
    FlameReport,
    ImageLoader,
    Progress,
    _Arrays,
    _Fire,
    _OnProgress,
    _Path,
    _Pixels,
    _Rows,
)

_Picture: TypeAlias = _Path | bytes | _Pixels

image_loader: ImageLoader

@final
class ScanOptions:
    threshold: float | None
    tile: int
    timeout_seconds: float
    jsonl: _Path
    coco: _Path
    annotations: _Path
    draw: _Path
    csv: _Path

@final
class ScanSummary:
    frames: int
    flagged: int
    boxes: int
    errors: int
    skipped: int
    thumbnails: int

def read_picture(picture: _Picture) -> _Pixels: ...
def write_image(path: _Path, image: _Pixels) -> None: ...
def draw(picture: _Picture, detections: _Rows, class_names: list[str]) -> _Pixels: ...
def render_scene(
    width: int, height: int, seed: int, smoke: bool
) -> tuple[_Pixels, tuple[float, float, float, float]]: ...
def detect(
    detector: Detector,
    picture: _Picture,
    threshold: float | None,
    reference: _Picture | None,
    tile: int,
) -> _Arrays: ...
def detect_all(
    detector: Detector, pictures: tuple[_Picture, ...], threshold: float | None, tile: int
) -> list[_Arrays]: ...
def scan(
    detector: Detector,
    sources: Sequence[_Path],
    options: ScanOptions,
    on_result: Callable[
        [str, int, float | None, _Arrays, str, float | None, tuple[int, int]], None
    ],
    progress: Callable[[Progress], object] | None,
    remote: Callable[[list[str], float | None], Iterable[tuple[object, ...]]] | None,
    /,
) -> ScanSummary: ...
def first_frame(source: _Path) -> _Pixels: ...
def evaluate_flame(
    frames: _Path,
    masks: _Path,
    options: FlameOptions,
    progress: Callable[[Progress], object] | None,
) -> FlameReport: ...

@final
class ExtractOptions:
    every_seconds: float
    min_change: float

def encode_thumbnail(image: _Pixels, side: int, /) -> bytes: ...
def extract_frames(
    videos: list[_Path], folder: _Path, options: ExtractOptions, progress: _OnProgress, /
) -> tuple[int, int, int, int, list[str]]: ...
def time_sequence(
    detector: Detector, folder: _Path, threshold: float | None, progress: _OnProgress, /
) -> _Fire: ...
