"""A scan's verdicts so far, in SQLite.

The output itself is not saved part-way, since Parquet, xlsx and archives cannot be appended to.
A resumed scan writes it again from these verdicts, which is far quicker than scoring.
"""

import json
import shutil
import sqlite3
import time
import zlib
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from biasly.detect.detector import Detector
from biasly.errors import Advice, BiaslyError
from biasly.scan.fingerprint import describe_change
from biasly.scan.migration import migrate_format_1
from biasly.scan.scorer import Scored, Scorer, batch_hash, text_hash
from biasly.scan.serialisation import deserialise, serialise
from biasly.scan.summary import Summary

FORMAT = 2
_DATABASE = "verdicts.sqlite"
_SAVE_SECONDS = 2
_MAX_UNSAVED = 2000
_RESTART = "To discard the checkpoint and scan every row again, use --restart."


class Checkpoint:
    """Verdicts are saved in runs, each with a hash of the texts that it was made from."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._unsaved: list[Scored] = []
        (self._format,) = database.execute("PRAGMA user_version").fetchone()
        if self._format > FORMAT:
            raise BiaslyError(
                "The checkpoint is from a newer Biasly.\nUpgrade Biasly, or name another output."
            )
        self.saved_rows = 0
        if self._format:
            self.saved_rows = database.execute("SELECT max(until) FROM runs").fetchone()[0] or 0
        self.is_in_use = False

    def start(self, fingerprint: Mapping[str, Any], *, discard: bool) -> None:
        if self.saved_rows and not discard:
            raise BiaslyError(
                f"An unfinished scan to this output has saved {self.saved_rows:,} verdicts.\n"
                f"To go on with it, add --resume. {_RESTART}"
            )
        self._database.executescript(f"""
            BEGIN;
            DROP TABLE IF EXISTS identity;
            DROP TABLE IF EXISTS runs;
            CREATE TABLE identity (name TEXT PRIMARY KEY, value TEXT);
            CREATE TABLE runs (until INTEGER PRIMARY KEY, verdicts BLOB, texts_hash BLOB);
            PRAGMA user_version = {FORMAT};
        """)
        facts = [(name, json.dumps(value)) for name, value in fingerprint.items()]
        self._database.executemany("INSERT INTO identity VALUES (?, ?)", facts)
        self._database.execute("COMMIT")
        self.saved_rows, self.is_in_use = 0, True

    def resume(
        self, fingerprint: Mapping[str, Any], texts: Iterator[str], detector: Detector
    ) -> None:
        stored = self._database.execute("SELECT name, value FROM identity ORDER BY rowid")
        for name, value in stored.fetchall():
            if change := describe_change(name, json.loads(value), fingerprint[name]):
                raise BiaslyError(f"Cannot resume: {change}{_RESTART}")
        if self._format == 1 and not migrate_format_1(self._database, texts, detector):
            raise BiaslyError(
                "Cannot resume: some saved verdicts are not those of their rows. The input may "
                f"have changed while that scan ran.\n{_RESTART}"
            )
        self.is_in_use = True

    def score(
        self, texts: Iterator[str], scorer: Scorer, summary: Summary
    ) -> Generator[Scored, None, None]:
        """The saved verdicts, as far as they were made from these texts, and then new ones."""
        runs = self._database.execute("SELECT until, verdicts, texts_hash FROM runs ORDER BY until")
        for until, data, saved_hash in runs:
            run = list(islice(texts, until - summary.resumed_rows))
            hashes = list(map(text_hash, run))
            if batch_hash(hashes) != saved_hash:
                texts = chain(run, texts)
                runs.close()
                self._database.execute("DELETE FROM runs WHERE until >= ?", (until,))
                self.saved_rows = summary.resumed_rows
                break
            summary.resumed_rows = until
            yield from zip(hashes, deserialise(data), strict=True)
        due = time.monotonic() + _SAVE_SECONDS
        with closing(scorer.score_with_hashes(texts)) as fresh:
            for scored in fresh:
                self._unsaved.append(scored)
                if time.monotonic() >= due or len(self._unsaved) >= _MAX_UNSAVED:
                    self.save()
                    due = time.monotonic() + _SAVE_SECONDS
                yield scored

    def save(self) -> None:
        if self._unsaved:
            hashes, verdicts = zip(*self._unsaved, strict=True)
            until = self.saved_rows + len(verdicts)
            # Ctrl-C between these lines makes the next save write the same run again.
            run = until, serialise(verdicts), batch_hash(hashes)
            self._database.execute("REPLACE INTO runs VALUES (?, ?, ?)", run)
            self.saved_rows, self._unsaved = until, []


@contextmanager
def open_checkpoint(folder: Path) -> Iterator[Checkpoint]:
    """The folder is removed after success, and after a failure that left nothing to resume."""
    if folder.exists() and not (folder / _DATABASE).exists() and any(folder.iterdir()):
        raise BiaslyError(f"{folder} is in the way of this scan's checkpoint. Move or rename it.")
    folder.mkdir(exist_ok=True)
    with (
        _translate_errors(folder),
        closing(sqlite3.connect(folder / _DATABASE, timeout=0, isolation_level=None)) as database,
    ):
        # The lock is held until the process ends, however it ends.
        database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
        for draft in folder.glob(".biasly-*.part"):
            shutil.rmtree(draft)
        checkpoint, keep = Checkpoint(database), True
        try:
            yield checkpoint
            keep = False
        except BaseException as error:
            with suppress(sqlite3.Error):
                checkpoint.save()
            if (keep := checkpoint.saved_rows > 0) and checkpoint.is_in_use:
                saved = f"The verdicts of {checkpoint.saved_rows:,} rows are saved."
                error.add_note(Advice(f"{saved} To go on, run the same command with --resume."))
            raise
        finally:
            if not keep:
                database.close()
                shutil.rmtree(folder)


@contextmanager
def _translate_errors(folder: Path) -> Iterator[None]:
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
