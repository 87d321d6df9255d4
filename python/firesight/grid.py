"""Nemo's benchmark: a grid of models and dataset configurations, trained and scored."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from firesight import _core
from firesight.base._progress import OnProgress
from firesight.base._settings import apply_settings
from firesight.data._datasets import Labels, as_dataset
from firesight.hub import StrPath, locate
from firesight.media._images import image_loader
from firesight.nn._benchmark_tables import Benchmark, Cell
from firesight.nn._training import run_training as train
from firesight.nn._training import train_options

if TYPE_CHECKING:
    from firesight._nn import BenchmarkCell


def benchmark(
    data: Labels,
    val: Labels,
    out: StrPath,
    *,
    models: Sequence[str] | None = None,
    configurations: Sequence[str] | None = None,
    negatives: Labels | None = None,
    val_negatives: Labels | None = None,
    sequences: Iterable[StrPath] = (),
    minutes: float | None = None,
    backbone: str = "",
    side: int | None = None,
    progress: OnProgress = None,
    on_cell: Callable[[Cell], object] | None = None,
    **settings: Any,
) -> Benchmark:
    """Train each model on each configuration of `data`, and score it on `val`.

    The defaults are the paper's three models, on sc and sce.
    Checkpoints and thresholds are chosen on scenes set aside from `data`, never on `val`.
    `negatives` go into configurations and `val_negatives` into FPR. `sequences` give Table 8.
    With `minutes`, each model gets the epochs that it manages in that time. `side` is the longest
    that an image is scaled to. `settings` are those of `train`. The same call again resumes.
    """
    from firesight import _pipeline
    from firesight.nn import _libtorch

    if minutes is not None and "epochs" in settings:
        raise _core.UsageError("give either epochs or a number of minutes above 0")
    options = _libtorch.BenchmarkOptions()
    given: dict[str, object] = {"models": models, "configurations": configurations}
    given |= {
        "sequences": list(sequences),
        "minutes": minutes,
        "backbone": backbone,
        "side": side or None,
    }
    apply_settings({name: value for name, value in given.items() if value is not None}, options)
    options.val_negatives = None if val_negatives is None else as_dataset(val_negatives)
    options.training = train_options(negatives=negatives, **settings)
    tables = [Path(out, f"benchmark.{kind}") for kind in ("json", "html")]
    _core.check_outputs([(path, _core.OutputKind.REPORT) for path in tables], [])
    cells = []

    def add(cell: BenchmarkCell, notes: dict[str, int]) -> None:
        for note, count in notes.items():
            warnings.warn(f"{note}: {count}", stacklevel=3)
        cells.append(Cell(**cell._asdict()))
        if on_cell is not None:
            on_cell(cells[-1])

    _libtorch._benchmark(
        as_dataset(data),
        as_dataset(val),
        out,
        image_loader(),
        options,
        fetch_weights=locate,
        train=lambda learnt, folder, cell: train([learnt], [], folder, cell, progress or False),
        time_sequence=functools.partial(_pipeline.time_sequence, progress=progress),
        on_cell=add,
        progress=progress,
    )
    result = Benchmark(cells)
    result.save_json(tables[0])
    result.save_html(tables[1])
    return result
