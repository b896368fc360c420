import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import func, select, text

from biasly.corpus.store.database import VERSIONING, Corpus, StoreError
from biasly.corpus.store.schema import metadata, sentences
from tests.corpus.sites import VOTERS, sentence

STORED = Path(__file__).parent / "stored"


def count(corpus, table):
    with corpus.reading() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def test_the_migrations_build_todays_tables(corpus):
    with corpus.reading() as connection:
        context = MigrationContext.configure(connection, opts=VERSIONING)
        assert compare_metadata(context, metadata) == []


def test_a_corpus_of_the_first_format_opens_whole(exported, run):
    with closing(sqlite3.connect("corpus.db")) as connection:
        connection.executescript((STORED / "corpus-1.sql").read_text())
    rows = exported()
    assert [(row["split"], row["score"]) for row in rows] == [("train", 3.6087), ("test", None)]
    Path("again.txt").write_text("\n".join(row["text"].upper() for row in rows))
    assert "Sentences that were there already: 2" in run("import", "again.txt")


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


def test_a_deleted_document_leaves_nothing_and_stays_away(corpus, run, biasly, exported):
    Path("a.csv").write_text(
        f"content,{VOTERS}\n{sentence(1, 'heron')},1,2,3,4,5,6\n{sentence(2)},0,0,0,9,9,9"
    )
    run("import", "a.csv")
    assert run("find", "HERON").startswith("1\ta\ta.csv#2\n")
    assert "1 document and 3 judgements" in biasly("corpus", "delete", "1").stderr
    assert "Nothing was deleted" in biasly("corpus", "delete", "1", "9", "--yes").stderr
    run("delete", "1", "--yes")
    names = ("documents", "sentences", "judgements", "marks")
    assert [count(corpus, metadata.tables[name]) for name in names] == [1, 1, 3, 2]
    assert not any(b"heron" in file.read_bytes() for file in Path().glob("*.db*"))
    assert "Documents left out as deleted before: 1" in run("import", "a.csv")
    run("delete", "--source", "a", "--allow-again", "--yes")
    run("import", "a.csv")
    assert [row["text"] for row in exported()] == [sentence(2)]


def test_a_killed_import_goes_on_to_the_same_corpus(corpus, new_place, start, run, exported):
    rows = (f"{sentence(n % 6500)},{n % 6},1,2,3,4,5" for n in range(7000))
    Path("a.csv").write_text("\n".join([f"content,{VOTERS}", *rows]))
    process = start("corpus", "import", "a.csv")
    while not count(corpus, sentences):
        assert process.poll() is None
        time.sleep(0.01)
    process.kill()
    process.wait()
    assert count(corpus, sentences) < 6500
    run("import", "a.csv")
    run("import", "a.csv", "--db", whole := new_place())
    resumed, unbroken = (
        [row | {"sentence_id": 0, "document_id": 0} for row in exported(*flags)]
        for flags in ([], ["--db", whole])
    )
    assert (len(resumed), resumed) == (6500, unbroken)


def test_a_shared_address_deletes_nothing(corpus, run, biasly):
    for month in ("jan", "café"):
        Path(month).mkdir()
        Path(month, "a.csv").write_text(f"text\n{sentence(1, month)}")
        run("import", f"{month}/a.csv")
    assert "by its id: 1 or 2" in biasly("corpus", "delete", "a.csv#2", "--yes").stderr
    assert run("find", "CAFÉ").startswith("2\t")
