import shutil
from random import Random

import pytest

from biasly import BiaslyError
from biasly.lab.augment.translation import translations, word_by_word
from biasly.lab.data.example import Example


def rows(*texts, **fields):
    return [Example(text, "train", {"hate": 0}, **fields) for text in texts]


def test_a_phrase_is_translated_before_its_words_and_unknown_words_stay():
    lexicon = {"can't stand": ["haat"], "stand": ["staan"], "the": [""], "i": ["ik"]}
    found = word_by_word("I can\u2019t stand the rain; stand up!", lexicon, Random(0))
    assert found == "ik haat rain; staan up!"


def test_each_row_gets_its_own_translation_from_apertium(require):
    require(shutil.which("apertium"), "Install apertium-eng-spa.")
    texts = ["The dog", "is\nblack", "[the] house ^$", "My friends sing."]
    found = translations(rows(*texts), {"es": 1}, Random(0))
    assert list(found) == texts
    for text, word in zip(texts, ["perro", "negro", "casa", "amigos"], strict=True):
        assert word in found[text].lower()


def test_only_short_english_rows_about_hate_are_translated(monkeypatch):
    monkeypatch.delenv("BIASLY_DATA", raising=False)
    others = [
        *rows("women " * 40),
        *rows("the women", tags={"language": "de"}),
        *rows("women again", tags={"mood": "calm"}),
        Example("women too", "train", {"toxicity": 0}),
    ]
    assert translations([*others, *rows("women")], {"nl": 1}, Random(0)) == {"women": "vrouwen"}
    with pytest.raises(BiaslyError, match='no column "fi"'):
        translations(rows("women"), {"fi": 1}, Random(0))
