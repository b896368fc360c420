"""Models that score only whole windows, as released folders do."""

import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from biasly import Detector
from biasly.detect.folder import CONFIG
from biasly.detect.rereading import narrow
from biasly.detect.runtime import PassageScores
from biasly.detect.windows import Sentence
from tests.detect.test_stored_model import STORED


def window_of(count):
    return tuple(Sentence(at, at + 1, (at,)) for at in range(count))


def explain(window, is_flagged):
    def flags(passages):
        yield from ()
        return list(map(is_flagged, passages))

    with pytest.raises(StopIteration) as finished:
        next(narrow(window, flags))
    return finished.value.value


def test_each_sentence_that_is_flagged_alone_is_its_own_span():
    window = window_of(4)
    guilty = {window[0], window[2]}
    assert explain(window, lambda part: bool(guilty & set(part))) == [window[:1], window[2:3]]


@given(st.integers(0, 20), st.integers(2, 20), st.integers(0, 20))
def test_sentences_that_are_hateful_only_together_are_one_span(before, needed, after):
    window = window_of(before + needed + after)
    run = window[before : before + needed]
    assert explain(window, lambda part: set(run) <= set(part)) == [run]


@pytest.mark.parametrize(("long_text", "spans"), [(10, ["the wasps."]), (1000, [])])
def test_a_diluted_sentence_is_found_only_in_a_long_text(long_text, spans, tmp_path):
    folder = shutil.copytree(STORED / "model-1", tmp_path / "model")
    config = json.loads((folder / CONFIG).read_text()) | {"rereading": {"long_text": long_text}}
    (folder / CONFIG).write_text(json.dumps(config))
    pipeline, text = Detector(model=folder).pipeline, "our garden. the wasps."
    (hateful,) = list(pipeline.sentences(pipeline.document(text)))[1]

    def scores(window):  # plainly hateful alone, and doubtful beside its neighbour
        hate = 0.9 if window.tokens == hateful.tokens else 0.3
        return [PassageScores(dict.fromkeys(pipeline.folder.heads, 0.0) | {"hate": hate})]

    steps, answers = pipeline.steps(text), None
    with pytest.raises(StopIteration) as finished:  # noqa: PT012
        while True:
            answers = list(map(scores, steps.send(answers)))
    assert [text[span.start : span.end] for span in finished.value.value.spans] == spans
