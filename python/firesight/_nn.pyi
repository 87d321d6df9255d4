from collections.abc import Callable, Sequence
from pathlib import Path
from typing import final

import numpy as np
import pandas
from numpy.typing import NDArray

from firesight._core import (
    Dataset,
    Detector,
    FlameDetector,
    ImageLoader,
    KernelSum,
    Progress,
    _Arrays,
    _Path,
    _Pixels,
    _Rows,
)

NEMO_NMS_IOU: float

class Architecture:
    channels: int
    first_level: int
    last_level: int
    class_convs: int
    box_convs: int
    reference: bool
    voting: bool
    batch_norm_eps: float
    nms_iou: float
    short_side: int
    long_side: int
    enlarge: bool
    proposals: int
    dilated: bool
    queries: int
    encoder_layers: int
    decoder_layers: int
    heads: int
    feedforward: int
    dropout: float
    auxiliary_losses: bool
    norm_between_layers: bool
    def __init__(self, form: str = ..., backbone: str = ...) -> None: ...
    def copy(self) -> Architecture: ...
    @property
    def form(self) -> str: ...
    @property
    def backbone(self) -> str: ...
    @property
    def network(self) -> str: ...

@final
class FixedArchitecture(Architecture): ...

@final
class Model:
    threshold: float
    provenance: dict[str, str]
    def __init__(
        self,
        architecture: Architecture,
        class_names: Sequence[str],
        category_ids: Sequence[int] = ...,
        seed: int = ...,
    ) -> None: ...
    @staticmethod
    def load(path: _Path, classes: dict[int, str] = ..., dilated: bool | None = None) -> Model: ...
    @staticmethod
    def _from_state_dict(
        tensors: dict[str, NDArray[np.float32]],
        args: str,
        name: _Path,
        classes: dict[int, str],
        dilated: bool | None,
        /,
    ) -> Model: ...
    @staticmethod
    def bundled() -> Model: ...
    def save(self, path: _Path, *, compact: bool = False) -> None: ...
    def copy(self) -> Model: ...
    def export_transformers(self, folder: _Path) -> None: ...
    def export_torchvision(self, path: _Path) -> None: ...
    def transfer(self, source: Model) -> list[str]: ...
    def load_backbone(self, path: _Path) -> None: ...
    def load_state_dict(self, path: _Path) -> None: ...
    def calibrate(self, images: Sequence[_Pixels]) -> None: ...
    def outputs(self, image: _Pixels) -> dict[str, NDArray[np.float32]]: ...
    def losses(self, batch: Sequence[tuple[_Pixels, _Rows]]) -> dict[str, float]: ...
    def gradients(
        self, batch: Sequence[tuple[_Pixels, _Rows]]
    ) -> dict[str, NDArray[np.float32]]: ...
    def _attention(
        self, image: _Pixels, points: list[tuple[float, float]], threshold: float | None, /
    ) -> tuple[_Arrays, NDArray[np.float32], NDArray[np.float32]]: ...
    @property
    def num_parameters(self) -> int: ...
    @property
    def calibrated(self) -> bool: ...
    @property
    def architecture(self) -> FixedArchitecture: ...
    @property
    def class_names(self) -> list[str]: ...
    @property
    def category_ids(self) -> list[int]: ...

@final
class AugmentOptions:
    crop_sizes: list[int]
    zoom: float
    colour: float
    mosaic: float
    blend: float
    paired: float
    plumes: float
    transplants: float
    weather: float
    mining: float

@final
class TrainOptions:
    architecture: Architecture
    backbone_weights: _Path
    transfer: Model | None
    start: Model | None
    configuration: str
    negatives: Dataset | None
    epochs: float
    batch_size: int
    learning_rate: float | None
    backbone_rate: float | None
    weight_decay: float | None
    max_gradient_norm: float | None
    frozen_stages: int
    dataset_weights: list[float]
    augment: AugmentOptions
    seed: int
    validations: int
    hold_out: float
    max_false_alarm_rate: float
    keep: float
    checkpoint_seconds: float
    device: str
    precision: str
    threads: int
    def resolved(self) -> TrainOptions: ...

@final
class Validation:
    step: int
    loss: float
    ap: float
    ap50: float
    ap33: float
    threshold: float

@final
class TrainResult:
    best: Path
    last: Path
    history: list[Validation]
    best_validation: Validation
    steps: int
    resumed_at: int
    flat_boxes: int
    reset: list[str]
    def to_numpy(self) -> NDArray[np.void]: ...
    def to_pandas(self) -> pandas.DataFrame: ...

@final
class DeviceTable:
    def __init__(self, flame: FlameDetector, /) -> None: ...
    def mask(self, pixels: object, bgr: bool, /) -> object: ...

def decision(sum: KernelSum, points: object, /) -> object: ...
def load_detector(
    model: Model, device: str, precision: str, threads: int, nms: float | None
) -> Detector: ...
def detect_frames(
    detector: Detector, frames: object, threshold: float | None, tile: int
) -> list[_Arrays]: ...
def train(
    training: list[Dataset],
    validation: list[Dataset],
    folder: _Path,
    loader: ImageLoader,
    options: TrainOptions,
    progress: Callable[[Progress], object] | None,
    rank: int,
    size: int,
    sum: Callable[[object], None] | None,
) -> TrainResult: ...
def fallbacks(detector: Detector) -> list[str]: ...
def resolve_device(name: str, /) -> tuple[str, list[str]]: ...
