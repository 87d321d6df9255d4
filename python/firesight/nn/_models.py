"""Models from files, folders and the hub, whichever library wrote them."""

import json
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from firesight.hub import TORCH_SUFFIXES, StrPath, locate
from firesight.nn._torch_file import read_checkpoint

if TYPE_CHECKING:
    from firesight._nn import Model


def load_model(
    model: "StrPath | Model | None" = None,
    *,
    classes: Mapping[int, str] | None = None,
    dilated: bool | None = None,
) -> "Model":
    """A file, a folder or a hub name; None or "bundled" is the bundled smoke model.

    Weights of transformers, torchvision, the original DETR and Nemo are imported. For those,
    `classes` names the class ids, and `dilated` says whether a DETR is DC5.
    """
    from firesight.nn._libtorch import Model

    if model is None or model == "bundled":
        return Model.bundled()
    if isinstance(model, Model):
        return model
    path = locate(model)  # as a Path, a URL would lose the "//" by which its password is hidden
    if Path(path).suffix.lower() not in TORCH_SUFFIXES:
        return Model.load(path, dict(classes or {}), dilated)
    tensors, args = read_checkpoint(path)
    plain = {str(k): v for k, v in args.items() if isinstance(v, int | float) and abs(v) < 2**31}
    return Model._from_state_dict(tensors, json.dumps(plain), path, dict(classes or {}), dilated)


def model_to_bytes(model: "Model") -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        model.save(path := Path(folder, "model.safetensors"))
        return path.read_bytes()


def model_from_bytes(data: bytes) -> "Model":
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "model.safetensors")).write_bytes(data)
        return load_model(path)
