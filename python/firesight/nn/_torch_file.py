"""Reads what `torch.save` wrote, and imports or calls nothing that the file names.

`torch.load(weights_only=True)` would refuse the format from before torch 1.6, in which DETR was
released, and any checkpoint whose arguments hold an unknown object.
"""

import functools
import math
import mmap
import operator
import os
import pickle
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firesight._core import Error, redact
from firesight.hub import StrPath

_MAX_BYTES = 4 << 30
_MAX_STEPS = 5_000_000  # of one pickle; a tensor takes about 50
_MAX_TUPLE = 200  # items at any depth
_MAGIC = 0x1950A86A20F9469CFC6C
_TYPES = {"Double": "<f8", "Float": "<f4", "Half": "<f2", "BFloat16": "<u2", "Long": "<i8"}
_TYPES |= {"Int": "<i4", "Short": "<i2", "Char": "i1", "Byte": "u1", "Bool": "?"}


class _Inert(dict[Any, Any]):
    """Stands for an object of any class, and keeps its items and attributes."""

    def __init__(self, *arguments: object) -> None:
        super().__init__()

    def __setstate__(self, state: object) -> None:
        self.update(state if isinstance(state, dict) else {})

    def extend(self, items: object) -> None:
        pass

    append = extend


class _Tensor(NamedTuple):
    key: str  #: Of its storage.
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


def _rebuild(key: Any, offset: Any, shape: Any, strides: Any, *_: object) -> _Tensor:
    numbers = (offset, *tuple.__iter__(shape), *tuple.__iter__(strides))
    if not isinstance(key, str) or not all(0 <= operator.index(n) < 2**63 for n in numbers):
        raise ValueError
    return _Tensor(key, offset, shape, strides)


def _count(value: object) -> int:
    return 1 + sum(map(_count, value)) if isinstance(value, tuple) else 1


class _Steps(dict[int, Callable[[Any], None]]):
    """The unpickler's step for each code, up to a limit."""

    left = _MAX_STEPS

    def spend(self, count: int) -> None:
        self.left -= count
        if self.left < 0:
            raise Error(f"its pickle is past the limit of {_MAX_STEPS:,} steps")

    def __getitem__(self, code: int) -> Callable[[Any], None]:
        self.spend(1)
        return super().__getitem__(code)


class _Reader(pickle._Unpickler):  # the one in C lets a short file demand any amount of memory
    stack: list[object]

    def __init__(self, stream: IO[bytes], types: dict[str, np.dtype[Any]]) -> None:
        super().__init__(stream)
        self._types = types
        usual = pickle._Unpickler.dispatch
        self.dispatch = self._steps = _Steps(usual)  # type: ignore[misc]
        for (code,) in (pickle.TUPLE, pickle.TUPLE1, pickle.TUPLE2, pickle.TUPLE3):
            self._steps[code] = functools.partial(_Reader._load_tuple, step=usual[code])
        self._steps[pickle.FROZENSET[0]] = usual[pickle.LIST[0]]
        self._steps[pickle.BYTEARRAY8[0]] = usual[
            pickle.BINBYTES8[0]
        ]  # allocates only what is there

    def _load_tuple(self, step: Callable[[Any], None]) -> None:
        """Hashing one that nests without bound would overflow the stack, or never end."""
        step(self)
        for item in self.stack[-1]:  # type: ignore[attr-defined]
            self._steps.spend(_count(item) - 1)
        if _count(self.stack[-1]) > _MAX_TUPLE:
            self.stack[-1] = _Inert()

    def find_class(self, module: str, name: str) -> object:
        self._steps.spend(20)  # a class takes that much more memory
        if module == "torch" and name.removesuffix("Storage") in _TYPES:
            return _TYPES[name.removesuffix("Storage")]
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            return lambda *fields: _rebuild(*fields)  # a pickle may set attributes on it
        if (module, name) == ("torch._utils", "_rebuild_parameter"):
            return lambda tensor, *_: tensor
        return type("Inert", (_Inert,), {})  # its own class, as a pickle may set attributes on it

    def persistent_load(self, pid: Any) -> object:
        if pid[0] != "storage":
            return _Inert
        self._types[pid[2]] = np.dtype(pid[1] if pid[1] in _TYPES.values() else "invalid")
        return pid[2]


def read_checkpoint(path: StrPath) -> tuple[dict[str, NDArray[np.float32]], dict[str, Any]]:
    """A state dict, which may lie under "model" or "state_dict", and the "args" beside it."""
    try:
        file = Path(path).open("rb")  # noqa: SIM115 (closed below, where errors mean damage)
    except OSError as error:
        raise Error(f"{redact(os.fspath(path))}: {error.strerror}") from None
    types: dict[str, np.dtype[Any]] = {}
    try:
        with file:
            zipped = file.read(2) == b"PK"
            file.seek(0)
            saved, storage = (_open_zip if zipped else _open_old)(file, types)
            saved = saved if isinstance(saved, dict) else {}
            state: Any = saved.get("model", saved.get("state_dict", saved))
            tensors = {k: v for k, v in _named(state).items() if isinstance(v, _Tensor)}
            _check_size(4 * sum(math.prod(t.shape) for t in tensors.values()))
            arrays = {k: _values(t, storage(t.key), types[t.key]) for k, t in tensors.items()}
    except Error as error:
        raise Error(f"{path}: {error}") from None
    except Exception as error:  # a damaged pickle fails in many ways
        raise Error(f"{path}: not a torch file, or damaged or cut short") from error
    return arrays, _named(saved.get("args"))


def _named(items: object) -> dict[str, Any]:
    pairs = dict.items(items) if isinstance(items, dict) else ()
    return {key: value for key, value in pairs if isinstance(key, str)}


_Opened = tuple[Any, Callable[[str], bytes | memoryview]]


def _open_zip(file: IO[bytes], types: dict[str, np.dtype[Any]]) -> _Opened:
    archive = zipfile.ZipFile(file)
    _check_size(sum(entry.file_size for entry in archive.infolist()))
    folder = archive.namelist()[0].partition("/")[0]
    saved = _Reader(archive.open(f"{folder}/data.pkl"), types).load()
    return saved, functools.cache(lambda key: archive.read(f"{folder}/data/{key}"))


def _open_old(file: IO[bytes], types: dict[str, np.dtype[Any]]) -> _Opened:
    """Five pickles, and then each storage after its number of values."""
    data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    _check_size(len(data))
    if _Reader(file, types).load() != _MAGIC:
        raise ValueError
    _, _, saved, keys = (_Reader(file, types).load() for _ in range(4))
    storages, at = {}, file.tell()
    for key in keys:
        size = int.from_bytes(data[at : at + 8], "little") * types[key].itemsize
        storages[key] = data[at + 8 : at + 8 + size]
        at += 8 + size
    return saved, storages.__getitem__


def _values(
    tensor: _Tensor, storage: bytes | memoryview, kind: np.dtype[Any]
) -> NDArray[np.float32]:
    steps = [stride * kind.itemsize for stride in tensor.strides]
    values = np.ndarray(tensor.shape, kind, storage, tensor.offset * kind.itemsize, steps)
    if kind == _TYPES["BFloat16"]:
        return (values.astype(np.uint32) << 16).view(np.float32)
    return values.astype(np.float32, order="C")


def _check_size(size: int) -> None:
    if size > _MAX_BYTES:
        raise Error("it is past the limit of 4 GiB")
