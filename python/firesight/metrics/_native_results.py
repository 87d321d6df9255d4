"""The tables and displays of the results that are C++ classes, whose methods call these."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, Any

import numpy as np

from firesight import _core
from firesight._core import Dataset, Evaluation
from firesight.base import _html
from firesight.base._tables import Records, Tabular, optional, records, records_html
from firesight.detect._detections import CORNERS

if TYPE_CHECKING:
    import supervision

    from firesight._nn import TrainResult

_NO_BOX: tuple[Any, ...] = (None, None, None, None, -1, None, False)


to_pandas = Tabular.to_pandas


def dataset_table(data: Dataset) -> Records:
    names = data.class_names
    rows = (
        (index, *image, *box)
        for index, (*image, boxes) in enumerate(data._images())
        for box in [(*xyxy, label, names[label], crowd) for xyxy, label, crowd in boxes]
        or [_NO_BOX]
    )
    where = {"image": int, "file": str, "width": int, "height": int, "scene": str, "split": str}
    return records(rows, **where, **CORNERS, label=int, class_name=str, crowd=bool)


def dataset_to_supervision(data: Dataset) -> supervision.DetectionDataset:
    library, images = optional("supervision"), data._images()
    if data.has_collages:
        raise _core.UsageError("a collage has no file; save_dataset into a folder, and load that")
    by_path: dict[str, list[_core.Annotation]] = defaultdict(list)
    for path, image in zip(data.paths, images, strict=True):
        by_path[str(path)] += image.annotations
    annotations = {
        path: library.Detections(
            xyxy=np.array([xyxy for xyxy, _, _ in boxes], dtype=np.float32).reshape(-1, 4),
            class_id=np.array([label for _, label, _ in boxes], dtype=int),
            data={"iscrowd": np.array([crowd for _, _, crowd in boxes], dtype=int)},
        )
        for path, boxes in by_path.items()
    }
    converted: supervision.DetectionDataset = library.DetectionDataset(
        data.class_names, list(annotations), annotations
    )
    return converted


def dataset_html(data: Dataset) -> str:
    """Its counts, and images from its start to its end."""
    names, empty = data.class_names, data.box_counts.count(0)
    labels = [label for index in range(len(data)) for _, label in data.boxes(index)]
    counts = np.bincount(np.array(labels, dtype=int), minlength=len(names))
    parts = [_html.tag("p", f"{len(data)} images ({empty} without boxes), {len(labels)} boxes.")]
    parts += [_html.tag("p", f"{note}: {count}") for note, count in data.notes.items()]
    if names:
        classes = records(zip(names, counts, strict=True), class_name=str, boxes=int)
        parts += [records_html(classes)]
    for index in np.linspace(0, len(data) - 1, min(len(data), _html.GALLERY), dtype=int).tolist():
        outlines = [_html.Outline(xyxy, "lime", names[label]) for xyxy, label in data.boxes(index)]
        parts += [_html.labelled_picture(data, index, outlines, data.file_name(index))]
    return "".join(parts)


def evaluation_html(evaluation: Evaluation) -> str:
    return _html.coco_table(evaluation)


def evaluation_table(evaluation: Evaluation) -> Records:
    return records(_core.coco_figures(evaluation).items(), metric=str, value=float)


def training_table(result: TrainResult) -> Records:
    columns = {"step": int} | dict.fromkeys(("loss", "ap", "ap50", "ap33", "threshold"), float)
    return records(([getattr(row, name) for name in columns] for row in result.history), **columns)


def training_text(result: TrainResult) -> str:
    return f"TrainResult({result.steps} steps, best={result.best_validation})"


def training_html(result: TrainResult) -> str:
    table = training_table(result)
    lines = [
        (name.upper(), table["step"].tolist(), table[name].tolist())
        for name in ("ap", "ap50", "ap33")
    ]
    best = f"The best of {result.steps} steps is step {result.best_validation.step}: {result.best}"
    curves = _html.chart("Validation", "step", lines, _html.whole_ticks(result.steps))
    return _html.tag("p", best) + curves + records_html(table, len(table))
