"""A copy of a pipe that can be read many times, in a file that cannot be left behind."""

import io
import os
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import Any, BinaryIO


@dataclass(frozen=True, eq=False)
class Spool:
    """Offers the part of Path that readers use, for an open file that has no path."""

    name: str
    file: BinaryIO
    lock: Lock = field(default_factory=Lock)

    def open(self, mode: str) -> io.BufferedReader:
        return io.BufferedReader(_Cursor(self))

    def stat(self) -> os.stat_result:
        return os.fstat(self.file.fileno())


InputFile = Path | Spool


class _Cursor(io.RawIOBase):
    """One reader's own position in a spool."""

    def __init__(self, spool: Spool) -> None:
        self._spool, self._position = spool, 0

    def readable(self) -> bool:
        return True

    seekable = readable

    def fileno(self) -> int:
        return self._spool.file.fileno()

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._spool.stat().st_size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        with self._spool.lock:
            self._spool.file.seek(self._position)
            data = self._spool.file.read(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
