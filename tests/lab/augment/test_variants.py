import re
from dataclasses import replace
from random import Random

import pytest

from biasly.lab.augment.disguises import RESPELLINGS, respell
from biasly.lab.augment.variants import add_noise, rewrite
from biasly.lab.config.experiment import VariantsConfig
from biasly.lab.data.example import Example
from biasly.lab.data.groups import TARGET_GROUPS

TEXT = "Women came early. The women left late."
ROW = Example(TEXT, "train", {"hate": 0, "racism": 0, "sexism": 0, "toxicity": 0})


def reworded(row, **shares):
    return [rewrite(row, VariantsConfig(**shares), Random(seed)) for seed in range(20)]


def test_a_group_is_swapped_throughout_and_a_harmless_row_stays_so():
    rows = reworded(ROW, swap_group=1)
    assert len({row.text for row in rows}) > 5
    for row in rows:
        group = row.text.partition(" came")[0]
        assert (row.text, row.labels) == (f"{group} came early. The {group} left late.", ROW.labels)


def test_a_swapped_attack_has_the_target_and_the_kind_of_hate_that_it_now_names():
    row = Example("Women came late.", "train", {"hate": 1, "sexism": 1}, groups={"women"})
    found = {
        new.text.removesuffix(" came late."): (new.groups, new.has("racism"), new.has("sexism"))
        for new in (rewrite(row, VariantsConfig(swap_group=1), Random(seed)) for seed in range(900))
    }
    assert found["latinos"] == ({"Hispanic people"}, True, False)
    assert found["black women"] == ({"Black people", "women"}, True, True)
    assert found["lesbians"] == ({"gay people"}, False, False)
    assert found["mormons"] == (set(), True, False)
    assert set().union(*(groups for groups, _, _ in found.values())) == set(TARGET_GROUPS)


@pytest.mark.parametrize("groups", [None, set(), {"men"}, {"women", "Jews"}])
def test_an_attack_that_does_not_name_its_one_target_keeps_only_its_hate(groups):
    row = replace(ROW, labels={"hate": 1, "racism": 0, "sexism": 1}, groups=groups)
    for new in reworded(row, swap_group=1):
        assert (new.labels, new.groups) == ({"hate": 1}, None)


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


def test_surroundings_keep_every_word_in_order():
    texts = {add_noise(TEXT, [], VariantsConfig(surround=1), Random(seed)) for seed in range(300)}
    assert len(texts) > 100
    assert all(re.search(".*".join(re.findall(r"\w+", TEXT)), text, re.I) for text in texts)


def test_an_attack_aimed_at_no_protected_group_is_no_hate_but_stays_an_insult():
    labels = {"hate": 1, "sexism": 1, "insult": 1, "profanity": 0}
    for new in reworded(Example("Women came late.", "train", labels, groups={"women"}), retarget=1):
        assert "omen" not in new.text
        assert (new.has("hate"), new.has("sexism"), new.has("insult")) == (False, False, True)


def test_a_lone_name_replaces_only_a_calm_row_and_is_harmless():
    rude = replace(ROW, labels={**ROW.labels, "toxicity": 1})
    assert {row.text for row in reworded(rude, lone_name=1)} == {TEXT}
    for row in reworded(ROW, lone_name=1):
        assert re.fullmatch(r"[A-Za-z]+[.!?]?", row.text)
        assert (row.has("hate"), row.has("toxicity")) == (False, False)


def test_a_row_in_another_language_keeps_its_words_and_labels():
    row = replace(ROW, tags={"language": "de"})
    assert reworded(row, excerpt=1, drop_words=1) == [row] * 20
