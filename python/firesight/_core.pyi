import enum
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, final

import numpy as np
import pandas
import supervision
from numpy.typing import ArrayLike, NDArray

_Path: TypeAlias = str | PathLike[str]
_Pixels: TypeAlias = NDArray[np.uint8]
_OnProgress: TypeAlias = Callable[[Progress], object] | None
_Fire: TypeAlias = tuple[str, float | None, int | None]
_Mask: TypeAlias = NDArray[np.bool_]
_Score: TypeAlias = tuple[float, float, float, float, float]
_Arrays: TypeAlias = tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.int64]]
_Label: TypeAlias = tuple[tuple[float, float, float, float], int, bool]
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
    def __init__(self, stage: str, done: int, total: int = 0) -> None: ...

@final
class DetectorInfo:
    category_ids: list[int]
    class_names: list[str]
    threshold: float
    threads: int
    device: str
    precision: str
    takes_reference: bool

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
    has_collages: bool
    fingerprint: str
    box_counts: list[int]
    scenes: set[str]
    notes: dict[str, int]
    splits: list[str]
    file_names: list[str]
    def file_name(self, index: int) -> str: ...
    def subset(self, split: str) -> Dataset: ...
    def boxes(self, index: int) -> list[tuple[tuple[float, float, float, float], int]]: ...
    def hold_out(self, scenes: set[str]) -> tuple[Dataset, Dataset]: ...
    def to_numpy(self) -> NDArray[np.void]: ...
    def to_pandas(self) -> pandas.DataFrame: ...
    def to_supervision(self) -> supervision.DetectionDataset: ...
    def _images(self) -> list[tuple[str, int, int, str, str, list[_Label]]]: ...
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
    max_detections: list[int]
    notes: dict[str, int]
    def average_precision(self, iou: float, size: int = 0) -> float: ...
    def average_recall(self, iou: float, size: int = 0) -> float: ...
    def to_numpy(self) -> NDArray[np.void]: ...
    def to_pandas(self) -> pandas.DataFrame: ...

def redact(url: str, /) -> str: ...
def add_secret(secret: _Path, /) -> None: ...
def add_secrets_of(address: _Path, /) -> None: ...
def remove_secrets(text: str, /) -> str: ...
def load_dataset(path: _Path, images: _Path | None = None) -> Dataset: ...
def load_predictions(path: _Path, truth: Dataset, threads: int) -> Predictions: ...
def align(frame: NDArray[np.uint8], earlier: NDArray[np.uint8], /) -> tuple[bool, float, float]: ...
def change_between(
    frame: NDArray[np.uint8], earlier: NDArray[np.uint8], /
) -> NDArray[np.uint8] | None: ...
def own_detector(
    class_names: list[str],
    threshold: float,
    threads: int,
    predict: Callable[[NDArray[np.uint8], NDArray[np.uint8] | None, float], _Rows],
    /,
) -> Detector: ...
def predict(
    detector: Detector,
    data: Dataset,
    loader: ImageLoader,
    fold: bool,
    progress: _OnProgress,
    earlier: Sequence[Dataset],
) -> Predictions: ...
def evaluate(
    truth: Dataset,
    predictions: Predictions,
    iou_thresholds: list[float],
    max_detections: tuple[int, int, int] | None,
    threads: int,
) -> Evaluation: ...
def is_placeholder(class_name: str) -> bool: ...
def assign(costs: NDArray[np.float64]) -> list[tuple[int, int]]: ...
def write_file(path: _Path, data: bytes, /) -> None: ...

class OutputKind(enum.Enum):
    REPORT = 0
    DETECTIONS = 1
    DRAWING = 2
    PICTURE = 3
    MODEL = 4
    LABELS = 5

@final
class AllowOverwrite:
    def __init__(self, place: _Path, /) -> None: ...
    def close(self) -> None: ...

def may_replace(path: _Path, /) -> bool: ...
def check_outputs(
    outputs: Sequence[tuple[_Path, OutputKind]], inputs: Sequence[_Path], /
) -> None: ...
def list_files(folder: _Path, /) -> list[Path]: ...
def to_image(samples: NDArray[np.uint8] | NDArray[np.uint16], /) -> NDArray[np.uint8]: ...

class KernelSum:
    support_vectors: NDArray[np.float64]
    alpha: NDArray[np.float64]
    gamma: float
    threshold: float
    def decision(self, points: ArrayLike, *, threads: int = 0) -> NDArray[np.float64]: ...

@final
class Svdd(KernelSum):
    radius: float
    num_samples: int
    @staticmethod
    def fit(
        samples: ArrayLike,
        nu: float = ...,
        gamma: float | None = None,
        *,
        max_samples: int = ...,
        seed: int = ...,
        tolerance: float = ...,
    ) -> Svdd: ...
    @staticmethod
    def load(path: _Path) -> Svdd: ...
    def save(self, path: _Path) -> None: ...

@final
class FlameOptions:
    nu: float | None
    gamma: float | None
    background: bool
    context: bool
    max_pixels: int
    seed: int
    min_area: int
    threads: int

@final
class FlameDetector(Detector):
    colours: KernelSum
    has_context: bool
    @staticmethod
    def fit_pixels(rgb: _Pixels, options: FlameOptions, /) -> FlameDetector: ...
    @staticmethod
    def fit_frame(frame: _Pixels, mask: _Mask, options: FlameOptions, /) -> FlameDetector: ...
    @staticmethod
    def load(path: _Path, threads: int, /) -> FlameDetector: ...
    @staticmethod
    def is_stored_at(path: _Path, /) -> bool: ...
    @staticmethod
    def from_bytes(data: bytes, /) -> FlameDetector: ...
    def to_bytes(self) -> bytes: ...
    def save(self, path: _Path, /) -> None: ...
    def mask(self, frame: _Pixels, bgr: bool, table: bool, /) -> _Mask: ...
    def find(
        self, frame: _Pixels, threshold: float | None, bgr: bool, /
    ) -> tuple[_Mask, _Arrays, float]: ...

@final
class Scribbles:
    flame: _Mask
    def __init__(self, frame: _Pixels, /) -> None: ...
    def add_box(self, box: Sequence[float], flame: bool, /) -> None: ...
    def add_stroke(
        self, points: Sequence[Sequence[float]], flame: bool, radius: float, /
    ) -> None: ...
    def add_picture(self, picture: _Pixels, /) -> None: ...
    def label(self) -> _Mask: ...

@final
class FlameReport:
    methods: dict[str, tuple[list[_Score], _Score]]
    first: tuple[_Pixels, _Mask]
    true_area: list[float]
    fps: float

def mask_from_picture(picture: _Pixels, /) -> _Mask: ...
def tint(picture: _Pixels, mask: _Mask, /) -> _Pixels: ...

@final
class ReportOptions:
    threshold: float
    iou: float
    rounds: int
    confidence: float
    seed: int
    threads: int

def parse_coco(json: str, /) -> Dataset: ...
def parse_predictions(json: str, truth: Dataset, /) -> Predictions: ...
def fold_predictions(predictions: Predictions, owner: Dataset, /) -> Predictions: ...
def configure(
    data: Dataset,
    name: str,
    negatives: Dataset | None,
    count: int | None,
    collages: int | None,
    merge: bool,
    seed: int,
    /,
) -> Dataset: ...
def training_split(data: Dataset, /) -> Dataset: ...
def scored_split(data: Dataset, /) -> Dataset: ...
def fold_classes(data: Dataset, /) -> Dataset: ...
def content_digest(data: Dataset, progress: _OnProgress, /) -> str: ...
def fire_frames(folder: _Path, /) -> list[Path]: ...
def is_single_class(configuration: str, /) -> bool: ...
def with_negatives(data: Dataset, other: Dataset, /) -> Dataset: ...
def split_dataset(
    data: Dataset, share: float, seed: int, by_scene: bool, /
) -> tuple[Dataset, Dataset]: ...
def load_labelled_image(data: Dataset, index: int, loader: ImageLoader, /) -> _Pixels: ...
def save_dataset(
    data: Dataset, path: _Path, format: str, loader: ImageLoader | None, progress: _OnProgress, /
) -> dict[str, int]: ...
def check_datasets(
    sets: list[Dataset], loader: ImageLoader | None, progress: _OnProgress, /
) -> tuple[list[dict[str, Any]], list[tuple[str, str, str, list[tuple[str, str]]]]]: ...
def report(
    truth: Dataset, predictions: Predictions, options: ReportOptions, /
) -> dict[str, Any]: ...
def compare(
    truth: Dataset,
    first: Predictions,
    second: Predictions,
    options: ReportOptions,
    second_threshold: float,
    /,
) -> dict[str, tuple[float, float, float]]: ...
def load_times(path: _Path, column: str, /) -> list[_Fire]: ...
def summarise_times(fires: Sequence[_Fire], miss_minutes: float | None, /) -> dict[str, Any]: ...
