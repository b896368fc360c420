"""Writing a table whole or not at all."""

import errno
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from biasly.errors import BiaslyError
from biasly.tables.formats import Format, output_format
from biasly.tables.model import Layout, Row


def check_output(path: Path, *, source: Path) -> None:
    """Refuse, before any work, an output that cannot or must not be written."""
    if path.exists() and not path.is_file():
        raise BiaslyError(f"{path} is not a regular file. Name a file to write.")
    output_format(path)
    if path.exists() and source.exists() and path.samefile(source):
        raise BiaslyError(f"{path} is the input, which is never overwritten. Choose another name.")
    folder = Path(os.path.realpath(path)).parent
    if not folder.is_dir():
        raise BiaslyError(f"There is no folder {folder}. Create it, or write somewhere else.")
    # Renaming would replace even a file that its owner has made read-only.
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))


def write_table(
    path: Path, layout: Layout, rows: Iterable[Row], *, defuse_formulas: bool = True
) -> None:
    """Stream `rows` to `path`, in the format of its extension."""
    chosen = output_format(path)
    with _replacing(path) as draft:
        match chosen:
            case Format.CSV | Format.TSV | Format.LINES:
                from biasly.tables.write import delimited

                separator = "," if chosen is Format.CSV else "\t"
                delimited.write(draft, layout, rows, separator, defuse_formulas=defuse_formulas)
            case Format.JSON | Format.JSON_LINES:
                from biasly.tables.write import json_rows

                json_rows.write(draft, rows, as_array=chosen is Format.JSON)
            case Format.PARQUET:
                from biasly.tables.write import parquet

                parquet.write(draft, layout, rows)
            case Format.XLSX:
                from biasly.tables.write import xlsx

                xlsx.write(draft, layout, rows)


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """A path in a scratch folder beside `path`, moved into place only if all goes well."""
    target = Path(os.path.realpath(path))
    with TemporaryDirectory(prefix=".biasly-", suffix=".part", dir=target.parent) as folder:
        draft = Path(folder) / "unfinished"
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
