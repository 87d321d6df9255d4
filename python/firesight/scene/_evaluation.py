"""Puts questions to a model, and scores its replies."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from firesight import _scene
from firesight.base._progress import OnProgress
from firesight.hub import StrPath
from firesight.scene._scores import Estimate, InputScores, Rotations, Scores, Tally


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
