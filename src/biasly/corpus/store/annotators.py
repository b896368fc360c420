"""Who labels. Only a digest of each sign-in token is kept."""

import secrets
from collections.abc import Collection
from hashlib import sha256

from sqlalchemy import Connection, func, select, update

from biasly.corpus.store.batches import rows_where
from biasly.corpus.store.database import Corpus, insert_new
from biasly.corpus.store.schema import annotators, judgements
from biasly.errors import BiaslyError

CROWD = "(external batch)"  # holds the sentences of a batch


def annotator_ids(connection: Connection, names: Collection[str]) -> dict[str, int]:
    """Those who are new are added."""
    insert_new(connection, annotators, [{"name": name} for name in sorted(set(names))])
    query = select(annotators.c.name, annotators.c.id)
    return dict(rows_where(connection, query, annotators.c.name, names))


def invite(corpus: Corpus, name: str) -> str:
    """A new token, in place of any earlier one."""
    token = secrets.token_urlsafe(24)
    with corpus.writing() as connection:
        annotator_ids(connection, [name])
        named = update(annotators).where(annotators.c.name == name)
        connection.execute(named.values(token_digest=_digest(token), is_dropped=False))
    return token


def signed_in(corpus: Corpus, token: str) -> tuple[int, str] | None:
    query = select(annotators).where(annotators.c.token_digest == _digest(token))
    with corpus.reading() as connection:
        found = connection.execute(query).first()
    return (found.id, found.name) if found else None


def roll(corpus: Corpus) -> list[tuple[str, int, bool]]:
    """Each one's name, count of judgements, and whether they can sign in."""
    count = select(func.count()).where(judgements.c.annotator_id == annotators.c.id)
    query = select(annotators, count.scalar_subquery().label("judged")).order_by(annotators.c.id)
    with corpus.reading() as connection:
        rows = connection.execute(query.where(annotators.c.name != CROWD))
        return [(row.name, row.judged, row.token_digest is not None) for row in rows]


def id_of(connection: Connection, name: str) -> int:
    found: int | None = connection.scalar(select(annotators.c.id).where(annotators.c.name == name))
    if found is None:
        raise BiaslyError(f'No annotator is named "{name}". See: biasly corpus annotators')
    return found


def _digest(token: str) -> str:
    return sha256(token.encode()).hexdigest()
