"""The project's own model-written rows and model-given labels."""

import pytest

from biasly import BiaslyError
from biasly.lab.data.corpora import LOADERS, NEVER_TRAINED_ON, load_corpus
from biasly.lab.data.corpora.project import (
    data_digest,
    data_folder,
    dynahate_labels,
    relabelled_rows,
    rows_relabelled_for_hate,
)
from biasly.lab.data.duplicates import row_id
from biasly.lab.data.example import SEVERITIES, Example
from biasly.lab.data.groups import TARGET_GROUPS

HEADER = "kind\tlabels\ttext\n"


def test_written_rows_say_only_what_was_checked(load):
    files = {
        "model_written/en/chat.tsv": HEADER
        + 'k\t-\t"A\nk\tprofanity\tB\nk\tprofanity, insult\tC\n',
        "model_written/en/community.tsv": HEADER + "k\t-\tD\n",
        "model_written/sv/community.tsv": HEADER + "k\t-\tE\n",
    }
    assert load("model_written", files, "text hate threat profanity toxicity insult") == [
        ('"A', 0, 0, 0, 0, 0),
        ("B", 0, 0, 1, None, 0),
        ("C", 0, 0, 1, 1, 1),
        ("D", 0, 0, None, None, None),
    ]
    [(text, toxicity, tags)] = load("model_written_multi", files, "text toxicity tags")
    assert (text, toxicity, tags["language"]) == ("E", 0, "sv")


def test_twins_are_all_training_rows_and_the_rest_are_never_test_rows(load):
    lines = [f"k\t-\t{'a' * length}\n" for length in range(1, 80)]
    files = {
        "model_written/en/chat.tsv": HEADER + "".join(lines),
        "model_written/en/twins.tsv": "twin_of\t" + "0abc\t".join([HEADER, *lines]),
    }
    found = {
        (split, tags.get("twin_of")) for split, tags in load("model_written", files, "split tags")
    }
    assert found == {("train", None), ("dev", None), ("train", "0abc")}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (HEADER + "k\trude\tA\n", "has the label 'rude'"),
        ("text\nA\n", "needs a header"),
        (HEADER + "k\t-\tA\nk\t-\tB\tC\n", "line 3"),
    ],
)
def test_a_bad_table_is_named(load, table, message):
    with pytest.raises(BiaslyError, match=rf"chat\.tsv.*{message}"):
        load("model_written", {"model_written/en/chat.tsv": table}, "text")


def test_model_labels_reach_only_dynahates_training_rows(load):
    given = {"A": "women,other race\tthreat", "B": "Roma\tnot_hate", "C": "\t", "D": "men\tinsult"}
    rows = "A,1,train\nB,1,train\nC,1,train\nD,1,test\nE,0,train\nkill it,0,train\n"
    files = {
        "rottger/all.csv": "text,label,split\n" + rows,
        "with_targets/db_dev.csv": "text\n",
        "with_targets/db_test.csv": "text\n",
        "model_labelled/dynahate.tsv": "id\ttargets\tlabels\n"
        + "".join(f"{row_id(text)}\t{cells}\n" for text, cells in given.items()),
    }
    assert load("dynahate", files, "hate racism sexism threat insult toxicity groups severity") == [
        (1, 1, 1, 1, 0, 1, {"women"}, SEVERITIES["threatening"]),
        (0.5, 0.5, 0, 0, 0, None, {"Roma"}, None),
        (1, None, None, 0, 0, None, None, None),
        (1, None, None, None, None, None, None, None),
        (0, None, None, 0, None, None, None, None),
        (0, None, None, None, None, None, None, None),
    ]


@pytest.mark.usefixtures("load")
def test_relabelled_rows_keep_their_split_and_their_other_labels(tmp_path):
    given = {"A": "threat", "B": "", "C": "threat"}
    (tmp_path / "model_labelled").mkdir()
    (tmp_path / "model_labelled" / "relabelled.tsv").write_text(
        "corpus\tid\tlabels\n" + "".join(f"ghc\t{row_id(text)}\t{given[text]}\n" for text in given)
    )
    splits = {"A": "train", "B": "dev", "C": "test", "D": "train"}
    corpora = {"ghc": [Example(text, splits[text], {"hate": 1, "threat": 0.5}) for text in splits]}
    absent = dict.fromkeys(["threat", "sexually_explicit", "profanity", "insult"], 0)
    assert list(relabelled_rows(corpora.get)) == [
        Example("A", "train", {"hate": 1, **absent, "threat": 1, "toxicity": 1}),
        Example("B", "dev", {"hate": 1, **absent}),
    ]


@pytest.mark.usefixtures("load")
def test_the_model_has_one_vote_on_hate_and_none_on_a_test_row(tmp_path):
    given = {"A": "women\tinsult", "B": "other race\t", "C": "\tthreat", "D": "men\t"}
    (tmp_path / "model_labelled" / "hate").mkdir(parents=True)
    (tmp_path / "model_labelled" / "hate" / "ghc.tsv").write_text(
        "id\ttargets\tlabels\n" + "".join(f"{row_id(text)}\t{given[text]}\n" for text in given)
    )
    own = [{"insult": 0}, {"hate": 0}, {}]
    corpus = [Example(text, "train", labels) for text, labels in zip("ABC", own, strict=True)]
    found = rows_relabelled_for_hate({"ghc": [*corpus, Example("D", "test")]}.get)
    names = ("hate", "racism", "sexism", "threat", "insult")
    assert [(*map(row.labels.get, names), row.groups) for row in found] == [
        (1, 0, 1, 0, 0, {"women"}),
        (0.5, 0.5, 0, 0, 0, set()),
        (0, 0, 0, 1, 0, None),
    ]


def test_a_translation_has_its_originals_labels_and_source(load):
    files = {
        "model_written/en/chat.tsv": f"twin_of\t{HEADER}0abc\tk\tinsult\tA\n",
        "model_written/translations/sv.tsv": f"translation_of\ttext\n{row_id('A')}\tB\n",
    }
    [(text, insult, tags)] = load("translations", files, "text insult tags")
    assert (text, insult, tags["original"], tags["twin_of"]) == ("B", 1, "A", "0abc")


def test_the_digest_follows_the_rows_but_not_their_line_endings(load):
    digests = []
    for table in (HEADER + "k\t-\tA\n", HEADER + "k\t-\tA\r\n", HEADER + "k\t-\tB\n"):
        load("model_written", {"model_written/en/chat.tsv": table}, "text")
        digests.append(data_digest(["model_written"]))
    assert digests[0] == digests[1] != digests[2]
    assert data_digest(["ghc", "model_written"]) == digests[2] != data_digest(["ghc"])


def test_a_missing_data_folder_says_how_to_name_one(tmp_path, monkeypatch):
    monkeypatch.setenv("BIASLY_DATA", str(tmp_path))
    with pytest.raises(BiaslyError, match="Set BIASLY_DATA"):
        data_folder()


def test_the_checkouts_own_tables_are_well_formed(monkeypatch):
    monkeypatch.delenv("BIASLY_DATA", raising=False)
    assert load_corpus("model_written")
    assert load_corpus("model_written_multi")
    assert load_corpus("model_written_later")
    assert load_corpus("translations")
    sources = []
    assert not list(relabelled_rows(lambda corpus: sources.append(corpus) or []))
    assert set() < set(sources) <= set(LOADERS) - NEVER_TRAINED_ON
    named = {target for targets, _ in dynahate_labels().values() for target in targets}
    for path in data_folder().glob("model_labelled/hate/*.tsv"):
        assert path.stem in set(LOADERS) - NEVER_TRAINED_ON
        cells = [line.split("\t")[1] for line in path.read_text().splitlines()[1:]]
        named |= {name.strip() for cell in cells for name in cell.split(",")} - {""}
    assert named <= {*TARGET_GROUPS, "other race"}
