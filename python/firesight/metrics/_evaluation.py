"""Scoring a detector, or its results, on labelled images."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any, TypeAlias

from firesight import _core
from firesight._core import Dataset, Evaluation
from firesight.base._progress import OnProgress
from firesight.base._settings import apply_settings
from firesight.data._datasets import Labels, as_dataset, to_json
from firesight.detect._detector import Detector
from firesight.hub import StrPath
from firesight.media._images import image_loader
from firesight.metrics._reports import Comparison, Estimate, Mistake, OperatingPoint, Report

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
    data = _core.scored_split(as_dataset(truth))
    predictions = _predictions(results, data, threads=threads, earlier=earlier)
    scores = _core.evaluate(data, predictions, list(iou_thresholds), max_detections, threads)
    warn_of_unpredicted(scores)
    return scores


def warn_of_unpredicted(scores: Evaluation) -> None:
    """For callers that give figures without the notes."""
    for note, count in scores.notes.items():
        warnings.warn(f"{note}: {count}", stacklevel=3)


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
    given = _core.scored_split(as_dataset(truth))
    if negatives is not None:
        if not isinstance(results, Detector) or not isinstance(against, Detector | None):
            cause = "stored results say nothing about added negatives; put them in the truth's file"
            raise _core.UsageError(cause)
        given = _core.with_negatives(given, as_dataset(negatives))
    fold = configuration is not None and _core.is_single_class(configuration)
    data = _core.fold_classes(given) if fold else given

    def predictions(source: Results) -> _core.Predictions:
        folded = data if fold else None
        return _predictions(source, given, options.threads, progress, folded, earlier)

    first, comparison = predictions(results), None
    if against is not None:
        if against_threshold is None:
            own = against.threshold if isinstance(against, Detector) else usual
            against_threshold = options.threshold if "threshold" in settings else own
        difference = _core.compare(data, first, predictions(against), options, against_threshold)
        comparison = Comparison({name: Estimate(*each) for name, each in difference.items()})
    parts = _core.report(data, first, options)
    parts["metrics"] = {name: Estimate(*each) for name, each in parts["metrics"].items()}
    parts["sweep"] = [OperatingPoint(*each) for each in parts["sweep"]]
    for name in ("misses", "false_alarms"):
        parts[name] = [Mistake(*each) for each in parts[name]]
    used = {n: getattr(options, n) for n in ("threshold", "iou", "rounds", "confidence", "seed")}
    return Report(data, used, **parts, comparison=comparison)


def _predictions(
    results: Results,
    truth: Dataset,
    threads: int = 0,
    progress: OnProgress = None,
    folded: Dataset | None = None,
    earlier: Sequence[Labels] | None = None,
) -> _core.Predictions:
    if isinstance(results, Detector):
        data, loader = truth if folded is None else folded, image_loader()
        pool = [] if earlier is None else [truth, *map(as_dataset, earlier)]
        return _core.predict(results._native, data, loader, folded is not None, progress, pool)
    if isinstance(results, list):
        found = _core.parse_predictions(to_json(results), truth)
    else:
        found = _core.load_predictions(results, truth, threads)
    return found if folded is None else _core.fold_predictions(found, truth)
