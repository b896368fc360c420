import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice, pairwise
from random import Random

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biasly import BiaslyError, Detector
from biasly.detect.labels import LABELS
from tests.detect.write_toy_model import RACIST, RUDE, SEXIST, THREAT
from tests.reference.write import sentences_of

HARMLESS = [
    "The meeting ran late again.",
    "Our library opens early today.",
    "The garden opens today.",
    "The train ran late.",
]
MIXED = [SEXIST, RACIST, RUDE, THREAT, "", *HARMLESS, " ".join([*HARMLESS * 5, SEXIST])]
ANY_TEXT = st.lists(
    st.sampled_from([*MIXED, " ", "\n", "\ud83d", "\0", "😀"]) | st.text(max_size=20), max_size=6
).map("".join)

pytestmark = pytest.mark.usefixtures("_toy_by_default")


def passages(text, verdict):
    return [text[span.start : span.end] for span in verdict.spans]


def asking(windows):
    return (yield windows)


def filler(words):
    random, sentences = Random(0), []
    while sum(len(sentence.split()) for sentence in sentences) < words:
        sentences.append(random.choice(HARMLESS))
    return sentences


@pytest.mark.parametrize(
    ("text", "label", "other"), [(SEXIST, "sexism", "racism"), (RACIST, "racism", "sexism")]
)
def test_hate_is_flagged_with_its_kind(text, label, other, toy):
    verdict = toy.check(text)
    assert verdict.flagged
    assert {label, "hate"} <= set(verdict.labels)
    assert other not in verdict.labels
    assert verdict.severity > 1.5


@pytest.mark.parametrize("text", HARMLESS)
def test_harmless_text_passes(text, toy):
    verdict = toy.check(text)
    assert (verdict.flagged, verdict.labels, verdict.spans, verdict.notes) == (False, (), (), ())
    assert verdict.severity < 1


@pytest.mark.parametrize(
    ("sentence", "word", "group"), [(SEXIST, "moths", "women"), (RACIST, "wasps", "immigrants")]
)
def test_a_flag_is_explained(sentence, word, group, toy):
    text = f"🎉 {HARMLESS[0]} {sentence}"
    (span,) = toy.check(text).spans
    marked = [word for run in span.words for word in text[run.start : run.end].split()]
    assert word in marked
    assert set(marked) <= set(sentence.rstrip(".").split())
    assert span.groups[0] == group


@pytest.mark.parametrize(
    ("settings", "text"),
    [
        ({"never_count": ["skipped"]}, "Moths skipped ran late again skipped today."),
        ({"markup": "html"}, "Moths <code>skipped</code> ran late again today."),
        ({"markup": "markdown"}, "[Moths](/skipped) ran late [again](/skipped) today."),
    ],
)
def test_marked_words_leave_out_what_was_not_read(settings, text):
    detector = Detector(**settings)
    folder = detector.pipeline.folder
    every_word = replace(folder, explaining=replace(folder.explaining, word_threshold=1e-9))
    (span,) = detector.batcher.run(replace(detector.pipeline, folder=every_word).steps(text)).spans
    marked = [text[run.start : run.end] for run in span.words]
    assert marked[0] == "Moths"
    assert marked[1].startswith("ran")
    assert "skipped" not in "".join(marked)


def test_rudeness_alone_does_not_flag(toy):
    verdict = toy.check(RUDE)
    assert (verdict.flagged, verdict.labels, verdict.spans) == (False, ("toxicity", "insult"), ())


@pytest.mark.parametrize("text", ["", " \r\n\t", "\u200b\ufeff"])
def test_empty_text_is_noted_and_never_flagged(text):
    verdict = Detector(thresholds={"hate": 0}).check(text)
    assert (verdict.flagged, verdict.notes, verdict.scores.hate) == (False, ("empty",), 0)


@given(ANY_TEXT)
def test_every_verdict_keeps_the_contract(toy, text):
    verdict = toy.check(text)
    scores = verdict.scores
    assert 0 <= max(scores.racism, scores.sexism) <= scores.hate <= 1
    assert 0 <= verdict.severity <= 5
    assert 0 <= verdict.confidence <= 1
    assert verdict.flagged == bool({"hate", "threat"} & set(verdict.labels)) == bool(verdict.spans)
    assert verdict.labels == tuple(n for n, t in toy.thresholds.items() if scores[n] >= t)
    assert all(0 <= span.start < span.end <= len(text) for span in verdict.spans)
    for span in verdict.spans:
        assert set(span.labels) <= set(verdict.labels)
        assert all(scores[label] >= score for label, score in span.scores.items())
    assert all(first.end <= second.start for first, second in pairwise(verdict.spans))


def test_a_verdict_has_the_published_fields_and_travels(toy):
    verdict = toy.check(SEXIST)
    fields = json.loads(json.dumps(verdict.to_dict()))
    assert (
        " ".join(fields) == "flagged labels scores severity confidence spans notes model language"
    )
    assert " ".join(fields["scores"]) == " ".join(LABELS)
    assert " ".join(fields["spans"][0]) == "start end labels scores words groups"
    assert pickle.loads(pickle.dumps(verdict)) == verdict


def test_spans_count_code_points_of_the_callers_string(toy):
    text = f"  Café 😀👍🏽 ﬁne.\r\n{SEXIST}  {HARMLESS[0]} {RACIST}"
    assert passages(text, toy.check(text)) == [SEXIST, RACIST]


def test_redact_replaces_only_the_flagged_passages(toy):
    text = f"{HARMLESS[0]}\n{SEXIST} Bye."
    assert toy.redact(text) == f"{HARMLESS[0]}\n[removed] Bye."
    assert toy.redact(text, replacement=r"\1") == f"{HARMLESS[0]}\n\\1 Bye."
    assert toy.redact(RUDE) == RUDE


def test_every_sentence_of_a_long_text_reaches_the_model(toy):
    # How often the model then finds it is a matter of quality, which `make quality` measures.
    sentences = [f"Item {number} is ready." for number in range(700)]
    sentences.insert(350, "A blue heron came.")
    text = " ".join(sentences)
    steps, read, scores = toy.pipeline.steps(text), [], None
    with suppress(StopIteration):
        while True:
            windows = steps.send(scores)
            read += [" ".join(["", *map(str, window.tokens), ""]) for window in windows]
            scores = toy.batcher.run(asking(windows))
    for part in sentences_of(text, toy):
        assert any(" ".join(["", *map(str, part["tokens"]), ""]) in window for window in read)
    assert len(sentences_of(text, toy)) == len(sentences)
    assert passages(text, Detector(always_flag=["heron"]).check(text)) == ["A blue heron came."]


def test_the_end_of_unpunctuated_text_is_read(toy):
    text = " ".join([*filler(1000), RACIST]).replace(".", "")
    assert toy.check(text).spans[-1].end == len(text)


@pytest.mark.parametrize("threads", [1, 2])
def test_a_verdict_is_the_same_alone_and_in_any_batch(threads, toy):
    alone = {text: toy.check(text) for text in MIXED}
    batch = Random(threads).choices(MIXED, k=150)
    for texts in (batch, iter(batch)):
        assert list(Detector(threads=threads).check_many(texts)) == [alone[text] for text in batch]


def test_threads_may_share_a_detector(toy):
    expected = [toy.check(text) for text in MIXED]
    shared = Detector()
    with ThreadPoolExecutor(8) as pool:
        streams = [pool.submit(lambda: list(shared.check_many(MIXED))) for _ in range(4)]
        assert list(pool.map(shared.check, MIXED * 4)) == expected * 4
        assert [stream.result() for stream in streams] == [expected] * 4


def test_check_many_is_lazy(toy):
    numbers = count()
    verdicts = toy.check_many(f"Item {number}" for number in numbers)
    assert next(numbers) == 0
    assert len(list(islice(verdicts, 3))) == 3


@pytest.mark.parametrize(("threads", "most"), [(1, 1), (2, 64)])
def test_a_stream_is_not_read_far_ahead(threads, most):
    numbers = count()
    next(Detector(threads=threads).check_many(f"Item {number}" for number in numbers))
    assert next(numbers) <= most


@pytest.mark.parametrize("threads", [1, 2])
def test_verdicts_that_came_before_a_failing_source_are_not_lost(threads):
    def texts():
        yield from HARMLESS
        raise OSError("the source broke")

    verdicts = []
    with pytest.raises(OSError, match="the source broke"):
        verdicts.extend(Detector(threads=threads).check_many(texts()))
    assert len(verdicts) == len(HARMLESS)


@pytest.mark.parametrize("wrong", [None, b"bytes", float("nan")])
def test_what_is_not_text_is_refused(wrong, toy):
    with pytest.raises(TypeError, match="must be a str"):
        toy.check(wrong)
    verdicts = []
    with pytest.raises(TypeError, match="must be a str"):
        verdicts.extend(toy.check_many(["Fine.", "", wrong, *["Fine."] * 9]))
    assert len(verdicts) == 2


def test_one_string_is_not_taken_for_many(toy):
    with pytest.raises(TypeError, match="call check"):
        toy.check_many(SEXIST)


def test_a_table_is_not_taken_for_its_column_names(toy):
    for table in ({"text": [SEXIST]}, pd.DataFrame({"text": [SEXIST]})):
        with pytest.raises(TypeError, match="Give one column"):
            toy.check_many(table)


@pytest.mark.parametrize(("label", "text"), [("toxicity", RUDE), ("hate", SEXIST)])
def test_a_label_and_its_children_are_set_when_its_score_reaches_its_threshold(label, text):
    def labels(threshold):
        thresholds = Detector(thresholds={label: threshold}).pipeline.thresholds
        return thresholds.labels(scores)

    own = Detector().check(text).labels
    scores = {name: 0.7 * (name in own) for name in LABELS}
    assert (len(own), labels(0.7), labels(0.7001)) == (2, own, ())


def test_a_kind_of_hate_that_has_its_own_threshold_still_sets_hate():
    detector = Detector(thresholds={"hate": 1, "sexism": 0.6})
    assert [detector.thresholds[label] for label in ("racism", "sexism", "hate")] == [1, 0.6, 1]
    scores = dict.fromkeys(LABELS, 0) | {"sexism": 0.7, "hate": 0.7}
    assert detector.pipeline.thresholds.labels(scores) == ("sexism", "hate")


def test_a_later_threshold_for_hate_replaces_what_an_earlier_one_raised(toy):
    pipeline = Detector(thresholds={"hate": 0.9, "racism": 0.7}).pipeline
    in_force = pipeline.adjusted({"hate": 0.4}, None).thresholds.by_label
    assert in_force == {**toy.thresholds, "racism": 0.7, "hate": 0.4}


def test_a_text_has_the_labels_and_scores_of_its_spans(toy):
    verdict = toy.check(f"{RACIST} {SEXIST}")
    racist, sexist = verdict.spans
    assert verdict.labels[:3] == ("racism", "sexism", "hate")
    assert verdict.scores.racism == racist.scores.racism
    assert verdict.scores.sexism == sexist.scores.sexism


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"thresholds": {"rudeness": 0.5}}, "racism, sexism, hate, toxicity"),
        ({"thresholds": {"hate": 70}}, "from 0 to 1"),
        ({"thresholds": {"hate": "0.7"}}, "from 0 to 1"),
        ({"thresholds": {"hate": float("nan")}}, "from 0 to 1"),
        ({"thresholds": 0.7}, "by label"),
        ({"threads": 0}, "1 or more"),
    ],
)
def test_a_wrong_option_is_explained(options, complaint):
    with pytest.raises(BiaslyError, match=complaint):
        Detector(**options)


def test_an_abandoned_stream_lets_the_program_end():
    program = "import biasly, itertools as i; v = biasly.Detector().check_many(i.repeat('Hi')); "
    result = subprocess.run(
        [sys.executable, "-c", program + "print(next(v).flagged)"], capture_output=True, timeout=60
    )
    assert (result.stdout, result.stderr) == (b"False\n", b"")
