import json
import shutil
from pathlib import Path
from random import Random

import pytest

from benchmarks.chromium import BUILT, trace
from biasly import Detector
from tests.extension.helpers import RACIST, SEXIST, THREAT, TRANSLATED, update_config
from tests.reference.write import sentences_of

CASES = json.loads((Path(__file__).parent.parent / "reference" / "reference.json").read_text())
RELEASED = Path(__file__).parent.parent / "detect" / "stored" / "model-1"
TOLERANCE = 0.03
NO_HATE = dict.fromkeys(("racism", "sexism", "hate"), 1)
MIXED = [f"{RACIST} {SEXIST}", f"{SEXIST} {RACIST}", f"Great news. {SEXIST} See you soon."]
FOREIGN = ["".join(sentences) for sentences in TRANSLATED.values()]
HARMLESS = ["The meeting ran late again.", "Thanks for the report.", "Send the parcel back."]
AWKWARD = [
    *"aAiIsSkK015$@.!?…。\"')*_- \n\r\t\xa0\u2028\u200b\u0301\ud83déΣßİıｗ𝐞🎉❤️🇬中",
    *["Mr.", "Prof.", "w o r d", "http://a.b/c", "sooooo", " the ", "women", "x" * 170],
    *"؟।｡」»“\u2800\x85\u0640жоㅋ한𠮷▁",
    *["@sam ", "12:30 ", "#BigDeal", "نساء", "औरतें", "女人", "ですね", "</s>"],
]


def offsets(spans):
    return [(span["start"], span["end"]) for span in spans]


@pytest.fixture(scope="module")
def traces():
    texts = [*(case["text"] for case in CASES), *MIXED, *FOREIGN, *HARMLESS]
    return dict(zip(texts, trace(texts, BUILT / "model"), strict=True))


@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_the_reference_file(traces, case):
    verdict, expected = traces[case["text"]]["verdict"], case["verdict"]
    assert traces[case["text"]]["sentences"] == case["sentences"]
    assert verdict["scores"] == pytest.approx(expected["scores"], abs=TOLERANCE)
    assert verdict["severity"] == pytest.approx(expected["severity"], abs=5 * TOLERANCE)
    assert offsets(verdict["spans"]) == offsets(expected["spans"])


def test_explanations_are_nearly_pythons(traces):
    """A word whose weight is at the threshold may fall on either side."""

    def explained(cases):
        for number, case in enumerate(cases):
            for span in case["verdict"]["spans"]:
                yield from ((number, group) for group in span["groups"])
                yield from ((number, run[end]) for run in span["words"] for end in run)

    ours, expected = set(explained(traces[case["text"]] for case in CASES)), set(explained(CASES))
    assert len(ours & expected) > 0.8 * len(ours | expected)


def test_other_scripts_get_pythons_spans_and_nearly_its_words(traces, detector):
    def marked(spans):
        runs = [run for span in spans for run in span["words"]]
        return {at for run in runs for at in range(run["start"], run["end"])}

    shared = either = 0
    for text in FOREIGN:
        ours, expected = traces[text]["verdict"]["spans"], detector.check(text).to_dict()["spans"]
        assert offsets(ours) == offsets(expected)
        shared += len(marked(ours) & marked(expected))
        either += len(marked(ours) | marked(expected))
    assert shared > 0.8 * either


def test_a_threat_without_hate_is_a_span_that_names_no_group():
    (traced,) = trace([THREAT], BUILT / "model", **NO_HATE)
    (span,) = traced["verdict"]["spans"]
    assert "threat" in span["labels"]
    assert span["groups"] == []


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


def test_a_released_model_keeps_its_sentence_rule_and_its_spans():
    python = Detector(model=RELEASED)
    texts = [
        "The library opens early. Our wasps ran near the garden! The train ran late.",
        "The train ran late؟ Our moths ran near the library。」 The garden opens.",
        "The train ran late. " * 12 + "The wasps ran late again today.",
    ]
    for text, traced in zip(texts, trace(texts, RELEASED), strict=True):
        verdict = python.check(text).to_dict()
        assert traced["sentences"] == json.loads(json.dumps(sentences_of(text, python)))
        assert offsets(traced["verdict"]["spans"]) == offsets(verdict["spans"]) != []
        assert traced["verdict"]["scores"] == pytest.approx(verdict["scores"], abs=TOLERANCE)


def test_the_rule_for_rereading_comes_from_the_model(tmp_path):
    python = Detector(model=RELEASED, thresholds=NO_HATE)  # so that no span raises the score
    sentence = "garden meeting wasps."  # this toy model takes wasps for hate
    text = "meeting drat. " * 3 + sentence
    diluted, alone = (python.check(one).scores.hate for one in (text, sentence))
    assert alone > diluted + 2 * TOLERANCE
    model = shutil.copytree(RELEASED, tmp_path / "model")
    update_config(model, rereading={"plain": (diluted + alone) / 2, "long_text": len(text) + 1})
    traces = trace([text, f"{text} "], model, **NO_HATE)
    scores = [traced["verdict"]["scores"]["hate"] for traced in traces]
    assert scores == pytest.approx([diluted, alone], abs=TOLERANCE)


def test_any_mix_of_awkward_characters_gives_pythons_sentences_and_tokens(detector):
    random = Random(0)
    texts = ["".join(random.choices(AWKWARD, k=random.randint(1, 40))) for _ in range(150)]
    for text, traced in zip(texts, trace(texts, BUILT / "model"), strict=True):
        assert traced["sentences"] == json.loads(json.dumps(sentences_of(text, detector))), text
