from itertools import count, islice, repeat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from biasly.scan import scorer
from biasly.scan.serialisation import deserialise, serialise
from tests.detect.write_toy_model import SEXIST

pytestmark = pytest.mark.usefixtures("_toy_by_default")


def run(texts, remembered):
    """Stands a text's capitals in for its verdict. Gives the verdicts, and what was scored."""
    asked = []

    def score_each(stream):
        while batch := list(islice(stream, 4)):
            asked.extend(filter(None, batch))
            yield from map(str.upper, batch)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scorer, "CACHE_SIZE", remembered)
        return [verdict for _, verdict in scorer.score_deduplicated(score_each, texts)], asked


@given(st.lists(st.sampled_from(["a", "b", "c", "d", "", "\ud83d"])), st.integers(1, 6))
def test_each_text_gets_its_own_verdict_however_little_is_remembered(texts, remembered):
    assert run(texts, remembered)[0] == [text.upper() for text in texts]


def test_a_repeat_is_scored_again_only_once_it_is_forgotten():
    assert run("abaabcaab", 3)[1] == list("abc")
    assert run("abaabcaab", 1)[1] == list("ababcab")


@pytest.mark.parametrize("text_of", [lambda n: f"Row {n}", lambda n: "Hello"])
def test_texts_are_read_only_a_little_ahead_of_their_verdicts(text_of):
    numbers = count()
    verdicts = scorer.Scorer(threads=2).score(map(text_of, islice(numbers, 100_000)))
    next(verdicts)
    verdicts.close()
    assert next(numbers) < 2000


def test_verdicts_survive_serialisation(toy):
    texts = ["", f"Fine. {SEXIST}", *repeat("Merci beaucoup, mes amis.", 2)]
    verdicts = list(toy.check_many(texts))
    assert deserialise(serialise(verdicts)) == verdicts
