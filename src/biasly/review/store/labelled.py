"""Moderators' decisions as labelled texts, to learn from."""

import time
from collections.abc import Iterator
from contextlib import closing

from sqlalchemy import select

from biasly.database.engine import WrongDatabaseError
from biasly.detect.markup import read_prose
from biasly.review.store.database import ReviewStore
from biasly.review.store.records import Status
from biasly.review.store.schema import contents, items


def is_review_database(location: str) -> bool:
    """False for a corpus, another program's database or a missing file."""
    try:
        ReviewStore(location).close()
    except WrongDatabaseError:
        return False
    return True


def decided_texts(location: str) -> Iterator[tuple[str, bool]]:
    """Each unexpired text that a moderator decided, and whether they removed it, oldest first.

    Texts come without their markup, as the model read them. Those under appeal are left out.
    """
    query = (
        select(contents.c.text, contents.c.markup, items.c.status)
        .join(items)
        .where(items.c.moderator.is_not(None), ~items.c.is_waiting)
        .where(contents.c.expires > time.time())
        .order_by(items.c.number)
    )
    with closing(ReviewStore(location)) as store, store.reading() as connection:
        for text, markup, status in connection.execute(query.execution_options(yield_per=1000)):
            yield read_prose(text, markup).text, status == Status.REMOVED
