"""Tests an image encoder zero-shot, and with a linear SVM on a few labels."""

import json
import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from numpy.typing import ArrayLike

from firesight import _scene
from firesight.base import _html
from firesight.base._progress import OnProgress
from firesight.base._settings import apply_settings
from firesight.base._tables import Records, Tabular, records
from firesight.hub import StrPath
from firesight.scene._embeddings import Encoder
from firesight.scene._scores import percent

DEFAULT_ENCODER = "google/siglip-base-patch16-224"

_VERSION = 1
_FIGURES = ("precision", "recall", "f1")
_SUMMARY = ("Labels", "Pictures", "Accuracy", "Precision", "Recall", "F1")


@dataclass(frozen=True, repr=False)
class ProbeReport(Tabular):
    class_names: list[str]
    zero_shot: _scene.Classification | None  #: None without text embeddings.
    steps: list[_scene.ProbeStep]  #: One for each fraction of the labels.

    @property
    def left_out(self) -> list[str]:
        """The classes that are too small for the SVM."""
        scores = zip(self.class_names, self.steps[0].mean.classes, strict=True)
        return [name for name, score in scores if not score.support]

    def __repr__(self) -> str:
        summary = ["".join(f"{cell:>13}" for cell in row) for row in [_SUMMARY, *self._summary()]]
        header, rows = self._classes(f"{self.steps[-1].fraction:.0%}", self.steps[-1].mean)
        classes = [
            f"{name:26.26}" + "".join(f"{cell:>13}" for cell in cells)
            for name, *cells in [header, *rows]
        ]
        return "\n".join([*summary, "", *classes])

    def _repr_html_(self) -> str:
        shares = [100 * step.fraction for step in self.steps]
        lines = [
            ("accuracy", shares, [step.mean.accuracy for step in self.steps]),
            ("macro F1", shares, [step.mean.macro.f1 for step in self.steps]),
        ]
        results = [("Zero-shot", self.zero_shot)] if self.zero_shot else []
        results += [(f"{100 * step.fraction:g}% of the labels", step.mean) for step in self.steps]
        return (
            _html.tag("p", "Percentages, with the standard deviation over draws of the labels.")
            + _html.table(_SUMMARY, self._summary())
            + _html.chart("Linear probe", "% of the labels", lines, max(shares) or 1)
            + "".join(_html.table(*self._classes(*result)) for result in results)
        )

    def to_numpy(self) -> Records:
        """A row for each fraction of the labels, with the means over its draws. Zero-shot is 0."""
        results = [(0.0, 0, self.zero_shot)] if self.zero_shot else []
        results += [(step.fraction, step.train_images, step.mean) for step in self.steps]
        rows = ((fraction, images, *_figures(result)) for fraction, images, result in results)
        figures = dict.fromkeys(("accuracy", *_FIGURES), float)
        return records(rows, fraction=float, train_images=int, **figures)

    def to_json(self) -> str:
        steps = [
            {
                "fraction": step.fraction,
                "train_images": step.train_images,
                "mean": self._stored(step.mean),
                "deviation": self._stored(step.deviation) if len(step.draws) > 1 else None,
                "draws": [self._stored(draw) for draw in step.draws],
            }
            for step in self.steps
        ]
        zero_shot = self.zero_shot and self._stored(self.zero_shot)
        return json.dumps({"version": _VERSION, "zero_shot": zero_shot, "probe": steps}) + "\n"

    def _stored(self, result: _scene.Classification) -> dict[str, object]:
        macro, *classes = (
            {name: getattr(score, name) for name in (*_FIGURES, "support")}
            for score in (result.macro, *result.classes)
        )
        by_name = dict(zip(self.class_names, classes, strict=True))
        return {"accuracy": result.accuracy, "macro": macro, "classes": by_name}

    def _summary(self) -> list[list[str]]:
        rows = (
            [["zero-shot", "0", *map(percent, _figures(self.zero_shot))]] if self.zero_shot else []
        )
        for step in self.steps:
            pairs = zip(_figures(step.mean), _figures(step.deviation), strict=True)
            cells = [percent(x) + ("" if math.isnan(s) else f" +-{percent(s)}") for x, s in pairs]
            rows.append([f"{100 * step.fraction:g}%", str(step.train_images), *cells])
        return rows

    def _classes(
        self, title: str, result: _scene.Classification
    ) -> tuple[list[str], list[list[str]]]:
        rows = [
            [name, *(percent(getattr(score, figure)) for figure in _FIGURES), str(score.support)]
            for name, score in zip(self.class_names, result.classes, strict=True)
            if score.support
        ]
        return [title, *_SUMMARY[3:], "Tested"], rows


def probe_embeddings(
    images: ArrayLike,
    labels: Sequence[Hashable],
    texts: ArrayLike | None = None,
    *,
    progress: OnProgress = None,
    **settings: object,
) -> ProbeReport:
    """`images` is N x D, with N labels. `texts` has a row for each label, in sorted order.

    `settings` are fractions, seeds, seed, c and threads.
    """
    places = {label: place for place, label in enumerate(sorted(set(labels)))}  # type: ignore[type-var]
    numbers = [places[label] for label in labels]
    return ProbeReport(
        [str(label) for label in places],
        None if texts is None else _scene.zero_shot(images, texts, numbers),
        _scene.linear_probe(images, numbers, _options(settings), progress),
    )


def probe(
    folder: StrPath,
    encoder: StrPath | Encoder = DEFAULT_ENCODER,
    *,
    progress: OnProgress = None,
    **settings: object,
) -> ProbeReport:
    """`folder` has a folder of pictures for each class. `settings` are `probe_embeddings`'s."""
    from firesight import _chat

    _options(settings)  # before the slow part
    pictures = _chat.list_images(folder, "", progress)
    encoder = encoder if isinstance(encoder, Encoder) else Encoder(encoder)
    names, labels = _scene.probe_classes(pictures)
    images = encoder.images([picture.path for picture in pictures], progress=progress)
    prompts = [_scene.class_prompt(name.encode(errors="replace").decode()) for name in names]
    texts = encoder.texts(prompts) if encoder.reads_text else None
    return replace(
        probe_embeddings(images, labels, texts, progress=progress, **settings), class_names=names
    )


def _figures(result: _scene.Classification) -> list[float]:
    return [result.accuracy, *(getattr(result.macro, name) for name in _FIGURES)]


def _options(settings: dict[str, object]) -> _scene.ProbeOptions:
    options = _scene.ProbeOptions()
    apply_settings(settings, options)
    options.check()
    return options
