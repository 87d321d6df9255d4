"""Builds question sets: generated, verified, decided on, and exported for fine-tuning."""

from collections.abc import Sequence

from firesight import _scene
from firesight._core import UsageError
from firesight._scene import ConversationCounts, Generation, Review, Verification
from firesight.base._progress import OnProgress
from firesight.base._settings import apply_settings
from firesight.hub import StrPath


def generate(
    images: StrPath,
    model: _scene.LanguageModel,
    out: StrPath,
    *,
    scenario: str | None = None,
    progress: OnProgress = None,
    **settings: object,
) -> Generation:
    """Writes captions and questions for a folder with a folder of pictures for each scenario.

    With `scenario`, all pictures are of that one. `settings` are questions, filter, schema,
    dimensions and guidance. Called again, it resumes.
    """
    from firesight import _chat

    options = _scene.GenerateOptions()
    apply_settings(settings, options)
    pictures = _chat.list_images(images, scenario or "", progress)
    return _scene.generate(pictures, model, out, options, progress)


def verify(
    questions: StrPath,
    verifiers: Sequence[_scene.LanguageModel],
    out: StrPath,
    *,
    progress: OnProgress = None,
) -> Verification:
    """Three models vote. A question that any of them answers otherwise is flagged, not changed."""
    if len(verifiers) != _scene.VERIFIERS:
        raise UsageError(f"it takes {_scene.VERIFIERS} verifiers, not {len(verifiers)}")
    return _scene.verify(questions, verifiers, out, progress)


def apply_decisions(folder: StrPath, out: StrPath, *sheets: StrPath) -> Review:
    """Writes the agreed questions of a verified folder, and those that a person has decided on."""
    return _scene.apply_decisions(folder, out, sheets)


def export_conversations(
    questions: StrPath, out: StrPath, *, progress: OnProgress = None, **settings: object
) -> ConversationCounts:
    """Writes conversations, split by image. `settings` are test_share, seed and name_scenario."""
    options = _scene.ConversationOptions()
    apply_settings(settings, options)
    return _scene.export_conversations(questions, out, options, progress)
