"""The sentences as a stream, each with its answers in the order that they were given."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from biasly.corpus.answers import Answer
from biasly.corpus.store.schema import annotators, documents, judgements, sentences
from biasly.measures.votes import Vote

_ROWS_AT_A_TIME = 2000


class Judged(NamedTuple):
    id: int
    text: str
    sentiment: float
    reported_as: str | None
    document: int
    document_key: int
    source: str
    address: str | None
    document_reported_as: str | None
    answers: list[Answer]


def judged_sentences(connection: Connection, fewest_answers: int = 0) -> Iterator[Judged]:
    """A page at a time, so that no database sorts or holds the whole corpus."""
    names = {row.id: row.name for row in connection.execute(select(annotators))}
    ours = [sentences.c[name] for name in Judged._fields[:4]]
    page = select(*ours, *documents.c["id", "key", "source", "address", "reported_as"])
    page = page.join(documents)
    said = select(
        *judgements.c["sentence_id", "id", "annotator_id", "score", "confidence", "kinds"]
    )
    highest = connection.scalar(select(func.max(sentences.c.id))) or 0
    for first in range(1, highest + 1, _ROWS_AT_A_TIME):
        ends = first, first + _ROWS_AT_A_TIME - 1
        rows = connection.execute(said.where(judgements.c.sentence_id.between(*ends)))
        answers = {
            sentence: [Answer(names[row[2]], Vote(row[3], row[4]), row[5]) for row in group]
            for sentence, group in groupby(sorted(map(tuple, rows)), itemgetter(0))
        }
        query = page.where(sentences.c.id.between(*ends)).order_by(sentences.c.id)
        for row in connection.execute(query).all() if answers or not fewest_answers else ():
            if len(given := answers.get(row[0], [])) >= fewest_answers:
                yield Judged._make((*row, given))


def extent(connection: Connection, fewest_answers: int) -> tuple[int, int]:
    """How many sentences have that many answers, and the most that any has."""
    answers = func.count(judgements.c.id).label("answers")
    each = select(answers).group_by(judgements.c.sentence_id).subquery()
    query = select(func.count(), func.max(each.c.answers)).where(each.c.answers >= fewest_answers)
    count, most = connection.execute(query).one()
    if not fewest_answers:
        count = connection.execute(select(func.count()).select_from(sentences)).scalar_one()
    return count, most or 0
