import json
import shutil
from pathlib import Path
from random import Random

import pytest

from benchmarks.chromium import BUILT, trace
from biasly import Detector
from tests.extension.helpers import RACIST, SEXIST, update_config
from tests.reference.write import sentences_of

CASES = json.loads((Path(__file__).parent.parent / "reference" / "reference.json").read_text())
TOLERANCE = 0.03
MIXED = [f"{RACIST} {SEXIST}", f"{SEXIST} {RACIST}", f"Great news. {SEXIST} See you soon."]
HARMLESS = ["The meeting ran late again.", "Thanks for the report.", "Send the parcel back."]
AWKWARD = [
    *"aAiIsSkK015$@.!?…。\"')*_- \n\r\t\xa0\u2028\u200b\u0301\ud83déΣßİıｗ𝐞🎉❤️🇬中",
    *["Mr.", "Prof.", "w o r d", "http://a.b/c", "sooooo", " the ", "women", "x" * 170],
]


@pytest.fixture(scope="module")
def traces():
    texts = [*(case["text"] for case in CASES), *MIXED, *HARMLESS]
    return dict(zip(texts, trace(texts, BUILT / "model"), strict=True))


@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_the_reference_file(traces, case):
    verdict, expected = traces[case["text"]]["verdict"], case["verdict"]
    assert traces[case["text"]]["sentences"] == case["sentences"]
    assert verdict["scores"] == pytest.approx(expected["scores"], abs=TOLERANCE)
    assert verdict["severity"] == pytest.approx(expected["severity"], abs=5 * TOLERANCE)
    assert [(span["start"], span["end"]) for span in verdict["spans"]] == [
        (span["start"], span["end"]) for span in expected["spans"]
    ]


def test_explanations_are_nearly_pythons(traces):
    """A word whose weight is at the threshold may fall on either side."""

    def explained(cases):
        for number, case in enumerate(cases):
            for span in case["verdict"]["spans"]:
                yield from ((number, group) for group in span["groups"])
                yield from ((number, run[end]) for run in span["words"] for end in run)

    ours, expected = set(explained(traces[case["text"]] for case in CASES)), set(explained(CASES))
    assert len(ours & expected) > 0.8 * len(ours | expected)


@pytest.mark.parametrize("text", MIXED)
def test_a_verdict_has_every_label_of_its_spans_and_no_lower_score(traces, detector, text):
    verdict = traces[text]["verdict"]
    assert verdict["spans"]
    for span, expected in zip(verdict["spans"], detector.check(text).spans, strict=True):
        assert set(span["labels"]) <= set(verdict["labels"])
        assert all(
            verdict["scores"][label] >= expected.scores[label] - TOLERANCE
            for label in detector.thresholds
        )


def test_only_a_lowered_threshold_closes_the_early_exits(traces, detector):
    without_exits = Detector(short_cut=False)

    def took_exits(traces):
        def distance_from(python):
            return sum(
                abs(traced["verdict"]["scores"]["hate"] - python.check(text).scores.hate)
                for text, traced in zip(HARMLESS, traces, strict=True)
            )

        return distance_from(detector) < distance_from(without_exits)

    assert took_exits([traces[text] for text in HARMLESS])
    lowered = detector.thresholds["sexism"] - 0.01
    assert not took_exits(trace(HARMLESS, BUILT / "model", sexism=lowered))


def test_the_rule_for_rereading_comes_from_the_model(tmp_path):
    never = dict.fromkeys(("racism", "sexism", "hate"), 1)  # so that no span raises the score
    python = Detector(thresholds=never)
    with_neighbours = [case["text"] for case in CASES if SEXIST in case["text"]]
    diluted, text = min((python.check(text).scores.hate, text) for text in with_neighbours)
    alone = python.check(SEXIST).scores.hate
    assert alone > diluted + 2 * TOLERANCE
    model = shutil.copytree(BUILT / "model", tmp_path / "model")
    update_config(model, rereading={"plain": (diluted + alone) / 2, "long_text": len(text) + 1})
    traces = trace([text, f"{text} "], model, **never)
    scores = [traced["verdict"]["scores"]["hate"] for traced in traces]
    assert scores == pytest.approx([diluted, alone], abs=TOLERANCE)


def test_any_mix_of_awkward_characters_gives_pythons_sentences_and_tokens(detector):
    random = Random(0)
    texts = ["".join(random.choices(AWKWARD, k=random.randint(1, 40))) for _ in range(150)]
    for text, traced in zip(texts, trace(texts, BUILT / "model"), strict=True):
        assert traced["sentences"] == json.loads(json.dumps(sentences_of(text, detector))), text
