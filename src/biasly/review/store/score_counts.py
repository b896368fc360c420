"""Counts every comment's score, without its text, to say what another threshold would hold."""

import threading
import time
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate

from sqlalchemy import delete, func, select

from biasly.database.sql import dialect_insert
from biasly.detect.detector import Detector
from biasly.detect.labels import family
from biasly.detect.verdict import Verdict
from biasly.review.store.database import ReviewStore
from biasly.review.store.schema import score_counts

_HOUR = 3600
_KEPT_HOURS = 7 * 24  # a whole week, since weekends differ


@dataclass(frozen=True, slots=True)
class Suggestion:
    threshold: float
    flags: str  # for `biasly serve`
    held_per_day: float
    comments: int  # what it is based on
    days: float


class ScoreCounter:
    """Counts in memory until `flush`, so that a published comment costs no write."""

    def __init__(self, store: ReviewStore, detector: Detector) -> None:
        table = detector.pipeline.folder.labels
        flagging = {label for parent in detector.flag_on for label in family(parent, table)}
        self._store, self._labels = store, [label for label in table if label in flagging]
        self._scorer = " ".join([detector.model, *self._labels])
        self._lock, self._unsaved = threading.Lock(), Counter[tuple[int, int]]()

    def add(self, verdict: Verdict) -> None:
        score = max((verdict.scores[label] or 0 for label in self._labels), default=0)
        with self._lock:
            self._unsaved[int(time.time() // _HOUR), int(1000 * score)] += 1

    def flush(self) -> None:
        with self._lock:
            counts, self._unsaved = self._unsaved, Counter()
        if not counts:
            return
        rows = [
            {"scorer": self._scorer, "hour": hour, "thousandths": thousandths, "comments": count}
            for (hour, thousandths), count in counts.items()
        ]
        try:
            with self._store.writing() as connection:
                insert = dialect_insert(connection, score_counts)
                added = {"comments": score_counts.c.comments + insert.excluded.comments}
                key = list(score_counts.primary_key)
                connection.execute(
                    insert.on_conflict_do_update(index_elements=key, set_=added), rows
                )
                connection.execute(delete(score_counts).where(score_counts.c.hour < _first_hour()))
        except Exception:
            with self._lock:
                self._unsaved += counts
            raise

    def suggest(self, per_day: float) -> Suggestion | None:
        """The threshold that would have held the nearest number. Under a day counts as one."""
        self.flush()
        score, hour = score_counts.c.thousandths, score_counts.c.hour
        query = select(score, func.sum(score_counts.c.comments), func.min(hour)).group_by(score)
        query = query.where(score_counts.c.scorer == self._scorer, hour >= _first_hour())
        with self._store.connect() as connection:
            rows = connection.execute(query.order_by(score.desc())).all()
        if not rows:
            return None
        days = max(1, (time.time() / _HOUR - min(row[2] for row in rows)) / 24)
        totals = list(accumulate(int(row[1]) for row in rows))
        # A threshold of 0 would hold everything, so the lowest offered is a thousandth.
        choices = [(row[0], held) for row, held in zip(rows, totals, strict=True) if row[0]]
        thousandths, held = min(
            choices, key=lambda choice: abs(choice[1] / days - per_day), default=(1, 0)
        )
        threshold = thousandths / 1000
        flags = " ".join(f"--threshold {label}={threshold}" for label in self._labels)
        return Suggestion(threshold, flags, held / days, totals[-1], days)


def _first_hour() -> int:
    return int(time.time() // _HOUR) - _KEPT_HOURS
