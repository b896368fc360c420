from random import Random
from string import ascii_lowercase

import pytest
from tokenizers import Tokenizer, models, normalizers

from biasly import BiaslyError
from biasly.detect.sentences import BLANKS
from biasly.lab.augment.disguises import respell
from biasly.lab.models.normaliser import with_normaliser

SPECIAL = ["<s>", "<pad>", "</s>", "<unk>"]


def original(kind, lowercase=True):
    if kind == "Unigram":
        pieces = [*SPECIAL, "▁", *ascii_lowercase]
        tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], 3))
    else:
        pieces = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", *ascii_lowercase]
        pieces += [f"##{letter}" for letter in ascii_lowercase]
        tokenizer = Tokenizer(models.WordPiece({piece: at for at, piece in enumerate(pieces)}))
        tokenizer.normalizer = normalizers.BertNormalizer(lowercase=lowercase)
    tokenizer.add_special_tokens(pieces[:4])
    return tokenizer


@pytest.fixture(scope="module", params=["Unigram", "WordPiece"])
def tokenizer(request):
    return with_normaliser(original(request.param))


def read(tokenizer, text):
    return " ".join(tokenizer.normalizer.normalize_str(text).split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        # Handles, where they open or close a sentence
        ("RT @sam: @kim_2 the train", "the train"),
        ("<@U024BE7LH> the train", "the train"),
        ("u/sam the train", "the train"),
        ("the train @sam!", "the train!"),
        ("@sam", ""),
        # Links and times
        ("see https://example.com/a?b=1 or www.example.com now", "see or now"),
        ("[12:30] the train", "the train"),
        ("3/4/2024, 9:05 PM - the train", "the train"),
        # Hashtags
        ("#TrainsRunLate again", "trains run late again"),
        ("#UKTrains #late_again", "uk trains late again"),
        # Disguises
        ("the tr\u0430in is l\u03bfst", "the train is lost"),
        ("\u1d1b\u0280\u1d00\u026a\u0274 \uff4c\uff41\uff54\uff45", "train late"),
        ("tr\u200bain\u00ad", "train"),
        ("the t r a i n is l.a.t.e", "the train is late"),
        ("tr4in l@te sooooo", "train late soo"),
    ],
)
def test_it_reads_what_was_meant(text, expected, tokenizer):
    assert read(tokenizer, text) == expected


@pytest.mark.parametrize(
    "text",
    [
        *("the 1st of 1,000 cases", "covid19 in 2013", "am i a fan", "$45 or 30%"),
        *("ask @sam today", "it leaves at 12:30 today", "we are #1", "snake_case"),
    ],
)
def test_it_leaves_ordinary_text_alone(text, tokenizer):
    assert read(tokenizer, text) == text


def test_an_at_sign_before_every_word_hides_none(tokenizer):
    assert "@the @train @is" in read(tokenizer, "@the @train @is @late")


@pytest.mark.parametrize("blank", BLANKS)
def test_a_blank_parts_words_as_a_space_does(blank, tokenizer):
    assert read(tokenizer, f"the{blank}train") == "the train"


@pytest.mark.parametrize(
    "text",
    [
        "Поезд скоро, а сахар у соседа.",  # some of its words have only look-alike letters
        "Я купил новый iPhone и SMSочку",
        "Zażółć gęślą jaźń, a w środę idę z nią",
        "ट्रेन आज फिर देर से आई।",
        "Η γάτα κοιμάται",
        "電車がまた遅れた。",
        "기차가 또 늦었다",
    ],
)
def test_other_languages_are_only_lowered(text):
    assert read(with_normaliser(original("Unigram")), text) == text.lower()


@pytest.mark.parametrize("kind", ["look-alikes", "zero-width", "spacing"])
def test_it_undoes_a_respelling(kind, tokenizer):
    text = "Meetings are overlong and everyone is tired"
    for seed in range(20):
        assert read(tokenizer, respell(text, kind, 1, Random(seed))) == text.lower()


@pytest.mark.parametrize("typed", ["</s>", "</S>", "<s>", "<pad>", "[SEP]", "[CLS]", "[PAD]"])
def test_a_typed_special_token_is_only_text(typed, tokenizer):
    assert {0, 1, 2}.isdisjoint(tokenizer.encode(f"one {typed} two{typed}").ids)


def test_an_emoji_is_a_token_of_its_own(tokenizer):
    tokens = [token.strip("▁") for token in tokenizer.encode("a🎉🎉b").tokens]
    assert list(filter(None, tokens)) == ["a", "🎉", "🎉", "b"]


def test_a_cased_word_piece_tokenizer_is_refused():
    with pytest.raises(BiaslyError, match="Set it to false"):
        with_normaliser(original("WordPiece", lowercase=False))
