"""Finds weights on disk or on the Hugging Face hub. Nothing that holds code is fetched."""

import os
import re
from pathlib import Path

from firesight._core import Error

StrPath = str | os.PathLike[str]

TORCH_SUFFIXES = (".pth", ".pt", ".bin")

_FILES = ["model.safetensors", "config.json", "preprocessor_config.json"]


def fetch(name: StrPath, files: list[str]) -> Path | None:
    """The folder with those downloaded files of a hub name. None for a path."""
    path = Path(name)
    # A mistyped path must not turn into a request, or into a stranger's model.
    if (
        not isinstance(name, str)
        or not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name)
        or path.suffix.lower() in (".safetensors", ".onnx", *TORCH_SUFFIXES)
        or path.parent.is_dir()
    ):
        return None

    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=files))
    except Exception as error:  # the hub's errors share no base class
        cause = str(error).strip().partition("\n")[0]
        raise Error(f"{name}: no such file, and the hub did not give it: {cause}") from error


def locate(name: StrPath) -> StrPath:
    """A file or folder as it is, or the downloaded model.safetensors of a hub name."""
    folder = fetch(name, _FILES)
    if folder is None:
        return name
    weights = folder / _FILES[0]
    if not weights.exists():
        raise Error(f"{name}: the hub has no model.safetensors under that name")
    return weights
