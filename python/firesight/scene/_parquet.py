"""Imports SAFIRE's Hugging Face layout: Parquet files with the pictures inside."""

import ast
import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from firesight import _scene
from firesight._core import Error, Progress, list_files, write_file
from firesight.base._progress import OnProgress
from firesight.hub import StrPath

_COLUMNS = (
    "image",
    "image_name",
    "scenario",
    "group",
    "dimension",
    "question",
    "options",
    "answer",
)
_ROWS_AT_ONCE = 32
_BUFFER_BYTES = 1 << 20


class Imported(NamedTuple):
    questions: int
    images: int
    skipped: list[str]  #: The file, row and cause for each row that is of no use.


def import_parquet(source: StrPath, out: StrPath, *, progress: OnProgress = None) -> Imported:
    """Makes the folder `out`, with questions.jsonl and images/SCENARIO/, from a file or a folder.

    A question's id is its row's number, as in the published script. A picture that many rows hold
    is written once. Files without questions give the pictures alone.
    """
    files = [Path(source)]
    if Path(source).is_dir():
        files = sorted(path for path in list_files(source) if path.suffix == ".parquet")
    if not files:
        raise Error(f"{source}: it holds no Parquet files")
    images: set[Path] = set()
    skipped: list[str] = []
    questions = 0

    def fill(folder: Path) -> None:
        nonlocal questions
        rows = ((file, *row) for file in files for row in enumerate(_rows(file)))
        with (folder / "questions.jsonl").open("wb") as lines:
            for number, (file, place, row) in enumerate(rows):
                if progress:
                    progress(Progress("import", number))
                try:
                    name, picture = _picture(row)
                    line = _line(number, name, row, folder) if "question" in row else b""
                except Error as error:
                    skipped.append(f"{file}: row {place}: {error}")
                    continue
                if name not in images:
                    write_file(folder / name, picture)
                    images.add(name)
                lines.write(line)
                questions += bool(line)
        if not images:
            raise Error(skipped[0] if skipped else f"{source}: it has no rows")
        if not questions:
            (folder / "questions.jsonl").unlink()

    try:
        _scene.write_folder(out, fill)
    except OSError as error:
        raise Error(f"{out}: cannot write: {error.strerror}") from error
    return Imported(questions, len(images), skipped)


def _rows(file: Path) -> Iterator[dict[str, Any]]:
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError as error:
        raise Error("Parquet files need pyarrow: pip install 'firesight[parquet]'") from error
    try:
        with ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False) as table:
            schema = table.schema_arrow
            if "image" not in schema.names:
                raise Error(f"{file}: it has no column 'image', only {', '.join(schema.names)}")
            stored = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
            features = stored.get("info", {}).get("features", {})
            columns = [name for name in _COLUMNS if name in schema.names]
            # A ClassLabel column holds numbers, and its names lie in the metadata.
            labels = {
                name: dict(enumerate(features[name]["names"]))
                for name in columns
                if "names" in features.get(name, ())
            }
            for batch in table.iter_batches(_ROWS_AT_ONCE, columns=columns):
                for row in batch.to_pylist():
                    yield row | {name: names.get(row[name]) for name, names in labels.items()}
    except (OSError, ValueError, pyarrow.ArrowException) as error:
        raise Error(f"{file}: cannot read it as Parquet: {error}") from error


def _picture(row: dict[str, Any]) -> tuple[Path, bytes]:
    """Names come from the file, so nothing of them may lead out of the folder."""
    image = row["image"] if isinstance(row["image"], dict) else {"bytes": row["image"]}
    picture = image.get("bytes")
    if not picture or not isinstance(picture, bytes):
        raise Error("its picture is not stored in the file")
    given = Path(str(row.get("image_name") or image.get("path") or "image.jpg"))
    digest = hashlib.sha256(picture).hexdigest()[:16]
    name = f"{_plain(given.stem)}-{digest}.{_plain(given.suffix or 'jpg')}"
    return Path("images", _plain(row.get("scenario")), name), picture


def _plain(name: object) -> str:
    return re.sub(r"[^\w .-]", "_", "" if name is None else str(name))[:40].strip(" .") or "unnamed"


def _line(number: int, image: Path, row: dict[str, Any], folder: Path) -> bytes:
    row = row | {"id": number, "image": image.as_posix()}
    if isinstance(row.get("options"), str):  # a list printed into a string
        try:
            row["options"] = ast.literal_eval(row["options"])
        except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            raise Error('"options" must be a list') from None
    return _scene.checked_line(json.dumps(row, default=str), folder)
