import sqlite3
from contextlib import closing
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import select

from biasly.corpus.preprocess.similarity import is_near_duplicate, token_sketch
from biasly.corpus.store import vacuum
from biasly.corpus.store.schema import documents
from tests.corpus.sites import VOTE_COLUMNS, WORDS, sentence

HERON = "The heron stood by the old bridge on Friday and watched the boats go slowly down the river"


def is_on_disk(corpus, word):
    """PostgreSQL's write-ahead log is out of a client's reach, so only its tables count."""
    if corpus.is_sqlite:
        return any(word in file.read_bytes() for file in Path().glob("*.db*"))
    with corpus.connect() as connection:
        connection.exec_driver_sql("CHECKPOINT")
        files = connection.exec_driver_sql(
            "SELECT pg_read_binary_file(pg_relation_filepath(name::regclass)) "
            "FROM unnest(ARRAY['documents', 'sentences', 'pg_statistic']) AS name"
        )
        return any(word in file for (file,) in files)


def test_a_deleted_document_leaves_nothing_and_stays_away(corpus, run, biasly, exported, count):
    Path("a.csv").write_text(
        f"content,{VOTE_COLUMNS}\n{sentence(1, 'heron')},1,2,3,4,5,6\n{sentence(2)},0,0,0,9,9,9"
    )
    run("import", "a.csv")
    assert run("find", "HERON").startswith("1\ta\ta.csv#2\n")
    assert "1 document and 3 judgements" in biasly("corpus", "delete", "1").stderr
    assert "Nothing was deleted" in biasly("corpus", "delete", "1", "9", "--yes").stderr
    run("delete", "1", "--yes")
    names = ("documents", "sentences", "judgements", "marks")
    assert [count(name) for name in names] == [1, 1, 3, 2]
    assert not is_on_disk(corpus, b"heron")
    assert "Documents left out as deleted before: 1" in run("import", "a.csv")
    run("delete", "--source", "a", "--allow-again", "--yes")
    run("import", "a.csv")
    assert [row["text"] for row in exported()] == [sentence(2)]


def test_sqlite_keeps_no_stale_copy_in_its_free_space(run):
    """Page splits leave such copies now and then. Another program's edit leaves one for certain."""
    Path("a.txt").write_text(f"{HERON}.\n{sentence(2)}")
    run("import", "a.txt")
    with closing(sqlite3.connect("corpus.db")) as connection:
        connection.executescript(
            "PRAGMA secure_delete=OFF; CREATE TABLE t AS SELECT * FROM documents; DROP TABLE t"
        )
    run("delete", "1", "--allow-again", "--yes")
    assert b"heron" not in Path("corpus.db").read_bytes()


def test_deleting_says_so_while_a_reader_keeps_the_text(corpus, run, biasly, monkeypatch):
    Path("a.txt").write_text(f"{HERON}.\n{sentence(2)}")
    run("import", "a.txt")
    with corpus.reading() as reader, monkeypatch.context() as patch:
        patch.setattr(vacuum, "WAIT_SECONDS", 0)
        reader.execute(select(documents)).all()
        for command in (["delete", "1", "--yes"], ["vacuum"]):
            result = biasly("corpus", *command)
            assert (result.exit_code, result.stdout) == (2, "")
            assert "not erased yet" in result.stderr
        assert is_on_disk(corpus, b"heron")
    assert run("find", "heron") == ""
    run("vacuum")
    assert not is_on_disk(corpus, b"heron")


def test_duplicates_of_a_deleted_sentence_stay_away(corpus, run, exported):
    Path("a.txt").write_text(f"{HERON} again.\n{HERON} again!\n{HERON} today.")
    run("import", "a.txt")
    run("delete", "1", "--yes")
    alike = "The heron stood by the lake, where nobody could see it."
    Path("b.txt").write_text(f"Look at this. {HERON} again? It was early.\n{alike}")
    output = run("import", "a.txt", "b.txt", "--keep-all")
    assert "Sentences left out as deleted before: 3" in output
    assert [row["text"] for row in exported()] == ["Look at this.", "It was early.", alike]
    assert not is_on_disk(corpus, b"Friday")


@given(st.lists(st.sampled_from([*WORDS, ",", "!"]), min_size=12, max_size=40), st.data())
def test_sketches_of_near_duplicates_are_near_duplicates(words, data):
    edited = words.copy()
    edited[data.draw(st.integers(0, len(words) - 1))] = "Heron"
    texts = " ".join(edited), " ".join(words)
    assert is_near_duplicate(*map(token_sketch, texts)) or not is_near_duplicate(*texts)


def test_other_documents_that_repeat_a_deleted_sentence_are_named(corpus, run, biasly):
    texts = [f"{HERON}.", f"{sentence(1)} {HERON}!", sentence(2), f"{HERON}? {sentence(3)}"]
    Path("a.txt").write_text("\n".join(texts))
    run("import", "a.txt")
    assert biasly("corpus", "delete", "4", "--yes").stderr.endswith("were kept: 1 2\n")


def test_a_repeat_is_named_in_a_language_without_spaces(run, biasly):
    Path("a.txt").write_text("图书馆今天不开门。\n火车又晚点了。图书馆今天不开门。", "utf-8")
    run("import", "a.txt", "--language", "zh")
    assert biasly("corpus", "delete", "1", "--yes").stderr.endswith("were kept: 2\n")


def test_a_ban_can_be_lifted_later_for_one_text_alone(corpus, run, biasly, exported):
    Path("a.txt").write_text(f"{sentence(1)}\n{sentence(2)}")
    Path("b.txt").write_text(sentence(1))
    run("import", "a.txt")
    run("delete", "--source", "a", "--yes")
    assert "add --allow-again" in biasly("corpus", "import", "b.txt").stderr
    assert "Bans lifted: 1" in run("import", "b.txt", "--allow-again")
    run("delete", "--source", "b", "--allow-again", "--yes")
    run("import", "a.txt")
    assert [row["text"] for row in exported()] == [sentence(1)]


def test_a_shared_address_deletes_nothing(corpus, run, biasly):
    for month in ("jan", "café"):
        Path(month).mkdir()
        Path(month, "a.csv").write_text(f"text\n{sentence(1, month)}")
        run("import", f"{month}/a.csv")
    assert "by its id: 1 or 2" in biasly("corpus", "delete", "a.csv#2", "--yes").stderr
    assert run("find", "CAFÉ").startswith("2\t")
