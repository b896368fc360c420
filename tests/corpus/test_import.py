import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from biasly.corpus.preprocess.cleaning import clean
from tests.corpus.sites import VOTE_COLUMNS, sentence

LONG = "The council met on Friday and agreed to open the new library beside the old river bridge"


@pytest.mark.parametrize(
    ("raw", "cleaned"),
    [
        (
            "Fish &amp;amp; chips<br/>are <b>good</b> <3 &nothing",
            "Fish & chips\nare good <3 &nothing",
        ),
        ("a<U+00A0>b\x00 <U+0001F600>\ud83d  <sarcasm>", "a b 😀\ufffd <sarcasm>"),
        (
            "@@a.b-c, mail a.b@example.org or see https://example.org/a?b=c.",
            "@user, mail [email] or see [link].",
        ),
    ],
)
def test_cleaning_leaves_what_a_person_would_read(raw, cleaned):
    assert clean(raw) == cleaned


@given(st.text(st.characters() | st.sampled_from("&#;<>@u+0 \n\0\ud800")))
def test_any_text_cleans_to_one_that_a_database_takes(text):
    assert b"\0" not in clean(text).encode()


def test_rows_become_distinct_english_sentences_with_their_sentiment(corpus, run, exported):
    texts = [
        f"I love this garden. Wow! {LONG} soon.",
        f"{LONG} now. i LOVE this garden",
        "Die Bibliothek ist heute leider geschlossen und öffnet erst morgen wieder.",
        "",
        "The meeting was terrible.",
        "The meeting was terrible.",
    ]
    Path("town.jsonl").write_text(
        "\n".join(json.dumps({"author": "secret", "text": t}) for t in texts)
    )
    output = run("import", "town.jsonl")
    for left_out in ("near duplicates", "too short", "not English"):
        assert f"left out as {left_out}" in output
    rows = exported()
    assert [row["text"] for row in rows] == ["I love this garden.", f"{LONG} soon.", texts[-1]]
    assert [rows[n]["sentiment"] for n in (0, 2)] == [0.6369, -0.4767]
    assert "added" not in run("import", "town.jsonl")
    assert "Sentences added: 2" in run("import", "town.jsonl", "--keep-all")

    metrics = json.loads(run("stats", "--json", "-o", "stats.html"))["sources"]["town"]
    assert (metrics["sentences"], metrics["sentiment"]["highest"]) == (5, 0.6369)
    assert "garden" not in Path("stats.html").read_text()


def test_other_languages_are_kept_on_request_and_still_filtered(run, biasly, exported):
    german = "Die Bibliothek ist heute leider geschlossen und öffnet erst morgen wieder."
    chinese = "图书馆今天不开门。"
    Path("a.txt").write_text(f"{LONG}.\n{german} Schade!\n{chinese}谢谢！", "utf-8")
    assert "left out: de (1), zh (1)" in biasly("corpus", "import", "a.txt", "--db", "en.db").stderr
    output = run("import", "a.txt", "--language", "de", "--language", "zh-CN")
    assert "left out as not de or zh: 1" in output
    assert "left out as too short: 2" in output
    assert [row["text"] for row in exported()] == [german, chinese]
    assert "two-letter code" in biasly("corpus", "import", "a.txt", "--language", "German").stderr


def test_sentences_are_cut_as_those_of_stored_corpora_were(run, exported):
    """A model's newer rule would cut after the Arabic question mark and the closing quotation."""
    texts = ["هل تأخر القطار؟ نعم تأخر كثيرا.", "Er rief: „Komm her!“ Dann ging er."]
    Path("a.txt").write_text("\n".join(texts), "utf-8")
    run("import", "a.txt", "--keep-all")
    assert [row["text"] for row in exported()] == texts


def test_a_biascorp_table_comes_out_as_it_went_in(corpus, run, exported):
    lines = [
        f"content,{VOTE_COLUMNS}",
        "'=One. And two.,3,4,4,9,6,8",
        "No,0,3,0,10,8,8",
        "Two only,1,5,,2,2,",
    ]
    Path("in.csv").write_text("\n".join(lines))
    run("import", "in.csv")
    run("export", "-o", "out.csv", "--biascorp", "--min-judgements", 1)
    assert Path("out.csv").read_text().splitlines() == lines
    first, second, _ = exported()
    names = ("score", "binary", "six_class", "weight", "share_4", "racism", "hate", "sexism")
    assert [first[name] for name in names] == [3.6087, 1, 4, 0.7667, 0.6087, 1, 1, None]
    assert [second[name] for name in names] == [0.9231, 0, 1, 0.8667, 0, 0, None, None]
    metrics = json.loads(run("stats", "--json"))
    assert (metrics["classes"], metrics["positives"]) == ([0, 1, 0, 0, 1, 0], 1)
    for name in ("out.xlsx", "out.parquet"):
        assert "Wrote 2 sentences" in run("export", "-o", name)


def test_a_bad_row_stops_an_import_before_anything_is_stored(biasly, run):
    Path("a.csv").write_text(f"content,{VOTE_COLUMNS}\nOne here,1,1,1,5,5,5\nTwo here,1,1,7,5,5,5")
    assert "line 3" in biasly("corpus", "import", "a.csv").stderr
    assert json.loads(run("stats", "--json"))["sentences"] == 0
    assert "nothing was written" in biasly("corpus", "export", "-o", "out.csv").stderr
    Path("b.csv").write_text("a,b\n1,2")
    assert "--text-column" in biasly("corpus", "import", "b.csv").stderr


def test_splits_follow_the_document_and_never_move(run, exported):
    for name, numbers in (("a.txt", range(200)), ("b.txt", range(200, 300))):
        Path(name).write_text("\n".join(f"{sentence(n)} {sentence(-n - 1)}" for n in numbers))
    run("import", "a.txt")
    before = {row["text"]: row["split"] for row in exported()}
    run("import", "b.txt", "a.txt", "--db", "other.db")
    rows = exported("--db", "other.db")
    assert before.items() <= {row["text"]: row["split"] for row in rows}.items()
    assert len({(row["document_id"], row["split"]) for row in rows}) == 300
    assert {row["split"] for row in rows} == {"train", "dev", "test"}


def test_a_copy_of_a_table_adds_no_judges(corpus, run, exported):
    for name in ("a.csv", "copy.csv"):
        Path(name).write_text(f"content,{VOTE_COLUMNS}\n{sentence(1)},1,2,3,4,5,6")
    assert "Judgements left out as repeats: 3" in run("import", "a.csv", "copy.csv")
    Path("a.csv").write_text(f"content,{VOTE_COLUMNS}\n{sentence(1)},5,2,3,4,5,6")
    assert "answered otherwise: 1" in run("import", "a.csv")
    Path("other.csv").write_text(f"content,{VOTE_COLUMNS}\n{sentence(1)},1,,,4,,")
    assert "Judgements added: 1" in run("import", "other.csv")
    assert [exported()[0][f"answerForQ1.Worker{n}"] for n in range(1, 5)] == [1, 2, 3, 1]


def test_merged_labels_are_not_taken_for_racism(biasly):
    Path("a.csv").write_text(f"text,sexism,{VOTE_COLUMNS}\n{sentence(1)},1,3,3,3,9,9,9")
    assert "has merged labels" in biasly("corpus", "import", "a.csv").stderr
