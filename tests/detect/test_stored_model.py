"""A model folder of format 1, written by `biasly lab export` at commit 6b9a9f6. Never rewrite it.

It is a tiny BERT with explanations and an early exit, trained on the lab's toy corpus, in which
"wasps" is racist, "moths" is sexist and "drat" is toxic. The verdicts are that commit's too.
"""

import json
from pathlib import Path

import pytest

from biasly import Detector

STORED = Path(__file__).parent / "stored"
CASES = json.loads((STORED / "model-1-verdicts.json").read_bytes())


def assert_same(found, expected):
    if isinstance(expected, dict):  # a later release may add fields
        for key, value in expected.items():
            assert_same(found[key], value)
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair)
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, abs=0.03)  # processors round int8 differently
    else:
        assert found == expected


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["text"] or "empty")
def test_a_released_folder_gives_the_verdicts_that_it_gave(case):
    verdict = Detector(model=STORED / "model-1").check(case["text"])
    assert_same(verdict.to_dict(), case["verdict"])


def test_a_released_folder_keeps_its_thresholds_and_its_early_exit():
    quick, whole = (Detector(model=STORED / "model-1", short_cut=on) for on in (True, False))
    assert quick.thresholds == dict.fromkeys(["racism", "sexism", "hate", "toxicity"], 0.5)
    harmless = CASES[0]["text"]
    assert quick.check(harmless).scores != whole.check(harmless).scores


def test_the_labels_that_a_released_folder_lacks_are_none_and_never_flag():
    detector = Detector(model=STORED / "model-1")
    assert (detector.check("the wasps").scores.threat, detector.flag_on) == (None, ("hate",))
