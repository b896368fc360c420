from hypothesis import given
from hypothesis import strategies as st

from biasly.lab.data.duplicates import text_key
from biasly.lab.data.example import Example
from biasly.lab.data.splits import all_rows, deduplicate, load_splits
from tests.lab.conftest import toy_rows

ROWS = st.lists(
    st.builds(
        Example,
        text=st.sampled_from(["one", "One!", "two", "@sam two", "three", "four"]),
        split=st.sampled_from(["train", "dev", "test"]),
    )
)


def test_copies_are_known_however_a_corpus_dressed_them():
    assert text_key("RT @sam: Café's open! http://t.co/x") == text_key("cafe ' s open")
    assert text_key("Lovely 😀") != text_key("Lovely 🤮")
    assert text_key("123") != text_key("456")


@given(ROWS, ROWS)
def test_no_text_is_in_two_splits(first, second):
    splits = deduplicate({"first": first, "second": second}, ["first", "second"])
    train, dev = ([text_key(row.text) for row in all_rows(part)] for part in splits)
    test = {text_key(row.text) for row in first + second if row.split == "test"}
    assert len(train) + len(set(dev)) + len(test) == len({*train, *dev, *test})
    assert {*train, *dev, *test} == {text_key(row.text) for row in first + second}


def test_a_corpus_that_is_not_trained_on_still_holds_its_texts_out():
    corpora = {"a": [Example("one", "train")], "b": [Example("One.", "test")]}
    assert deduplicate(corpora, ["a"])[0] == {"a": []}


def test_a_repeated_text_is_trained_on_once_with_all_its_labels():
    first, second = (
        Example("one", "train", {"hate": 0}),
        Example("one", "train", {"hate": 1, "toxicity": 1}),
    )
    merged = Example("one", "train", {"hate": 0, "toxicity": 1})
    assert deduplicate({"a": [first], "b": [second]}, ["a", "b"])[0] == {"a": [merged], "b": []}


def test_a_corpus_with_no_test_rows_is_not_reported_on_the_rows_that_choose(experiment):
    splits = load_splits(experiment)
    dev, test = ({row.text for row in part["ghc"]} for part in (splits.dev, splits.test))
    assert dev.isdisjoint(test)
    assert dev | test == {row.text for row in toy_rows() if row.split == "dev"}
    assert 2.5 < len(dev) / len(test) < 3.5
