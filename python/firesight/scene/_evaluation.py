"""Puts questions to a model, and scores its replies."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from firesight import _scene
from firesight.base._progress import OnProgress
from firesight.hub import StrPath
from firesight.scene._scores import Scores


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
    scores = _scene.score_run(run, questions, progress)
    scores = replace(scores, questions=Path(questions or scores.questions))
    return Scores(**vars(scores), run=Path(run))
