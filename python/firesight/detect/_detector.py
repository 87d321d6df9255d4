"""Detectors."""

from __future__ import annotations

import functools
import os
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar, overload

import numpy as np

from firesight import _core
from firesight.base._progress import OnProgress
from firesight.base._tensors import to_capsule
from firesight.detect._cluster import Cluster
from firesight.detect._detections import Detections as Detections
from firesight.detect._detections import DetectionsList, Scan
from firesight.detect._detections import FrameResult as FrameResult
from firesight.hub import StrPath
from firesight.media._images import Picture, Pixels, Tensor, is_tensor, to_native

if TYPE_CHECKING:
    from firesight._pipeline import ScanSummary


AnyPicture = TypeVar("AnyPicture", bound=Picture)


class Detector:
    """Finds boxes in pictures. Get one from `load_detector`. Threads may share it, and it pickles.

    To bring your own, derive from it and write `predict`.
    """

    _own: tuple[list[str], float, int] = (["smoke"], 0.5, 1)

    def __init__(
        self, class_names: Sequence[str] = ("smoke",), *, threshold: float = 0.5, threads: int = 1
    ) -> None:
        """For a subclass. `threads` is how many may call `predict` at once."""
        names = [class_names] if isinstance(class_names, str) else list(class_names)
        self._own = names, threshold, threads

    def predict(
        self, image: Pixels, reference: Pixels | None, threshold: float
    ) -> Detections | Iterable[tuple[Sequence[float], float, int]]:
        """A subclass's boxes, as rows of (xyxy, score, label). `reference` is an earlier frame."""
        raise _core.UsageError("get a detector from load_detector, or derive one with a `predict`")

    @functools.cached_property
    def _native(self) -> _core.Detector:
        method = weakref.WeakMethod(self.predict)  # C++ would hide a cycle from the collector

        def rows(image: Pixels, reference: Pixels | None, threshold: float) -> object:
            predict = method()
            assert predict is not None
            found = predict(image, reference, threshold)
            if isinstance(found, Detections):
                return found._rows()
            try:
                return [
                    ([float(x1), float(y1), float(x2), float(y2)], float(score), int(label))
                    for (x1, y1, x2, y2), score, label in found
                ]
            except (TypeError, ValueError) as error:
                cause = "predict must give Detections or rows of (xyxy, score, label)"
                raise _core.UsageError(cause) from error

        return _core.own_detector(*self._own, rows)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_native"}

    @property
    def class_names(self) -> list[str]:
        return self._native.info.class_names

    @property
    def category_ids(self) -> list[int]:
        """Each class's id in the data that it was trained on."""
        return self._native.info.category_ids

    @property
    def threshold(self) -> float:
        """The score that a box needs unless a call says otherwise."""
        return self._native.info.threshold

    @property
    def device(self) -> str:
        return self._native.info.device

    @property
    def precision(self) -> str:
        return self._native.info.precision

    @property
    def threads(self) -> int:
        return self._native.info.threads

    def __repr__(self) -> str:
        return (
            f"Detector({self.class_names}, threshold={self.threshold:.2f}, "
            f"device={self.device!r}, precision={self.precision!r}, threads={self.threads})"
        )

    @overload
    def detect(
        self,
        picture: list[AnyPicture] | tuple[AnyPicture, ...],
        *,
        threshold: float | None = None,
        reference: Picture | None = None,
        tile: int | bool = False,
    ) -> DetectionsList: ...

    @overload
    def detect(
        self,
        picture: Picture,
        *,
        threshold: float | None = None,
        reference: Picture | None = None,
        tile: int | bool = False,
    ) -> Detections: ...

    def detect(
        self,
        picture: Picture | list[AnyPicture] | tuple[AnyPicture, ...],
        *,
        threshold: float | None = None,
        reference: Picture | None = None,
        tile: int | bool = False,
    ) -> Detections | DetectionsList:
        """Search a path, an http(s) URL, encoded bytes, a PIL image, or an RGB uint8 array.

        A torch or CuPy array may lie on the GPU (see `detect_batch`).
        A list gives a list, and is faster than a loop. `reference` is an earlier frame of the same
        camera and size (for a list: one for all, or a list), best from 8 minutes before.
        `tile` also searches overlapping tiles: True, or their side in pixels.
        """
        side = _tile_side(tile)
        if isinstance(picture, list | tuple):
            each = self._detect_all(picture, threshold, reference, side)
            return DetectionsList(map(Detections._seen_in, each, picture))
        if is_tensor(picture) and reference is None:
            return self._detect_tensor(picture, threshold, side)._seen_in(picture)
        source = to_native(picture)
        earlier = None if reference is None else to_native(reference)
        if isinstance(source, np.ndarray) and isinstance(earlier, np.ndarray | None):
            return self._wrap(self._native.detect(source, threshold, earlier, side))._seen_in(
                picture
            )

        from firesight import _pipeline

        found = _pipeline.detect(self._native, source, threshold, earlier, side)
        return self._wrap(found)._seen_in(picture)

    def detect_batch(
        self, frames: Tensor, *, threshold: float | None = None, tile: int | bool = False
    ) -> DetectionsList:
        """Search N x H x W x 3 (or N x 3 x H x W) uint8 RGB frames of torch, CuPy, JAX or NumPy.

        They are taken through DLPack: on the detector's GPU they are not copied.
        """
        from firesight.nn import _libtorch

        if not hasattr(frames, "__dlpack__"):
            raise _core.UsageError(f"frames must be one tensor, not {type(frames).__name__}")
        if isinstance(frames, np.ndarray):
            frames = np.require(frames, requirements=["C", "W"])  # as DLPack needs
        capsule = to_capsule(frames)
        found = _libtorch._detect_frames(self._native, capsule, threshold, _tile_side(tile))
        return DetectionsList(map(self._wrap, found))

    def scan(
        self,
        sources: StrPath | Iterable[StrPath],
        *,
        threshold: float | None = None,
        tile: int | bool = False,
        jsonl: StrPath | None = None,
        csv: StrPath | None = None,
        coco: StrPath | None = None,
        annotations: StrPath | None = None,
        draw: StrPath | None = None,
        timeout: float | None = None,
        cluster: Cluster | None = None,
        on_result: Callable[[FrameResult], object] | None = None,
        progress: OnProgress = None,
    ) -> ScanSummary:
        """Search files, folders, video and URLs, as `firesight detect` does.

        What cannot be read does not raise: it is counted in `errors` and given to `on_result`.
        With `cluster`, Ray's workers do the searching.
        """
        from firesight import _pipeline

        options = _pipeline.ScanOptions()
        options.threshold = threshold
        options.tile = _tile_side(tile)
        if timeout is not None:
            options.timeout_seconds = timeout
        paths = {"jsonl": jsonl, "csv": csv, "coco": coco, "annotations": annotations, "draw": draw}
        for name, path in paths.items():
            setattr(options, name, path or "")

        def report(result: _core.FrameResult) -> None:
            if on_result is not None:
                found = None if result.detections is None else self._wrap(result.detections)
                if found is not None and result.seconds is None:
                    found._seen_in(result.source)
                on_result(FrameResult(**vars(replace(result, detections=found))))

        def remote(locations: list[str], threshold: float | None) -> Iterator[FrameResult]:
            assert cluster is not None
            collect = functools.partial(
                self.collect, threshold=threshold, tile=tile, timeout=timeout
            )
            return cluster._search(collect, locations, gpu=self.device != "cpu")

        names = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
        elsewhere = None if cluster is None else remote
        return _pipeline.scan(self._native, names, options, report, progress, elsewhere)

    def collect(self, sources: StrPath | Iterable[StrPath], **options: Any) -> Scan:
        """`scan`, with its `options`, keeping every frame's result in memory."""
        results = Scan()
        self.scan(sources, on_result=results.append, **options)
        return results

    def _detect_tensor(self, frame: Tensor, threshold: float | None, tile: int) -> Detections:
        if frame.ndim != 3:
            raise _core.UsageError("a picture has three dimensions; for a batch use detect_batch")
        return self.detect_batch(frame, threshold=threshold, tile=tile)[0]

    def _detect_all(
        self,
        pictures: list[AnyPicture] | tuple[AnyPicture, ...],
        threshold: float | None,
        reference: Picture | None,
        tile: int,
    ) -> list[Detections]:
        from firesight import _pipeline

        if reference is None and not any(map(is_tensor, pictures)):
            sources = tuple(map(to_native, pictures))
            found = _pipeline.detect_all(self._native, sources, threshold, tile)
            return list(map(self._wrap, found))
        earlier = reference if isinstance(reference, list | tuple) else [reference] * len(pictures)
        if len(earlier) != len(pictures):
            raise _core.UsageError(f"{len(pictures)} pictures, but {len(earlier)} reference frames")
        return [
            self.detect(picture, threshold=threshold, reference=frame, tile=tile)
            for picture, frame in zip(pictures, earlier, strict=True)
        ]

    def _wrap(self, found: _core.Detections) -> Detections:
        return Detections(**vars(found), class_names=list(self.class_names))


def _tile_side(tile: int | bool) -> int:
    return _core.DEFAULT_TILE if tile is True else int(tile)
