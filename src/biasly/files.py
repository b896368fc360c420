"""Writing a file or a folder whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def atomic_write(path: Path, scratch: Path | None = None) -> Iterator[Path]:
    """A name to write a file or a folder under. It replaces `path` only if all goes well.

    It is beside `path`, or in `scratch`, which must be on the same disk.
    """
    target = Path(os.path.realpath(path))
    with TemporaryDirectory(".part", ".biasly-", scratch or target.parent) as folder:
        draft = Path(folder, path.name)  # gzip stores this name, and some programs unpack to it
        yield draft
        for written in filter(Path.is_file, [draft, *draft.rglob("*")]):
            with suppress(PermissionError), written.open("r+b") as file:  # a read-only copy
                os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        if not target.is_dir():
            draft.replace(target)
            return
        # No system call replaces a full folder, so the old one steps aside for a moment.
        previous = Path(folder, f"{path.name}.previous")
        try:
            target.rename(previous)
            draft.rename(target)
        finally:
            if not target.exists():
                previous.rename(target)
