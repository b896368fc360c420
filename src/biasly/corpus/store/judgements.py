"""Stores imported judgements in bulk."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, Update, insert, select, update

from biasly.corpus.judgement import Judgement
from biasly.corpus.store.annotators import get_or_create_ids
from biasly.corpus.store.schema import annotators, judgements
from biasly.corpus.store.slots import recount_slots
from biasly.database.sql import select_in
from biasly.measures.votes import Vote


def add_judgements(
    connection: Connection, new: Sequence[tuple[int, Judgement]], counts: Counter[str]
) -> None:
    """Each comes with its sentence's id. Only one with a later date replaces a stored one."""
    annotator_ids = get_or_create_ids(connection, {judgement.annotator for _, judgement in new})
    dropped = set(connection.scalars(select(annotators.c.id).filter_by(is_dropped=True)))
    stored = stored_votes(connection, (sentence for sentence, _ in new))
    rows, now = [], time.time()
    for sentence, (name, vote, kinds, made) in new:
        annotator = annotator_ids[name]
        identity = {"sentence_id": sentence, "annotator_id": annotator}
        values = {**vote._asdict(), "kinds": kinds, "made": made or now}
        if annotator in dropped:
            counts["judgements left out, since their annotator's were dropped"] += 1
        elif annotator not in stored[sentence]:
            stored[sentence][annotator] = vote
            rows.append(identity | values)
        elif made and connection.execute(_replace_older(identity, made), values).rowcount:
            counts["judgements replaced by their annotator's later answer"] += 1
        elif stored[sentence][annotator] == vote:
            counts["judgements left out as repeats"] += 1
        else:
            counts["judgements left out, since their annotator answered otherwise"] += 1
    if rows:
        connection.execute(insert(judgements), rows)
        recount_slots(connection, (sentence for sentence, _ in new))
    counts["judgements added"] += len(rows)


def _replace_older(identity: dict[str, int], made: float) -> Update:
    return update(judgements).filter_by(**identity).where(judgements.c.made < made)


def stored_votes(connection: Connection, sentence_ids: Iterable[int]) -> dict[int, dict[int, Vote]]:
    """Votes by sentence id, and then by annotator id."""
    query = select(*judgements.c["sentence_id", "annotator_id", "score", "confidence"])
    votes: dict[int, dict[int, Vote]] = defaultdict(dict)
    for row in select_in(connection, query, judgements.c.sentence_id, sentence_ids):
        votes[row.sentence_id][row.annotator_id] = Vote(row.score, row.confidence)
    return votes
