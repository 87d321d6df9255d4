"""Embeddings from a transformers encoder, each worked out once."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firesight import hub
from firesight._core import Error, Progress, UsageError
from firesight.base._progress import OnProgress
from firesight.media._images import read_image

Embeddings = NDArray[np.float32]

_FILES = ["*.json", "*.txt", "*.model", "model.safetensors", "model-*.safetensors"]
_TABLE = "embeddings_1"  # its name holds the format's version
_BATCH = 16


def default_cache() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(home, "firesight", "embeddings.sqlite")


class Encoder:
    """A hub name or a folder. Only safetensors weights are read, and no code of the model's is run.

    The cache goes by the content of each picture and of the model's files. The model is loaded only
    when something is missing from it.
    """

    def __init__(
        self, name: hub.StrPath, *, device: str = "auto", cache: hub.StrPath | None = None
    ) -> None:
        self.name = os.fspath(name)
        self.cache = Path(cache or default_cache())
        self._device = device
        self._given = name

    @cached_property
    def _folder(self) -> Path:
        folder = hub.fetch(self._given, _FILES) or Path(self._given)
        if not (folder / "config.json").is_file():
            raise Error(f"{self.name}: it is no hub name, and no folder with a config.json")
        return folder

    @cached_property
    def _identity(self) -> bytes:
        """Of the content of the model's files. It starts each key in the cache."""
        files = sorted({path for pattern in _FILES for path in self._folder.glob(pattern)})
        contents = [(file.name, _file_digest(file)) for file in files]
        identity = hashlib.sha256(ascii(contents).encode()).digest()
        self._take_over_old_rows(files, identity)
        return identity

    def _take_over_old_rows(self, files: list[Path], identity: bytes) -> None:
        """Up to 0.4.0 a model was known by the paths, sizes and times of its files."""
        stamps = [(str(f.resolve()), f.stat().st_size, f.stat().st_mtime_ns) for f in files]
        old = hashlib.sha256(ascii(stamps).encode()).digest()
        with closing(self._open_cache()) as store, store:
            query = f"SELECT key FROM {_TABLE} WHERE key BETWEEN ? AND ?"
            keys = store.execute(query, [old, old + b"\xff" * 33]).fetchall()
            renamed = [(identity + key[len(old) :], key) for (key,) in keys]
            store.executemany(f"UPDATE OR REPLACE {_TABLE} SET key = ? WHERE key = ?", renamed)

    def _open_cache(self) -> sqlite3.Connection:
        self.cache.parent.mkdir(parents=True, exist_ok=True)
        store = sqlite3.connect(self.cache, timeout=60)
        store.execute(f"CREATE TABLE IF NOT EXISTS {_TABLE} (key PRIMARY KEY, float32s)")
        return store

    @property
    def reads_text(self) -> bool:
        """Whether it comes with a tokenizer, as CLIP does, and so can classify zero-shot."""
        return any(self._folder.glob("tokenizer*"))

    def images(self, paths: Sequence[hub.StrPath], *, progress: OnProgress = None) -> Embeddings:
        """One row for each picture file."""
        return self._cached(paths, _file_digest, self._embed_images, progress)

    def texts(self, texts: Sequence[str]) -> Embeddings:
        return self._cached(texts, lambda text: ascii(text).encode(), self._embed_texts, None)

    def _cached(
        self,
        items: Sequence[Any],
        key_of: Callable[[Any], bytes],
        embed: Callable[[list[Any]], Embeddings],
        progress: OnProgress,
    ) -> Embeddings:
        rows: list[Embeddings] = []
        try:
            with closing(self._open_cache()) as store:
                query = f"SELECT float32s FROM {_TABLE} WHERE key = ?"
                for start in range(0, len(items), _BATCH):
                    if progress:
                        progress(Progress("embed", start, len(items)))
                    batch = items[start : start + _BATCH]
                    keys = [self._identity + key_of(item) for item in batch]
                    missing = {
                        key: item
                        for key, item in zip(keys, batch, strict=True)
                        if not store.execute(query, [key]).fetchone()
                    }
                    if missing:
                        new = [row.astype("<f4").tobytes() for row in embed([*missing.values()])]
                        with store:
                            pairs = zip(missing, new, strict=True)
                            store.executemany(f"REPLACE INTO {_TABLE} VALUES (?, ?)", pairs)
                    stored = (store.execute(query, [key]).fetchone()[0] for key in keys)
                    rows += [np.frombuffer(each, "<f4") for each in stored]
        except (OSError, sqlite3.Error) as error:
            raise Error(f"{self.cache}: cannot use it as the cache: {error}") from error
        return np.array(rows, dtype=np.float32)

    def _load(self, kind: str, **settings: object) -> Any:
        try:
            import transformers

            loader = getattr(transformers, kind)
            return loader.from_pretrained(self._folder, trust_remote_code=False, **settings)
        except ImportError as error:
            raise Error("embeddings need: pip install 'firesight[embeddings]'") from error
        except (OSError, ValueError, RuntimeError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise Error(f"{self.name}: transformers cannot load it: {cause}") from error

    @cached_property
    def _model(self) -> tuple[Any, bool]:
        """The model, and whether its pooling layer was trained."""
        import torch

        from firesight.nn import _libtorch

        model, report = self._load(
            "AutoModel", use_safetensors=True, dtype=torch.float32, output_loading_info=True
        )
        # A classifier's checkpoint has no pooler, and transformers would fill it at random.
        if untrained := [key for key in report["missing_keys"] if "pooler" not in key]:
            raise Error(f"{self.name}: its weights lack {untrained[0]}")
        device = _libtorch._choose_device("auto") if self._device == "auto" else self._device
        try:
            model.to(device)
        except (RuntimeError, AssertionError) as error:
            raise UsageError(f"cannot use the device {self._device!r}: {error}") from error
        return model.eval(), not report["missing_keys"]

    @cached_property
    def _processor(self) -> Any:
        return self._load("AutoImageProcessor")

    def _embed_images(self, paths: list[hub.StrPath]) -> Embeddings:
        pictures = [read_image(Path(path)) for path in paths]
        inputs = self._processor(pictures, return_tensors="pt", input_data_format="channels_last")
        model, _ = self._model
        return self._pooled(getattr(model, "get_image_features", model), inputs)

    def _embed_texts(self, texts: list[str]) -> Embeddings:
        model, _ = self._model
        if not hasattr(model, "get_text_features"):
            raise UsageError(f"{self.name}: it cannot embed text")
        # SigLIP pools its last position, and was trained with all of them filled.
        length = model.config.get_text_config().max_position_embeddings
        padding = "max_length" if model.config.model_type.startswith("siglip") else "longest"
        tokenizer = self._load("AutoTokenizer")
        inputs = tokenizer(
            texts, padding=padding, truncation=True, max_length=length, return_tensors="pt"
        )
        return self._pooled(model.get_text_features, inputs)

    def _pooled(self, forward: Callable[..., Any], inputs: Any) -> Embeddings:
        import torch

        model, trained_pooler = self._model
        with torch.inference_mode():
            output = forward(**inputs.to(model.device))
        pooled = getattr(output, "pooler_output", None) if trained_pooler else None
        if pooled is None:
            states = output.last_hidden_state  # N x tokens x D, or N x D x height x width
            has_class_token = any("cls_token" in name for name, _ in model.named_parameters())
            pooled = (
                states[:, 0] if has_class_token else states.mean(1 if states.ndim == 3 else (2, 3))
            )
        return np.asarray(pooled.flatten(1).cpu())


def _file_digest(path: hub.StrPath) -> bytes:
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError as error:
        raise Error(f"{path}: cannot read: {error.strerror}") from error
