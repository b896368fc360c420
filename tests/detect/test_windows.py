from hypothesis import given
from hypothesis import strategies as st

from biasly import Scores, Span, Words
from biasly.detect.spans import merge
from biasly.detect.windows import Packer, Sentence

CAPACITY = 12


def pack(sentences, capacity):
    packer = Packer(capacity)
    return [*packer.add(sentences), *packer.flush()]


def passage(*lengths):
    return tuple(Sentence(at, at + 1, (at,) * length) for at, length in enumerate(lengths))


@given(st.lists(st.integers(1, CAPACITY), max_size=30))
def test_windows_fit_and_leave_no_sentence_out(lengths):
    sentences = passage(*lengths)
    windows = pack(sentences, CAPACITY)
    assert all(0 < sum(len(part.tokens) for part in window) <= CAPACITY for window in windows)
    assert tuple(dict.fromkeys(part for window in windows for part in window)) == sentences
    assert sum(map(len, windows)) <= 2 * len(sentences)


def test_a_short_sentence_at_a_cut_is_read_with_both_its_neighbours():
    first, short, last = passage(8, 3, 8)
    assert pack([first, short, last], CAPACITY) == [(first, short), (short, last)]


def test_overlapping_spans_are_joined_with_their_higher_scores():
    late = Span(30, 40, ("hate",), Scores(hate=0.6))
    first = Span(0, 20, ("sexism", "hate"), Scores(sexism=0.8, hate=0.8))
    second = Span(10, 30, ("hate", "toxicity"), Scores(sexism=0.1, hate=0.9))
    joined = Span(0, 30, ("sexism", "hate", "toxicity"), Scores(sexism=0.8, hate=0.9))
    assert merge([late, second, first]) == (joined, late)


def test_joined_spans_keep_each_word_and_group_once():
    first = Span(0, 20, ("hate",), Scores(), (Words(0, 3), Words(12, 16)), ("women",))
    second = Span(10, 30, ("hate",), Scores(), (Words(12, 19), Words(25, 30)), ("men", "women"))
    (joined,) = merge([first, second])
    assert joined.words == (Words(0, 3), Words(12, 19), Words(25, 30))
    assert joined.groups == ("women", "men")
