import json
import shutil
from pathlib import Path
from random import Random

import pytest

from benchmarks.chromium import BUILT, trace
from biasly import Detector
from biasly.detect.labels import LABELS
from tests.detect.write_toy_model import CUES, TOY_MODEL
from tests.extension.helpers import OTHER_SCRIPTS, RACIST, SEXIST, toy_sentence, update_config
from tests.reference.write import sentences_of

CASES = json.loads((Path(__file__).parent.parent / "reference" / "reference.json").read_text())
RELEASED = Path(__file__).parent.parent / "detect" / "stored" / "model-1"
TOLERANCE = 0.03
NO_HATE = dict.fromkeys(("racism", "sexism", "hate"), 1)
MIXED = [f"{RACIST} {SEXIST}", f"{SEXIST} {RACIST}", f"Great news. {SEXIST} See you soon."]
TOY_TEXTS = [
    *(f"The train ran late. {toy_sentence(cue)} The garden opens early." for cue in CUES),
    *map("".join, OTHER_SCRIPTS.values()),
    f"{toy_sentence('wasps')} {toy_sentence('sting')} {toy_sentence('moths')}",
    "The train ran late again today. " * 20 + toy_sentence("wasps"),
    "our train ran late " * 18 + toy_sentence("moths"),
    "The library opens early today.",
]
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
    texts = [*(case["text"] for case in CASES), *MIXED, *HARMLESS]
    return dict(zip(texts, trace(texts, BUILT / "model"), strict=True))


@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_the_reference_file(traces, case):
    verdict, expected = traces[case["text"]]["verdict"], case["verdict"]
    assert traces[case["text"]]["sentences"] == case["sentences"]
    scores = dict.fromkeys(LABELS) | expected["scores"]
    assert verdict["scores"] == pytest.approx(scores, abs=TOLERANCE)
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


@pytest.fixture(scope="module")
def toy_traces():
    return dict(zip(TOY_TEXTS, trace(TOY_TEXTS, TOY_MODEL), strict=True))


@pytest.mark.parametrize("text", TOY_TEXTS, ids=range(len(TOY_TEXTS)))
def test_a_format_2_model_gives_pythons_verdict(toy_traces, text):
    python = Detector(model=TOY_MODEL)
    verdict, expected = toy_traces[text]["verdict"], python.check(text).to_dict()
    assert toy_traces[text]["sentences"] == json.loads(json.dumps(sentences_of(text, python)))
    assert verdict["labels"] == expected["labels"]
    assert verdict["scores"] == pytest.approx(expected["scores"], abs=TOLERANCE)
    assert verdict["severity"] == pytest.approx(expected["severity"], abs=5 * TOLERANCE)
    assert offsets(verdict["spans"]) == offsets(expected["spans"])
    for ours, span in zip(verdict["spans"], expected["spans"], strict=True):
        assert (ours["labels"], ours["groups"]) == (span["labels"], span["groups"])
        assert offsets(ours["words"]) == offsets(span["words"])


def test_a_threat_without_hate_is_a_span_that_names_no_group():
    (traced,) = trace([toy_sentence("wasps sting")], TOY_MODEL, racism=1.1, hate=1.1)
    (span,) = traced["verdict"]["spans"]
    assert (span["labels"], span["groups"]) == (["threat"], [])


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


@pytest.mark.parametrize("model", [BUILT / "model", TOY_MODEL], ids=["bundled", "toy"])
def test_any_mix_of_awkward_characters_gives_pythons_sentences_and_tokens(model):
    python, random = Detector(model=model), Random(0)
    texts = ["".join(random.choices(AWKWARD, k=random.randint(1, 40))) for _ in range(150)]
    for text, traced in zip(texts, trace(texts, model), strict=True):
        assert traced["sentences"] == json.loads(json.dumps(sentences_of(text, python))), text
