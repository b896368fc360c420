import json
from pathlib import Path
from random import Random

import pytest

from benchmarks.chromium import BUILT, trace
from tests.reference.write import sentences_of

CASES = json.loads((Path(__file__).parent.parent / "reference" / "reference.json").read_text())
TOLERANCE = 0.03
AWKWARD = [
    *"aAiIsSkK015$@.!?…。\"')*_- \n\r\t\xa0\u2028\u200b\u0301\ud83déΣßİıｗ𝐞🎉❤️🇬中",
    *["Mr.", "Prof.", "w o r d", "http://a.b/c", "sooooo", " the ", "women", "x" * 170],
]


@pytest.fixture(scope="module")
def traces():
    return trace([case["text"] for case in CASES], BUILT / "model")


@pytest.mark.parametrize("number", range(len(CASES)))
def test_the_reference_file(traces, number):
    verdict, expected = traces[number]["verdict"], CASES[number]["verdict"]
    assert traces[number]["sentences"] == CASES[number]["sentences"]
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

    ours, expected = set(explained(traces)), set(explained(CASES))
    assert len(ours & expected) > 0.8 * len(ours | expected)


def test_any_mix_of_awkward_characters_gives_pythons_sentences_and_tokens(detector):
    random = Random(0)
    texts = ["".join(random.choices(AWKWARD, k=random.randint(1, 40))) for _ in range(150)]
    for text, traced in zip(texts, trace(texts, BUILT / "model"), strict=True):
        assert traced["sentences"] == json.loads(json.dumps(sentences_of(text, detector))), text
