"""The files inside a zip archive, read in place, and the limit that stops an archive bomb."""

import zipfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO, NamedTuple

from biasly.errors import BiaslyError
from biasly.tables.spool import FileStatus, InputFile

# Real exports shrink to a tenth or so. Deflate's best is a thousandth, and Zstandard's far less.
MAX_RATIO = 200
ALWAYS_ALLOWED_BYTES = 32_000_000
_OFFICE_MANIFEST = "[Content_Types].xml"
# zipfile unpacks these a little at a time, and never beyond the size that an entry declares.
_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def check_unpacked_size(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(ALWAYS_ALLOWED_BYTES, MAX_RATIO * packed):
        raise BiaslyError(
            f"{name} unpacks to over {MAX_RATIO} times its size, which is the limit, so it may be "
            "an archive bomb.\nIf you trust it, unpack it yourself and name what it holds."
        )


def check_zip_size(path: InputFile, archive: zipfile.ZipFile) -> None:
    entries = archive.infolist()
    # The sum catches entries that overlap, and each entry's own sizes a bomb among photos.
    check_unpacked_size(path.name, path.stat().st_size, sum(e.file_size for e in entries))
    for entry in entries:
        check_unpacked_size(path.name, entry.compress_size, entry.file_size)


class _MemberStatus(NamedTuple):
    st_size: int
    st_mtime_ns: int


@dataclass(frozen=True, eq=False)
class Member:
    """A file inside an open archive."""

    outer: InputFile
    archive: zipfile.ZipFile
    entry: zipfile.ZipInfo

    @property
    def location(self) -> PurePosixPath:
        parts = self.entry.filename.replace("\\", "/").split("/")
        return PurePosixPath(*(part for part in parts if part != ".."))

    @property
    def name(self) -> str:
        return self.location.name

    def open(self, mode: str) -> IO[bytes]:
        if self.entry.flag_bits & 1 or self.entry.compress_type not in _BOUNDED_METHODS:
            raise BiaslyError(
                f"{self.outer.name} has a password, or an unusual kind of compression.\n"
                "Unpack it, and name the folder."
            )
        return self.archive.open(self.entry)

    def stat(self) -> FileStatus:
        return _MemberStatus(self.entry.file_size, self.outer.stat().st_mtime_ns)


def is_zip(path: InputFile) -> bool:
    """By its name or, for a pipe, by its content. A workbook is a zip too, but one table."""
    if suffix := PurePosixPath(path.name).suffix:
        return suffix.lower() == ".zip"
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            return False
        try:
            return _OFFICE_MANIFEST not in zipfile.ZipFile(file).namelist()
        except zipfile.BadZipFile:
            return False


def open_members(path: InputFile, resources: ExitStack) -> list[Member]:
    """The archive's files that are not hidden. `resources` closes it."""
    try:
        archive = zipfile.ZipFile(resources.enter_context(path.open("rb")))
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise BiaslyError(
            f"{path.name} is cut short, damaged, or not a .zip file.\n"
            "Download or compress it again."
        ) from None
    check_zip_size(path, resources.enter_context(archive))
    members = (Member(path, archive, entry) for entry in archive.infolist() if not entry.is_dir())
    return [
        member
        for member in members
        if not any(part.startswith((".", "__MACOSX")) for part in member.location.parts)
    ]
