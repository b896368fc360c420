"""A scan's verdicts so far, in SQLite.

The output itself is not saved part-way, since Parquet, xlsx and archives cannot be reopened to
add to. A resumed scan writes it anew from these verdicts, which is far quicker than scoring.
"""

import json
import shutil
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from biasly.detect.verdict import Verdict
from biasly.errors import Advice, BiaslyError
from biasly.scan.packing import pack, unpack

FORMAT = 1
_DATABASE = "verdicts.sqlite"
_SAVE_SECONDS = 2
_MOST_UNSAVED = 2000
_START_OVER = "To start again from the first row, leave out --resume."


class Checkpoint:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._unsaved: list[Verdict] = []
        (self.saved_rows,) = database.execute("SELECT ifnull(max(until), 0) FROM runs").fetchone()

    def replay(self) -> Iterator[Verdict]:
        for (packed,) in self._database.execute("SELECT verdicts FROM runs ORDER BY until"):
            yield from unpack(packed)

    def recording(self, verdicts: Iterable[Verdict]) -> Iterator[Verdict]:
        due = time.monotonic() + _SAVE_SECONDS
        for verdict in verdicts:
            self._unsaved.append(verdict)
            if time.monotonic() >= due or len(self._unsaved) >= _MOST_UNSAVED:
                self.save()
                due = time.monotonic() + _SAVE_SECONDS
            yield verdict

    def save(self) -> None:
        if run := self._unsaved:
            until = self.saved_rows + len(run)
            # Ctrl-C between these lines makes the next save write the same run again.
            self._database.execute("REPLACE INTO runs VALUES (?, ?)", (until, pack(run)))
            self.saved_rows, self._unsaved = until, []


@contextmanager
def checkpoint_in(folder: Path, identity: Mapping[str, Any], resume: bool) -> Iterator[Checkpoint]:
    """The folder is removed after success, and after a failure that left nothing to resume."""
    if folder.exists() and not (folder / _DATABASE).exists() and any(folder.iterdir()):
        raise BiaslyError(f"{folder} is in the way of this scan's checkpoint. Move or rename it.")
    folder.mkdir(exist_ok=True)
    with (
        _explaining_faults(folder),
        closing(sqlite3.connect(folder / _DATABASE, timeout=0, isolation_level=None)) as database,
    ):
        # Held until the process ends, however it ends.
        database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
        for draft in folder.glob(".biasly-*.part"):
            shutil.rmtree(draft)
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if resume and version:
            _refuse_if_changed(database, version, identity)
        checkpoint, is_needed = None, resume and bool(version)
        try:
            if not is_needed:
                _start(database, identity)
            yield (checkpoint := Checkpoint(database))
            is_needed = False
        except BaseException as error:
            if checkpoint:
                with suppress(sqlite3.Error):
                    checkpoint.save()
                if is_needed := checkpoint.saved_rows > 0:
                    saved = f"The verdicts of {checkpoint.saved_rows:,} rows are saved."
                    error.add_note(Advice(f"{saved} To go on, run the same command with --resume."))
            raise
        finally:
            if not is_needed:
                database.close()
                shutil.rmtree(folder)


def _start(database: sqlite3.Connection, identity: Mapping[str, Any]) -> None:
    database.executescript(f"""
        BEGIN;
        DROP TABLE IF EXISTS identity;
        DROP TABLE IF EXISTS runs;
        CREATE TABLE identity (name TEXT PRIMARY KEY, value TEXT);
        CREATE TABLE runs (until INTEGER PRIMARY KEY, verdicts BLOB);
        PRAGMA user_version = {FORMAT};
    """)
    facts = [(name, json.dumps(value)) for name, value in identity.items()]
    database.executemany("INSERT INTO identity VALUES (?, ?)", facts)
    database.execute("COMMIT")


def _refuse_if_changed(
    database: sqlite3.Connection, version: int, identity: Mapping[str, Any]
) -> None:
    if version > FORMAT:
        raise BiaslyError(f"The checkpoint is from a newer Biasly. Upgrade Biasly.\n{_START_OVER}")
    for name, value in database.execute("SELECT name, value FROM identity ORDER BY rowid"):
        if (then := json.loads(value)) != (now := identity[name]):
            raise BiaslyError(
                f"Cannot resume: the {name} changed since the checkpoint"
                f"{_difference(then, now)}.\nPut that back as it was. {_START_OVER}"
            )


def _difference(then: Any, now: Any) -> str:
    if isinstance(then, dict):
        names = [name for name in {**then, **now} if then.get(name) != now.get(name)]
        return f" ({', '.join(names[:5])})"
    return "" if isinstance(then, list) else f", from {then} to {now}"


@contextmanager
def _explaining_faults(folder: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, zlib.error) as error:
        kind = getattr(error, "sqlite_errorname", "")
        if kind.startswith("SQLITE_BUSY"):
            message = "Another scan is writing this output. Wait for it, or choose another name."
        elif kind.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")):
            message = f"{folder} cannot be written: {error}.\nFree some space, or check the disk."
        else:
            raise BiaslyError(f"{folder} is damaged. Delete it, and scan again.") from None
        explained = BiaslyError(message)
        for note in getattr(error, "__notes__", ()):
            explained.add_note(note)
        raise explained from None
