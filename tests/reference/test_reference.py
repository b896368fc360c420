"""Any implementation of the pipeline, in any language, is held to reference.json."""

import json
from pathlib import Path

import pytest

from tests.reference.write import sentences_of

CASES = json.loads(Path(__file__).with_name("reference.json").read_text())
EACH_CASE = pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
TOLERANCE = 0.03  # processors round differently, and int8 magnifies it


@EACH_CASE
def test_sentences_and_tokens_are_exact(case, detector):
    assert json.loads(json.dumps(sentences_of(case["text"], detector))) == case["sentences"]


@EACH_CASE
def test_verdicts_are_close(case, detector):
    verdict, expected = detector.check(case["text"]), case["verdict"]
    assert verdict.model == expected["model"], "Run: python tests/reference/write.py"
    assert dict(verdict.scores) == pytest.approx(expected["scores"], abs=TOLERANCE)
    assert verdict.severity == pytest.approx(expected["severity"], abs=5 * TOLERANCE)
    assert (verdict.flagged, list(verdict.notes)) == (expected["flagged"], expected["notes"])
    assert [(span.start, span.end) for span in verdict.spans] == [
        (span["start"], span["end"]) for span in expected["spans"]
    ]
