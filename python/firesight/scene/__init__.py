"""Test and build fire-scene benchmarks for multimodal models, as SAFIRE does."""

from firesight._scene import (
    DIMENSIONS,
    SCENARIOS,
    LanguageModel,
    Question,
    parse_choice,
    parse_choice_as_published,
    read_questions,
)
from firesight.scene._authoring import apply_decisions, export_conversations, generate, verify
from firesight.scene._embeddings import Encoder
from firesight.scene._endpoint import connect
from firesight.scene._evaluation import evaluate, score
from firesight.scene._parquet import import_parquet
from firesight.scene._probing import ProbeReport, probe, probe_embeddings
from firesight.scene._scores import Scores, compare, report_page

__all__ = [
    "DIMENSIONS",
    "SCENARIOS",
    "Encoder",
    "LanguageModel",
    "ProbeReport",
    "Question",
    "Scores",
    "apply_decisions",
    "compare",
    "connect",
    "evaluate",
    "export_conversations",
    "generate",
    "import_parquet",
    "parse_choice",
    "parse_choice_as_published",
    "probe",
    "probe_embeddings",
    "read_questions",
    "report_page",
    "score",
    "verify",
]
