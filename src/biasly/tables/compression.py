"""gzip and Zstandard, by a file's last extension."""

import gzip
import io
import sys
import zlib
from pathlib import Path
from typing import Literal, TextIO

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SIGNATURES = {".gz": b"\x1f\x8b", ".zst": b"\x28\xb5\x2f\xfd"}
DAMAGE = (EOFError, gzip.BadGzipFile, zlib.error, zstd.ZstdError)
_LARGEST_WINDOW: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}  # Reddit dumps


def compression_of(path: Path) -> str:
    return suffix if (suffix := path.suffix.lower()) in SIGNATURES else ""


def open_compressed(
    path: Path, mode: Literal["r", "w"], encoding: str, newline: str | None, errors: str = "strict"
) -> TextIO:
    """A text file, compressed or not as its name says."""
    match compression_of(path):
        case ".gz":
            packed = gzip.GzipFile(path, mode, compresslevel=6, mtime=0)
            return io.TextIOWrapper(packed, encoding, errors, newline)
        case ".zst":
            options = _LARGEST_WINDOW if mode == "r" else None
            return io.TextIOWrapper(
                zstd.ZstdFile(path, mode, options=options), encoding, errors, newline
            )
    return path.open(mode, encoding=encoding, errors=errors, newline=newline)
