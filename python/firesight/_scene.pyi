from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from firesight._core import Progress
from firesight.hub import StrPath

_Progress = Callable[[Progress], object] | None

SCENARIOS: dict[str, str]
DIMENSIONS: tuple[str, ...]
DEFAULT_INPUT: str
VERIFIERS: int

def parse_choice(reply: str | None, options: Sequence[str]) -> str | None: ...
def parse_choice_as_published(reply: str | None) -> str | None: ...

class LanguageModel:
    name: str
    settings: str

class Question:
    id: str
    image: Path
    scenario: str
    group: str
    dimension: str
    text: str
    options: list[str]
    answer: int
    rotations: int
    def prompt(self, input: str = ...) -> str: ...
    def rotated(self, steps: int) -> Question: ...

def read_questions(path: StrPath) -> list[Question]: ...
def checked_line(line: str, folder: StrPath, /) -> bytes: ...
def write_folder(path: StrPath, fill: Callable[[Path], object], /) -> None: ...
def ask_questions(
    questions: StrPath,
    model: LanguageModel,
    run: StrPath,
    inputs: Sequence[str],
    rotate: bool,
    max_images: int,
    progress: _Progress,
    /,
) -> None: ...
def score_run(
    run: StrPath, questions: StrPath | None, progress: _Progress, /
) -> tuple[str, str]: ...
def compare_runs(
    first: StrPath, second: StrPath, questions: StrPath | None, progress: _Progress, /
) -> dict[str, tuple[int, float, float, float]]: ...

class SceneImage:
    path: Path
    scenario: str

class GenerateOptions:
    questions: int
    filter: bool
    schema: bool
    dimensions: list[str]
    guidance: dict[str, str]

def generate(
    images: Sequence[SceneImage],
    model: LanguageModel,
    folder: StrPath,
    options: GenerateOptions,
    progress: _Progress,
    /,
) -> tuple[int, int, int, int, int, int, str]: ...
def verify(
    questions: StrPath, verifiers: Sequence[LanguageModel], folder: StrPath, progress: _Progress, /
) -> tuple[int, int, int, int, int, list[float], Path]: ...
def apply_decisions(
    folder: StrPath, out: StrPath, sheets: Sequence[StrPath], /
) -> tuple[int, int, int, int, int]: ...

class ConversationOptions:
    test_share: float
    seed: int
    name_scenario: bool

def export_conversations(
    questions: StrPath, folder: StrPath, options: ConversationOptions, progress: _Progress, /
) -> tuple[int, int, int, int]: ...

class ClassScore:
    precision: float
    recall: float
    f1: float
    support: int

class Classification:
    predictions: NDArray[np.int32]
    accuracy: float
    macro: ClassScore
    classes: list[ClassScore]

class ProbeStep:
    fraction: float
    train_images: int
    draws: list[Classification]
    mean: Classification
    deviation: Classification

class ProbeOptions:
    fractions: list[float]
    seeds: int
    seed: int
    c: float
    threads: int
    def check(self) -> None: ...

def class_prompt(label: str) -> str: ...
def zero_shot(images: ArrayLike, texts: ArrayLike, labels: Sequence[int], /) -> Classification: ...
def linear_probe(
    images: ArrayLike, labels: Sequence[int], options: ProbeOptions, progress: _Progress, /
) -> list[ProbeStep]: ...
