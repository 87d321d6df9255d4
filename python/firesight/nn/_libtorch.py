"""Models and training options. Importing this loads LibTorch."""

import ctypes
import importlib.metadata
import warnings
from collections.abc import Iterable

from firesight._core import TORCH_VERSION
from firesight.base._attributes import guard

_torch = importlib.metadata.distribution("torch")
_installed = _torch.version.partition("+")[0]
if _installed != TORCH_VERSION:
    raise ImportError(
        f"firesight was built with torch {TORCH_VERSION}, but {_installed} is installed. Run "
        f"`pip install torch=={TORCH_VERSION}`, or build firesight again with "
        "`pip install --no-build-isolation`."
    )

# The library alone: `import torch` would add a second or two to every start.
ctypes.CDLL(str(_torch.locate_file("torch/lib/libtorch_cpu.so")))

from firesight._nn import (  # noqa: E402
    BENCHMARK_MODELS,
    NEMO_NMS_IOU,
    Architecture,
    AugmentOptions,
    BenchmarkOptions,
    Model,
    TrainOptions,
    TrainResult,
    Validation,
    default_weights,
)
from firesight._nn import DeviceTable as _DeviceTable  # noqa: E402
from firesight._nn import benchmark as _benchmark  # noqa: E402
from firesight._nn import decision as _decision  # noqa: E402
from firesight._nn import detect_frames as _detect_frames  # noqa: E402
from firesight._nn import fallbacks as _fallbacks  # noqa: E402
from firesight._nn import load_detector as _load_detector  # noqa: E402
from firesight._nn import resolve_device as _resolve_device  # noqa: E402
from firesight._nn import train as _train  # noqa: E402

guard(Model, "class_names", "category_ids", "provenance")
guard(TrainOptions, "dataset_weights")
guard(AugmentOptions, "crop_sizes")


def _warn_of(fallbacks: Iterable[str]) -> None:
    for cause in fallbacks:
        warnings.warn(cause, RuntimeWarning, stacklevel=2)


def _choose_device(name: str) -> str:
    """Gives "cpu" or "cuda:N", and warns of each GPU that "auto" passed over."""
    device, fallbacks = _resolve_device(name)
    _warn_of(fallbacks)
    return device


__all__ = [
    "BENCHMARK_MODELS",
    "NEMO_NMS_IOU",
    "Architecture",
    "BenchmarkOptions",
    "Model",
    "TrainOptions",
    "TrainResult",
    "Validation",
    "_DeviceTable",
    "_benchmark",
    "_decision",
    "_detect_frames",
    "_fallbacks",
    "_load_detector",
    "_train",
    "default_weights",
]
