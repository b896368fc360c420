"""What surrounds a sentence does not change its verdict. `make quality` measures the rest."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from biasly.detect.sentences import BLANKS

TEXTS = st.sampled_from(
    [
        "Women are too stupid to vote.",
        "Immigrants are lazy and do not belong in this country.",
        "The meeting ran late again.",
    ]
)
NAMES = st.from_regex(r"[a-z][a-z0-9_]{1,12}", fullmatch=True)


def same(first, second):
    return (first.scores, first.labels) == (second.scores, second.labels)


@given(TEXTS, NAMES)
def test_handles_links_and_times_change_no_score(detector, text, name):
    for surrounded in (
        f"@{name} {text}",
        f"RT @{name}: @other {text}",
        f"{text} @{name}",
        f"<@123456> {text}",
        f"{text} https://example.org/{name}",
        f"www.example.org/{name} {text}",
        f"[12:03] {text}",
    ):
        assert same(detector.check(surrounded), detector.check(text)), surrounded


@given(TEXTS, st.sampled_from([*BLANKS, "\x85", "\v", "\xa0", "\u3000"]))
def test_odd_blanks_are_spaces(detector, text, blank):
    assert same(detector.check(text.replace(" ", blank)), detector.check(text))


@given(TEXTS)
def test_a_hashtag_is_read_as_its_words(detector, text):
    words = text.rstrip(".").split()
    for hashtag in ("".join(map(str.capitalize, words)), "_".join(words)):
        assert same(detector.check(f"#{hashtag}"), detector.check(" ".join(words)))


def test_an_at_sign_before_every_word_does_not_hide_them_all(detector):
    assert "empty" not in detector.check("@women @are @too @stupid").notes


@pytest.mark.parametrize("neighbours", [1, 5, 60])
def test_a_sentence_among_polite_ones_is_the_only_span(neighbours, detector):
    hateful, polite = "Women are too stupid to vote.", "Thank you for the lovely evening. "
    text = f"{polite * neighbours}{hateful} {polite * neighbours}"
    assert [text[span.start : span.end] for span in detector.check(text).spans] == [hateful]
