"""The moderators who may sign in to the review page."""

from sqlalchemy import Connection, delete, func, insert, select

from biasly.database.tokens import new_token, token_digest
from biasly.errors import BiaslyError
from biasly.review.store.database import ReviewStore
from biasly.review.store.records import Action
from biasly.review.store.schema import claims, events, moderators, skips


def invite(store: ReviewStore, name: str) -> str:
    """Return a new token, which replaces any earlier one."""
    token = new_token()
    with store.writing() as connection:
        connection.execute(delete(moderators).filter_by(name=name))
        connection.execute(insert(moderators), {"name": name, "token_digest": token_digest(token)})
    return token


def revoke(store: ReviewStore, name: str) -> None:
    with store.writing() as connection:
        if not connection.execute(delete(moderators).filter_by(name=name)).rowcount:
            raise BiaslyError(f'No moderator is named "{name}". See: biasly review status')
        for table in (claims, skips):
            connection.execute(delete(table).filter_by(moderator=name))


def authenticate(store: ReviewStore, token: str) -> str | None:
    query = select(moderators.c.name).filter_by(token_digest=token_digest(token))
    with store.connect() as connection:
        name: str | None = connection.scalar(query)
    return name


def has_colleague(connection: Connection, name: str) -> bool:
    return bool(connection.scalar(select(moderators.c.name).where(moderators.c.name != name)))


def decision_counts(store: ReviewStore) -> dict[str, int]:
    """How many decisions each invited moderator has made."""
    is_decision = events.c.action.in_([Action.APPROVED.value, Action.REMOVED.value])
    query = select(events.c.moderator, func.count()).where(is_decision).group_by(events.c.moderator)
    with store.reading() as connection:
        counts = dict(connection.execute(query).all())
        names = connection.scalars(select(moderators.c.name).order_by(moderators.c.name))
        return {name: counts.get(name, 0) for name in names}
