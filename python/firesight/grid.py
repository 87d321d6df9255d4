"""Nemo's benchmark: a grid of models and dataset configurations, trained and scored."""

from __future__ import annotations

import dataclasses
import functools
import hashlib
import json
import math
import os
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from firesight import _core
from firesight._core import Dataset, Error, Progress, UsageError
from firesight.base._progress import OnProgress
from firesight.data._datasets import Labels, as_dataset, configure
from firesight.detect._loading import load_detector
from firesight.hub import StrPath
from firesight.metrics._detection_times import Fire, time_sequences
from firesight.metrics._evaluation import report, warn_of_unpredicted
from firesight.metrics._reports import Estimate
from firesight.nn._benchmark_tables import Benchmark, Cell
from firesight.nn._models import load_model
from firesight.nn._training import train

#: Each model's preset, for one class and for densities.
MODELS = {
    "detr": ("detr-smoke", "detr-density"),
    "faster-rcnn": ("faster-rcnn", "faster-rcnn"),
    "retinanet": ("standard", "standard"),
    "light": ("light", "light"),
}
PAPER_MODELS = ("detr", "faster-rcnn", "retinanet")
_VERSION = 2
_WARM_UP_STEPS, _TIMED_STEPS = 4, 12


def benchmark(
    data: Labels,
    val: Labels,
    out: StrPath,
    *,
    models: Sequence[str] = PAPER_MODELS,
    configurations: Sequence[str] = ("sc", "sce"),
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

    Checkpoints and thresholds are chosen on scenes set aside from `data`, never on `val`.
    `negatives` go into configurations and `val_negatives` into FPR. `sequences` give Table 8.
    With `minutes`, each model gets the epochs that it manages in that time. `side` is the longest
    that an image is scaled to. `settings` are those of `train`. The same call again resumes.
    """
    if unknown := set(models) - MODELS.keys():
        raise UsageError(f"there is no model {min(unknown)!r}; there are: {', '.join(MODELS)}")
    if minutes is not None and ("epochs" in settings or not 0 < minutes < math.inf):
        raise UsageError("give either epochs or a number of minutes above 0")
    truth = _core.scored_split(as_dataset(val))
    if val_negatives is not None:
        truth = _core.with_negatives(truth, as_dataset(val_negatives))
    grid = _Grid(
        _core.training_split(as_dataset(data)),
        None if negatives is None else _core.training_split(as_dataset(negatives)),
        truth,
        [Path(each) for each in sequences],
        {"minutes": minutes, "backbone": backbone, "side": side},
        settings,
        progress or (lambda _: None),
    )
    grid.check(configurations)
    tables = [Path(out, f"benchmark.{kind}") for kind in ("json", "html")]
    _core.check_outputs([(path, _core.OutputKind.REPORT) for path in tables], [])
    cells = []
    for model in models:
        for configuration in configurations:
            cells.append(grid.run(model, configuration, Path(out, f"{model}-{configuration}")))
            if on_cell is not None:
                on_cell(cells[-1])
    result = Benchmark(cells)
    result.save_json(tables[0])
    result.save_html(tables[1])
    return result


@dataclasses.dataclass
class _Grid:
    data: Dataset
    negatives: Dataset | None
    truth: Dataset
    sequences: list[Path]
    shape: dict[str, Any]
    settings: dict[str, Any]
    progress: Callable[[Progress], object]

    def check(self, configurations: Sequence[str]) -> None:
        """What would fail hours in fails now."""
        for name in configurations:
            configure(self.data, name, negatives=self.negatives)
        for path in [*self.sequences, *self.truth.paths]:
            if not path.exists():
                raise Error(f"{path}: there is no such file or folder")
        for folder in self.sequences:
            _core.fire_frames(folder)

    def run(self, model: str, configuration: str, folder: Path) -> Cell:
        """cell.json holds the epochs once they are known, and then the figures."""
        path = folder / "cell.json"
        state: dict[str, Any] = (
            _read(path) if path.exists() else {"version": _VERSION, "plan": self._plan}
        )
        outdated = state["version"] == 1
        plan = self._plan_by_name() if outdated else self._plan
        if changed := [name for name in plan if state["plan"].get(name) != plan[name]]:
            raise UsageError(f"{folder}: it holds a run with other {', '.join(changed)}")

        def keep(**more: object) -> None:
            state.update(more)
            _core.write_file(path, json.dumps(state, indent=1).encode())

        if outdated:
            keep(version=_VERSION, plan=self._plan)
        if "metrics" not in state:
            options = self._options(model, configuration)
            if self.shape["minutes"] is not None:
                if "epochs" not in state:
                    keep(epochs=self._epochs_in_time(options))
                options["epochs"] = state["epochs"]
            keep()
            trained = train(self.data, folder, progress=self.progress, **options)
            keep(steps=trained.steps, **self._score(trained.best, configuration))
        metrics = {name: Estimate(*each) for name, each in state["metrics"].items()}
        fires = [Fire(*each) for each in state["fires"]]
        return Cell(model, configuration, state["steps"], state["threshold"], metrics, fires)

    @functools.cached_property
    def _plan(self) -> dict[str, Any]:
        """What decides the figures, with each input by its content. A run may move."""
        plan = self._plan_by_name()
        for name, data in self._sets().items():
            plan[name] = data and _core.content_digest(data, self.progress)
        plan["sequences"] = [
            [each.resolve().name, _digests(_core.fire_frames(each))] for each in self.sequences
        ]
        for name in ("weights", "transfer"):
            plan["settings"].pop(name, None)
            plan[name] = _identify_weights(self.settings.get(name, "auto"))
        return plan

    def _sets(self) -> dict[str, Dataset | None]:
        return {"data": self.data, "negatives": self.negatives, "val": self.truth}

    def _plan_by_name(self) -> dict[str, Any]:
        """All that a cell.json of version 1 knows of its inputs."""
        plan = {name: data and data.fingerprint for name, data in self._sets().items()}
        own = {k: v for k, v in self.settings.items() if k not in ("device", "threads")}
        names = {"sequences": [each.resolve().name for each in self.sequences]}
        whole: dict[str, Any] = json.loads(
            json.dumps(plan | self.shape | names | {"settings": own}, default=str)
        )
        return whole

    def _options(self, model: str, configuration: str) -> dict[str, Any]:
        from firesight.nn._libtorch import Architecture

        preset = MODELS[model][not _core.is_single_class(configuration)]
        architecture = Architecture(preset, self.shape["backbone"])
        if side := self.shape["side"]:
            architecture.short_side = architecture.long_side = side
        chosen = {"architecture": architecture, "configuration": configuration}
        return chosen | {"negatives": self.negatives} | self.settings

    def _epochs_in_time(self, options: dict[str, Any]) -> float:
        """From the pace of a few steps of a run that is thrown away."""
        trial_epochs = 1e5
        times: dict[int, float] = {}

        def watch(progress: Progress) -> None:
            self.progress(progress)
            if progress.stage == "train":
                times[progress.done] = time.perf_counter()
                if progress.done == _WARM_UP_STEPS + _TIMED_STEPS:
                    raise _EnoughError(progress.total)

        try:
            with tempfile.TemporaryDirectory() as folder:
                train(self.data, folder, progress=watch, epochs=trial_epochs, **options)
        except _EnoughError as enough:
            seconds = (times[max(times)] - times[_WARM_UP_STEPS]) / _TIMED_STEPS
            return max(
                1e-3, float(trial_epochs * 60 * self.shape["minutes"] / seconds / enough.args[0])
            )
        raise Error("there is too little data to time a run on")

    def _score(self, model: Path, configuration: str) -> dict[str, object]:
        hardware = {k: v for k, v in self.settings.items() if k in ("device", "threads")}
        detector = load_detector(model, **hardware)
        scores = report(self.truth, detector, configuration=configuration, progress=self.progress)
        warn_of_unpredicted(scores.coco)
        fires = time_sequences(detector, self.sequences, progress=self.progress)
        return {"threshold": detector.threshold, "metrics": scores.metrics, "fires": fires}


def _digest(path: StrPath) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _digests(files: Iterable[Path]) -> dict[str, str]:
    return {path.name: _digest(path) for path in files}


def _identify_weights(weights: Any) -> object:
    """Files and models by their content. A name on the hub stands for itself."""
    if isinstance(weights, str | os.PathLike) and Path(weights).is_dir():
        return _digests(path for path in Path(weights).iterdir() if path.is_file())
    if isinstance(weights, str | os.PathLike) and Path(weights).is_file():
        return _digest(weights)
    if weights is None or (isinstance(weights, str | os.PathLike) and weights != "bundled"):
        return weights and os.fspath(weights)
    with tempfile.TemporaryDirectory() as folder:
        load_model(weights).save(path := Path(folder, "model.safetensors"))
        return _digest(path)


class _EnoughError(Exception):
    """Ends a trial run."""


def _read(path: Path) -> dict[str, Any]:
    try:
        state: dict[str, Any] = json.loads(path.read_bytes())
        version, _ = state["version"], state["plan"].keys()
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise Error(f"{path}: it is not a benchmark's file: {error}") from None
    if version not in (1, _VERSION):
        raise Error(f"{path}: it is from a newer firesight; upgrade to open it")
    return state
