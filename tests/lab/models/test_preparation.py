import pytest
from hypothesis import given
from hypothesis import strategies as st

from biasly.detect.preparation import preparation
from biasly.lab.models.encoders.vocabulary import word_tokenizer


@pytest.mark.parametrize(
    ("step", "text", "prepared"),
    [
        ("biasly", "<p>Café<u+00a0>OPEN&amp;\x07shut!</p> 中", "cafe open shut"),
        ("biasly", "See https://example.com/a or a@example.com", "see <url> or <email>"),
        ("biasly", "Ring 555-123-4567, pay $ 20 b4", "ring <phone> pay <cur> <number> b <digit>"),
        (
            "erased",
            "@sam WOW #BigDay :) <3",
            "<user> <allcaps> wow <hashtag> bigday <smile> <heart>",
        ),
        ("erased", "Don't go, 12/05/2016 http://t.co/x", "do n't go , <number> <url>"),
        ("erased", ":( :p :| I &amp; you", "<sadface> <lolface> <neutralface> i & you"),
        ("bigrams", "a b c", "a b c a▁b b▁c"),
    ],
)
def test_the_papers_cleaning(step, text, prepared):
    assert preparation([step])(text) == prepared


@given(st.text())
def test_every_spelled_word_is_fifteen_tokens(text):
    tokens = word_tokenizer([], spelled=True).encode(preparation(["spelled"])(text)).ids
    assert len(tokens) == 15 * len(text.split())
