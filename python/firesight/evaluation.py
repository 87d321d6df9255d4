"""COCO box evaluation."""

from collections.abc import Sequence

from firesight import _core
from firesight._core import Dataset, Evaluation
from firesight.detector import Detector
from firesight.hub import StrPath


def as_dataset(data: StrPath | Dataset) -> Dataset:
    return data if isinstance(data, Dataset) else _core.load_dataset(data)


def evaluate(
    truth: StrPath | Dataset,
    results: StrPath | Detector,
    *,
    iou_thresholds: Sequence[float] = (),
    max_detections: tuple[int, int, int] | None = None,
) -> Evaluation:
    """Score a COCO results file, or a detector run on the truth's images, as pycocotools does.

    The defaults are COCO's: IoU from 0.50 to 0.95, and limits of 1, 10 and 100 detections.
    """
    data = as_dataset(truth)
    if isinstance(results, Detector):
        from firesight import _pipeline

        predictions = _core.predict(results._native, data, _pipeline.image_loader)
    else:
        predictions = _core.load_predictions(results, data)
    return _core.evaluate(data, predictions, list(iou_thresholds), max_detections)
