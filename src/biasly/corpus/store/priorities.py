"""The order of the queue: begun sentences, then feedback, then ranked sentences, then the rest."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import Connection, bindparam, func, select, update

from biasly.corpus.preprocess.documents import Document
from biasly.corpus.store.database import Corpus
from biasly.corpus.store.schema import documents, sentences
from biasly.database.sql import batched
from biasly.detect.detector import Detector
from biasly.detect.labels import FLAGGING_LABELS
from biasly.detect.verdict import Verdict

STARTED, REPORTED = -2.0, -1.0  # ranked sentences lie from 0 to 1, and the rest from 1 to 2
_BATCH_SIZE = 500
_IS_ORDINARY = sentences.c.priority >= 0  # neither started nor reported


def random_priority(key: Any) -> Any:
    """Takes a sentence's key or that column. Whatever part gets labelled is then a fair sample."""
    return 1 + key / float(2**63)


def record_feedback(connection: Connection, document: Document) -> None:
    """Store what the feedback claimed, and move its sentences up the queue, never down."""
    claim = {"reported_as": document.reported_as}
    connection.execute(update(documents).filter_by(key=document.key).values(claim))
    for batch in batched(document.sentences):
        chosen = update(sentences).where(sentences.c.key.in_(sentence.key for sentence in batch))
        connection.execute(chosen.where(_IS_ORDINARY).values(priority=REPORTED))
        if batch[0].text == document.text:  # in a longer text, the claim could mean any sentence
            connection.execute(chosen.values(claim))


def shuffle(corpus: Corpus) -> None:
    ranked = update(sentences).where(_IS_ORDINARY, sentences.c.ranked_by.is_not(None))
    with corpus.writing() as connection:
        connection.execute(ranked.values(priority=random_priority(sentences.c.key), ranked_by=None))


def rank(corpus: Corpus, detector: Detector, on_progress: Callable[[int, int], None]) -> int:
    """Order sentences for uncertainty sampling, and return how many were newly ranked."""
    is_new = sentences.c.ranked_by.is_distinct_from(detector.model)
    pending = (_IS_ORDINARY, sentences.c.open_slots > 0, is_new)
    statement = update(sentences).where(sentences.c.id == bindparam("sentence"), *pending)
    statement = statement.values(priority=bindparam("margin"), ranked_by=detector.model)
    with corpus.reading() as connection:
        total = connection.execute(select(func.count()).where(*pending)).scalar_one()
    last_id = done = 0
    while True:
        query = select(sentences.c.id, sentences.c.text).where(sentences.c.id > last_id, *pending)
        with corpus.reading() as connection:
            batch = connection.execute(query.order_by(sentences.c.id).limit(_BATCH_SIZE)).all()
        if not batch:
            return done
        verdicts = zip(batch, detector.check_many([row.text for row in batch]), strict=True)
        margins = [{"sentence": row.id, "margin": _margin(verdict)} for row, verdict in verdicts]
        with corpus.writing() as connection:
            connection.execute(statement, margins)
        last_id, done = batch[-1].id, done + len(batch)
        on_progress(done, total)


def _margin(verdict: Verdict) -> float:
    """From 0, where the model gives even odds of hate, to 1, where it is certain."""
    return abs(2 * max(verdict.scores[label] or 0.0 for label in FLAGGING_LABELS) - 1)
