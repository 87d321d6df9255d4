"""Scoring a detector, or its results, on labelled images."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from firesight import _core
from firesight._core import Evaluation
from firesight.base._progress import OnProgress
from firesight.base._settings import apply_settings
from firesight.data._datasets import Labels, as_dataset, to_json
from firesight.detect._detector import Detector
from firesight.hub import StrPath
from firesight.media._images import image_loader
from firesight.metrics._reports import Comparison, Report

#: A COCO results file, its contents, or a detector to run on the truth's images.
Results: TypeAlias = StrPath | list[dict[str, Any]] | Detector


def evaluate(
    truth: Labels,
    results: Results,
    *,
    iou_thresholds: Sequence[float] = (),
    max_detections: tuple[int, int, int] | None = None,
    earlier: Sequence[Labels] | None = None,
    threads: int = 0,
) -> Evaluation:
    """COCO's box scores, as pycocotools gives them.

    The defaults are COCO's: IoU from 0.50 to 0.95, and limits of 1, 10 and 100 detections.
    With `earlier`, a detector gets each image's reference from the truth and from those sets.
    """
    test = _test_set(truth, earlier)
    predictions = _predictions(results, test, threads)
    scores = _core.evaluate(test.data, predictions, iou_thresholds, max_detections, threads)
    for note, count in scores.notes.items():
        warnings.warn(f"{note}: {count}", stacklevel=2)
    return scores


def report(
    truth: Labels,
    results: Results,
    *,
    against: Results | None = None,
    against_threshold: float | None = None,
    negatives: Labels | None = None,
    earlier: Sequence[Labels] | None = None,
    configuration: str | None = None,
    progress: OnProgress = None,
    **settings: object,
) -> Report:
    """COCO's and Nemo's figures with intervals, a sweep, the confusion and the worst mistakes.

    `against` is a second model, for a paired comparison. `negatives` adds images without boxes.
    `earlier` is as in `evaluate`.
    The `configuration`s sc and sce fold all classes into one. `settings` are the fields of
    ReportOptions, such as `threshold` (a detector's own, or else 0.5) and `rounds`.
    """
    options = _core.ReportOptions()
    usual = options.threshold
    if isinstance(results, Detector):
        options.threshold = results.threshold
    apply_settings(settings, options)
    test = _test_set(truth, earlier, configuration, negatives)
    first, second = _predictions(results, test, options.threads, progress), None
    if against is not None:
        second = _predictions(against, test, options.threads, progress)
        if against_threshold is None and "threshold" not in settings:
            against_threshold = against.threshold if isinstance(against, Detector) else usual
    found = _core.report(test.data, first, options, second, against_threshold)
    comparison = found.comparison and Comparison(**vars(found.comparison))
    used = {n: getattr(options, n) for n in ("threshold", "iou", "rounds", "confidence", "seed")}
    return Report(**vars(replace(found, comparison=comparison)), truth=test.data, settings=used)


def _test_set(
    truth: Labels,
    earlier: Sequence[Labels] | None,
    configuration: str | None = None,
    negatives: Labels | None = None,
) -> _core.TestSet:
    added = None if negatives is None else as_dataset(negatives)
    pool = None if earlier is None else list(map(as_dataset, earlier))
    return _core.TestSet(as_dataset(truth), configuration or "", added, pool)


def _predictions(
    results: Results, test: _core.TestSet, threads: int, progress: OnProgress = None
) -> _core.Predictions:
    if isinstance(results, Detector):
        return test.predict(results._native, image_loader(), progress)
    if isinstance(results, list):
        return test.parse_predictions(to_json(results))
    return test.load_predictions(results, threads)
