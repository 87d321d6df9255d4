# Written by cmake/stubs.py from bindings/. Do not edit.
from __future__ import annotations
import collections.abc
import dataclasses
import firesight._core
import numpy
import numpy.typing
import os
import pathlib
import typing

class LanguageModel:
    def __repr__(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def settings(self) -> str: ...

class Question:
    """
    `options` have no letters, and `answer` is an index.
    """
    def __repr__(self) -> str: ...
    def prompt(self, input: str = "image") -> str: ...
    def rotated(self, steps: int) -> Question: ...
    @property
    def answer(self) -> int: ...
    @property
    def dimension(self) -> str: ...
    @property
    def group(self) -> str: ...
    @property
    def id(self) -> str: ...
    @property
    def image(self) -> pathlib.Path: ...
    @property
    def options(self) -> list[str]: ...
    @property
    def rotations(self) -> int: ...
    @property
    def scenario(self) -> str: ...
    @property
    def text(self) -> str: ...

class Estimate(typing.NamedTuple):
    """
    A share and its 95% interval by image. NaN where there is too little to tell.
    """

    value: float
    low: float
    high: float

class Tally(typing.NamedTuple):
    """
    `accuracy` is of the replies: failed and unasked questions do not count. `published` is the accuracy under the published parser's rules.
    """

    accuracy: Estimate
    published: float
    correct: int
    wrong: int
    invalid: int
    truncated: int
    failed: int
    unasked: int
    images: int

class Rotations(typing.NamedTuple):
    """
    `always` is right in every rotation, and `consistent` chose the same option in each. `letters` is how often A, B, ... was chosen.
    """

    questions: int
    mean: Estimate
    always: Estimate
    consistent: Estimate
    letters: list[float]

class InputScores(typing.NamedTuple):
    """
    `associations` is Pearson's r between `dimensions`, across images.
    """

    overall: Tally
    scenarios: dict[str, Tally]
    groups: dict[str, Tally]
    dimensions: dict[str, Tally]
    associations: list[list[float]]
    rotations: Rotations | None = None

class Difference(typing.NamedTuple):
    """
    One run's accuracy less another's, on the questions that they share.
    """

    questions: int
    accuracy: Estimate

@dataclasses.dataclass(frozen=True)
class Scores:
    """
    `served_by` has the names that the server gave with its replies, and `failure` the cause of one failed request.
    """

    questions: pathlib.Path
    model: str
    settings: str
    served_by: list[str]
    inputs: dict[str, InputScores]
    failed_requests: int
    failure: str
    json: str

class Generation(typing.NamedTuple):
    """
    Each picture is in one of the first five counts. `partial` ones have a caption, but too few valid questions.
    """

    complete: int
    partial: int
    irrelevant: int
    unclear: int
    failed: int
    questions: int
    failure: str

class SceneImage:
    @property
    def path(self) -> pathlib.Path: ...
    @property
    def scenario(self) -> str: ...

class GenerateOptions:
    filter: bool
    questions: int
    schema: bool
    def __init__(self) -> None: ...
    @property
    def dimensions(self) -> list[str]: ...
    @dimensions.setter
    def dimensions(self, arg0: collections.abc.Sequence[str]) -> None: ...
    @property
    def guidance(self) -> dict[str, str]: ...
    @guidance.setter
    def guidance(self, arg0: collections.abc.Mapping[str, str]) -> None: ...

class Verification(typing.NamedTuple):
    """
    Each question is in one of the first five counts: `disputed` if two of three chose its answer, and `outvoted` if two or three chose one other option. `agreement` is each verifier's with the answers.
    """

    agreed: int
    disputed: int
    outvoted: int
    split: int
    unanswered: int
    agreement: list[float]
    sheet: pathlib.Path

class Review(typing.NamedTuple):
    """
    What became of the questions.
    """

    agreed: int
    kept: int
    relabelled: int
    dropped: int
    undecided: int

class ConversationCounts(typing.NamedTuple):
    """
    The sizes of the two splits.
    """

    train_images: int
    test_images: int
    train_questions: int
    test_questions: int

class ConversationOptions:
    name_scenario: bool
    seed: int
    test_share: float
    def __init__(self) -> None: ...

class ProbeClasses(typing.NamedTuple):
    """
    The classes in order, and an index into them for each picture.
    """

    names: list[str]
    labels: list[int]

class ClassScore:
    def __repr__(self) -> str: ...
    @property
    def f1(self) -> float: ...
    @property
    def precision(self) -> float: ...
    @property
    def recall(self) -> float: ...
    @property
    def support(self) -> int: ...

class Classification:
    @property
    def accuracy(self) -> float: ...
    @property
    def classes(self) -> list[ClassScore]: ...
    @property
    def macro(self) -> ClassScore: ...
    @property
    def predictions(self) -> numpy.typing.NDArray[numpy.int32]: ...

class ProbeStep:
    @property
    def deviation(self) -> Classification: ...
    @property
    def draws(self) -> list[Classification]: ...
    @property
    def fraction(self) -> float: ...
    @property
    def mean(self) -> Classification: ...
    @property
    def train_images(self) -> int: ...

class ProbeOptions:
    c: float
    seed: int
    seeds: int
    threads: int
    def __init__(self) -> None: ...
    def check(self) -> None: ...
    @property
    def fractions(self) -> list[float]: ...
    @fractions.setter
    def fractions(self, arg0: collections.abc.Sequence[float]) -> None: ...

def apply_decisions(
    folder: str | os.PathLike[str],
    out: str | os.PathLike[str],
    sheets: collections.abc.Sequence[str | os.PathLike[str]],
) -> Review: ...
def ask_questions(
    questions: str | os.PathLike[str],
    model: LanguageModel,
    run: str | os.PathLike[str],
    inputs: collections.abc.Sequence[str],
    rotate: bool,
    max_images: int,
    progress: collections.abc.Callable[[firesight._core.Progress], typing.Any] | None,
) -> None: ...
def checked_line(line: str, folder: str | os.PathLike[str]) -> bytes: ...
def class_prompt(label: str) -> str: ...
def compare_runs(
    first: str | os.PathLike[str],
    second: str | os.PathLike[str],
    questions: str | os.PathLike[str] | None,
    progress: collections.abc.Callable[[firesight._core.Progress], typing.Any] | None,
) -> dict[str, Difference]: ...
def export_conversations(
    questions: str | os.PathLike[str],
    folder: str | os.PathLike[str],
    options: ConversationOptions,
    progress: collections.abc.Callable[[firesight._core.Progress], typing.Any] | None,
) -> ConversationCounts: ...
def generate(
    images: collections.abc.Sequence[SceneImage],
    model: LanguageModel,
    folder: str | os.PathLike[str],
    options: GenerateOptions,
    progress: collections.abc.Callable[[firesight._core.Progress], typing.Any] | None,
) -> Generation: ...
def linear_probe(
    images: typing.Annotated[numpy.typing.ArrayLike, numpy.float32],
    labels: collections.abc.Sequence[int],
    options: ProbeOptions,
    progress: collections.abc.Callable[[firesight._core.Progress], typing.Any] | None,
) -> list[ProbeStep]: ...
def parse_choice(reply: str | None, options: collections.abc.Sequence[str]) -> str | None:
    """
    The letter of the option that a reply chose, or None where it chose none or several.
    """

def parse_choice_as_published(reply: str | None) -> str | None:
    """
    The letter that SAFIRE's published script would take, with its mistakes.
    """

def probe_classes(images: collections.abc.Sequence[SceneImage]) -> ProbeClasses: ...
def read_questions(path: str | os.PathLike[str]) -> list[Question]: ...
def score_run(
    run: str | os.PathLike[str],
    questions: str | os.PathLike[str] | None,
    progress: collections.abc.Callable[[firesight._core.Progress], typing.Any] | None,
) -> Scores: ...
def verify(
    questions: str | os.PathLike[str],
    verifiers: typing.Annotated[collections.abc.Sequence[LanguageModel], "FixedSize(3)"],
    folder: str | os.PathLike[str],
    progress: collections.abc.Callable[[firesight._core.Progress], typing.Any] | None,
) -> Verification: ...
def write_folder(
    path: str | os.PathLike[str], fill: collections.abc.Callable[[pathlib.Path], typing.Any]
) -> None: ...
def zero_shot(
    images: typing.Annotated[numpy.typing.ArrayLike, numpy.float32],
    texts: typing.Annotated[numpy.typing.ArrayLike, numpy.float32],
    labels: collections.abc.Sequence[int],
) -> Classification: ...

DEFAULT_INPUT: str
DIMENSIONS: tuple[str, ...]
SCENARIOS: dict[str, str]
VERIFIERS: int
