"""Writes a table atomically to a file, or streams it to standard output."""

import errno
import io
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from biasly.errors import BiaslyError
from biasly.files import atomic_write
from biasly.tables.compression import open_compressed
from biasly.tables.formats import Format, output_format
from biasly.tables.schema import Layout, Row
from biasly.tables.write import delimited, json_rows

_ERRORS = "backslashreplace"  # writes a lone surrogate just as JSON escapes it


def check_output(path: Path, *, sources: Iterable[Path]) -> None:
    """Refuse, before any work, a file that cannot or must not be written."""
    if path.exists() and not path.is_file():
        raise BiaslyError(f"{path} is not a regular file. Name a file to write.")
    if path.exists() and any(source.exists() and path.samefile(source) for source in sources):
        raise BiaslyError(
            f"{path} is an input, which is never overwritten. Choose another name or folder."
        )
    folder = Path(os.path.realpath(path)).parent
    if not folder.is_dir():
        raise BiaslyError(f"There is no folder {folder}. Create it, or write somewhere else.")
    # Renaming would replace even a file that its owner has made read-only.
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))


def write_table(
    path: Path,
    layout: Layout,
    rows: Iterable[Row],
    *,
    escape_formulas: bool = True,
    scratch: Path | None = None,
) -> None:
    """Stream `rows` to `path`, in the format of its extension."""
    chosen = output_format(path)
    with atomic_write(path, scratch) as draft:
        if chosen is Format.PARQUET:
            from biasly.tables.write import parquet

            parquet.write(draft, layout, rows)
        elif chosen is Format.XLSX:
            from biasly.tables.write import xlsx

            xlsx.write(draft, layout, rows)
        else:
            with open_compressed(draft, "w", "utf-8", "", _ERRORS) as file:
                _write_text(file, chosen, layout, rows, escape_formulas)


def print_table(
    chosen: Format, layout: Layout, rows: Iterable[Row], *, escape_formulas: bool = True
) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors=_ERRORS, newline="")
    _write_text(sys.stdout, chosen, layout, rows, escape_formulas)
    sys.stdout.flush()


def _write_text(
    file: TextIO, chosen: Format, layout: Layout, rows: Iterable[Row], escape_formulas: bool
) -> None:
    if chosen.is_nested:
        json_rows.write(file, rows, as_array=chosen is Format.JSON)
    else:
        separator = "," if chosen is Format.CSV else "\t"
        delimited.write(file, layout, rows, separator, escape_formulas=escape_formulas)
