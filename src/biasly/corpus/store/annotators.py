"""Annotators and their sign-in tokens, of which only a hash is stored."""

from collections.abc import Collection

from sqlalchemy import Connection, func, select, update

from biasly.corpus.store.database import Corpus
from biasly.corpus.store.schema import annotators, holds, judgements
from biasly.corpus.store.slots import free_slots
from biasly.database.sql import AnyRow, insert_or_ignore, select_in
from biasly.database.tokens import new_token, token_digest
from biasly.errors import BiaslyError

BATCH_HOLDER = "(external batch)"  # the annotator who holds the sentences of every batch


def get_or_create_ids(connection: Connection, names: Collection[str]) -> dict[str, int]:
    insert_or_ignore(connection, annotators, [{"name": name} for name in sorted(set(names))])
    return dict(
        select_in(connection, select(*annotators.c["name", "id"]), annotators.c.name, names)
    )


def invite(corpus: Corpus, name: str) -> str:
    """Return a new token, which replaces any earlier one."""
    token = new_token()
    with corpus.writing() as connection:
        get_or_create_ids(connection, [name])
        values = {"token_digest": token_digest(token), "is_dropped": False}
        connection.execute(update(annotators).filter_by(name=name), values)
    return token


def revoke(corpus: Corpus, name: str, *, drop_judgements: bool) -> int:
    """Disable an annotator's token, and return how many judgements were dropped."""
    with corpus.writing() as connection:
        values = {"token_digest": None} | ({"is_dropped": True} if drop_judgements else {})
        statement = update(annotators).filter_by(name=name).values(values)
        if not (annotator := connection.scalar(statement.returning(annotators.c.id))):
            raise BiaslyError(f'No annotator is named "{name}". See: biasly corpus annotators')
        free_slots(connection, holds, annotator_id=annotator)
        return free_slots(connection, judgements, annotator_id=annotator) if drop_judgements else 0


def authenticate(corpus: Corpus, token: str) -> AnyRow | None:
    query = select(annotators).filter_by(token_digest=token_digest(token))
    with corpus.reading() as connection:
        return connection.execute(query).first()


def list_annotators(corpus: Corpus) -> list[tuple[str, int, bool]]:
    """Each annotator's name, number of judgements, and whether they can sign in."""
    count = select(func.count()).where(judgements.c.annotator_id == annotators.c.id)
    query = select(annotators, count.scalar_subquery().label("judged")).order_by(annotators.c.id)
    with corpus.reading() as connection:
        rows = connection.execute(query.where(annotators.c.name != BATCH_HOLDER))
        return [(row.name, row.judged, row.token_digest is not None) for row in rows]
