import pytest
from hypothesis import given
from hypothesis import strategies as st

from biasly.lab.config.loading import load_experiment
from biasly.lab.data.duplicates import row_id, text_key
from biasly.lab.data.example import Example
from biasly.lab.data.splits import all_rows, at_most, deduplicate, load_splits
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


@pytest.mark.parametrize(
    ("split", "counts"), [("train", [1, 0]), ("dev", [0, 1]), ("test", [0, 0])]
)
def test_a_twin_follows_its_source(split, counts):
    source = "Wasps ruin everything."
    twin = Example("Wasps ruin nothing.", "train", tags={"twin_of": row_id(source)})
    # A copy of the source among the training rows must not bring the twin back.
    corpora = {"public": [Example(source, split), Example(source, "train")], "twins": [twin]}
    assert [len(part["twins"]) for part in deduplicate(corpora, ["twins"])] == counts


def test_max_characters_leaves_out_long_training_rows_alone(experiment_file, experiment):
    whole = load_splits(experiment)
    short = load_splits(load_experiment(experiment_file, {"corpora.ghc.max_characters": 40}))
    assert short.train["ghc"] == [row for row in whole.train["ghc"] if len(row.text) <= 40]
    assert 0 < len(short.train["ghc"]) < len(whole.train["ghc"])
    assert (short.dev, short.test) == (whole.dev, whole.test)


def test_a_sample_is_the_same_each_time_and_spares_a_small_corpus():
    corpora = {"large": list(range(100)), "small": [2, 1]}
    sample = at_most(corpora, 10)
    assert (len(set(sample["large"])), sample["small"]) == (10, [2, 1])
    assert (at_most(corpora, 10), at_most(corpora, None)) == (sample, corpora)


def test_a_corpus_with_no_test_rows_is_not_reported_on_the_rows_that_choose(experiment):
    splits = load_splits(experiment)
    dev, test = ({row.text for row in part["ghc"]} for part in (splits.dev, splits.test))
    assert dev.isdisjoint(test)
    assert dev | test == {row.text for row in toy_rows() if row.split == "dev"}
    assert 2.5 < len(dev) / len(test) < 3.5
