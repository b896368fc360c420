"""Adding and removing judgements in bulk, with each sentence's free places kept true."""

import time
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, Table, bindparam, delete, func, insert, select, update

from biasly.corpus.answers import Answer
from biasly.corpus.prepare.documents import Tally
from biasly.corpus.store.annotators import annotator_ids, id_of
from biasly.corpus.store.batches import batched, rows_where
from biasly.corpus.store.database import Corpus
from biasly.corpus.store.schema import JUDGES, annotators, holds, judgements, sentences

_FILLED = select(func.count()).where(judgements.c.sentence_id == sentences.c.id)
_HELD = select(func.coalesce(func.sum(holds.c.places), 0)).where(
    holds.c.sentence_id == sentences.c.id
)
_RECOUNT = (
    update(sentences)
    .where(sentences.c.id.in_(bindparam("ids", expanding=True)))
    .values(places=JUDGES - _FILLED.scalar_subquery() - _HELD.scalar_subquery())
)


def recount(connection: Connection, sentence_ids: Iterable[int]) -> None:
    """Counted afresh rather than stepped, so that it cannot drift."""
    for batch in batched(sorted(set(sentence_ids))):
        connection.execute(_RECOUNT, {"ids": batch})


def remove(connection: Connection, table: Table, **equal: int) -> int:
    """Delete judgements, holds or skips, and free their places. Gives how many went."""
    going = delete(table).filter_by(**equal).returning(table.c.sentence_id)
    freed = connection.scalars(going).all()
    recount(connection, freed)
    return len(freed)


def add_judgements(
    connection: Connection, answers: Sequence[tuple[int, Answer]], tally: Tally
) -> None:
    """By sentence id. An annotator's first answer on a sentence stands."""
    people = annotator_ids(connection, {answer.annotator for _, answer in answers})
    query = select(judgements.c.sentence_id, judgements.c.annotator_id)
    ids = [sentence for sentence, _ in answers]
    given = set(map(tuple, rows_where(connection, query, judgements.c.sentence_id, ids)))
    rows, now = [], time.time()
    for sentence, (name, vote, kinds) in answers:
        if (sentence, people[name]) not in given:
            given.add((sentence, people[name]))
            whose = {"sentence_id": sentence, "annotator_id": people[name]}
            rows.append({**whose, **vote._asdict(), "kinds": kinds, "made": now})
    if rows:
        connection.execute(insert(judgements), rows)
        recount(connection, ids)
    tally["judgements added"] += len(rows)
    tally["judgements left out as repeats"] += len(answers) - len(rows)


def revoke(corpus: Corpus, name: str, *, drop_judgements: bool) -> int:
    """End an annotator's link. Gives how many judgements were dropped."""
    with corpus.writing() as connection:
        annotator = id_of(connection, name)
        connection.execute(update(annotators).filter_by(id=annotator).values(token_digest=None))
        remove(connection, holds, annotator_id=annotator)
        return remove(connection, judgements, annotator_id=annotator) if drop_judgements else 0
