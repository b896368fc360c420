"""Any implementation of the pipeline, in any language, is held to reference.json."""

import json
from pathlib import Path

import pytest
from tokenizers import Tokenizer

from biasly.detect.folder import TOKENIZER, open_model
from biasly.detect.sentences import split_sentences, without_lone_surrogates
from biasly.detect.windows import tokenise

CASES = json.loads(Path(__file__).with_name("reference.json").read_text())
EACH_CASE = pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
TOLERANCE = 0.03  # processors round differently, and int8 magnifies it


@pytest.fixture(scope="module")
def sentences():
    folder = open_model(None)
    tokenizer = Tokenizer.from_file(str(folder.path / TOKENIZER))
    return lambda text: [
        (start, end, part)
        for start, end in split_sentences(text)
        for part in tokenise(
            without_lone_surrogates(text[start:end]), tokenizer, folder.window.capacity
        )
    ]


@EACH_CASE
def test_sentences_and_tokens_are_exact(case, sentences):
    expected = [(part["start"], part["end"], tuple(part["tokens"])) for part in case["sentences"]]
    assert sentences(case["text"]) == expected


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
