"""Building, converting, splitting and checking labelled images."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from firesight import _core
from firesight._core import Dataset
from firesight.base import _html
from firesight.base._progress import OnProgress
from firesight.base._settings import apply_settings
from firesight.base._tables import Records, Tabular, records, records_html
from firesight.hub import StrPath
from firesight.media._images import image_loader

if TYPE_CHECKING:
    from firesight._pipeline import ExtractSummary

#: A path for `load_dataset`, its result, or the contents of a COCO file.
Labels: TypeAlias = StrPath | Dataset | dict[str, Any]

CONFIGURATIONS = ("sc", "sce", "d", "dg", "de", "dda", "dge")
_EXAMPLES = 3
_CLEAN = "No problem or leak was found."


def as_dataset(data: Labels) -> Dataset:
    if isinstance(data, Dataset):
        return data
    if isinstance(data, dict):
        return _core.parse_coco(to_json(data))
    return _core.load_dataset(data)


def to_json(content: object) -> str:
    """NumPy's and torch's numbers and arrays count as plain ones."""
    try:
        return json.dumps(content, default=lambda value: value.tolist())
    except (AttributeError, TypeError) as error:
        raise _core.UsageError(f"not COCO data: {error}") from None


def configure(
    data: Labels,
    name: str,
    *,
    negatives: Labels | None = None,
    count: int | None = None,
    collages: int | None = None,
    merge: bool = False,
    seed: int = 0,
) -> Dataset:
    """One of Nemo's configurations: sc, sce, d, dg, de, dda or dge, of the data's training split.

    `count` empty images (Nemo's 260, or all) and `collages` (116) are drawn from `negatives`.
    `merge` joins touching boxes when sc and sce fold the classes into one.
    """
    others = None if negatives is None else as_dataset(negatives)
    return _core.configure(as_dataset(data), name, others, count, collages, merge, seed)


def split_dataset(
    data: Labels, share: float = 0.2, *, seed: int = 0, by_scene: bool = True
) -> tuple[Dataset, Dataset]:
    """(train, val), with about `share` of the images in val and no scene on both sides."""
    return _core.split_dataset(as_dataset(data), share, seed, by_scene)


def save_dataset(
    data: Labels, path: StrPath, format: str = "coco", *, progress: OnProgress = None
) -> dict[str, int]:
    """As "coco", "yolo" or "voc" into a new folder with its pictures, or as labels into a .json.

    Gives counts of anything that the format could not hold.
    """
    data = as_dataset(data)
    loader = image_loader() if data.has_collages else None
    return _core.save_dataset(data, path, format, loader, progress)


def extract_frames(
    videos: StrPath | Iterable[StrPath],
    out: StrPath,
    *,
    progress: OnProgress = None,
    **settings: object,
) -> ExtractSummary:
    """Frames into a new folder: one in `every_seconds` (1), if it differs by `min_change` (8)."""
    from firesight import _pipeline

    options = _pipeline.ExtractOptions()
    apply_settings(settings, options)
    names = [videos] if isinstance(videos, str | os.PathLike) else list(videos)
    return _pipeline.extract_frames(names, out, options, progress)


@dataclass(frozen=True, repr=False)
class DataCheck(_core.DataCheck, Tabular):
    """What `check_datasets` found."""

    @property
    def clean(self) -> bool:
        return not self.leaks and not any(each.problems for each in self.sets)

    def lines(self) -> list[str]:
        lines = [line for each in self.sets for line in _set_lines(each)]
        images = {each.name: each.images for each in self.sets}
        for first, second, kind, files in self.leaks:
            share = f"{len(files)} of {images[second]} images of {second}"
            lines += [f"LEAK by {kind}: {share} are also in {first}"]
            lines += [f"  {own} ~ {match}" for own, match in files[:_EXAMPLES]]
        return lines + [_CLEAN] * self.clean

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def to_numpy(self) -> Records:
        """A row for each set."""
        rows = (
            (s.name, s.images, s.empty_images, s.boxes, s.scenes, len(s.problems))
            for s in self.sets
        )
        counts = dict.fromkeys(("images", "empty_images", "boxes", "scenes", "problems"), int)
        return records(rows, set=str, **counts)

    def _repr_html_(self) -> str:
        found = ((each.name, *problem) for each in self.sets for problem in each.problems)
        problems = records(found, set=str, problem=str, file=str, detail=str)
        leaks = [[*leak[:3], len(leak.files)] for leak in self.leaks]
        return (
            records_html(self.to_numpy())
            + records_html(problems) * bool(len(problems))
            + _html.table(["from", "into", "by", "leaking images"], leaks) * bool(leaks)
            + _html.tag("p", _CLEAN) * self.clean
        )


def check_datasets(
    *sets: Labels, open_images: bool = True, progress: OnProgress = None
) -> DataCheck:
    """Counts, bad boxes and images, and what each set shares with those before it."""
    loader = image_loader() if open_images else None
    found = _core.check_datasets([as_dataset(each) for each in sets], loader, progress)
    return DataCheck(**vars(found))


def _set_lines(found: _core.SetSummary) -> list[str]:
    sizes = Counter(found.image_sizes).most_common()
    small, medium, large = found.boxes_by_size
    lines = [
        f"{found.images} images ({found.empty_images} without boxes), {found.scenes} scenes",
        f"{found.boxes} boxes: {small} small, {medium} medium, {large} large",
        "classes: " + _counts(found.boxes_by_class.items()),
        "sizes: " + _counts(sizes[:4]) + f", and {len(sizes) - 4} more" * (len(sizes) > 4),
        *(f"{note}: {count}" for note, count in found.notes.items()),
    ]
    for kind, count in Counter(problem.kind for problem in found.problems).items():
        examples = [problem for problem in found.problems if problem.kind == kind][:_EXAMPLES]
        lines += [f"PROBLEM {kind}: {count}", *(f"  {p.file}: {p.detail}" for p in examples)]
    return [f"{found.name}", *(f"  {line}" for line in lines)]


def _counts(counts: Iterable[tuple[str, int]]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts) or "none"
