# Written by cmake/stubs.py from bindings/. Do not edit.
from __future__ import annotations
import collections.abc
import dataclasses
import enum
import numpy
import numpy.typing
import os
import pandas
import pathlib
import supervision
import typing

class Error(Exception):
    pass

class UsageError(Error, ValueError):
    pass

class OutputKind(enum.Enum):
    DETECTIONS = ...
    DRAWING = ...
    LABELS = ...
    MODEL = ...
    PICTURE = ...
    REPORT = ...

class AllowOverwrite:
    def __init__(self, place: str | os.PathLike[str]) -> None: ...
    def close(self) -> None: ...

class ImageLoader:
    pass

class Progress:
    def __init__(self, stage: str, done: int, total: int = 0) -> None: ...
    @property
    def detail(self) -> str: ...
    @property
    def done(self) -> int: ...
    @property
    def stage(self) -> str: ...
    @property
    def total(self) -> int: ...

class DetectorInfo:
    @property
    def category_ids(self) -> list[int]: ...
    @property
    def class_names(self) -> list[str]: ...
    @property
    def device(self) -> str: ...
    @property
    def precision(self) -> str: ...
    @property
    def takes_reference(self) -> bool: ...
    @property
    def threads(self) -> int: ...
    @property
    def threshold(self) -> float: ...

@dataclasses.dataclass(frozen=True)
class Detections:
    """
    One picture's boxes, highest score first. `xyxy` is N x 4 corners, in pixels of the upright, full-size picture.
    """

    xyxy: numpy.typing.NDArray[numpy.float32]
    scores: numpy.typing.NDArray[numpy.float32]
    labels: numpy.typing.NDArray[numpy.int64]

@dataclasses.dataclass(frozen=True)
class FrameResult:
    """
    One picture or video frame of a scan.
    """

    source: str
    frame: int
    seconds: float | None
    detections: Detections | None
    error: str | None
    area_ratio: float | None
    size: tuple[int, int]

class Detector:
    def detect(
        self,
        image: numpy.typing.NDArray[numpy.uint8],
        threshold: float | None,
        reference: numpy.typing.NDArray[numpy.uint8] | None,
        tile: int,
    ) -> Detections: ...
    @property
    def info(self) -> DetectorInfo: ...

class Alignment(typing.NamedTuple):
    """
    How far a frame has moved since an earlier one, in pixels.
    """

    same_view: bool
    dx: float
    dy: float

class Annotation(typing.NamedTuple):
    """
    A true box.
    """

    xyxy: tuple[float, float, float, float]
    label: int
    crowd: bool

class LabelledImage(typing.NamedTuple):
    """
    An image of a dataset.
    """

    file_name: str
    width: int
    height: int
    scene: str
    split: str
    annotations: list[Annotation]

class Dataset:
    """
    Labelled images.
    """
    def __len__(self) -> int: ...
    def __repr__(self) -> str: ...
    def _images(self) -> list[LabelledImage]: ...
    def _repr_html_(self) -> str: ...
    def boxes(self, index: int) -> list[tuple[tuple[float, float, float, float], int]]:
        """
        One image's boxes, each as (xyxy, label).
        """
    def file_name(self, index: int) -> str: ...
    def hold_out(self, scenes: collections.abc.Set[str]) -> tuple[Dataset, Dataset]:
        """
        Split into (kept, held out) by the names of scenes.
        """
    def subset(self, split: str) -> Dataset: ...
    def to_numpy(self) -> numpy.typing.NDArray[numpy.void]:
        """
        A row for each box. An image without any has one with label -1.
        """
    def to_pandas(self) -> pandas.DataFrame: ...
    def to_supervision(self) -> supervision.DetectionDataset:
        """
        A crowd region is marked in `data['iscrowd']`.
        """
    @property
    def box_counts(self) -> list[int]: ...
    @property
    def category_ids(self) -> list[int]: ...
    @property
    def class_names(self) -> list[str]: ...
    @property
    def file_names(self) -> list[str]: ...
    @property
    def fingerprint(self) -> str: ...
    @property
    def has_collages(self) -> bool: ...
    @property
    def notes(self) -> dict[str, int]: ...
    @property
    def num_boxes(self) -> int: ...
    @property
    def num_images(self) -> int: ...
    @property
    def paths(self) -> list[pathlib.Path]: ...
    @property
    def scenes(self) -> set[str]: ...
    @property
    def splits(self) -> list[str]: ...

class Problem(typing.NamedTuple):
    """
    A bad box or image.
    """

    kind: str
    file: str
    detail: str

@dataclasses.dataclass(frozen=True)
class SetSummary:
    """
    `boxes_by_size` counts the small, medium and large ones.
    """

    name: str
    images: int
    empty_images: int
    boxes: int
    scenes: int
    boxes_by_class: dict[str, int]
    image_sizes: dict[str, int]
    boxes_by_size: list[int]
    notes: dict[str, int]
    problems: list[Problem]

class Leak(typing.NamedTuple):
    """
    `kind` is file, video or look. `files` pairs images of `second` with their matches in `first`.
    """

    first: str
    second: str
    kind: str
    files: list[tuple[str, str]]

@dataclasses.dataclass(frozen=True)
class DataCheck:
    """
    What each set holds, and what it shares with those before it.
    """

    sets: list[SetSummary]
    leaks: list[Leak]

class Predictions:
    def __len__(self) -> int: ...

class Evaluation:
    """
    COCO box scores, laid out as pycocotools has them.
    """
    def __repr__(self) -> str: ...
    def _repr_html_(self) -> str: ...
    def average_precision(self, iou: float, size: int = 0) -> float: ...
    def average_recall(self, iou: float, size: int = 0) -> float: ...
    def to_numpy(self) -> numpy.typing.NDArray[numpy.void]:
        """
        A row for each of `stats`, with NaN for its -1.
        """
    def to_pandas(self) -> pandas.DataFrame: ...
    @property
    def iou_thresholds(self) -> list[float]: ...
    @property
    def max_detections(self) -> typing.Annotated[list[int], "FixedSize(3)"]: ...
    @property
    def notes(self) -> dict[str, int]: ...
    @property
    def precision(self) -> numpy.typing.NDArray[numpy.float64]: ...
    @property
    def recall(self) -> numpy.typing.NDArray[numpy.float64]: ...
    @property
    def stats(self) -> numpy.typing.NDArray[numpy.float64]: ...

class Estimate(typing.NamedTuple):
    """
    NaN where there is nothing to measure, or no interval.
    """

    value: float
    low: float
    high: float

class OperatingPoint(typing.NamedTuple):
    """
    The figures at one threshold.
    """

    threshold: float
    precision: float
    recall: float
    frame_accuracy: float
    false_positive_rate: float
    f1: float
    f1_paper: float

class Mistake(typing.NamedTuple):
    """
    `image` indexes the truth's images. A miss has the best `score` of any box that overlaps it.
    """

    image: int
    label: int
    xyxy: tuple[float, float, float, float]
    score: float

@dataclasses.dataclass(frozen=True)
class Comparison:
    """
    The second model's figures less the first's.
    """

    metrics: dict[str, Estimate]
    text: str

@dataclasses.dataclass(frozen=True)
class Report:
    """
    `metrics` are Nemo's columns. `confusion` is true by predicted class; last come false alarms and misses. `notes` count what was left out or assumed, and boxes whose class was never predicted.
    """

    coco: Evaluation
    metrics: dict[str, Estimate]
    positive_images: int
    negative_images: int
    scenes: int
    sweep: list[OperatingPoint]
    confusion: list[list[int]]
    misses: list[Mistake]
    false_alarms: list[Mistake]
    notes: dict[str, int]
    comparison: Comparison | None
    text: str

class ReportOptions:
    confidence: float
    iou: float
    rounds: int
    seed: int
    threads: int
    threshold: float
    def __init__(self) -> None: ...

class Fire(typing.NamedTuple):
    """
    `minutes` is None for a miss. `false_alarms`, before its ignition, is None if nobody counted.
    """

    name: str
    minutes: float | None
    false_alarms: int | None = None

@dataclasses.dataclass(frozen=True)
class TimeSummary:
    """
    `mean_interval` is at 95%, over resamplings of the fires. `cdf` has minutes, and the share found by then.
    """

    found: int
    mean: float
    deviation: float
    mean_interval: tuple[float, float]
    median: float
    within_3: float
    within_5: float
    cdf: list[tuple[float, float]]
    false_alarms: int | None

class TestSet:
    """
    What a model is scored on.
    """
    def __init__(
        self,
        truth: Dataset,
        configuration: str,
        negatives: Dataset | None,
        earlier: collections.abc.Sequence[Dataset] | None,
    ) -> None: ...
    def load_predictions(self, path: str | os.PathLike[str], threads: int) -> Predictions: ...
    def parse_predictions(self, json: str) -> Predictions: ...
    def predict(
        self,
        detector: Detector,
        loader: ImageLoader,
        progress: collections.abc.Callable[[Progress], typing.Any] | None,
    ) -> Predictions: ...
    @property
    def data(self) -> Dataset: ...

class Alert(typing.NamedTuple):
    """
    `time` is in seconds since 1970.
    """

    time: float
    xyxy: tuple[float, float, float, float]
    score: float

@dataclasses.dataclass(frozen=True)
class ReplayedFire:
    """
    `minutes_to_alert` is None for a miss, and `confirmed` if that alert overlaps a labelled plume. `false_alerts` come before ignition, and `other_alerts` after it. `errors` names the frames that could not be read.
    """

    name: str
    burns: bool
    minutes_to_alert: float | None
    false_alerts: int
    other_alerts: int
    quiet_seconds: float
    alerts: list[Alert]
    errors: list[str]
    confirmed: bool
    alarm_seconds: float

class ReplaySummary(typing.NamedTuple):
    """
    `found` fires have an alert on the labelled plume, and `unconfirmed` ones no boxes to check it against. The rates are for one camera; `false_per_day_at_most` has 95% confidence.
    """

    fires: int
    found: int
    false_alerts: int
    other_alerts: int
    median_minutes: float
    mean_minutes: float
    quiet_days: float
    false_per_day: float
    false_per_day_at_most: float
    unconfirmed: int
    alarm_share: float

@dataclasses.dataclass(frozen=True)
class Replay:
    """
    `minutes_to_alert` is None for a miss. Of several sequences, it is the summary's median.
    """

    sequences: list[ReplayedFire]
    summary: ReplaySummary
    threshold: float
    minutes_to_alert: float | None

class KernelSum:
    """
    T - sum(alpha * exp(-gamma * squared distance)).
    """
    def decision(
        self, points: numpy.typing.ArrayLike, *, threads: int = 0
    ) -> numpy.typing.NDArray[numpy.float64]:
        """
        T - K @ alpha for N x D points, as float64: inside where <= 0. A tensor stays on its device.
        """
    @property
    def alpha(self) -> numpy.typing.NDArray[numpy.float64]: ...
    @property
    def gamma(self) -> float: ...
    @property
    def support_vectors(self) -> numpy.typing.NDArray[numpy.float64]: ...
    @property
    def threshold(self) -> float: ...

class Svdd(KernelSum):
    """
    The smallest ball around one class, under an RBF kernel.
    """
    @staticmethod
    def fit(
        samples: numpy.typing.ArrayLike,
        nu: float = 0.1,
        gamma: float | None = None,
        *,
        max_samples: int = 20000,
        seed: int = 0,
        tolerance: float = 1e-08,
    ) -> Svdd:
        """
        Fit N x D samples, as given. At most the share `nu` is left outside. Of more than `max_samples`, that many are drawn at random.
        """
    @staticmethod
    def load(path: str | os.PathLike[str]) -> Svdd: ...
    def __getstate__(self) -> bytes: ...
    def __repr__(self) -> str: ...
    def __setstate__(self, arg0: bytes) -> None: ...
    def save(self, path: str | os.PathLike[str]) -> None: ...
    @property
    def num_samples(self) -> int: ...
    @property
    def radius(self) -> float: ...

@dataclasses.dataclass(frozen=True)
class Flames:
    """
    What one frame shows. `regions` are groups of touching flame pixels, the largest first.
    """

    mask: numpy.typing.NDArray[numpy.bool_]
    regions: Detections
    area_ratio: float

class FlameScore(typing.NamedTuple):
    """
    Shares from 0 to 1, or NaN where a frame has no pixels of the kind.
    """

    tp_rate: float
    fp_rate: float
    iou: float
    area: float
    seconds: float

@dataclasses.dataclass(frozen=True)
class FlameReport:
    """
    Each method's scores on every frame but the first, and the first's N x 3 `flame_pixels`.
    """

    mean: dict[str, FlameScore]
    frames: dict[str, list[FlameScore]]
    true_area: list[float]
    flame_pixels: numpy.typing.NDArray[numpy.uint8]
    fps: float | None

class FlameOptions:
    background: bool
    context: bool
    gamma: float | None
    max_pixels: int
    min_area: int
    nu: float | None
    seed: int
    threads: int
    def __init__(self) -> None: ...

class FlameDetector(Detector):
    @staticmethod
    def fit_frame(
        frame: numpy.typing.NDArray[numpy.uint8],
        mask: typing.Annotated[numpy.typing.ArrayLike, numpy.bool],
        options: FlameOptions,
    ) -> FlameDetector: ...
    @staticmethod
    def fit_pixels(
        rgb: typing.Annotated[numpy.typing.ArrayLike, numpy.uint8], options: FlameOptions
    ) -> FlameDetector: ...
    @staticmethod
    def from_bytes(data: bytes) -> FlameDetector: ...
    @staticmethod
    def is_stored_at(path: str | os.PathLike[str]) -> bool: ...
    @staticmethod
    def load(path: str | os.PathLike[str], threads: int) -> FlameDetector: ...
    def find(
        self, frame: numpy.typing.NDArray[numpy.uint8], threshold: float | None, bgr: bool
    ) -> Flames: ...
    def mask(
        self, frame: numpy.typing.NDArray[numpy.uint8], bgr: bool, table: bool
    ) -> numpy.typing.NDArray[numpy.bool_]: ...
    def save(self, path: str | os.PathLike[str]) -> None: ...
    def to_bytes(self) -> bytes: ...
    @property
    def colours(self) -> KernelSum: ...
    @property
    def has_context(self) -> bool: ...

class Scribbles:
    def __init__(self, frame: numpy.typing.NDArray[numpy.uint8]) -> None: ...
    def add_box(
        self, box: typing.Annotated[collections.abc.Sequence[float], "FixedSize(4)"], flame: bool
    ) -> None: ...
    def add_picture(self, picture: numpy.typing.NDArray[numpy.uint8]) -> None: ...
    def add_stroke(
        self,
        points: collections.abc.Sequence[
            typing.Annotated[collections.abc.Sequence[float], "FixedSize(2)"]
        ],
        flame: bool,
        radius: float,
    ) -> None: ...
    def label(self) -> numpy.typing.NDArray[numpy.bool_]: ...
    @property
    def flame(self) -> numpy.typing.NDArray[numpy.bool_]: ...

def add_secret(secret: str | os.PathLike[str]) -> None: ...
def add_secrets_of(url: str | os.PathLike[str]) -> None: ...
def align(
    frame: numpy.typing.NDArray[numpy.uint8], earlier: numpy.typing.NDArray[numpy.uint8]
) -> Alignment: ...
def assign(costs: typing.Annotated[numpy.typing.ArrayLike, numpy.float64]) -> list[tuple[int, int]]:
    """
    The (row, column) pairs of least total cost.
    """

def change_between(
    frame: numpy.typing.NDArray[numpy.uint8], earlier: numpy.typing.NDArray[numpy.uint8]
) -> numpy.typing.NDArray[numpy.uint8] | None: ...
def check_datasets(
    sets: collections.abc.Sequence[Dataset],
    loader: ImageLoader | None,
    progress: collections.abc.Callable[[Progress], typing.Any] | None,
) -> DataCheck: ...
def check_outputs(
    outputs: collections.abc.Sequence[tuple[str | os.PathLike[str], OutputKind]],
    inputs: collections.abc.Sequence[str | os.PathLike[str]],
) -> None: ...
def coco_figures(coco: Evaluation) -> dict[str, float]:
    """
    pycocotools' twelve, with NaN for its -1.
    """

def configure(
    data: Dataset,
    name: str,
    negatives: Dataset | None,
    count: int | None,
    collages: int | None,
    merge: bool,
    seed: int,
) -> Dataset: ...
def evaluate(
    truth: Dataset,
    predictions: Predictions,
    iou_thresholds: collections.abc.Sequence[float],
    max_detections: typing.Annotated[collections.abc.Sequence[int], "FixedSize(3)"] | None,
    threads: int,
) -> Evaluation: ...
def is_placeholder(class_name: str) -> bool: ...
def is_single_class(configuration: str) -> bool: ...
def list_files(folder: str | os.PathLike[str]) -> list[pathlib.Path]: ...
def load_dataset(
    path: str | os.PathLike[str], images: str | os.PathLike[str] | None = None
) -> Dataset:
    """
    Read COCO, CSV, data.yaml, or a YOLO or VOC folder. `images` is where its pictures lie, if not nearby.
    """

def load_labelled_image(
    data: Dataset, index: int, loader: ImageLoader
) -> numpy.typing.NDArray[numpy.uint8]: ...
def load_times(path: str | os.PathLike[str], column: str) -> list[Fire]: ...
def mask_from_picture(
    picture: numpy.typing.NDArray[numpy.uint8],
) -> numpy.typing.NDArray[numpy.bool_]: ...
def may_replace(path: str | os.PathLike[str]) -> bool: ...
def own_detector(
    class_names: collections.abc.Sequence[str],
    threshold: float,
    threads: int,
    predict: collections.abc.Callable[
        [numpy.typing.NDArray[numpy.uint8], numpy.typing.NDArray[numpy.uint8] | None, float],
        typing.Any,
    ],
) -> Detector: ...
def parse_coco(json: str) -> Dataset: ...
def redact(url: str | os.PathLike[str]) -> str: ...
def remove_secrets(text: str) -> str: ...
def report(
    truth: Dataset,
    first: Predictions,
    options: ReportOptions,
    second: Predictions | None,
    second_threshold: float | None,
) -> Report: ...
def save_dataset(
    data: Dataset,
    path: str | os.PathLike[str],
    format: str,
    loader: ImageLoader | None,
    progress: collections.abc.Callable[[Progress], typing.Any] | None,
) -> dict[str, int]: ...
def split_dataset(
    data: Dataset, share: float, seed: int, by_scene: bool
) -> tuple[Dataset, Dataset]: ...
def summarise_times(
    fires: collections.abc.Sequence[tuple[typing.Any, float | None, int | None]],
    miss_minutes: float | None,
) -> TimeSummary: ...
def tint(
    picture: numpy.typing.NDArray[numpy.uint8],
    mask: typing.Annotated[numpy.typing.ArrayLike, numpy.bool],
) -> numpy.typing.NDArray[numpy.uint8]: ...
def to_image(
    samples: numpy.typing.NDArray[numpy.uint8 | numpy.uint16],
) -> numpy.typing.NDArray[numpy.uint8]: ...
def write_file(path: str | os.PathLike[str], data: bytes) -> None: ...

DEFAULT_TILE: int
TORCH_VERSION: str
__version__: str
