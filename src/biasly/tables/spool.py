"""What an input is, and a copy of a pipe that can be read many times and is never left behind."""

import io
import os
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, BinaryIO, Protocol


class FileStatus(Protocol):
    @property
    def st_size(self) -> int: ...

    @property
    def st_mtime_ns(self) -> int: ...


class InputFile(Protocol):
    """The part of Path that readers use."""

    @property
    def name(self) -> str: ...

    def open(self, mode: str) -> Any: ...

    def stat(self) -> FileStatus: ...


def file_version(path: InputFile) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


@dataclass(frozen=True, eq=False)
class Spool:
    """An open file that has no path."""

    name: str
    file: BinaryIO
    lock: Lock = field(default_factory=Lock)

    def open(self, mode: str) -> io.BufferedReader:
        return io.BufferedReader(_Cursor(self))

    def stat(self) -> os.stat_result:
        return os.fstat(self.file.fileno())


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
