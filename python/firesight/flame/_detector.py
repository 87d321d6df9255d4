"""Flame pixels by their colour."""

from __future__ import annotations

import functools
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from firesight import _core
from firesight.base import _html, _tensors
from firesight.base._settings import apply_settings
from firesight.base._tables import Records, Tabular
from firesight.detect._detections import Detections
from firesight.detect._detector import Detector
from firesight.hub import StrPath
from firesight.media._images import Picture, Pixels, Tensor, is_tensor, read_image

if TYPE_CHECKING:
    import supervision

    from firesight._nn import DeviceTable

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False, repr=False)
class Flames(_core.Flames, Tabular):
    """What one frame shows. `area_ratio` is the share of its pixels that are flame."""

    regions: Detections  #: Groups of touching flame pixels, the largest first.

    def __repr__(self) -> str:
        return f"Flames({self.area_ratio:.2%} of the frame; {self.regions})"

    def draw(self, picture: Picture) -> Pixels:
        """A copy of the picture with the mask shaded and the regions outlined."""
        return self.regions.draw(_core.tint(as_rows(picture), self.mask))

    def to_numpy(self) -> Records:
        """A row for each region."""
        return self.regions.to_numpy()

    def to_supervision(self) -> supervision.Detections:
        """The regions' boxes."""
        return self.regions.to_supervision()

    def _repr_html_(self) -> str:
        """On black, where the picture is gone."""
        frame = self.regions._picture()
        if frame is None or frame.shape[:2] != self.mask.shape:
            frame = np.zeros((*self.mask.shape, 3), np.uint8)
        outlines = [_html.Outline(box, "red") for box in self.regions.xyxy.tolist()]
        caption = f"Flame: {self.area_ratio:.2%} of the frame. Regions: {len(self.regions)}."
        return _html.picture(_core.tint(frame, self.mask), outlines, caption, _html.WIDE)


class FlameDetector(Detector):
    """Get one from `fit` or `load`. As a Detector, it gives the boxes of the flame regions."""

    _native: _core.FlameDetector

    def __init__(self, native: _core.FlameDetector) -> None:
        self._native = native

    @classmethod
    def fit(
        cls,
        frame: Picture | None = None,
        mask: ArrayLike | Picture | None = None,
        *,
        pixels: ArrayLike | None = None,
        **settings: object,
    ) -> Self:
        """From an RGB frame and its flame mask, or from N x 3 flame `pixels` alone.

        `settings` are the fields of FlameOptions, such as `nu`, `gamma` and `context`.
        """
        options = flame_options(settings)
        if pixels is not None and frame is None and mask is None:
            return cls(_core.FlameDetector.fit_pixels(_as_bytes(pixels), options))
        if pixels is None and frame is not None and mask is not None:
            return cls(_core.FlameDetector.fit_frame(as_rows(frame), as_mask(mask), options))
        raise _core.UsageError("give either a frame and its mask, or pixels=")

    @classmethod
    def load(cls, path: StrPath, *, threads: int = 0) -> Self:
        return cls(_core.FlameDetector.load(path, threads))

    def save(self, path: StrPath) -> None:
        self._native.save(path)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self._native.to_bytes(),)

    def __repr__(self) -> str:
        vectors = len(self.colours.alpha)
        return f"FlameDetector({vectors} support vectors, context={self.has_context})"

    @property
    def colours(self) -> _core.KernelSum:
        """The decision on one pixel's colour, as RGB / 255."""
        return self._native.colours

    @property
    def has_context(self) -> bool:
        """Whether `mask` weighs the neighbourhood. If not, it is `table_mask`."""
        return self._native.has_context

    def decision(self, pixels: ArrayLike) -> NDArray[np.float64]:
        """For RGB bytes of any shape that ends in 3: flame where <= 0."""
        colours = _as_bytes(pixels)
        return self.colours.decision(colours.reshape(-1, 3) / 255).reshape(colours.shape[:-1])

    def mask(self, frame: Picture, *, bgr: bool = False) -> Mask:
        """Height x width, true where flame. `bgr` is for OpenCV's arrays."""
        return self._native.mask(as_rows(frame, bgr), bgr, False)

    @overload
    def table_mask(self, frame: Pixels | StrPath | bytes, *, bgr: bool = False) -> Mask: ...
    @overload
    def table_mask(self, frame: Tensor, *, bgr: bool = False) -> Any: ...

    def table_mask(self, frame: Picture, *, bgr: bool = False) -> Any:
        """`decision(frame) <= 0`, read from the colour table. A tensor stays on its device."""
        if is_tensor(frame):
            return _tensors.like(frame, self._device_table.mask(_tensors.to_capsule(frame), bgr))
        return self._native.mask(as_rows(frame, bgr), bgr, True)

    def find(self, frame: Picture, *, threshold: float | None = None, bgr: bool = False) -> Flames:
        """The mask, its regions and its share of the frame."""
        found = self._native.find(as_rows(frame, bgr), threshold, bgr)
        regions = self._wrap(found.regions)
        return Flames(found.mask, regions if bgr else regions._seen_in(frame), found.area_ratio)

    @functools.cached_property
    def _device_table(self) -> DeviceTable:
        from firesight.nn import _libtorch

        return _libtorch._DeviceTable(self._native)


def flame_options(settings: dict[str, object]) -> _core.FlameOptions:
    options = _core.FlameOptions()
    apply_settings(settings, options)
    return options


def as_rows(picture: Picture, bgr: bool = False) -> Pixels:
    """An array whose rows have any stride is not copied."""
    if isinstance(picture, np.ndarray):
        rows = picture.strides[1:] == (3, 1) and picture.strides[0] >= 3 * picture.shape[1]
        return picture if rows else np.ascontiguousarray(picture)
    if bgr and not is_tensor(picture):
        raise _core.UsageError("bgr is for arrays; a file is always read as RGB")
    return read_image(picture)


def as_mask(mask: Any) -> Mask:
    """An array is flame where it is not zero; a picture, where it is bright."""
    if isinstance(mask, str | bytes | os.PathLike) or hasattr(mask, "convert"):
        return _core.mask_from_picture(read_image(mask))
    values = np.asarray(mask)
    if values.dtype.kind not in "buif" or not np.isfinite(values).all():
        raise _core.UsageError("a mask must hold finite numbers or booleans")
    if values.ndim == 3 and values.shape[2] in (1, 3):
        values = values.max(2)
    if values.dtype.kind == "f" and ((values > 0) & (values < 1)).any():
        raise _core.UsageError("the mask has values between 0 and 1; cut it, as in mask > 0.5")
    return np.asarray(values != 0)


def _as_bytes(pixels: ArrayLike) -> Pixels:
    values = np.asarray(pixels)
    whole = values.dtype == np.uint8 or (
        values.dtype.kind in "uif" and np.array_equal(values, values.clip(0, 255).round())
    )
    if not whole or values.shape[-1:] != (3,):
        raise _core.UsageError("pixels must be RGB triples of whole numbers from 0 to 255")
    return values.astype(np.uint8, copy=False)


def _unpickle(data: bytes) -> FlameDetector:
    return FlameDetector(_core.FlameDetector.from_bytes(data))
