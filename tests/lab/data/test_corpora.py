"""Each loader on a few invented rows, shaped like its corpus and holding that corpus's traps."""

import gzip
import json

import pandas as pd
import pytest

from biasly import BiaslyError
from biasly.lab.data.example import SEVERITIES
from biasly.lab.data.groups import groups_named
from biasly.lab.data.vectors import VectorFile


def test_dynahate_dedupes_samples_and_joins_targets(load):
    sample = "text,label,split\nIt\x19s one\rline,1,test\nTwo,0,train\n"
    files = {
        "rottger/train_10.csv": sample,
        "rottger/train_20.csv": sample,
        "model_labelled/dynahate.tsv": "id\ttargets\tlabels\n",
        "with_targets/db_dev.csv": "text,type,target\n",
        "with_targets/db_test.csv": 'text,type,target\nits one line,animosity,"wom, gay"\n',
    }
    assert load("dynahate", files, "text split hate racism sexism severity") == [
        ("It's one\rline", "test", 1, 0, 1, SEVERITIES["animosity"]),
        ("Two", "train", 0, None, None, None),
    ]


def test_hatemoji_keeps_emoji_and_counts_sexuality_as_hate_alone(load):
    header = "text,label_gold,type,target\n"
    files = {
        "train.csv": header + "One 😀,1,threateninglanguage,\"['mus']\"\n",
        "validation.csv": header + "Two,1,animosity,\"['gay.wom']\"\n",
        "test.csv": header,
    }
    assert load("hatemoji_build", files, "text split racism sexism threat severity") == [
        ("One 😀", "train", 1, 0, 1, SEVERITIES["threatening"]),
        ("Two", "dev", 0, 0, 0, SEVERITIES["animosity"]),
    ]


def test_hatexplain_pools_three_votes(load, tmp_path):
    votes = [("hatespeech", "Refugee"), ("hatespeech", "Islam, Women"), ("normal", "None")]
    rows = [{"post_id": "p", "label": v, "target": t, "post_tokens": "<user> hi"} for v, t in votes]
    pd.DataFrame(rows).assign(annotator_id=[1, 2, 3]).to_csv(tmp_path / "hateXplain.csv.zip")
    (tmp_path / "magpie_rationales_preprocessed.csv").write_text("text,rationale_pos\n")
    in_training = load("hatexplain", {"post_id_divisions.json": '{"train": ["p"]}'}, "votes")
    assert in_training == [(((5, 5), (5, 5), (0, 0)),)]
    files = {"post_id_divisions.json": '{"val": ["p"]}'}
    assert load("hatexplain", files, "text split hate racism sexism tags") == [
        ("@user hi", "dev", 2 / 3, 2 / 3, 1 / 3, {"majority": "hatespeech", "target": "race"})
    ]


@pytest.mark.parametrize(
    ("phrases", "positions"),
    [("saw;the old", {2, 6, 7}), ("a", None), (";saw", None), ("", None), ("shed", None)],
)
def test_hatexplain_rationales_are_moved_to_their_words(load, tmp_path, phrases, positions):
    text, targets = "we saw a wasp a the old shed", ["Women, Arab", "Women", "Islam"]
    rows = {"post_id": "p", "label": "offensive", "target": targets, "post_tokens": text}
    pd.DataFrame(rows).assign(annotator_id=[1, 2, 3]).to_csv(tmp_path / "hateXplain.csv.zip")
    files = {
        "post_id_divisions.json": "{}",
        "magpie_rationales_preprocessed.csv": f"text,rationale_pos\n{text},{phrases}",
    }
    assert load("hatexplain", files, "rationale groups") == [(positions, {"women"})]


def test_a_target_code_can_name_two_groups():
    assert groups_named(["bla.wom", "trav"]) == {"Black people", "women", "Roma"}


def test_edos_is_silent_on_other_hate(load):
    table = "text,label_sexist,label_vector,split\nNA,not sexist,none,dev\nB,sexist,2.3 x,test\n"
    assert load("edos", {"edos_labelled_aggregated.csv": table}, "text sexism hate severity") == [
        ("NA", 0, None, None),
        ("B", 1, 1, SEVERITIES["dehumanization"]),
    ]


def test_sbic_drops_the_unlicensed_tweets(load):
    header = "post,sexYN,dataSource,offensiveYN,targetCategory,targetMinority\n"
    files = {
        "SBIC.v2.agg.dev.csv": header + 'A &amp; B,1,Gab,0.5,"[""gender""]","[""Women""]"\n',
        "SBIC.v2.agg.tst.csv": header + "C,0,t/waseem,1,[],[]\nD,0,Gab,1,[],[]\n",
    }
    expected = [("A & B", 0.5, 0, 0.5, 1), ("D", 0, 0, 0, 0)]
    assert load("sbic", files, "text hate racism sexism sexually_explicit") == expected


def test_cad_tells_hate_from_other_abuse(load):
    labels = {"train": "IdentityDirectedAbuse", "dev": "PersonDirectedAbuse", "test": "Neutral"}
    files = {f"cad_v1_1_{n}.tsv": f"text\tlabels\nA[linebreak]B\t{v}\n" for n, v in labels.items()}
    assert load("cad", files, "text hate toxicity") == [
        ("A\nB", h, t) for h, t in ((1, 1), (0, 1), (0, 0))
    ]


def test_ghc_takes_targets_but_not_splits_from_its_second_set_of_files(load):
    flags = {"Text": "One", "rae": 0, "rel": 1, "nat": 0, "gen": 0}
    files = {
        "ghc_train.tsv": "text\thd\tcv\tvo\nOne\t0\t1\t0\n",
        "ghc_test.tsv": "text\thd\tcv\tvo\nTwo\t0\t0\t1\n",
        "with_targets/dev.jsonl": "",
        "with_targets/test.jsonl": json.dumps(flags),
    }
    assert load("ghc", files, "split hate racism toxicity severity") == [
        ("train", 1, 1, 1, SEVERITIES["threatening"]),
        ("test", 0, None, 1, None),
    ]


def test_civil_comments_holds_out_its_validation_sample_from_the_others(load):
    post = {"comment_text": "Three", "toxicity": 1, "identity_any": 1}
    files = {
        "civil_comments_validation_subsample.csv": "text,toxicity_score\nOne more,0.5\n",
        "benchmark_sample_4900.csv": "text,toxicity,identity_attack,obscene,sexual_explicit,insult,"
        "threat,severe_toxicity\nOne  more,0,0,0,0,0,0,0\nTwo,0.9,0,0.1,0,0.8,0,0\n",
        "train_sample_majority.json": json.dumps({"examples": [post]}),
        "train_sample_minority.json": '{"examples": []}',
        "by_identity/women_neutral.txt": "Four\x85five\n",
    }
    rows = load("civil_comments", files, "text toxicity hate insult profanity split")
    assert [row[:5] for row in rows] == [
        ("One more", 1, None, None, None),
        ("Two", 1, 0, 0.8, 0.1),
        ("Three", 1, None, None, None),
        ("Four\x85five", 0, None, 0, None),
    ]
    assert rows[0][5] == "test"


def test_toxic_spans_holds_out_its_test_texts_and_needs_a_majority_for_a_label(load):
    files = {
        "comments.csv": "comment_id,comment_text\n1,One\n2,Two\n",
        "annotations.csv": "annotation,comment_id\na,1\nb,1\nc,1\nd,2\n",
        "spans.csv": "annotation,type\na,Insult\nb,Insult\nc,Threat\nc,Threat\n",
        "tsd_trial.csv": "text\n",
        "tsd_test.csv": "text\nTwo\n",
    }
    assert load("toxic_spans", files, "text split insult threat") == [
        ("One", "train", 1, None),
        ("Two", "test", None, 0),
    ]


def test_a_class_that_is_broader_than_threats_needs_a_violent_word(load):
    rows = "Shoot them\t0\t1\t0\nDeport them\t0\t1\t0\nDie\t0\t0\t1\nKill time\t0\t0\t0\n"
    files = {"ghc_train.tsv": "text\thd\tcv\tvo\n" + rows, "ghc_test.tsv": "text\n"}
    files |= {"with_targets/dev.jsonl": "", "with_targets/test.jsonl": ""}
    assert load("ghc", files, "threat") == [(1,), (None,), (None,), (0,)]
    rows = "Slap her,sexist,1.2,dev\nShun her,sexist,1.2,dev\nA,sexist,1.1,dev\nB,sexist,2.1,dev\n"
    files = {"edos_labelled_aggregated.csv": "text,label_sexist,label_vector,split\n" + rows}
    assert load("edos", files, "threat") == [(1,), (None,), (1,), (0,)]


def test_davidson_never_teaches_toxicity(load):
    files = {"labeled_data.csv": "tweet,count,hate_speech\nA &amp; B,4,1\n"}
    assert load("davidson", files, "text hate toxicity") == [("A & B", 0.25, None)]


def test_guest_groups_labels_into_posts(load):
    table = "entry_id,body,level_1,split\n1,A,Misogynistic,test\n1,A,Nonmisogynistic,test\n"
    assert load("guest_misogyny", {"final_labels.csv": table}, "text sexism") == [("A", 0.5)]


def test_goemotions_calls_only_calm_rows_harmless(load):
    files = {
        "train.tsv": "Nice\t13,20\tx\n",
        "dev.tsv": "Ugh\t3,27\ty\n",
        "test.tsv": "Hi\t27\tz\n",
    }
    assert load("goemotions", files, "text hate") == [("Nice", 0), ("Ugh", None), ("Hi", 0)]


def test_wikitext_is_untokenised_without_its_headings(load):
    article = ' = Title = \n\n A well @-@ known " hit " ( 1 @,@ 200 ) , Ann \'s . \n'
    files = {"valid.txt": "", "test.txt": article}
    assert load("wikitext", files, "text") == [('A well-known "hit" (1,200), Ann\'s.',)]


def test_even_lines_of_the_dialect_pairs_are_for_evaluation(load):
    files = {"aave_samples.txt": "a\nb", "sae_samples.txt": "c\nd"}
    assert [text for text, split in load("aave_pairs", files, "text split") if split == "test"] == [
        "b",
        "d",
    ]


def test_waseem_drops_broken_rows(load):
    files = {"twitter_parsed_dataset.csv": "Text,Annotation\nA,sexism\nB,\n"}
    assert load("waseem_hovy", files, "text hate racism sexism") == [("A", 1, 0, 1)]


def test_mhs_keeps_its_published_split(load):
    names = ("train_20692.csv", "dev_500.csv", "test_2000.csv")
    files = dict.fromkeys(names, "text,label\nA,1\n")
    assert load("mhs", files, "split hate") == [("train", 1), ("dev", 1), ("test", 1)]


def test_wiki_toxic_reads_parquet(load, tmp_path):
    row = {"comment_text": "A", "toxic": 1, "identity_hate": 0, "threat": 1}
    row |= {"severe_toxic": 0, "obscene": 0, "insult": 0}
    pd.DataFrame([row]).to_parquet(tmp_path / "validation.parquet")
    assert load("wiki_toxic", {}, "text toxicity hate threat") == [("A", 1, 0, 1)]


def test_evaluation_corpora_are_all_test(load):
    cases = "case_id,test_case,label_gold,functionality,target_ident\n1,A ,non-hateful,f,t\n"
    assert load("hatecheck", {"test_suite_cases.csv": cases}, "text split hate") == [
        ("A", "test", 0)
    ]
    lines = {"fox-news-comments.json": '{"text": "A", "label": 1}\n'}
    assert load("fox_news_comments", lines, "text split hate") == [("A", "test", 1)]


@pytest.mark.parametrize("top", [b"", b"4 2\n", b"\xef\xbb\xbf"])
def test_vectors_keep_words_that_look_like_something_else(top, tmp_path):
    path = tmp_path / "v.txt.gz"
    path.write_bytes(gzip.compress(top + b'null 1 2\r\n" 3 4 \n\n. . 7 8\n007 5 6\n'))
    found = {word: list(vector) for word, vector in VectorFile(str(path)).read(3, {"007"}).items()}
    assert found == {"null": [1, 2], '"': [3, 4], ". .": [7, 8], "007": [5, 6]}


def test_missing_named_vectors_are_a_clear_error(tmp_path, monkeypatch):
    monkeypatch.setattr("biasly.lab.data.vectors.checked_folder", lambda _: tmp_path)
    with pytest.raises(BiaslyError, match=r"spacy_lg.* is missing"):
        VectorFile("spacy_lg")


@pytest.mark.parametrize("line", ["b 1", "b 1 x", "b 1 nan"])
def test_a_bad_vector_is_named_by_its_line(line, tmp_path):
    (tmp_path / "v.txt").write_text(f"a 1 2\n{line}\n")
    with pytest.raises(BiaslyError, match="line 2"):
        VectorFile(str(tmp_path / "v.txt")).read(5)
