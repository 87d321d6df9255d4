"""Puts questions to a model, and scores its replies."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from firesight import _scene
from firesight.base._progress import OnProgress
from firesight.base._tables import Records, Tabular, records
from firesight.hub import StrPath

COUNTS = ("correct", "wrong", "invalid", "truncated", "failed", "unasked")


class Estimate(NamedTuple):
    """A share and its 95% interval by image. NaN where there is too little to tell."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        interval = "" if math.isnan(self.low) else f" ({percent(self.low)} to {percent(self.high)})"
        return percent(self.value) + interval


class Tally(NamedTuple):
    accuracy: Estimate  #: Of the replies: failed and unasked questions do not count.
    published: float  #: The accuracy under the published parser's rules.
    correct: int
    wrong: int
    invalid: int
    truncated: int
    failed: int
    unasked: int
    images: int


class Rotations(NamedTuple):
    questions: int
    mean: Estimate
    always: Estimate  #: Right in every rotation.
    consistent: Estimate  #: The same option in every rotation.
    letters: list[float]  #: How often A, B, ... was chosen.


class InputScores(NamedTuple):
    overall: Tally
    scenarios: dict[str, Tally]
    groups: dict[str, Tally]
    dimensions: dict[str, Tally]
    associations: list[list[float]]  #: Pearson's r between `dimensions`, across images.
    rotations: Rotations | None


class Difference(NamedTuple):
    questions: int
    accuracy: Estimate


@dataclass(frozen=True, repr=False)
class Scores(Tabular):
    run: Path
    questions: Path
    model: str
    settings: str
    served_by: list[str]  #: The names that the server gave with its replies.
    inputs: dict[str, InputScores]  #: By "question", "scenario", "image" and "both".
    failed_requests: int
    failure: str  #: The cause of one of them.
    json: str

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
        from firesight.scene._report import report_body

        return report_body([self])


def percent(share: float) -> str:
    return "-" if math.isnan(share) else f"{100 * share:.1f}"


def evaluate(
    questions: StrPath,
    model: _scene.LanguageModel,
    run: StrPath,
    *,
    inputs: str | Sequence[str] = _scene.DEFAULT_INPUT,
    rotate: bool = False,
    max_images: int = 0,
    progress: OnProgress = None,
) -> Scores:
    """Asks whatever the folder `run` has no reply to yet, and scores it.

    `inputs` says what goes with each question: "question" (nothing), "scenario", "image", "both".
    `max_images` limits a trial to the first few pictures.
    """
    names = [inputs] if isinstance(inputs, str) else list(inputs)
    _scene.ask_questions(questions, model, run, names, rotate, max_images, progress)
    return score(run, questions, progress=progress)


def score(run: StrPath, questions: StrPath | None = None, *, progress: OnProgress = None) -> Scores:
    """Scores a run's stored replies, against the questions that were asked or corrected ones."""
    text, failure = _scene.score_run(run, questions, progress)
    stored = json.loads(text)
    return Scores(
        Path(run),
        Path(stored["questions"] if questions is None else questions),
        stored["model"],
        stored["settings"],
        stored["served_by"],
        {name: _input_scores(each) for name, each in stored["inputs"].items()},
        stored["failed_requests"],
        failure,
        text,
    )


def compare(first: Scores, second: Scores) -> dict[str, Difference]:
    """The second's accuracy less the first's, on the questions that both have replies to."""
    differences = _scene.compare_runs(first.run, second.run, first.questions, None)
    return {name: Difference(each[0], Estimate(*each[1:])) for name, each in differences.items()}


def _line(name: str, tally: Tally) -> str:
    counts = "".join(f"{getattr(tally, count):10}" for count in COUNTS)
    return f"{name:26.26}{tally.accuracy!s:>22}{percent(tally.published):>10}{counts}"


def _value(stored: Any) -> Any:
    if isinstance(stored, dict):
        return Estimate(**_values(stored))
    if isinstance(stored, list):
        return [_value(each) for each in stored]
    return math.nan if stored is None else stored


def _values(stored: dict[str, Any]) -> dict[str, Any]:
    return {name: _value(each) for name, each in stored.items()}


def _input_scores(stored: dict[str, Any]) -> InputScores:
    scenarios, groups, dimensions = (
        {name: Tally(**_values(tally)) for name, tally in stored[kind].items()}
        for kind in ("scenarios", "groups", "dimensions")
    )
    return InputScores(
        Tally(**_values(stored["overall"])),
        scenarios,
        groups,
        dimensions,
        _value(stored["associations"]),
        stored["rotations"] and Rotations(**_values(stored["rotations"])),
    )
