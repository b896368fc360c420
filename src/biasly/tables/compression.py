"""Opens gzip and Zstandard files, chosen by the last extension."""

import gzip
import io
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, TextIO

from biasly.tables.archive import Member, check_unpacked_size
from biasly.tables.spool import InputFile

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SIGNATURES = {".gz": b"\x1f\x8b", ".zst": b"\x28\xb5\x2f\xfd"}
DECOMPRESSION_ERRORS = (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, zstd.ZstdError)
_MAX_WINDOW: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}  # Reddit dumps


class _Bounded(io.RawIOBase):
    """Unpacks a file until it has grown too much to be real. These formats declare no size."""

    def __init__(self, unpacked: Any, packed: Any, path: InputFile) -> None:
        self._unpacked, self._packed, self._name = unpacked, packed, path.name
        # Inside a zip, it is the two layers together that count.
        self._size = path.entry.compress_size if isinstance(path, Member) else path.stat().st_size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        check_unpacked_size(self._name, min(self._packed.tell(), self._size), self._unpacked.tell())
        return int(self._unpacked.readinto(buffer))


def compression_of(path: InputFile) -> str:
    return suffix if (suffix := Path(path.name).suffix.lower()) in SIGNATURES else ""


@contextmanager
def open_compressed(
    path: InputFile,
    mode: Literal["r", "w"],
    encoding: str,
    newline: str | None,
    errors: str = "strict",
) -> Iterator[TextIO]:
    """A text file, compressed or not as its name says."""
    with path.open(f"{mode}b") as packed:
        stream: Any = packed
        if compression_of(path) == ".gz":
            stream = gzip.GzipFile(path.name, mode, compresslevel=6, fileobj=stream, mtime=0)
        elif compression_of(path) == ".zst":
            stream = zstd.ZstdFile(stream, mode, options=_MAX_WINDOW if mode == "r" else None)
        if compression_of(path) and mode == "r":
            stream = io.BufferedReader(_Bounded(stream, packed, path), 65_536)
        with io.TextIOWrapper(stream, encoding, errors, newline) as file:
            yield file
