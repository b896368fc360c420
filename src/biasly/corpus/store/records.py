"""Streams the sentences, each with its judgements in the order that they were given."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from biasly.corpus.judgement import Judgement
from biasly.corpus.store.schema import annotators, documents, judgements, sentences
from biasly.measures.votes import Vote

_PAGE_SIZE = 2000
_SENTENCES = select(
    *sentences.c["id", "text", "sentiment", "reported_as"],
    *documents.c["id", "key", "source", "address", "reported_as"],
).join(documents)
_JUDGEMENTS = select(
    *judgements.c["id", "sentence_id", "annotator_id", "score", "confidence", "kinds"]
)


class SentenceRecord(NamedTuple):
    sentence_id: int
    text: str
    sentiment: float
    reported_as: str | None
    document_id: int
    document_key: int
    source: str
    address: str | None
    document_reported_as: str | None
    judgements: list[Judgement]


def iter_records(connection: Connection, min_judgements: int = 0) -> Iterator[SentenceRecord]:
    """Read a page of ids at a time, so that no database sorts or holds the whole corpus."""
    names = {row.id: row.name for row in connection.execute(select(annotators))}
    max_id = connection.scalar(select(func.max(sentences.c.id))) or 0
    for first in range(1, max_id + 1, _PAGE_SIZE):
        bounds = first, first + _PAGE_SIZE - 1
        rows = connection.execute(_JUDGEMENTS.where(judgements.c.sentence_id.between(*bounds)))
        by_sentence = defaultdict(list)
        for _, sentence, annotator, score, confidence, kinds in sorted(map(tuple, rows)):
            by_sentence[sentence].append(
                Judgement(names[annotator], Vote(score, confidence), kinds)
            )
        query = _SENTENCES.where(sentences.c.id.between(*bounds)).order_by(sentences.c.id)
        for row in connection.execute(query).all() if by_sentence or not min_judgements else ():
            if len(by_sentence[row[0]]) >= min_judgements:
                yield SentenceRecord._make((*row, by_sentence[row[0]]))


def count_records(connection: Connection, min_judgements: int) -> tuple[int, int]:
    """How many sentences have enough judgements, and the most that any of them has."""
    per_sentence = func.count(judgements.c.id).label("n")
    each = select(per_sentence).group_by(judgements.c.sentence_id).subquery()
    query = select(func.count(), func.max(each.c.n)).where(each.c.n >= min_judgements)
    count, most = connection.execute(query).one()
    if not min_judgements:
        count = connection.execute(select(func.count()).select_from(sentences)).scalar_one()
    return count, most or 0
