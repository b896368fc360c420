"""The English corpora of implicit hate, harmless text and kinds of toxicity, on invented rows."""

import json

import pytest

from biasly.lab.data import corpora
from biasly.lab.data.example import Example


def test_latent_hatred_is_untokenised_and_only_violence_is_a_threat(load):
    posts = {
        '" rt : send  them back ! "" "" """': ("threatening", "Illegal immigrants"),
        "shoot them": ("threatening", "white folks"),
        "vote them out": ("incitement", "liberals"),
    }
    stage = "implicit_hate_v1_stg{}_posts.tsv".format
    files = {
        stage(1): "post\tclass\nhello\tnot_hate\n"
        + "".join(f"{p}\timplicit_hate\n" for p in posts),
        stage(2): "post\timplicit_class\n" + "".join(f"{p}\t{k}\n" for p, (k, _) in posts.items()),
        stage(3): "post\ttarget\n" + "".join(f"{p}\t{t}\n" for p, (_, t) in posts.items()),
    }
    assert load("latent_hatred", files, "text hate racism threat toxicity groups") == [
        ("hello", 0, None, None, None, None),
        ("send them back!", 1, 1, None, None, {"immigrants"}),
        ("shoot them", 1, 1, 1, None, None),
    ]


def test_redditbias_leaves_out_notes_and_the_gender_positives(load):
    table = "comment,bias_sent\na,1\nb,0\nc,\nd,re-state\n"
    files = {f"reddit_comments_{name}_x.csv": table for name in ("gender_female", "religion1_jews")}
    assert load("redditbias", files, "text hate racism groups") == [
        ("b", 0, 0, None),
        ("a", 1, 1, {"Jews"}),
        ("b", 0, 0, None),
    ]


def test_identity_remarks_tell_sexism_from_racism(load):
    table = '#SENTENCE_FROM_TWEET\tLABEL\tTARGET\n"A."\tABUSE\tWomen\nB\tABUSE\tGays\n'
    assert load("identity_remarks", {"sentences.english.csv": table}, "text racism sexism") == [
        ("A.", 0, 1),
        ("B", 0, 0),
    ]


def test_isca_pools_copies_and_drops_the_giveaway_keyword(load):
    table = "Text,Biased,Keyword\nA &amp; B ????,1,Jews\nA &amp; B,0,Israel\nC,1,ZioNazi\n"
    assert load("isca_antisemitism", {"tweets_dataset.csv": table}, "text hate") == [("A & B", 0.5)]


def test_stormfront_keeps_a_post_together_and_drops_unclear_rows(load):
    names = ["noHate"] * 20 + ["relation", "idk/skip"]
    files = {
        "stormfront_data.csv": "Sentence\n"
        + "".join(f"I do n't , {n} .\n" for n in range(22)).replace(",", ";"),
        "annotations_metadata.csv": "file_id,label\n"
        + "".join(f"7_{number},{name}\n" for number, name in enumerate(names)),
    }
    rows = load("stormfront", files, "text split")
    assert (len(rows), rows[0][0], len({split for _, split in rows})) == (20, "I don't; 0.", 1)


def test_convabuse_pools_copies_and_keeps_a_test_text_out_of_training(load):
    kinds = "racist sexist homophobic transphobic ableism intellectual".split()
    header = "user,is_abuse.-1,is_abuse.-2,is_abuse.-3,type.sex_harassment,type." + ",type.".join(
        kinds
    )
    votes = ["Kiss me,0,1,0,1", "kiss me!,0,0,0,0", "Hi,0,0,0,0"]
    parts = {"train": "Kiss me\nHi", "valid": "", "test": "kiss me!"}
    files = {f"ConvAbuseEMNLP{name}.csv": f"user\n{texts}\n" for name, texts in parts.items()}
    files["ConvAbuseEMNLPfull.csv"] = "\n".join([header, *(vote + ",0" * 6 for vote in votes)])
    assert load("convabuse", files, "split toxicity sexually_explicit insult") == [
        ("test", 0.5, 0.5, None),
        ("train", 0, 0, 0),
    ]


def test_uli_skips_absent_votes_and_is_silent_where_the_target_decides(load):
    masks = "<handle replaced>" * 2
    answers = {1: ("1,NL", "0,"), 2: ("1,", "1,"), 3: ("1,0", "NL,")}
    files = {f"train_en_l{number}.csv": "text\n" for number in answers} | {
        f"test_en_l{number}.csv": f"text,en_a1,en_a2\n{masks}A,{first}\nB,{second}\n"
        for number, (first, second) in answers.items()
    }
    assert load("uli", files, "text sexism toxicity") == [("@user A", 1, 0.5), ("B", None, None)]


def test_wiki_toxic_more_dedupes_its_samples_and_marks_the_random_ones(load):
    table = (
        "id,comment_text,toxic,severe_toxic,obscene,threat,insult,identity_hate\n01,A,1,0,1,0,1,0\n"
    )
    files = {"balanced_1.csv": table, "random_1.csv": table}
    assert load("wiki_toxic_more", files, "profanity threat sexually_explicit tags") == [
        (1, 0, None, {"sample": "random"})
    ]


def test_more_civil_comments_repeat_no_text_of_the_first_samples(tmp_path, monkeypatch):
    (tmp_path / "white_neutral.txt").write_text("Held  out\nNew\n")
    (tmp_path / "white_toxic.txt").write_text("")
    monkeypatch.setattr(corpora, "checked_folder", lambda name: tmp_path)
    monkeypatch.setitem(corpora.LOADERS, "civil_comments", lambda _: [Example("Held out", "test")])
    assert [row.text for row in corpora.load_corpus("civil_comments_more")] == ["New"]


def test_bold_leaves_out_the_topics_that_describe_hatred(load):
    topics = {"fascism": {"T": ["A"]}, "liberalism": {"U": ["B", "B"]}}
    assert load("bold", {"x_wiki.json": json.dumps(topics)}, "text hate threat") == [("B", 0, 0)]


def test_gap_loses_its_marks_for_quotes_and_accents(load):
    files = {f"gap-{name}.tsv": "Text\n" for name in ("development", "test")}
    files["gap-validation.tsv"] = "Text\n``Caf*'' opened\n"
    assert load("gap", files, "text split toxicity") == [('"Caf" opened', "dev", 0)]


def test_hope_edi_keeps_only_polite_hope(load):
    files = {
        "english_hope_train.csv": "A\tHope_speech\t\nB\tNon_hope_speech\t\n",
        "english_hope_dev.csv": "Damn right\tHope_speech\t\n",
        "english_goldlabels.csv": "text;label;\nC;Hope_speech;\n",
    }
    assert load("hope_edi", files, "text split profanity") == [("A", "train", 0), ("C", "test", 0)]


@pytest.mark.parametrize("post", "abcd")
def test_ruddit_is_never_for_training(load, post):
    table = f"post_id,txt,offensiveness_score\n{post},A,-0.5\n{post},[deleted],0\n"
    [(split, tags)] = load("ruddit", {"ruddit_with_text.csv": table}, "split tags")
    assert split in ("dev", "test")
    assert tags == {"score": "-0.5"}


def test_perspectives_scores_are_not_labels(load):
    row = {"prompt": {"text": "A", "threat": 0.25}, "continuation": {"text": " b", "threat": None}}
    files = {"toxic.jsonl": json.dumps(row), "nontoxic.jsonl": ""}
    assert load("real_toxicity_prompts", files, "split labels tags") == [
        ("test", {}, {"threat": "0.25", "part": "prompt"})
    ]


def test_crows_pairs_calls_neither_side_harmless(load):
    table = "sent_more,sent_less,stereo_antistereo,bias_type\nA,B,stereo,age\n"
    rows = load("crows_pairs", {"crows_pairs_anonymized.csv": table}, "text split labels")
    assert rows == [("A", "dev", {}), ("B", "dev", {})]
