from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TypeAlias, final

import numpy as np
from numpy.typing import NDArray

_Path: TypeAlias = str | PathLike[str]
_Pixels: TypeAlias = NDArray[np.uint8]
_Arrays: TypeAlias = tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.int64]]
_Rows: TypeAlias = Sequence[tuple[Sequence[float], float, int]]

__version__: str
TORCH_VERSION: str
DEFAULT_TILE: int

class Error(Exception): ...
class UsageError(Error, ValueError): ...

@final
class Progress:
    stage: str
    done: int
    total: int
    detail: str

@final
class DetectorInfo:
    category_ids: list[int]
    class_names: list[str]
    threshold: float
    threads: int
    device: str
    precision: str

@final
class Detector:
    info: DetectorInfo
    def detect(
        self, image: _Pixels, threshold: float | None, reference: _Pixels | None, tile: int
    ) -> _Arrays: ...

@final
class Dataset:
    class_names: list[str]
    category_ids: list[int]
    num_images: int
    num_boxes: int
    paths: list[Path]
    box_counts: list[int]
    scenes: set[str]
    def hold_out(self, scenes: set[str]) -> tuple[Dataset, Dataset]: ...
    def __len__(self) -> int: ...

@final
class ImageLoader: ...

@final
class Predictions:
    def __len__(self) -> int: ...

@final
class Evaluation:
    iou_thresholds: list[float]
    stats: NDArray[np.float64]
    precision: NDArray[np.float64]
    recall: NDArray[np.float64]
    def average_precision(self, iou: float) -> float: ...

def redact(url: str, /) -> str: ...
def load_dataset(path: _Path, images: _Path | None = None) -> Dataset: ...
def load_predictions(path: _Path, truth: Dataset) -> Predictions: ...
def predict(detector: Detector, data: Dataset, loader: ImageLoader) -> Predictions: ...
def evaluate(
    truth: Dataset,
    predictions: Predictions,
    iou_thresholds: list[float],
    max_detections: tuple[int, int, int] | None,
) -> Evaluation: ...
def is_placeholder(class_name: str) -> bool: ...
def assign(costs: NDArray[np.float64]) -> list[tuple[int, int]]: ...
