# Written by cmake/stubs.py from bindings/. Do not edit.
from __future__ import annotations
import collections.abc
import dataclasses
import firesight._core
import numpy
import numpy.typing
import os
import pathlib
import typing

class ScanOptions:
    threshold: float | None
    tile: int
    timeout_seconds: float
    def __init__(self) -> None: ...
    @property
    def annotations(self) -> pathlib.Path: ...
    @annotations.setter
    def annotations(self, arg0: str | os.PathLike[str]) -> None: ...
    @property
    def coco(self) -> pathlib.Path: ...
    @coco.setter
    def coco(self, arg0: str | os.PathLike[str]) -> None: ...
    @property
    def csv(self) -> pathlib.Path: ...
    @csv.setter
    def csv(self, arg0: str | os.PathLike[str]) -> None: ...
    @property
    def draw(self) -> pathlib.Path: ...
    @draw.setter
    def draw(self, arg0: str | os.PathLike[str]) -> None: ...
    @property
    def jsonl(self) -> pathlib.Path: ...
    @jsonl.setter
    def jsonl(self, arg0: str | os.PathLike[str]) -> None: ...

@dataclasses.dataclass(frozen=True)
class ScanSummary:
    """
    The counts of a scan.
    """

    frames: int
    flagged: int
    boxes: int
    errors: int
    skipped: int
    thumbnails: int

class ExtractSummary(typing.NamedTuple):
    """
    `errors` names the videos that could not be read to their end.
    """

    frames: int
    written: int
    repeats: int
    damaged: int
    errors: list[str]

class ExtractOptions:
    every_seconds: float
    min_change: float
    def __init__(self) -> None: ...

def detect(
    detector: firesight._core.Detector,
    picture: str | os.PathLike[str] | bytes | numpy.typing.NDArray[numpy.uint8],
    threshold: float | None,
    reference: str | os.PathLike[str] | bytes | numpy.typing.NDArray[numpy.uint8] | None,
    tile: int,
) -> firesight._core.Detections: ...
def detect_all(
    detector: firesight._core.Detector,
    pictures: collections.abc.Sequence[
        str | os.PathLike[str] | bytes | numpy.typing.NDArray[numpy.uint8]
    ],
    threshold: float | None,
    tile: int,
) -> list[firesight._core.Detections]: ...
def draw(
    picture: str | os.PathLike[str] | bytes | numpy.typing.NDArray[numpy.uint8],
    detections: collections.abc.Sequence[
        tuple[typing.Annotated[collections.abc.Sequence[float], "FixedSize(4)"], float, int]
    ],
    class_names: collections.abc.Sequence[str],
) -> numpy.typing.NDArray[numpy.uint8]: ...
def encode_thumbnail(image: numpy.typing.NDArray[numpy.uint8], side: int) -> bytes: ...
def evaluate_flame(
    frames: str | os.PathLike[str],
    masks: str | os.PathLike[str],
    options: firesight._core.FlameOptions,
    progress: collections.abc.Callable[[firesight._core.Progress], typing.Any] | None,
) -> firesight._core.FlameReport: ...
def extract_frames(
    videos: collections.abc.Sequence[str | os.PathLike[str]],
    folder: str | os.PathLike[str],
    options: ExtractOptions,
    progress: collections.abc.Callable[[firesight._core.Progress], typing.Any] | None,
) -> ExtractSummary: ...
def first_frame(source: str | os.PathLike[str]) -> numpy.typing.NDArray[numpy.uint8]: ...
def read_picture(
    picture: str | os.PathLike[str] | bytes | numpy.typing.NDArray[numpy.uint8],
) -> numpy.typing.NDArray[numpy.uint8]: ...
def render_scene(
    width: int = 640, height: int = 480, seed: int = 0, smoke: bool = True
) -> tuple[numpy.typing.NDArray[numpy.uint8], tuple[float, float, float, float]]: ...
def scan(
    detector: firesight._core.Detector,
    sources: collections.abc.Sequence[str | os.PathLike[str]],
    options: ScanOptions,
    on_result: collections.abc.Callable[[firesight._core.FrameResult], typing.Any],
    progress: collections.abc.Callable[[firesight._core.Progress], typing.Any] | None,
    remote: collections.abc.Callable[
        [list[str], float | None], collections.abc.Iterable[firesight._core.FrameResult]
    ]
    | None,
) -> ScanSummary: ...
def time_sequence(
    detector: firesight._core.Detector,
    folder: str | os.PathLike[str],
    threshold: float | None,
    progress: collections.abc.Callable[[firesight._core.Progress], typing.Any] | None,
) -> firesight._core.Fire: ...
def write_image(path: str | os.PathLike[str], image: numpy.typing.NDArray[numpy.uint8]) -> None: ...

image_loader: firesight._core.ImageLoader
