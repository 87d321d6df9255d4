# Written by cmake/stubs.py from bindings/. Do not edit.
from __future__ import annotations
import collections.abc
import firesight._core
import numpy
import numpy.typing
import os
import pandas
import pathlib
import typing

class Architecture:
    """
    A detector's layout and input size.
    """

    auxiliary_losses: bool
    batch_norm_eps: float
    box_convs: int
    channels: int
    class_convs: int
    decoder_layers: int
    dilated: bool
    dropout: float
    encoder_layers: int
    enlarge: bool
    feedforward: int
    first_level: int
    heads: int
    last_level: int
    long_side: int
    nms_iou: float
    norm_between_layers: bool
    proposals: int
    queries: int
    reference: bool
    short_side: int
    voting: bool
    def __init__(self, form: str = "light", backbone: str = "") -> None: ...
    def copy(self) -> Architecture: ...
    @property
    def backbone(self) -> str: ...
    @property
    def form(self) -> str: ...
    @property
    def network(self) -> str: ...

class FixedArchitecture(Architecture):
    def __setattr__(self, name: str, value: typing.Any) -> None: ...

class Attention(typing.NamedTuple):
    """
    The boxes, a map for each of them, and a map for each point.
    """

    detections: firesight._core.Detections
    decoder: numpy.typing.NDArray[numpy.float32]
    encoder: numpy.typing.NDArray[numpy.float32]

class Model:
    """
    A network's weights and all that is needed to use them.
    """

    threshold: float
    @staticmethod
    def _from_state_dict(
        tensors: collections.abc.Mapping[
            str, typing.Annotated[numpy.typing.ArrayLike, numpy.float32]
        ],
        args: str,
        name: str | os.PathLike[str],
        classes: collections.abc.Mapping[int, str],
        dilated: bool | None,
    ) -> Model: ...
    @staticmethod
    def bundled() -> Model: ...
    @staticmethod
    def load(
        path: str | os.PathLike[str],
        classes: collections.abc.Mapping[int, str] = {},
        dilated: bool | None = None,
    ) -> Model: ...
    def __init__(
        self,
        architecture: Architecture,
        class_names: collections.abc.Sequence[str],
        category_ids: collections.abc.Sequence[int] = [],
        seed: int = 0,
    ) -> None: ...
    def _attention(
        self,
        image: numpy.typing.NDArray[numpy.uint8],
        points: collections.abc.Sequence[
            typing.Annotated[collections.abc.Sequence[float], "FixedSize(2)"]
        ],
        threshold: float | None,
    ) -> Attention: ...
    def calibrate(
        self, images: collections.abc.Sequence[numpy.typing.NDArray[numpy.uint8]]
    ) -> None: ...
    def copy(self) -> Model: ...
    def export_torchvision(self, path: str | os.PathLike[str]) -> None: ...
    def export_transformers(self, folder: str | os.PathLike[str]) -> None: ...
    def gradients(
        self,
        batch: collections.abc.Sequence[
            tuple[
                numpy.typing.NDArray[numpy.uint8],
                collections.abc.Sequence[
                    tuple[
                        typing.Annotated[collections.abc.Sequence[float], "FixedSize(4)"],
                        float,
                        int,
                    ]
                ],
            ]
        ],
    ) -> dict[str, numpy.typing.NDArray[numpy.float32]]: ...
    def load_backbone(self, path: str | os.PathLike[str]) -> None: ...
    def load_state_dict(self, path: str | os.PathLike[str]) -> None: ...
    def losses(
        self,
        batch: collections.abc.Sequence[
            tuple[
                numpy.typing.NDArray[numpy.uint8],
                collections.abc.Sequence[
                    tuple[
                        typing.Annotated[collections.abc.Sequence[float], "FixedSize(4)"],
                        float,
                        int,
                    ]
                ],
            ]
        ],
    ) -> dict[str, float]: ...
    def outputs(
        self, image: numpy.typing.NDArray[numpy.uint8]
    ) -> dict[str, numpy.typing.NDArray[numpy.float32]]: ...
    def save(self, path: str | os.PathLike[str], *, compact: bool = False) -> None: ...
    def transfer(self, source: Model) -> list[str]: ...
    @property
    def architecture(self) -> FixedArchitecture: ...
    @property
    def calibrated(self) -> bool: ...
    @property
    def category_ids(self) -> list[int]: ...
    @property
    def class_names(self) -> list[str]: ...
    @property
    def num_parameters(self) -> int: ...
    @property
    def provenance(self) -> dict[str, str]: ...
    @provenance.setter
    def provenance(self, arg0: collections.abc.Mapping[str, str]) -> None: ...

class DeviceChoice(typing.NamedTuple):
    """
    A device, and why each better one was passed over.
    """

    device: str
    fallbacks: list[str]

class DeviceTable:
    def __init__(self, flame: firesight._core.FlameDetector) -> None: ...
    def mask(self, pixels: typing.Any, bgr: bool) -> typing.Any: ...

class AugmentOptions:
    blend: float
    colour: float
    mining: float
    mosaic: float
    paired: float
    plumes: float
    transplants: float
    weather: float
    zoom: float
    @property
    def crop_sizes(self) -> list[int]: ...
    @crop_sizes.setter
    def crop_sizes(self, arg0: collections.abc.Sequence[int]) -> None: ...

class TrainOptions:
    architecture: Architecture | None
    augment: AugmentOptions
    backbone_rate: float | None
    batch_size: int
    checkpoint_seconds: float
    configuration: str
    device: str
    epochs: float
    frozen_stages: int
    hold_out: float
    keep: float
    learning_rate: float | None
    max_false_alarm_rate: float
    max_gradient_norm: float | None
    negatives: firesight._core.Dataset | None
    precision: str
    seed: int
    start: Model | None
    threads: int
    transfer: Model | None
    validations: int
    weight_decay: float | None
    def __init__(self) -> None: ...
    def resolved(self) -> TrainOptions: ...
    @property
    def backbone_weights(self) -> pathlib.Path: ...
    @backbone_weights.setter
    def backbone_weights(self, arg0: str | os.PathLike[str]) -> None: ...
    @property
    def dataset_weights(self) -> list[float]: ...
    @dataset_weights.setter
    def dataset_weights(self, arg0: collections.abc.Sequence[float]) -> None: ...

class Validation:
    def __repr__(self) -> str: ...
    @property
    def ap(self) -> float: ...
    @property
    def ap33(self) -> float: ...
    @property
    def ap50(self) -> float: ...
    @property
    def loss(self) -> float: ...
    @property
    def step(self) -> int: ...
    @property
    def threshold(self) -> float: ...

class TrainResult:
    def __repr__(self) -> str: ...
    def _repr_html_(self) -> str: ...
    def to_numpy(self) -> numpy.typing.NDArray[numpy.void]:
        """
        A row for each validation.
        """
    def to_pandas(self) -> pandas.DataFrame: ...
    @property
    def best(self) -> pathlib.Path: ...
    @property
    def best_validation(self) -> Validation: ...
    @property
    def flat_boxes(self) -> int: ...
    @property
    def history(self) -> list[Validation]: ...
    @property
    def last(self) -> pathlib.Path: ...
    @property
    def reset(self) -> list[str]: ...
    @property
    def resumed_at(self) -> int: ...
    @property
    def steps(self) -> int: ...

class BenchmarkCell(typing.NamedTuple):
    """
    One model, trained on one configuration.
    """

    model: str
    configuration: str
    steps: int
    threshold: float
    metrics: dict[str, firesight._core.Estimate]
    fires: list[firesight._core.Fire]

class BenchmarkOptions:
    backbone: str
    minutes: float | None
    side: int | None
    training: TrainOptions
    val_negatives: firesight._core.Dataset | None
    def __init__(self) -> None: ...
    @property
    def configurations(self) -> list[str]: ...
    @configurations.setter
    def configurations(self, arg0: collections.abc.Sequence[str]) -> None: ...
    @property
    def models(self) -> list[str]: ...
    @models.setter
    def models(self, arg0: collections.abc.Sequence[str]) -> None: ...
    @property
    def sequences(self) -> list[pathlib.Path]: ...
    @sequences.setter
    def sequences(self, arg0: collections.abc.Sequence[str | os.PathLike[str]]) -> None: ...

def benchmark(
    data: firesight._core.Dataset,
    val: firesight._core.Dataset,
    folder: str | os.PathLike[str],
    loader: firesight._core.ImageLoader,
    options: BenchmarkOptions,
    fetch_weights: collections.abc.Callable[[str], str | os.PathLike[str]],
    train: collections.abc.Callable[
        [firesight._core.Dataset, pathlib.Path, TrainOptions], TrainResult
    ],
    time_sequence: collections.abc.Callable[
        [firesight._core.Detector, pathlib.Path, float | None], firesight._core.Fire
    ],
    on_cell: collections.abc.Callable[[BenchmarkCell, dict[str, int]], typing.Any],
    progress: collections.abc.Callable[[firesight._core.Progress], typing.Any] | None,
) -> None:
    """
    Gives each cell, and its notes, to `on_cell`.
    """

def decision(sum: firesight._core.KernelSum, points: typing.Any) -> typing.Any: ...
def default_weights(architecture: Architecture) -> str:
    """
    The hub name that a run starts from by default.
    """

def detect_frames(
    detector: firesight._core.Detector, frames: typing.Any, threshold: float | None, tile: int
) -> list[firesight._core.Detections]: ...
def fallbacks(detector: firesight._core.Detector) -> list[str]: ...
def load_detector(
    model: Model, device: str, precision: str, threads: int, nms: float | None
) -> firesight._core.Detector: ...
def resolve_device(name: str) -> DeviceChoice: ...
def train(
    training: collections.abc.Sequence[firesight._core.Dataset],
    validation: collections.abc.Sequence[firesight._core.Dataset],
    folder: str | os.PathLike[str],
    loader: firesight._core.ImageLoader,
    options: TrainOptions,
    fetch_weights: collections.abc.Callable[[str], str | os.PathLike[str]],
    progress: collections.abc.Callable[[firesight._core.Progress], typing.Any] | None,
    rank: int,
    size: int,
    sum: collections.abc.Callable[[typing.Any], None] | None,
) -> TrainResult: ...

BENCHMARK_MODELS: list[str]
NEMO_NMS_IOU: float
