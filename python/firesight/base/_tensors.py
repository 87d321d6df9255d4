"""Other libraries' arrays, taken and given back through DLPack."""

import contextlib
import sys
from typing import Any

from firesight._core import KernelSum
from firesight.media._images import DLPACK_CUDA, Tensor

_DEFAULT_STREAM = 1


def to_capsule(tensor: Tensor) -> object:
    """Ready to be read on the default stream."""
    if getattr(tensor, "requires_grad", False):
        tensor = tensor.detach()  # type: ignore[attr-defined]
    on_cuda = tensor.__dlpack_device__()[0] == DLPACK_CUDA
    with _on_device_of(tensor):
        return tensor.__dlpack__(stream=_DEFAULT_STREAM if on_cuda else None)


def _on_device_of(tensor: Tensor) -> contextlib.AbstractContextManager[object]:
    """Streams belong to the current GPU, so torch exports no tensor from another."""
    kind, index = tensor.__dlpack_device__()
    if kind != DLPACK_CUDA:
        return contextlib.nullcontext()

    import torch

    return torch.cuda.device(index)


def like(tensor: Tensor, capsule: object) -> Any:
    """A capsule's values in an array of the same library as `tensor`."""
    from torch.utils.dlpack import from_dlpack

    values = from_dlpack(capsule)
    if isinstance(tensor, type(values)):
        return values
    namespace = getattr(tensor, "__array_namespace__", None)
    library = namespace() if namespace else sys.modules[type(tensor).__module__.partition(".")[0]]
    with _on_device_of(tensor):
        return library.from_dlpack(values)


def decision(model: KernelSum, points: Tensor) -> Any:
    from firesight.nn import _libtorch

    return like(points, _libtorch._decision(model, to_capsule(points)))
