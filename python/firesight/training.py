"""Training a detector."""

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from firesight._core import Dataset, Progress, UsageError
from firesight.detector import load_model
from firesight.evaluation import as_dataset
from firesight.hub import IMAGENET_WEIGHTS, StrPath, locate
from firesight.progress import Bars

if TYPE_CHECKING:
    from firesight._nn import Architecture, Model, TrainOptions, TrainResult

Data = StrPath | Dataset | Sequence[StrPath | Dataset]


def train(
    data: Data,
    out: StrPath,
    *,
    val: Data = (),
    architecture: "Architecture | None" = None,
    weights: StrPath | None = "imagenet",
    start: "StrPath | Model | None" = None,
    progress: bool | Callable[[Progress], object] = True,
    **settings: object,
) -> "TrainResult":
    """Train on COCO files or datasets, keeping best.safetensors and last.safetensors in `out`.

    The same call again resumes. `weights` start the backbone: "imagenet", a hub name, a file, a
    folder, or None for random ones. `start` fine-tunes a whole model instead, such as "bundled".
    `settings` are the fields of TrainOptions and AugmentOptions, such as `epochs` and `mosaic`.
    """
    from firesight import _pipeline, nn

    options = nn.TrainOptions()
    _apply(settings, options)
    training, validation = _datasets(data), _datasets(val)
    if start is not None:
        if architecture is not None or weights != "imagenet":
            raise UsageError("a model to start from brings its own architecture and weights")
        options.start = load_model(start)
    else:
        options.architecture = architecture or options.architecture
        if weights == "imagenet":
            weights = IMAGENET_WEIGHTS[options.architecture.backbone]
        if weights is not None:
            options.backbone_weights = locate(weights)
    with Bars(disable=None if progress is True else True) as bars:
        report = progress if callable(progress) else bars
        return nn._train(training, validation, out, _pipeline.image_loader, options, report)


def _datasets(data: Data) -> list[Dataset]:
    items = [data] if isinstance(data, str | os.PathLike | Dataset) else data
    return [as_dataset(item) for item in items]


def _apply(settings: dict[str, object], options: "TrainOptions") -> None:
    for name, value in settings.items():
        owner = options.augment if hasattr(options.augment, name) else options
        try:
            setattr(owner, name, value)
        except AttributeError:
            raise UsageError(f"training has no setting {name!r}") from None
        except TypeError:
            raise UsageError(f"{name} cannot be {value!r}") from None
