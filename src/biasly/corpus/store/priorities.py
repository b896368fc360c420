"""The order of the queue: sentences under way, then feedback, then those ranked, then the rest."""

from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, func, or_, select, update

from biasly.corpus.preprocess.documents import Document, Sentence
from biasly.corpus.store.batches import batched
from biasly.corpus.store.database import Corpus
from biasly.corpus.store.schema import documents, sentences
from biasly.detect.detector import Detector
from biasly.detect.labels import FLAGGING_LABELS
from biasly.detect.verdict import Verdict

STARTED, REPORTED = -2.0, -1.0  # ranked sentences lie from 0 to 1, and the rest from 1 to 2
_BATCH = 500
_IS_FREE = (sentences.c.priority >= 0, sentences.c.places > 0)


def shuffled(key: Any) -> Any:
    """From a digest or its column, so that whatever part gets labelled is a fair sample."""
    return 1 + key / float(2**63)


def record_feedback(connection: Connection, document: Document, found: Sequence[Sentence]) -> None:
    """Store what the feedback claimed, and move its sentences up the queue, never down."""
    claim = {"reported_as": document.reported_as}
    connection.execute(update(documents).filter_by(key=document.key).values(claim))
    if found and found[0].text == document.text:  # of a longer text, any sentence may be meant
        connection.execute(update(sentences).filter_by(key=found[0].key).values(claim))
    for keys in batched(sentence.key for sentence in found):
        waiting = update(sentences).where(sentences.c.key.in_(keys), sentences.c.priority >= 0)
        connection.execute(waiting.values(priority=REPORTED))


def shuffle(corpus: Corpus) -> None:
    ranked = update(sentences).where(sentences.c.priority >= 0, sentences.c.ranked_by.is_not(None))
    with corpus.writing() as connection:
        connection.execute(ranked.values(priority=shuffled(sentences.c.key), ranked_by=None))


def rank(corpus: Corpus, detector: Detector, on_progress: Callable[[int, int], None]) -> int:
    """Put the model's least sure sentences first. Gives how many it had not ranked before."""
    ranker = sentences.c.ranked_by
    due = (*_IS_FREE, or_(ranker.is_(None), ranker != detector.model))
    change = update(sentences).where(sentences.c.id == bindparam("which"), *_IS_FREE)
    change = change.values(priority=bindparam("sureness"), ranked_by=detector.model)
    with corpus.reading() as connection:
        total = connection.execute(select(func.count()).where(*due)).scalar_one()
    last = done = 0
    while True:
        query = select(sentences.c.id, sentences.c.text).where(sentences.c.id > last, *due)
        with corpus.reading() as connection:
            batch = connection.execute(query.order_by(sentences.c.id).limit(_BATCH)).all()
        if not batch:
            return done
        verdicts = zip(batch, detector.check_many([row.text for row in batch]), strict=True)
        changes = [{"which": row.id, "sureness": _sureness(verdict)} for row, verdict in verdicts]
        with corpus.writing() as connection:
            connection.execute(change, changes)
        last, done = batch[-1].id, done + len(batch)
        on_progress(done, total)


def _sureness(verdict: Verdict) -> float:
    """0 where the model gives even odds of hate."""
    return abs(2 * max(verdict.scores[label] or 0.0 for label in FLAGGING_LABELS) - 1)
