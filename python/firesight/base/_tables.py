"""Results as NumPy's and pandas' tables."""

from __future__ import annotations

import importlib
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from firesight._core import Error
from firesight.base import _html

if TYPE_CHECKING:
    import pandas

Records: TypeAlias = NDArray[np.void]  #: A structured array.

_SHOWN_ROWS = 20


class Tabular:
    """A result with one main table, which its `to_numpy` gives."""

    def to_numpy(self) -> Records:
        raise NotImplementedError

    def to_pandas(self) -> pandas.DataFrame:
        """The rows and columns of `to_numpy`."""
        frame: pandas.DataFrame = optional("pandas").DataFrame(self.to_numpy())
        return frame

    def _repr_html_(self) -> str:
        return records_html(self.to_numpy())


def records(rows: Iterable[Iterable[object]], **columns: type) -> Records:
    """Text is kept as objects. In a column of floats, None becomes NaN."""
    kinds = [(name, object if kind is str else kind) for name, kind in columns.items()]
    return np.array([tuple(map(_storable, row)) for row in rows], dtype=kinds)


def records_html(table: Records, most: int = _SHOWN_ROWS) -> str:
    shown = _html.table(table.dtype.names or (), table[:most].tolist())
    return shown + _html.tag("p", f"{most} of {len(table)} rows") * (len(table) > most)


def optional(library: str) -> Any:
    try:
        return importlib.import_module(library)
    except ModuleNotFoundError as error:
        raise Error(f"this needs {error.name}: pip install 'firesight[notebooks]'") from error


def _storable(value: object) -> object:
    """pandas refuses a file name that is not UTF-8."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value
