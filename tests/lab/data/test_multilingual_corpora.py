"""The corpora in other languages, on invented rows that hold each corpus's traps."""

import zipfile

import pytest

from biasly.lab.data.duplicates import text_key


@pytest.mark.parametrize(
    "pair",
    [("мой", "мои"), ("कल", "काल"), ("कि", "की"), ("밥", "밤"), ("حب", "خب"), ("かき", "かぎ")],
)
def test_words_that_differ_by_a_mark_are_not_copies(pair):
    assert text_key(pair[0]) != text_key(pair[1])


def test_gahd_never_learns_from_translations_of_dynahate_or_their_twins(load):
    rows = [
        "a,A,1,R2,train,",
        "b,B,0,R4,dev,a",
        "c,C,1,R2,test,",
        "d,D,1,R1,train,",
        "e,E,0,R4,train,d",
    ]
    table = "\n".join(["gahd_id,text,label,round,split,contrastive_gahd_id", *rows])
    assert load("gahd", {"gahd.csv": table}, "text") == [("C",), ("D",), ("E",)]


def test_germeval_restores_line_breaks_and_keeps_quotes(load):
    files = {
        "germeval2018.training.txt": "Z\tOFFENSE\tABUSE\n",
        "germeval2018.test.txt": '"A |LBR| B\tOFFENSE\tINSULT\nC\tOTHER\tOTHER\n',
    }
    assert load("germeval2018", files, "text toxicity insult hate") == [
        ("Z", 1, None, None),
        ('"A\nB', 1, 1, None),
        ("C", 0, 0, 0),
    ]


def test_mlma_drops_mixed_labels_and_needs_a_group_for_hate(load, tmp_path):
    rows = [
        "rt @user A @url,hateful,women",
        "B,hateful,individual",
        "C,normal,jews",
        "D,abusive_normal,jews",
    ]
    with zipfile.ZipFile(tmp_path / "hate_speech_mlma.zip", "w") as archive:
        archive.writestr(
            "hate_speech_mlma/fr_dataset.csv", "\n".join(["tweet,sentiment,group", *rows])
        )
        archive.writestr("hate_speech_mlma/ar_dataset.csv", "tweet\n")
    assert load("mlma", {}, "text toxicity hate sexism groups") == [
        ("A", 1, 1, 1, {"women"}),
        ("B", 1, None, None, None),
        ("C", 0, 0, 0, None),
    ]


def test_told_br_counts_votes(load):
    table = "text,homophobia,obscene,insult,racism,misogyny,xenophobia\nA,0.0,1.0,3.0,0.0,0.0,2.0\n"
    assert load("told_br", {"ToLD-BR.csv": table}, "toxicity racism sexism profanity tags") == [
        (1, 2 / 3, 0, None, {"language": "pt"})
    ]


def test_tupy_does_not_count_political_hate(load):
    table = "text,aggressive,hate,political,xenophobia\nA,1,1,1,0\nB,1,1,0,1\n"
    assert load("tupy", {"tupy_dummy_vote.csv": table}, "toxicity hate racism") == [
        (1, 0, 0),
        (1, 1, 1),
    ]


def test_cold_reads_past_a_byte_order_mark_and_tells_a_person_from_a_group(load):
    files = {
        "train.csv": "\ufefftopic,label,TEXT\ngender,1,甲\n",
        "test.csv": "\ufefftopic,label,fine-grained-label,TEXT\nrace,1,1,乙\nregion,1,2,丙\n",
    }
    assert load("cold", files, "toxicity racism sexism") == [(1, 0, 1), (1, None, None), (1, 1, 0)]


def test_beep_needs_a_bias_for_hate(load):
    header = "comments\tcontain_gender_bias\tbias\thate\n"
    files = {
        "train.tsv": header,
        "dev.tsv": header + "가\tTrue\tgender\thate\n나\tFalse\tnone\thate\n",
    }
    assert load("beep", files, "split toxicity hate sexism") == [
        ("test", 1, 1, 1),
        ("test", 1, 0, 0),
    ]


def test_offenseval_joins_its_test_labels_without_quoting(load):
    files = {
        "offenseval-tr-training-v1.tsv": '1\t"A\tNOT\n2\t@USER @USER B\tOFF\n',
        "offenseval-tr-testset-v1.tsv": "3\tC\n",
        "offenseval-tr-labela-v1.tsv": "3,OFF\n",
    }
    assert load("offenseval2020", files, "text toxicity") == [('"A', 0), ("@user B", 1), ("C", 1)]


def test_poleval_gives_a_retweet_its_source_text(load):
    texts = "@anonymized_account A\r\nRT @anonymized_account A\\nB\r\n"
    files = {f"{name}_text_1.txt": texts for name in ("train", "test")}
    files |= {f"{name}_tags_1.txt": "0\r\n1\r\n" for name in ("train", "test")}
    assert load("poleval2019", files, "text toxicity hate")[2:] == [
        ("@user A", 0, 0),
        ("A\nB", 1, None),
    ]


@pytest.mark.parametrize(
    ("corpus", "name", "content", "language", "labels"),
    [
        ("ftr", "FTR_new_labels.csv", "tweet,label\nA,0", "fr", {"racism": 0}),
        ("pejorativity", "pejorativity.csv", "text,misogyny\nA,1", "it", {"sexism": 1, "hate": 1}),
        (
            "jigsaw_multi",
            "validation.csv",
            "comment_text,lang,toxic\nA,es,1",
            "es",
            {"toxicity": 1},
        ),
        (
            "toxic_subset",
            "subset.csv",
            "text,Toxic,Very Toxic,annotation_num\nA,1,1,4",
            "ja",
            {"toxicity": 0.5},
        ),
        ("ntrex", "newstest2019-ref.zho-CN.txt", "A", "zh", {}),
    ],
)
def test_a_row_has_its_language_and_only_its_corpus_labels(
    load, corpus, name, content, language, labels
):
    [(tags, given)] = load(corpus, {name: content}, "tags labels")
    assert (tags["language"], given) == (language, labels)


def test_tatoeba_pairs_its_translations(load):
    files = {"tatoeba.swe-eng.eng": "Hello", "tatoeba.swe-eng.swe": "Hej"}
    assert load("tatoeba", files, "split hate tags") == [
        ("dev", 0, {"language": language, "pair": "swe-eng 1"}) for language in ("en", "sv")
    ]


def test_multilingual_hatecheck_spells_a_target_one_way(load):
    table = "test_case,label_gold,functionality,target_ident,disagreement_in_case\nA,,f,jews,True"
    [(split, tags)] = load("hatecheck_multi", {"cases_mandarin.csv": table}, "split tags")
    assert (split, tags["language"], tags["target"]) == ("test", "zh", "Jews")
