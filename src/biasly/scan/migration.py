"""Upgrades a checkpoint of format 1, which did not record the texts behind its verdicts.

If the input was overwritten during that scan and then put back, the verdicts belong to other
texts. Only scoring again can show that, so a sample of the rows is scored again.
"""

import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from biasly.detect.detector import Detector
from biasly.detect.language import UNDETERMINED, detect_language
from biasly.detect.spans import including_spans
from biasly.detect.verdict import Verdict
from biasly.scan.scorer import batch_hash, text_hash
from biasly.scan.serialisation import deserialise, serialise

_MIN_SAMPLE = 2000
_MAX_STRIDE = 50
_TOLERANCE = 0.15  # another kind of processor rounds differently, and may take another early exit


def migrate_format_1(
    database: sqlite3.Connection, texts: Iterator[str], detector: Detector
) -> bool:
    """Upgrade to format 2, or change nothing and return False if a verdict is not its text's."""
    ends = [until for (until,) in database.execute("SELECT until FROM runs ORDER BY until")]
    stride = min(_MAX_STRIDE, max(1, ends[-1] // _MIN_SAMPLE))
    with database:  # rolls back after an error
        database.executescript(
            "BEGIN; ALTER TABLE runs ADD COLUMN texts_hash BLOB; PRAGMA user_version = 2;"
        )
        for end in ends:
            (data,) = database.execute("SELECT verdicts FROM runs WHERE until = ?", (end,))
            saved = list(map(including_spans, deserialise(*data)))  # a rule that came with format 2
            run = list(islice(texts, len(saved)))
            # Backwards, to take in the last row: a change usually lasts until the scan stops.
            if not all(map(_agree, saved[::-stride], detector.check_many(run[::-stride]))):
                database.rollback()
                return False
            verdicts = (_with_language(*pair, detector) for pair in zip(saved, run, strict=True))
            upgraded = end, serialise(verdicts), batch_hash(map(text_hash, run))
            database.execute("REPLACE INTO runs VALUES (?, ?, ?)", upgraded)
    return True


def _with_language(saved: Verdict, text: str, detector: Detector) -> Verdict:
    """Format 1 has no languages. They can be told without running the model."""
    language = detect_language(detector.pipeline.document(text).text)
    return replace(saved, language=None if language == UNDETERMINED else language)


def _agree(saved: Verdict, fresh: Verdict) -> bool:
    pairs = ((saved.scores[label] or 0, score or 0) for label, score in fresh.scores.items())
    return all(abs(then - now) <= _TOLERANCE for then, now in pairs)
