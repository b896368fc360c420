"""Resolves files, folders, zips, patterns and pipes to files that can be read more than once."""

import glob
import re
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from tempfile import TemporaryFile
from typing import BinaryIO

from biasly.errors import BiaslyError
from biasly.tables.archive import is_zip, open_members
from biasly.tables.bundle import Files
from biasly.tables.compression import SIGNATURES, compression_of
from biasly.tables.exports.catalogue import companions, find_bundles, xml_export
from biasly.tables.exports.x_archive import ASSIGNMENT
from biasly.tables.formats import EXTENSIONS, Format, extension_of, format_of
from biasly.tables.read.reader import read_start
from biasly.tables.schema import ReadOptions
from biasly.tables.spool import InputFile, Spool

STANDARD_STREAM = "-"
_MAX_FILES_NAMED = 5
_README_OR_LICENCE = re.compile(r"(readme|licen[cs]e)(\.txt|\.md)?", re.IGNORECASE)


@dataclass(slots=True)
class Inputs:
    names: dict[InputFile, str] = field(default_factory=dict)  # as the user knows them, in order
    notes: list[str] = field(default_factory=list)
    is_multi_file: bool = False  # true for a folder or pattern, even with one match
    on_disk: list[Path] = field(default_factory=list)  # all that is read, for no output to replace


@contextmanager
def resolve_inputs(
    given: Sequence[str], options: ReadOptions, exclude: Callable[[Path], bool] = lambda _: False
) -> Iterator[Inputs]:
    """`exclude` knows the by-products of earlier runs, which a search passes over."""
    with ExitStack() as scratch:
        search = _Search(options, scratch)
        inputs = search.inputs
        for name in dict.fromkeys(given):
            path = Path(name)
            if name == STANDARD_STREAM:
                search.add_file(_spool(_standard_input(), "standard input", scratch), name)
            elif path.is_fifo() or path.is_char_device():
                with path.open("rb") as pipe:
                    search.add_file(_spool(pipe, path.name, scratch), name)
            elif path.is_file():
                search.add_file(path, name)
            else:
                search.add_folder(name, [file for file in _search(name) if not exclude(file)])
        inputs.is_multi_file |= len(given) > 1 or len(inputs.names) > 1
        paths = [file for file in inputs.names if isinstance(file, Path)]
        for repeat in {*paths} - {*{path.resolve(): path for path in reversed(paths)}.values()}:
            del inputs.names[repeat]
        if left_out := search.left_out:
            # Those that might have held texts are named first.
            left_out.sort(key=lambda name: not format_of(Path(name)))
            named = ", ".join(left_out[:_MAX_FILES_NAMED])
            named += "..." * (len(left_out) > _MAX_FILES_NAMED)
            inputs.notes.append(
                "Files left out, as empty, no table or no part of the export's messages: "
                f"{len(left_out):,} ({named})."
            )
        yield inputs


class _Search:
    def __init__(self, options: ReadOptions, scratch: ExitStack) -> None:
        self._options, self._scratch = options, scratch
        self.inputs = Inputs()
        self.left_out: list[str] = []
        self._seen: set[Path] = set()  # the folders of exports and the zips, lest one be read twice

    def add_file(self, file: InputFile, name: str) -> None:
        # /dev/stdin is the file behind `scan - < FILE`.
        self.inputs.on_disk.append(file if isinstance(file, Path) else Path("/dev/stdin"))
        if self._options.format is Format.XLSX or not is_zip(file):
            self.inputs.names[file] = name
        elif self._is_new(name):
            members = {PurePath(name, m.location): m for m in open_members(file, self._scratch)}
            ordered = sorted(members, key=lambda location: _natural(str(location)))
            if not self._add_files({at: members[at] for at in ordered}, is_zip=True):
                raise _no_table_error(name)

    def add_folder(self, name: str, found: Sequence[Path]) -> None:
        """A pattern's zips are opened. A folder's are not, as they often repeat its files."""
        zips = [] if Path(name).is_dir() else [f for f in found if f.suffix.lower() == ".zip"]
        for file in zips:
            self.add_file(file, str(file))
        if not self._add_files({f: f for f in found if f not in zips}, is_zip=False) and not zips:
            raise _no_table_error(name)

    def _add_files(self, files: Files, *, is_zip: bool) -> bool:
        """Add the exports and tables among them, and say whether there were any."""
        encoding, used, rest = self._options.encoding, set[PurePath](), dict(files)
        for root, bundle, others in find_bundles(files, encoding):
            if is_zip or self._is_new(str(root)):
                self.inputs.names[bundle] = str(root)
            used.update(root / location for location in bundle.files)
            for location in (*others, *used):
                rest.pop(location, None)
        for location in list(companions(rest, encoding, is_zip=is_zip)):
            rest.pop(location, None)
        for location, file in rest.items():
            if self._is_table(file):
                self.inputs.names[file] = str(location)
                self.inputs.is_multi_file |= not is_zip
                used.add(location)
        self.left_out += [str(location) for location in files if location not in used]
        self.inputs.on_disk += [file for file in map(files.get, used) if isinstance(file, Path)]
        return bool(used)

    def _is_new(self, name: str) -> bool:
        is_new = (path := Path(name).resolve()) not in self._seen
        self._seen.add(path)
        return is_new

    def _is_table(self, file: InputFile) -> bool:
        if _README_OR_LICENCE.fullmatch(file.name) or not file.stat().st_size:
            return False
        if self._options.format:
            return True
        # Most files of these two kinds are no export.
        if (found := format_of(file)) is Format.XML:
            return bool(xml_export(read_start(file, self._options.encoding)))
        if found is Format.JAVASCRIPT:
            return bool(ASSIGNMENT.match(read_start(file, self._options.encoding)))
        return bool(found or (compression_of(file) and not extension_of(file)))


def _search(name: str) -> list[Path]:
    """The files that are not hidden, in natural order."""
    # Path.glob takes no absolute pattern, and does not skip hidden files.
    matches = [name] if Path(name).is_dir() else glob.glob(name, recursive=True)  # noqa: PTH207
    if not matches:
        raise BiaslyError(f"There is no file {name}. Check its name and folder.")
    found = {*matches}
    for folder in (match for match in matches if Path(match).is_dir()):
        found.update(glob.glob(f"{glob.escape(folder)}/**", recursive=True))  # noqa: PTH207
    paths = map(Path, sorted(found, key=_natural))
    # Excel keeps a lock file, ~$name.xlsx, beside an open workbook.
    return [path for path in paths if path.is_file() and path.name[:2] != "~$"]


def _natural(name: str) -> tuple[str, str]:
    """The sort key by which part2 comes before part10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name), name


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
