"""Fixtures that give empty databases."""

from itertools import count

import psycopg
import pytest

from benchmarks.postgres import find_postgres, running_postgres

_numbers = count()


@pytest.fixture(scope="session")
def postgres(require):
    require(find_postgres(), "Install PostgreSQL.")
    with running_postgres(find_postgres()) as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def new_database(request, tmp_path):
    """Returns the location of a new, empty database, of each kind."""

    def new_database():
        name = f"database{next(_numbers)}"
        if request.param == "sqlite":
            return str(tmp_path / f"{name}.db")
        url = request.getfixturevalue("postgres")
        with psycopg.connect(f"{url}postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return url + name

    return new_database
