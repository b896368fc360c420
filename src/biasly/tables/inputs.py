"""Resolves files, folders, patterns and pipes to files that can be read more than once."""

import glob
import re
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from biasly.errors import BiaslyError
from biasly.tables.compression import SIGNATURES, compression_of
from biasly.tables.formats import EXTENSIONS, extension_of, format_of
from biasly.tables.spool import InputFile, Spool

STANDARD_STREAM = "-"
_MAX_FILES_NAMED = 5
_README_OR_LICENCE = re.compile(r"(readme|licen[cs]e)(\.txt|\.md)?", re.IGNORECASE)


@dataclass(slots=True)
class Inputs:
    names: dict[InputFile, str] = field(default_factory=dict)  # as the user knows them, in order
    notes: list[str] = field(default_factory=list)
    is_multi_file: bool = False  # true for a folder or pattern, even with one match


@contextmanager
def resolve_inputs(
    given: Sequence[str], *, any_extension: bool, exclude: Callable[[Path], bool]
) -> Iterator[Inputs]:
    """`exclude` knows the by-products of earlier runs, which a search passes over."""
    inputs, left_out = Inputs(is_multi_file=len(given) > 1), []
    with ExitStack() as scratch:
        for name in given:
            path = Path(name)
            if name == STANDARD_STREAM:
                inputs.names[_spool(_standard_input(), "standard input", scratch)] = name
            elif path.is_fifo() or path.is_char_device():
                with path.open("rb") as pipe:
                    inputs.names[_spool(pipe, path.name, scratch)] = name
            elif path.is_file():
                inputs.names[path] = name
            else:
                found = [file for file in _search(name) if not exclude(file)]
                tables = dict.fromkeys(f for f in found if _is_table(f, any_extension))
                if not tables:
                    raise _no_table_error(name)
                inputs.names |= {file: str(file) for file in tables}
                left_out += [str(file) for file in found if file not in tables]
                inputs.is_multi_file = True
        paths = [file for file in inputs.names if isinstance(file, Path)]
        for repeat in {*paths} - {*{path.resolve(): path for path in reversed(paths)}.values()}:
            del inputs.names[repeat]
        if left_out:
            named = ", ".join(left_out[:_MAX_FILES_NAMED]) + "..." * (
                len(left_out) > _MAX_FILES_NAMED
            )
            inputs.notes.append(f"Files left out, as empty or no table: {len(left_out)} ({named}).")
        yield inputs


def _search(name: str) -> list[Path]:
    """The files that are not hidden, in natural order: part2 comes before part10."""
    # Path.glob takes no absolute pattern, and does not skip hidden files.
    matches = [name] if Path(name).is_dir() else glob.glob(name, recursive=True)  # noqa: PTH207
    if not matches:
        raise BiaslyError(f"There is no file {name}. Check its name and folder.")
    found = {*matches}
    for folder in (match for match in matches if Path(match).is_dir()):
        found.update(glob.glob(f"{glob.escape(folder)}/**", recursive=True))  # noqa: PTH207
    ordered = sorted(found, key=lambda text: (re.sub(r"\d+", lambda n: n[0].zfill(20), text), text))
    # Excel keeps a lock file, ~$name.xlsx, beside an open workbook.
    return [path for path in map(Path, ordered) if path.is_file() and path.name[:2] != "~$"]


def _is_table(path: Path, any_extension: bool) -> bool:
    if _README_OR_LICENCE.fullmatch(path.name):
        return False
    is_bare_archive = compression_of(path) and not extension_of(path)
    return bool((any_extension or format_of(path) or is_bare_archive) and path.stat().st_size)


def _no_table_error(name: str) -> BiaslyError:
    return BiaslyError(
        f"There is no table in {name}. Biasly looks for files ending in: {EXTENSIONS}\n"
        "To read them whatever their names, give their format with --format."
    )


def _standard_input() -> BinaryIO:
    if sys.stdin is None or sys.stdin.isatty():
        raise BiaslyError("Nothing is piped to standard input. Pipe a table in, or name a file.")
    return sys.stdin.buffer


def _spool(stream: BinaryIO, name: str, scratch: ExitStack) -> Spool:
    start = stream.read(4)
    if not compression_of(Path(name)):
        name += next((suffix for suffix, mark in SIGNATURES.items() if start.startswith(mark)), "")
    # It has no name in any folder, so the system frees it even after kill -9.
    file = scratch.enter_context(TemporaryFile())  # noqa: SIM115
    file.write(start)
    shutil.copyfileobj(stream, file)
    file.flush()
    return Spool(name, file)
