from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from biasly.detect.sentences import MAX_SENTENCE, PIECE, SPACES, split_sentences

AWKWARD = st.lists(
    st.sampled_from([*SPACES, *'.!?…。")', "Dr", "e.g.", "word", "x" * 170, "😀", "\ud83d"]),
    max_size=60,
).map("".join)


def sentences(text):
    return [text[start:end] for start, end in split_sentences(text)]


@pytest.mark.parametrize(
    "expected",
    [
        ["It rained.", "We stayed in!", "Did you?"],
        ['She said "no."', "Then she left."],
        ["Dr. Lee and Mrs. Okoye met J. Smith in the U.S. last May."],
        ["It costs 3.50 at example.com today."],
        ["Well...", "maybe not?!"],
        ["I don't.", "You do."],
        ["Es ist spät.", "Viva la nación.", "À bientôt."],
    ],
)
def test_sentences_end_where_a_reader_ends_them(expected):
    assert sentences(" ".join(expected)) == expected


def test_a_line_break_ends_a_sentence():
    assert sentences("  one\r\n\r\ntwo\u2028three ") == ["one", "two", "three"]


def test_unpunctuated_text_is_cut_between_words():
    pieces = sentences("meeting " * 200)
    assert max(map(len, pieces)) <= PIECE
    assert " ".join(pieces).split() == ["meeting"] * 200


@given(AWKWARD)
def test_only_space_falls_between_sentences(text):
    found = list(split_sentences(text))
    assert all(0 < end - start <= MAX_SENTENCE for start, end in found)
    for (_, end), (start, _) in pairwise([(0, 0), *found, (len(text), 0)]):
        assert end <= start
        assert not text[end:start].strip(SPACES)


@pytest.mark.parametrize(
    ("gap", "expected"),
    [
        ("", ["他说：「下雨了。」", "真的吗？！", "对"]),
        (" ", ["هل أمطرت؟", "نعم."]),
        (" ", ["बारिश हुई।", "हाँ।"]),
        (" ", ["Er sagte: „Nein.“", "Dann ging er."]),
    ],
)
def test_sentences_end_at_other_languages_marks(gap, expected):
    assert sentences(gap.join(expected)) == expected


def test_a_released_model_keeps_its_own_rule():
    assert list(split_sentences("बारिश हुई। हाँ।", "punctuation-1")) == [(0, 15)]
