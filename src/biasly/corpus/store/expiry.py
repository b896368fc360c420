"""YouTube's policies allow a comment to be stored for 30 days, unless it is fetched again."""

import time
from collections.abc import Iterable, Sequence

from sqlalchemy import delete, select, update

from biasly.corpus.store.database import Corpus
from biasly.corpus.store.schema import documents, visits
from biasly.database.sql import AnyRow


def expired_ids(corpus: Corpus, days: float = 30) -> set[int]:
    query = select(documents.c.id).where(documents.c.refreshed < time.time() - days * 86_400)
    with corpus.reading() as connection:
        return set(connection.scalars(query))


def list_refreshable(corpus: Corpus) -> Sequence[AnyRow]:
    """The key and address of each YouTube comment, with the next to expire first."""
    query = select(documents.c.key, documents.c.address).where(documents.c.refreshed >= 0)
    with corpus.reading() as connection:
        return connection.execute(query.order_by(documents.c.refreshed, documents.c.id)).all()


def set_refreshed(corpus: Corpus, keys: Iterable[int], when: float) -> None:
    """A time of 0 expires the comments at once."""
    with corpus.writing() as connection:
        chosen = update(documents).where(documents.c.key.in_(keys))
        connection.execute(chosen.values(refreshed=when))


def forget_api_calls(corpus: Corpus) -> None:
    """Finished calls hold comments' ids, and would keep a later run from collecting those again."""
    is_api_call = visits.c.url.contains("&textFormat=plainText")
    with corpus.writing() as connection:
        connection.execute(delete(visits).filter_by(waiting=False).where(is_api_call))
