"""Opens a database in SQLite or PostgreSQL, migrates it, and provides transactions."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import URL, Connection, MetaData, create_engine, event, exc, inspect, make_url

from biasly.errors import BiaslyError

_PRAGMAS = ("foreign_keys=ON", "secure_delete=ON", "synchronous=FULL", "cache_size=-65536")


class StoreError(BiaslyError):
    """The database cannot be reached, read or written."""


class WrongDatabaseError(StoreError):
    """There is no database of the wanted kind at that place."""


class Database:
    """`location` is a file name or a database URL. Threads may share one instance."""

    noun: ClassVar[str]  # these three are for messages
    flag: ClassVar[str]
    how_to_start: ClassVar[str]
    metadata: ClassVar[MetaData]
    migrations: ClassVar[Path]
    version_table: ClassVar[str]
    advisory_lock_id: ClassVar[int]
    lock_timeout: ClassVar[int | None] = None  # seconds. None waits for as long as is sensible.

    def __init__(self, location: str, *, create: bool = False) -> None:
        url = self._parse_url(location)
        self.is_sqlite = url.drivername == "sqlite"
        self.file = Path(str(url.database)) if self.is_sqlite else None
        self.name = str(self.file or url.set(drivername="postgresql", query={}))  # no password
        if self.file and not (create or self.file.exists()):
            raise self._not_found()
        sqlite_arguments = {"timeout": self.lock_timeout or 60}
        self._engine = create_engine(
            url,
            hide_parameters=True,  # keeps users' texts out of error messages
            pool_pre_ping=not self.is_sqlite,
            pool_size=10,
            connect_args=sqlite_arguments if self.is_sqlite else {"connect_timeout": 10},
        )
        event.listen(self._engine, "connect", self._set_up)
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
        if not self._write_lock.acquire(timeout=self.lock_timeout or -1):
            raise self._unusable("it is busy or locked")
        try:
            with self.connect() as connection:
                lock = f"SELECT pg_advisory_xact_lock({self.advisory_lock_id})"
                connection.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else lock)
                yield connection
                connection.commit()
        finally:
            self._write_lock.release()

    def analyze(self) -> None:
        """After a large change, refresh PostgreSQL's query planner. SQLite needs nothing."""
        if not self.is_sqlite:
            with self.connect() as connection:
                connection.execution_options(isolation_level="AUTOCOMMIT")
                connection.exec_driver_sql(f"VACUUM ANALYZE {', '.join(self.metadata.tables)}")

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """A connection with no transaction, whose failures become StoreErrors."""
        try:
            with self._engine.connect() as connection:
                yield connection
        except exc.IntegrityError:
            raise
        except exc.DBAPIError as error:
            raise self._unusable(str(error.orig).partition("\n")[0]) from None
        except exc.TimeoutError:
            raise self._unusable("it does not answer") from None

    def _migrate(self, create: bool) -> None:
        config = Config()
        config.set_main_option("path_separator", "newline")
        folders = {"script_location": Path(__file__).parent, "version_locations": self.migrations}
        for option, folder in folders.items():
            config.set_main_option(option, str(folder).replace("%", "%%"))
        known = [step.revision for step in ScriptDirectory.from_config(config).walk_revisions()]
        versioning = {"version_table": self.version_table}
        with self.reading() as connection:
            context = MigrationContext.configure(connection, opts=versioning)
            revision = context.get_current_revision()
            tables = set(inspect(connection).get_table_names())
        if revision == known[0]:
            return
        if revision and revision not in known:
            raise StoreError(f"{self.name} was written by a newer Biasly. Upgrade Biasly.")
        if not revision and (tables if self.is_sqlite else tables & set(self.metadata.tables)):
            raise WrongDatabaseError(
                f"{self.name} is not a {self.noun}: it holds another program's tables. "
                f"Give another {self.flag}."
            )
        if not (revision or create):
            raise self._not_found()
        with self.connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")  # readers never wait
        with self.writing() as connection:
            config.attributes.update(versioning, connection=connection)
            command.upgrade(config, "head")

    def _parse_url(self, location: str) -> URL:
        try:
            is_url = "://" in location
            url = make_url(location) if is_url else URL.create("sqlite", database=location)
            if url.get_backend_name() in ("postgres", "postgresql"):
                return url.set(drivername="postgresql+psycopg")
            if url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
                return url
        except (exc.ArgumentError, ValueError):
            pass
        raise StoreError(
            f"{self.flag} takes a file's name, or a URL like postgresql://USER@HOST/DATABASE."
        )

    def _set_up(self, connection: Any, _: Any) -> None:
        if self.is_sqlite:
            connection.isolation_level = None  # `reading` and `writing` begin transactions
            for pragma in _PRAGMAS:
                connection.execute(f"PRAGMA {pragma}")
        elif self.lock_timeout:
            connection.execute(f"SET lock_timeout = {1000 * self.lock_timeout}")
            connection.commit()

    def _not_found(self) -> StoreError:
        return WrongDatabaseError(
            f"There is no {self.noun} at {self.name}.\n"
            f"Name yours with {self.flag}, or start one with {self.how_to_start}."
        )

    def _unusable(self, cause: str) -> StoreError:
        return StoreError(
            f"The {self.noun} {self.name} cannot be used: {cause}.\n"
            f"Check {self.flag}, and that the database is running, writable and has space."
        )
