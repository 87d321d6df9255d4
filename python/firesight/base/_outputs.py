"""Which files an output may replace."""

import contextlib
from collections.abc import Iterator

from firesight import _core
from firesight.hub import StrPath


@contextlib.contextmanager
def allow_overwrite(place: StrPath) -> Iterator[None]:
    """Within this block, outputs may replace the file `place`, or any file in that folder.

    Otherwise they replace only an empty file, or an unchanged output of the same kind. A call
    never replaces its own input.
    """
    with contextlib.closing(_core.AllowOverwrite(place)):
        yield
