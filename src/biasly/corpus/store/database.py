"""Opens a corpus in SQLite or PostgreSQL, migrates it, and provides transactions."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import URL, Connection, create_engine, event, inspect, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError

from biasly.corpus.store.schema import metadata
from biasly.errors import BiaslyError

VERSIONING: dict[str, Any] = {"version_table": "biasly_version"}
_MIGRATIONS = Path(__file__).parent / "migrations"
_ADVISORY_LOCK_ID = int.from_bytes(b"biasly")
_PRAGMAS = ("foreign_keys=ON", "secure_delete=ON", "cache_size=-65536")


class StoreError(BiaslyError):
    """The database cannot be reached, read or written."""


class Corpus:
    """`location` is a file name or a database URL. Threads may share one instance."""

    def __init__(self, location: str, *, create: bool = False) -> None:
        url = _parse_url(location)
        self.is_sqlite = url.drivername == "sqlite"
        self.file = Path(str(url.database)) if self.is_sqlite else None
        self.name = str(self.file or url.set(drivername="postgresql", query={}))  # no password
        if self.file and not (create or self.file.exists()):
            raise self._not_found()
        self._engine = create_engine(
            url,
            hide_parameters=True,  # keeps users' texts out of error messages
            pool_pre_ping=not self.is_sqlite,
            connect_args={"timeout": 60} if self.is_sqlite else {"connect_timeout": 10},
        )
        if self.is_sqlite:
            event.listen(self._engine, "connect", _set_up_sqlite)
        self._write_lock = threading.Lock()  # SQLite's own waiting is slow and unfair
        self._migrate(create)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A transaction that sees one snapshot, however long it lasts."""
        with self.connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """Write transactions are serialised, so what one reads stays true until it commits."""
        with self._write_lock, self.connect() as connection:
            lock = f"SELECT pg_advisory_xact_lock({_ADVISORY_LOCK_ID})"
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else lock)
            yield connection
            connection.commit()

    def analyze(self) -> None:
        """After a large change, refresh PostgreSQL's query planner. SQLite needs nothing."""
        if not self.is_sqlite:
            with self.connect() as connection:
                connection.execution_options(isolation_level="AUTOCOMMIT")
                connection.exec_driver_sql(f"VACUUM ANALYZE {', '.join(metadata.tables)}")

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """A connection with no transaction, whose failures become StoreErrors."""
        try:
            with self._engine.connect() as connection:
                yield connection
        except IntegrityError:
            raise
        except DBAPIError as error:
            cause = str(error.orig).partition("\n")[0]
            raise StoreError(
                f"The corpus {self.name} cannot be used: {cause}.\n"
                "Check --db, and that the database is running, writable and has space."
            ) from None

    def _migrate(self, create: bool) -> None:
        config = Config()
        config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
        known = [step.revision for step in ScriptDirectory.from_config(config).walk_revisions()]
        with self.reading() as connection:
            context = MigrationContext.configure(connection, opts=VERSIONING)
            revision = context.get_current_revision()
            tables = set(inspect(connection).get_table_names())
        if revision == known[0]:
            return
        if revision and revision not in known:
            raise StoreError(f"{self.name} was written by a newer Biasly. Upgrade Biasly.")
        if not revision and (tables if self.is_sqlite else tables & set(metadata.tables)):
            raise StoreError(f"{self.name} holds another program's tables. Give another --db.")
        if not (revision or create):
            raise self._not_found()
        with self.connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")  # readers never wait
        with self.writing() as connection:
            config.attributes.update(VERSIONING, connection=connection)
            command.upgrade(config, "head")

    def _not_found(self) -> StoreError:
        return StoreError(
            f"There is no corpus at {self.name}.\n"
            "Name yours with --db, or start one with biasly corpus import, crawl or youtube."
        )


def _parse_url(location: str) -> URL:
    try:
        url = make_url(location) if "://" in location else URL.create("sqlite", database=location)
        if url.get_backend_name() in ("postgres", "postgresql"):
            return url.set(drivername="postgresql+psycopg")
        if url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
            return url
    except (ArgumentError, ValueError):
        pass
    raise StoreError("--db takes a file's name, or a URL like postgresql://USER@HOST/DATABASE.")


def _set_up_sqlite(connection: Any, _: Any) -> None:
    connection.isolation_level = None  # `reading` and `writing` begin their own transactions
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
