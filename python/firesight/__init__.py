"""Find wildfire smoke in camera images. Importing this loads neither torch nor OpenCV."""

from typing import TYPE_CHECKING

# First, so that under conda its newer libstdc++ is the one that gets loaded.
import numpy  # noqa: F401

from firesight._core import (
    Dataset,
    Error,
    Evaluation,
    Progress,
    UsageError,
    __version__,
    load_dataset,
)
from firesight.attention import Attention, attend
from firesight.detector import Detections, Detector, FrameResult, load_detector
from firesight.evaluation import evaluate
from firesight.images import read_image, render_scene, write_image
from firesight.models import load_model
from firesight.training import train

if TYPE_CHECKING:
    from firesight.nn import Architecture as Architecture
    from firesight.nn import Model as Model
else:

    def __getattr__(name: str) -> object:
        if name in ("Architecture", "Model"):
            from firesight import nn

            return getattr(nn, name)
        raise AttributeError(f"module 'firesight' has no attribute {name!r}")


# Architecture and Model are left out, as `import *` would load LibTorch for them.
__all__ = [
    "Attention",
    "Dataset",
    "Detections",
    "Detector",
    "Error",
    "Evaluation",
    "FrameResult",
    "Progress",
    "UsageError",
    "__version__",
    "attend",
    "evaluate",
    "load_dataset",
    "load_detector",
    "load_model",
    "read_image",
    "render_scene",
    "train",
    "write_image",
]
