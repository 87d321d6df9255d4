"""Training a detector."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from firesight._core import Dataset, Progress
from firesight.base._progress import Bars
from firesight.base._settings import apply_settings
from firesight.data._datasets import Labels, as_dataset
from firesight.hub import StrPath, locate
from firesight.media._images import image_loader
from firesight.nn import _process_group
from firesight.nn._models import load_model

if TYPE_CHECKING:
    from firesight._nn import Architecture, Model, TrainOptions, TrainResult

Data = Labels | Sequence[Labels]


def train(
    data: Data,
    out: StrPath,
    *,
    val: Data = (),
    configuration: str | None = None,
    negatives: Labels | None = None,
    architecture: "Architecture | str | None" = None,
    weights: StrPath | None = "auto",
    transfer: "StrPath | Model | None" = None,
    start: "StrPath | Model | None" = None,
    progress: bool | Callable[[Progress], object] = True,
    **settings: object,
) -> "TrainResult":
    """Train on labelled images, keeping best.safetensors and last.safetensors in `out`.

    The same call again resumes, and under `torchrun` the processes share each batch.
    `configuration` names one of Nemo's, which may need `negatives` (see `configure`).
    `architecture` may be a preset's name, such as "detr-smoke" or "faster-rcnn".
    `weights` start the backbone: "imagenet", a hub name, a file, a folder, or None for random ones.
    "auto" is a transfer from COCO for DETR, and "imagenet" otherwise.
    `transfer` takes a whole detector's weights, with a new class head and queries.
    `start` fine-tunes a model that has the data's classes, such as "bundled".
    `settings` are the fields of TrainOptions and AugmentOptions, such as `epochs` and `mosaic`.
    """
    options = train_options(
        configuration, negatives, architecture, weights, transfer, start, **settings
    )
    return run_training(_listed(data), _listed(val), out, options, progress)


def train_options(
    configuration: str | None = None,
    negatives: Labels | None = None,
    architecture: "Architecture | str | None" = None,
    weights: StrPath | None = "auto",
    transfer: "StrPath | Model | None" = None,
    start: "StrPath | Model | None" = None,
    **settings: object,
) -> "TrainOptions":
    """The arguments of `train`, with what they name loaded or fetched."""
    from firesight.nn import _libtorch

    options = _libtorch.TrainOptions()
    if isinstance(weights, os.PathLike):
        weights = Path(weights).absolute()  # or a folder named "imagenet" would be that word
    options.backbone_weights = "none" if weights is None else locate(weights)
    apply_settings(settings, options.augment, options)
    options.configuration = configuration or ""
    options.negatives = None if negatives is None else as_dataset(negatives)
    if isinstance(architecture, str):
        architecture = _libtorch.Architecture(architecture)
    options.architecture = architecture
    options.transfer = None if transfer is None else load_model(transfer)
    options.start = None if start is None else load_model(start)
    return options


def run_training(
    training: list[Dataset],
    validation: list[Dataset],
    out: StrPath,
    options: "TrainOptions",
    progress: bool | Callable[[Progress], object],
) -> "TrainResult":
    """Gives the trainer the hub, the bars and torchrun's process group."""
    from firesight.nn import _libtorch

    hidden = None if progress is True and _process_group.leads() else True
    with _process_group.join(options.device) as group, Bars(disable=hidden) as bars:
        options.device = group.device
        report = progress if callable(progress) else bars
        members = group.rank, group.size, group.sum
        return _libtorch._train(
            training, validation, out, image_loader(), options, locate, report, *members
        )


def _listed(data: Data) -> list[Dataset]:
    items = [data] if isinstance(data, str | os.PathLike | Dataset | dict) else data
    return [as_dataset(item) for item in items]
