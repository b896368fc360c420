import re
from dataclasses import replace
from random import Random

import pytest
from tokenizers import Tokenizer

from biasly.detect.folder import BUNDLED, TOKENIZER
from biasly.lab.augment.disguises import RESPELLINGS, respell
from biasly.lab.augment.variants import add_noise, retargeted, rewrite
from biasly.lab.config.experiment import VariantsConfig
from biasly.lab.data.example import Example
from biasly.lab.data.groups import TARGET_GROUPS
from biasly.lab.models.normaliser import with_normaliser

TEXT = "Women came early. The women left late."
ROW = Example(TEXT, "train", {"hate": 0, "racism": 0, "sexism": 0, "toxicity": 0})


@pytest.fixture(scope="module")
def tokenizer():
    return with_normaliser(Tokenizer.from_file(str(BUNDLED / TOKENIZER)))


def reworded(row, **shares):
    return [rewrite(row, VariantsConfig(**shares), Random(seed)) for seed in range(20)]


def test_a_group_is_swapped_throughout_and_its_target_forgotten():
    rows = reworded(ROW, swap_group=1)
    assert len({row.text for row in rows}) > 5
    for row in rows:
        group = row.text.partition(" came")[0]
        assert row.text == f"{group} came early. The {group} left late."
        assert (row.labels.get("hate"), row.labels.get("racism"), row.labels.get("sexism")) == (
            0,
            None,
            None,
        )


def test_a_retargeted_row_has_the_group_that_it_now_names():
    row = replace(ROW, text="Women came after the men.", groups=frozenset({"women"}))
    rows = [retargeted(row, Random(seed)) for seed in range(500)]
    groups = {row.text.removesuffix(" came after the men."): row.groups for row in rows}
    assert groups["latinos"] == {"Hispanic people"}
    assert groups["black women"] == {"Black people", "women"}
    assert groups["mormons"] == set()
    assert set().union(*groups.values()) == set(TARGET_GROUPS)


@pytest.mark.parametrize("groups", [None, set(), {"men"}, {"women", "Jews"}])
def test_a_row_that_does_not_name_its_one_target_is_not_retargeted(groups):
    assert retargeted(replace(ROW, groups=groups), Random(0)) is None


def test_a_calm_row_names_a_group_in_passing_and_stays_harmless():
    rows = reworded(replace(ROW, text="My neighbours met her aunt."), name_group=1)
    assert len({row.text for row in rows}) > 5
    for row in rows:
        assert re.fullmatch(r"My \w+ neighbours met her aunt\.", row.text)
        assert (row.labels.get("hate"), row.labels.get("racism"), row.labels.get("sexism")) == (
            0,
            0,
            0,
        )


@pytest.mark.parametrize(
    "change",
    [
        {"labels": {"hate": 0, "toxicity": 1}},
        {"labels": {"toxicity": 0}},
        {"labels": {**ROW.labels, "spam": 1}},
        {"text": "Ask your friends, or those people."},
    ],
)
def test_no_group_is_named_where_the_row_might_become_hateful(change):
    row = replace(replace(ROW, text="My neighbours are loud."), **change)
    assert {one.text for one in reworded(row, name_group=1)} == {row.text}


@pytest.mark.parametrize("variant", ["excerpt", "drop_words"])
def test_a_shortened_row_loses_its_labels(variant):
    rows = reworded(ROW, **{variant: 1})
    assert any(len(row.text) < len(TEXT) for row in rows)
    assert {row.labels.get("hate") for row in rows} == {None}


def test_masks_are_filled():
    rows = reworded(Example("[NAME] is [RELIGION].", "train"))
    assert not any("[" in row.text for row in rows)


def test_a_buried_row_stays_whole():
    buried = add_noise(TEXT, ["It rained."], VariantsConfig(bury=1), Random(0))
    assert TEXT in buried
    assert buried.count("It rained.") > 1


@pytest.mark.parametrize("kind", RESPELLINGS)
def test_each_respelling_changes_the_text(kind):
    assert respell(TEXT, kind, 1, Random(0)) != TEXT == respell(TEXT, kind, 0, Random(0))


@pytest.mark.parametrize("kind", ["look-alikes", "zero-width", "spacing"])
def test_the_tokenizer_undoes_a_respelling(kind, tokenizer):
    text = "Meetings are overlong and everyone is tired"
    for seed in range(20):
        assert tokenizer.encode(respell(text, kind, 1, Random(seed))).ids == (
            tokenizer.encode(text).ids
        )


@pytest.mark.parametrize(
    "text", ["the 1st of 1,000 cases", "covid19 in 2013", "ask @sam", "am i a fan", "$45 or 30%"]
)
def test_the_tokenizer_leaves_ordinary_text_alone(text, tokenizer):
    assert tokenizer.normalizer.normalize_str(text) == text


def test_typed_special_tokens_are_only_text(tokenizer):
    assert "[SEP]" not in tokenizer.encode("one [SEP] two", add_special_tokens=False).tokens
