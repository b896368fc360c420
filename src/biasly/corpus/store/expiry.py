"""YouTube's policies allow a comment to be stored for 30 days, unless it is fetched again."""

import time
from collections.abc import Iterable

from sqlalchemy import delete, select, update

from biasly.corpus.store.database import Corpus
from biasly.corpus.store.schema import documents, visits

RETENTION_DAYS = 30


def expired_ids(corpus: Corpus, days: float = RETENTION_DAYS) -> set[int]:
    query = select(documents.c.id).where(documents.c.refreshed < time.time() - days * 86_400)
    with corpus.reading() as connection:
        return set(connection.scalars(query))


def refreshable(corpus: Corpus) -> list[tuple[int, str]]:
    """The key and address of each YouTube comment, with the next to expire first."""
    query = select(documents.c.key, documents.c.address).where(documents.c.refreshed >= 0)
    with corpus.reading() as connection:
        rows = connection.execute(query.order_by(documents.c.refreshed, documents.c.id))
        return [(key, address) for key, address in rows]


def set_refreshed(corpus: Corpus, keys: Iterable[int], when: float) -> None:
    """A time of 0 expires the comments at once."""
    with corpus.writing() as connection:
        connection.execute(
            update(documents).where(documents.c.key.in_(keys)).values(refreshed=when)
        )


def forget_api_calls(corpus: Corpus) -> None:
    """Their URLs hold comments' ids, and would keep a later run from collecting those again."""
    with corpus.writing() as connection:
        connection.execute(
            delete(visits)
            .filter_by(waiting=False)
            .where(visits.c.url.contains("&textFormat=plainText"))
        )
