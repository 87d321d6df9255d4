"""Training a detector."""

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from firesight._core import Dataset, Progress, UsageError
from firesight.base._progress import Bars
from firesight.base._settings import apply_settings
from firesight.data._datasets import Labels, as_dataset
from firesight.hub import COCO_DETR, IMAGENET_WEIGHTS, StrPath, locate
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
    from firesight.nn import _libtorch

    options = _libtorch.TrainOptions()
    apply_settings(settings, options.augment, options)
    training, validation = _listed(data), _listed(val)
    options.configuration = configuration or ""
    options.negatives = None if negatives is None else as_dataset(negatives)
    if start is not None:
        if architecture is not None or transfer is not None or weights not in ("auto", "imagenet"):
            raise UsageError("a model to start from brings its own architecture and weights")
        options.start = load_model(start)
    else:
        shape = (
            _libtorch.Architecture(architecture) if isinstance(architecture, str) else architecture
        )
        _choose_weights(options, shape, weights, transfer)
    hidden = None if progress is True and _process_group.leads() else True
    with _process_group.join(options.device) as all_of_us, Bars(disable=hidden) as bars:
        options.device = all_of_us.device
        report = progress if callable(progress) else bars
        members = all_of_us.rank, all_of_us.size, all_of_us.sum
        return _libtorch._train(
            training, validation, out, image_loader(), options, report, *members
        )


def _choose_weights(
    options: "TrainOptions",
    shape: "Architecture | None",
    weights: StrPath | None,
    transfer: "StrPath | Model | None",
) -> None:
    if transfer is not None:
        if weights != "auto":
            raise UsageError("a transfer takes the place of backbone weights")
        source = options.transfer = load_model(transfer)
        options.architecture = shape or source.architecture
        return
    shape = options.architecture = shape or options.architecture
    if weights == "auto" and shape.network == "detr" and shape.backbone in COCO_DETR:
        options.transfer = load_model(COCO_DETR[shape.backbone] + "-dc5" * shape.dilated)
    elif weights in ("auto", "imagenet"):
        options.backbone_weights = locate(IMAGENET_WEIGHTS[shape.backbone])
    elif weights is not None:
        options.backbone_weights = locate(weights)


def _listed(data: Data) -> list[Dataset]:
    items = [data] if isinstance(data, str | os.PathLike | Dataset | dict) else data
    return [as_dataset(item) for item in items]
