"""Adding and removing judgements in bulk, with each sentence's free places kept true."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, Table, bindparam, delete, func, insert, select, update

from biasly.corpus.answers import Answer
from biasly.corpus.preprocess.documents import Tally
from biasly.corpus.store.annotators import annotator_ids, id_of
from biasly.corpus.store.batches import batched, rows_where
from biasly.corpus.store.database import Corpus
from biasly.corpus.store.schema import JUDGES, annotators, holds, judgements, sentences
from biasly.measures.votes import Vote

_OF_ITS_JUDGES = {
    summary: select(getattr(func, summary)(judgements.c.annotator_id))
    .where(judgements.c.sentence_id == sentences.c.id)
    .scalar_subquery()
    for summary in ("count", "min", "max")
}
_HELD = select(func.coalesce(func.sum(holds.c.places), 0)).where(
    holds.c.sentence_id == sentences.c.id
)
_RECOUNT = (
    update(sentences)
    .where(sentences.c.id.in_(bindparam("ids", expanding=True)))
    .values(
        places=JUDGES - _OF_ITS_JUDGES["count"] - _HELD.scalar_subquery(),
        first_judge=_OF_ITS_JUDGES["min"],
        last_judge=_OF_ITS_JUDGES["max"],
    )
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
    """By sentence id. An annotator's first answer stands, unless the new one is dated later."""
    people = annotator_ids(connection, {answer.annotator for _, answer in answers})
    dropped = set(connection.scalars(select(annotators.c.id).filter_by(is_dropped=True)))
    ids = [sentence for sentence, _ in answers]
    given = votes_on(connection, ids)
    rows, now = [], time.time()
    for sentence, (name, vote, kinds, made) in answers:
        annotator = people[name]
        whose = {"sentence_id": sentence, "annotator_id": annotator}
        values = {**vote._asdict(), "kinds": kinds, "made": made or now}
        if annotator in dropped:
            tally["judgements left out, since their annotator's were dropped"] += 1
        elif annotator not in given[sentence]:
            given[sentence][annotator] = vote
            rows.append(whose | values)
        elif (
            made
            and connection.execute(
                update(judgements).filter_by(**whose).where(judgements.c.made < made), values
            ).rowcount
        ):
            tally["judgements replaced by their annotator's later answer"] += 1
        elif given[sentence][annotator] == vote:
            tally["judgements left out as repeats"] += 1
        else:
            tally["judgements left out, since their annotator answered otherwise"] += 1
    if rows:
        connection.execute(insert(judgements), rows)
        recount(connection, ids)
    tally["judgements added"] += len(rows)


def votes_on(connection: Connection, sentence_ids: Iterable[int]) -> dict[int, dict[int, Vote]]:
    """By sentence, then by annotator."""
    query = select(*judgements.c["sentence_id", "annotator_id", "score", "confidence"])
    votes: dict[int, dict[int, Vote]] = defaultdict(dict)
    for row in rows_where(connection, query, judgements.c.sentence_id, sentence_ids):
        votes[row.sentence_id][row.annotator_id] = Vote(row.score, row.confidence)
    return votes


def revoke(corpus: Corpus, name: str, *, drop_judgements: bool) -> int:
    """End an annotator's link. Gives how many judgements were dropped."""
    with corpus.writing() as connection:
        annotator = id_of(connection, name)
        theirs = update(annotators).filter_by(id=annotator)
        connection.execute(theirs.values(token_digest=None))
        remove(connection, holds, annotator_id=annotator)
        if not drop_judgements:
            return 0
        connection.execute(theirs.values(is_dropped=True))
        return remove(connection, judgements, annotator_id=annotator)
