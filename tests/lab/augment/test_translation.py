import re
import shutil
from random import Random

import pytest

from biasly import BiaslyError
from biasly.lab.augment.translation import Translator, word_by_word
from biasly.lab.data.example import Example


def rows(*texts, **fields):
    return [Example(text, "train", {"hate": 0}, **fields) for text in texts]


def test_a_phrase_is_translated_before_its_words_and_unknown_words_stay():
    lexicon = {"can't stand": ["haat"], "stand": ["staan"], "the": [""], "i": ["ik"]}
    found = word_by_word("I can\u2019t stand the rain; stand up!", lexicon, Random(0))
    assert found == "ik haat rain; staan up!"


@pytest.fixture
def translated(monkeypatch, tmp_path):
    monkeypatch.delenv("BIASLY_DATA", raising=False)
    monkeypatch.setenv("BIASLY_CACHE", str(tmp_path))

    def translated(given, language):
        translator = Translator(given, {language: 1})
        return [translator.maybe_translated(row, Random(0)).text for row in given]

    return translated


def test_each_row_gets_its_own_translation_from_apertium_once(require, translated, monkeypatch):
    require(shutil.which("apertium"), "Install apertium-eng-spa.")
    given = rows("The dog", "is\nblack", "[the] house ^$", "My friends sing.", "The zorblat")
    found = translated(given, "es")
    for text, word in zip(found, ["perro", "negro", "casa", "amigos", " zorblat"], strict=True):
        assert word in text.lower()
    monkeypatch.setenv("PATH", "")
    assert translated(given, "es") == found


def test_only_short_english_rows_are_translated(translated):
    others = [*rows("women " * 40), *rows("the women", tags={"language": "de"})]
    assert translated([*others, *rows("women")], "nl") == ["women " * 40, "the women", "vrouwen"]
    with pytest.raises(BiaslyError, match='no column "fi"'):
        translated(rows("women"), "fi")


def test_a_translation_keeps_to_one_script_and_to_its_spacing(translated):
    given = rows("women love children")
    [latin], [devanagari], [chinese] = (translated(given, code) for code in ("hi-Latn", "hi", "zh"))
    assert latin.isascii()
    assert not re.search("[a-z]", devanagari)
    assert re.fullmatch(r"[\u4e00-\u9fff]+", chinese)
