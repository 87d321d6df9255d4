"""A detector from a model or a model file of any kind."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from firesight import _core
from firesight.detect._detector import Detector
from firesight.flame._detector import FlameDetector
from firesight.hub import StrPath
from firesight.nn._models import load_model, model_from_bytes, model_to_bytes

if TYPE_CHECKING:
    from firesight._nn import Model


def load_detector(
    model: StrPath | Model | None = None,
    *,
    device: str = "auto",
    precision: str = "auto",
    threads: int = 0,
    nms: bool | float = False,
) -> Detector:
    """The bundled smoke model, or one from a file, a folder or a hub name.

    `device` is "auto" (a GPU if one works), "cpu", "cuda" or "cuda:N". `precision` is "auto" (fp16
    on CUDA, and int8 for a calibrated model on x86-64), "fp32", "fp16", "bf16" or "int8". A fault
    that makes "auto" take a slower way is a RuntimeWarning.
    `threads` 0 uses every core. `nms` drops overlapping boxes whatever their class: True for Nemo's
    IoU of 0.3, or an IoU.
    """
    if isinstance(model, str | os.PathLike) and _core.FlameDetector.is_stored_at(model):
        return FlameDetector.load(model, threads=threads)

    return _Network(load_model(model), device, precision, threads, nms)


class _Network(Detector):
    def __init__(
        self, model: Model | bytes, device: str, precision: str, threads: int, nms: bool | float
    ) -> None:
        from firesight.nn import _libtorch

        self._model = model_from_bytes(model) if isinstance(model, bytes) else model.copy()
        self._settings = device, precision, threads, nms
        iou = None if nms is False else _libtorch.NEMO_NMS_IOU if nms is True else nms
        self._native = _libtorch._load_detector(self._model, device, precision, threads, iou)
        _libtorch._warn_of(_libtorch._fallbacks(self._native))

    def __reduce__(self) -> tuple[Any, ...]:
        """What was "auto" is chosen anew where it is unpickled."""
        return _Network, (model_to_bytes(self._model), *self._settings)
