"""Fuzzes the reader of .pth files with atheris. An input that starts with "Z" is a zip file's
pickle, so that the archive's checksums do not stop every change."""

import contextlib
import sys
import tempfile
import zipfile
from pathlib import Path

import atheris

from firesight import Error
from firesight.nn import _torch_file


def fuzz(data: bytes) -> None:
    if data.startswith(b"Z"):
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("a/data.pkl", data[1:])
            for key in "012":
                archive.writestr(f"a/data/{key}", bytes(64))
    else:
        path.write_bytes(data)
    with contextlib.suppress(Error):
        arrays, _ = _torch_file.read_checkpoint(path)
        assert all(array.dtype == "float32" for array in arrays.values())


if __name__ == "__main__":
    import pickle

    for owner in (_torch_file, _torch_file._Reader, _torch_file._Inert, pickle._Unpickler):
        for member in vars(owner).values():
            if hasattr(member, "__code__") and member.__module__ in (
                "pickle",
                _torch_file.__name__,
            ):
                atheris.instrument_func(member)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input.pth")
        atheris.Setup(sys.argv, fuzz)
        atheris.Fuzz()
