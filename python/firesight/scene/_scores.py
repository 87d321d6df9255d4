"""A run's scores, as text, as a table and as a page that sets runs side by side."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from firesight import _scene
from firesight._scene import Difference, Estimate, InputScores, Tally
from firesight.base import _html
from firesight.base._tables import Records, Tabular, records

_INPUTS = {
    "both": "With the image and the scenario",
    "image": "With the image",
    "scenario": "With the scenario, but no image",
    "question": "The question alone",
}
_LEGEND = (
    "Figures are percentages of the replies, with 95% intervals that take the image as the unit. "
    "Invalid and truncated replies count as not correct. Failed and unasked questions do not "
    "count. 'Published' is the accuracy under the rules of SAFIRE's own parser."
)
COUNTS = ("correct", "wrong", "invalid", "truncated", "failed", "unasked")


@dataclass(frozen=True, repr=False)
class Scores(_scene.Scores, Tabular):
    """`inputs` are by "question", "scenario", "image" and "both"."""

    run: Path

    def __repr__(self) -> str:
        header = f"{'accuracy %':>22}{'published':>10}" + "".join(f"{name:>10}" for name in COUNTS)
        lines = [f"{self.model} ({self.settings})", f"{'':26}{header}"]
        for name, each in self.inputs.items():
            lines.append(_line(f"input: {name}", each.overall))
            if len(self.inputs) == 1:
                for tallies in filter(None, (each.groups, each.scenarios, each.dimensions)):
                    lines += ["", *(_line(f"  {key}", tally) for key, tally in tallies.items())]
            if turns := each.rotations:
                lines.append(f"  rotated: mean {turns.mean}, always right {turns.always}")
        return "\n".join(lines)

    def to_numpy(self) -> Records:
        """A row for each input's total, and for each of its groups, scenarios and dimensions."""
        rows = (
            (given, kind, name, *tally.accuracy, *tally[1:])
            for given, each in self.inputs.items()
            for kind, tallies in (
                ("overall", {"all": each.overall}),
                ("group", each.groups),
                ("scenario", each.scenarios),
                ("dimension", each.dimensions),
            )
            for name, tally in tallies.items()
        )
        shares = dict.fromkeys(("accuracy", "low", "high", "published"), float)
        counts = dict.fromkeys((*COUNTS, "images"), int)
        return records(rows, input=str, kind=str, name=str, **shares, **counts)

    def _repr_html_(self) -> str:
        return report_body([self])


def percent(share: float) -> str:
    return "-" if math.isnan(share) else f"{100 * share:.1f}"


def _as_percentage(share: Estimate) -> str:
    interval = "" if math.isnan(share.low) else f" ({percent(share.low)} to {percent(share.high)})"
    return percent(share.value) + interval


Estimate.__str__ = _as_percentage  # type: ignore[method-assign, assignment]


def compare(first: Scores, second: Scores) -> dict[str, Difference]:
    """The second's accuracy less the first's, on the questions that both have replies to."""
    return _scene.compare_runs(first.run, second.run, first.questions, None)


def _line(name: str, tally: Tally) -> str:
    counts = "".join(f"{getattr(tally, count):10}" for count in COUNTS)
    return f"{name:26.26}{tally.accuracy!s:>22}{percent(tally.published):>10}{counts}"


def report_page(runs: Sequence[Scores]) -> str:
    """The first run is the one that the others are compared with."""
    return _html.page("Fire-scene questions", report_body(runs))


def report_body(runs: Sequence[Scores]) -> str:
    models = [run.model for run in runs]
    named = {
        f"{run.model} ({run.run})" if models.count(run.model) > 1 else run.model: run
        for run in runs
    }
    inputs = [name for name in _INPUTS if any(name in run.inputs for run in runs)]
    facts = [
        [name, run.settings, ", ".join(run.served_by), run.questions.name]
        for name, run in named.items()
    ]
    parts = [_html.tag("p", _LEGEND), _html.table(["Model", "Settings", "Served by", "Set"], facts)]
    if len(inputs) > 1:
        rows = [
            [name, *(run.inputs[i].overall.accuracy if i in run.inputs else "-" for i in inputs)]
            for name, run in named.items()
        ]
        parts += [
            _html.tag("h2", "Ablations"),
            _html.table(["Model", *map(_INPUTS.get, inputs)], rows),
        ]
    parts += _differences(named)
    for given in inputs:
        scores = {name: run.inputs[given] for name, run in named.items() if given in run.inputs}
        parts += [_html.tag("h2", _INPUTS[given]), _totals(scores)]
        parts += [_breakdown(kind, scores) for kind in ("group", "scenario", "dimension")]
        parts += _rotations(scores) + _associations(scores)
    return "".join(parts)


def _differences(named: dict[str, Scores]) -> list[str]:
    (base, first), *others = named.items()
    rows = [
        [name, _INPUTS[given], *difference]
        for name, run in others
        for given, difference in compare(first, run).items()
    ]
    header = ["Model", "Input", "Shared questions", "Points gained"]
    return [_html.tag("h2", f"Against {base}"), _html.table(header, rows)] if rows else []


def _totals(scores: dict[str, InputScores]) -> str:
    rows = [
        [name, each.overall.accuracy, percent(each.overall.published), *each.overall[2:]]
        for name, each in scores.items()
    ]
    return _html.table(["Model", "Accuracy", "Published", *map(str.title, COUNTS), "Images"], rows)


def _breakdown(kind: str, scores: dict[str, InputScores]) -> str:
    columns = [getattr(each, f"{kind}s") for each in scores.values()]
    rows = [
        [name, *(column[name].accuracy if name in column else "-" for column in columns)]
        for name in dict.fromkeys(name for column in columns for name in column)
    ]
    return _html.table([kind.title(), *scores], rows) if rows else ""


def _rotations(scores: dict[str, InputScores]) -> list[str]:
    rows = [
        [name, *each.rotations[:-1], " / ".join(map(percent, each.rotations.letters))]
        for name, each in scores.items()
        if each.rotations
    ]
    header = ["Model", "Questions", "Mean", "Always right", "Same option", "Chose A / B / ..."]
    return [_html.tag("h3", "With the options rotated"), _html.table(header, rows)] if rows else []


def _associations(scores: dict[str, InputScores]) -> list[str]:
    parts = []
    for name, each in scores.items():
        if len(each.associations) < 2:
            continue
        pairs = enumerate(zip(each.dimensions, each.associations, strict=True), 1)
        rows = [[f"{number}. {dimension}", *row] for number, (dimension, row) in pairs]
        title = _html.tag("summary", f"Associations between dimensions: {name}")
        table = _html.table(["Pearson's r across images", *range(1, len(rows) + 1)], rows)
        parts.append(f"<details>{title}{table}</details>")
    return parts
