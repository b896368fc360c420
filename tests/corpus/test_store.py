import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import MetaData, create_engine, insert, select, text

from biasly.corpus.store.database import Corpus
from biasly.corpus.store.schema import metadata
from biasly.database.engine import StoreError
from tests.corpus.sites import VOTE_COLUMNS, sentence

STORED = Path(__file__).parent / "stored"


def test_the_migrations_build_todays_tables(corpus):
    with corpus.reading() as connection:
        context = MigrationContext.configure(
            connection, opts={"version_table": Corpus.version_table}
        )
        assert compare_metadata(context, metadata) == []


def test_a_corpus_of_the_first_format_opens_whole(new_database, monkeypatch, exported, run):
    """Release 0.1.0 wrote corpus-1.sql, and exported it as corpus-1.jsonl."""
    with closing(sqlite3.connect("released.db")) as connection:
        connection.executescript((STORED / "corpus-1.sql").read_text())
    released, first_format = create_engine("sqlite:///released.db"), MetaData()
    first_format.reflect(released)
    tables = [table for table in first_format.sorted_tables if table.name != "biasly_version"]

    def contents(connection):
        return {table: set(connection.execute(select(table))) for table in tables}

    with released.connect() as connection:
        before = contents(connection)
    released.dispose()
    assert all(before.values())
    monkeypatch.setenv("BIASLY_DB", place := new_database())
    if "://" in place:
        upgrade = command.upgrade
        with monkeypatch.context() as patch:
            patch.setattr(command, "upgrade", lambda config, _: upgrade(config, "1"))
            with closing(Corpus(place, create=True)) as corpus, corpus.writing() as connection:
                for table, rows in before.items():
                    connection.execute(insert(table), [row._asdict() for row in rows])
    else:
        Path("released.db").rename(place)

    lines = (STORED / "corpus-1.jsonl").read_text().splitlines()
    assert exported() == [json.loads(line) | {"document_reported_as": None} for line in lines]
    with closing(Corpus(place)) as corpus, corpus.reading() as connection:
        after = contents(connection)
        context = MigrationContext.configure(
            connection, opts={"version_table": Corpus.version_table}
        )
        assert compare_metadata(context, metadata) == []
    changes = [row for table in tables for row in before[table] ^ after[table]]
    assert sorted(row.name for row in changes) == ["(external batch)", "Mechanical Turk"]

    heron = "The heron stood by the old bridge"
    Path("again.txt").write_text(f"{heron}!\n{heron}.\nMEN NEVER LISTEN")
    output = run("import", "again.txt")
    assert ("added" in output, "Sentences that were there already: 1" in output) == (False, True)
    assert "Deleted 2 documents" in run("expire", "--days", 0, "--yes")


def test_a_corpus_from_a_newer_release_is_left_alone(corpus, biasly):
    with corpus.writing() as connection:
        connection.execute(text("UPDATE biasly_version SET version_num = 'later'"))
    assert "newer Biasly" in biasly("corpus", "stats").stderr


def test_what_is_no_corpus_is_explained_and_not_touched(postgres):
    Path("a.csv").write_text("text\nThis is no database, though it is long enough to be one.")
    with closing(sqlite3.connect("other.db")) as connection:
        connection.execute("CREATE TABLE notes (a)")
    for place, complaint in {
        "a.csv": "not a database",
        "other.db": "another program",
        "mysql://a/b": "--db takes",
        "absent/a.db": "unable to open",
        postgres.replace("@", ":hunter2@") + "absent": "does not exist",
    }.items():
        with pytest.raises(StoreError, match=complaint) as caught:
            Corpus(place, create=True)
        assert "hunter2" not in str(caught.value)
    with pytest.raises(StoreError, match="no corpus"):
        Corpus("typo.db")
    assert not Path("typo.db").exists()


def test_a_killed_import_resumes_to_the_same_corpus(
    corpus, new_database, start, run, exported, count
):
    rows = (f"{sentence(n % 6500)},{n % 6},1,2,3,4,5" for n in range(7000))
    Path("a.csv").write_text("\n".join([f"content,{VOTE_COLUMNS}", *rows]))
    process = start("corpus", "import", "a.csv")
    while not count("sentences"):
        assert process.poll() is None
        time.sleep(0.01)
    process.kill()
    process.wait()
    assert count("sentences") < 6500
    run("import", "a.csv")
    run("import", "a.csv", "--db", whole := new_database())
    resumed, unbroken = (
        [row | {"sentence_id": 0, "document_id": 0} for row in exported(*flags)]
        for flags in ([], ["--db", whole])
    )
    assert (len(resumed), resumed) == (6500, unbroken)
