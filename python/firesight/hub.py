"""Finds weights on disk or on the Hugging Face hub. Only safetensors files are fetched."""

import os
import re
from pathlib import Path

from firesight._core import Error

StrPath = str | os.PathLike[str]

IMAGENET_WEIGHTS = {"resnet18": "timm/resnet18.tv_in1k", "resnet50": "timm/resnet50.a1_in1k"}


def locate(name: StrPath) -> StrPath:
    """A file or folder as it is, or the downloaded model.safetensors of a hub name."""
    path = Path(name)
    # A mistyped path must not turn into a request, or into a stranger's model.
    if (
        not isinstance(name, str)
        or not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name)
        or path.suffix in (".safetensors", ".pt", ".pth", ".onnx")
        or path.parent.is_dir()
    ):
        return name

    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, "model.safetensors"))
    except Exception as error:  # the hub's errors share no base class
        cause = str(error).strip().partition("\n")[0]
        raise Error(f"{name}: no such file, and the hub did not give it: {cause}") from error
