import json
import shutil
from pathlib import Path
from random import Random

import pytest

from benchmarks.chromium import BUILT, trace
from biasly import Detector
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
    *MIXED,
]
AWKWARD = [
    *"aAiIsSkK015$@.!?…。\"')*_- \n\r\t\xa0\u2028\u200b\u0301\ud83déΣßİıｗ𝐞🎉❤️🇬中",
    *["Mr.", "Prof.", "w o r d", "http://a.b/c", "sooooo", " the ", "women", "x" * 170],
    *"؟।｡」»“\u2800\x85\u0640жоㅋ한𠮷▁",
    *["@sam ", "12:30 ", "#BigDeal", "نساء", "औरतें", "女人", "ですね", "</s>"],
    *["WeGoHome", "aLtErNaTe", "Ab", "McCoy"],
]


def offsets(spans):
    return [(span["start"], span["end"]) for span in spans]


@pytest.fixture(scope="module")
def traces():
    texts = [case["text"] for case in CASES]
    return dict(zip(texts, trace(texts, BUILT / "model"), strict=True))


def shifted_verdict(detector, text, shift):
    """Python's verdict with every threshold moved. Lowering them closes the early exits."""
    thresholds = {label: at + shift for label, at in detector.thresholds.items()}
    return detector.batcher.run(detector.pipeline.adjusted(thresholds, None).steps(text)).to_dict()


@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_the_reference_file(traces, detector, case):
    text, verdict = case["text"], traces[case["text"]]["verdict"]
    assert traces[text]["sentences"] == case["sentences"]
    # Harmless text may take an early exit in one runtime alone, so low scores can differ.
    for label, threshold in detector.thresholds.items():
        expected = pytest.approx(max(case["verdict"]["scores"][label], threshold), abs=TOLERANCE)
        assert max(verdict["scores"][label], threshold) == expected, label
    # A sentence at a threshold may fall on either side.
    fewest, most = (shifted_verdict(detector, text, by)["spans"] for by in (TOLERANCE, -TOLERANCE))
    assert {*offsets(fewest)} <= {*offsets(verdict["spans"])} <= {*offsets(most)}


def test_a_lowered_threshold_closes_the_early_exits_and_gives_pythons_scores(traces, detector):
    texts = [text for text in traces if len(text) < 70]
    lowered = detector.thresholds["sexism"] - 0.01
    closed = [traced["verdict"] for traced in trace(texts, BUILT / "model", sexism=lowered)]
    for text, verdict in zip(texts, closed, strict=True):
        expected = shifted_verdict(detector, text, -0.01)
        assert verdict["scores"] == pytest.approx(expected["scores"], abs=TOLERANCE), text
        assert verdict["severity"] == pytest.approx(expected["severity"], abs=5 * TOLERANCE), text
    assert [one["scores"] for one in closed] != [traces[t]["verdict"]["scores"] for t in texts]


def test_explanations_are_nearly_pythons(traces):
    """A word or a group at its threshold may be in one runtime's answer alone."""

    def marked(span):
        return {at for run in span["words"] for at in range(run["start"], run["end"])}

    def agree(ours, theirs):
        groups = {*ours["groups"]}, {*theirs["groups"]}
        words = marked(ours), marked(theirs)
        return all(words) and all(a <= b or b <= a for a, b in (words, groups))

    agreements = [
        agree(ours, theirs)
        for case in CASES
        for ours in traces[case["text"]]["verdict"]["spans"]
        for theirs in case["verdict"]["spans"]
        if ours["start"] == theirs["start"]
    ]
    assert sum(agreements) > 0.8 * len(agreements)


@pytest.fixture(scope="module")
def toy_traces():
    return dict(zip(TOY_TEXTS, trace(TOY_TEXTS, TOY_MODEL), strict=True))


@pytest.mark.parametrize("text", TOY_TEXTS, ids=range(len(TOY_TEXTS)))
def test_the_toy_model_gives_pythons_verdict(toy_traces, toy, text):
    verdict, expected = toy_traces[text]["verdict"], toy.check(text).to_dict()
    assert toy_traces[text]["sentences"] == json.loads(json.dumps(sentences_of(text, toy)))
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


@pytest.mark.parametrize("fixture", ["detector", "toy"])
def test_any_mix_of_awkward_characters_gives_pythons_sentences_and_tokens(request, fixture):
    python, random = request.getfixturevalue(fixture), Random(0)
    model = TOY_MODEL if fixture == "toy" else BUILT / "model"
    texts = ["".join(random.choices(AWKWARD, k=random.randint(1, 40))) for _ in range(500)]
    for text, traced in zip(texts, trace(texts, model, scored=False), strict=True):
        assert traced["sentences"] == json.loads(json.dumps(sentences_of(text, python))), text
