"""Rewrites the database's files, so that they keep no copy of deleted text."""

import time

from sqlalchemy import Connection

from biasly.corpus.store.database import Corpus
from biasly.database.engine import StoreError

WAIT_SECONDS = 5  # for other connections to finish

_FILE_NUMBER = "SELECT pg_relation_filenode('documents')"
# VACUUM keeps every row that an older transaction could still see. It ignores autovacuum's.
_OLDER_TRANSACTIONS = """
    SELECT count(*) FROM pg_stat_activity
    WHERE pid <> pg_backend_pid() AND usesysid IS NOT NULL AND age(%s::xid) < greatest(
        age(backend_xid),
        CASE WHEN datname IS NULL OR datname = current_database() THEN age(backend_xmin) END
    )"""


def vacuum(corpus: Corpus) -> None:
    """Raise StoreError unless the deleted text is really gone."""
    try:
        with corpus.connect() as connection:
            (_vacuum_sqlite if corpus.is_sqlite else _vacuum_postgresql)(connection)
    except StoreError as error:
        cause = str(error).partition("\n")[0]
        raise StoreError(
            f"Deleted text is not erased yet, and is still in the database's files. {cause}\n"
            "Close other programs that are using the corpus, then run: biasly corpus vacuum"
        ) from None


def _vacuum_sqlite(connection: Connection) -> None:
    # secure_delete misses the copies of a row that are left behind when a page splits.
    connection.exec_driver_sql("VACUUM")
    connection.exec_driver_sql(f"PRAGMA busy_timeout={1000 * WAIT_SECONDS}")
    if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
        raise StoreError("Another program is reading the corpus.")


def _vacuum_postgresql(connection: Connection) -> None:
    execute = connection.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql
    now = execute("SELECT pg_current_xact_id()::xid::text").scalar()
    deadline = time.monotonic() + WAIT_SECONDS
    while execute(_OLDER_TRANSACTIONS, (now,)).scalar():
        if time.monotonic() > deadline:
            raise StoreError("Another program is reading the corpus.")
        time.sleep(0.1)
    old_file = execute(_FILE_NUMBER).scalar()
    execute(f"SET lock_timeout = {max(1, 1000 * WAIT_SECONDS)}")
    execute("VACUUM (FULL, ANALYZE) documents, sentences")
    if execute(_FILE_NUMBER).scalar() == old_file:  # PostgreSQL only warns of this
        raise StoreError("Only the owner of the tables may rewrite them.")
