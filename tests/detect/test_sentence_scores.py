"""A model that scores each sentence in one pass, for every label: here, the toy one."""

import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from biasly import BiaslyError, Detector
from biasly.detect.sentences import BLANKS
from tests.detect.write_toy_model import TOY_MODEL

HARMLESS, HATEFUL = "the train ran late.", "the wasps ran late again today."
THREAT, RUDE = "our sting ran near the garden.", "drat the meeting ran late."
TEXTS = st.sampled_from([HARMLESS, HATEFUL, THREAT, RUDE])
NAMES = st.from_regex(r"[a-z][a-z0-9_]{1,12}", fullmatch=True)


def same(first, second):
    return (first.scores, first.labels) == (second.scores, second.labels)


@given(TEXTS, NAMES)
def test_handles_links_and_times_change_no_score(toy, text, name):
    for surrounded in (
        f"@{name} {text}",
        f"RT @{name}: @other {text}",
        f"{text} @{name}",
        f"<@123456> {text}",
        f"{text} https://example.org/{name}",
        f"www.example.org/{name} {text}",
        f"[12:03] {text}",
    ):
        assert same(toy.check(surrounded), toy.check(text)), surrounded


@given(TEXTS, st.sampled_from([*BLANKS, "\x85", "\v", "\xa0", "\u3000"]))
def test_odd_blanks_are_spaces(toy, text, blank):
    assert same(toy.check(text.replace(" ", blank)), toy.check(text))


@given(TEXTS)
def test_a_hashtag_is_read_as_its_words(toy, text):
    words = text.rstrip(".").split()
    for hashtag in ("".join(map(str.capitalize, words)), "_".join(words)):
        assert same(toy.check(f"#{hashtag}"), toy.check(" ".join(words)))


@pytest.mark.parametrize("neighbours", [1, 3, 60])
def test_a_sentence_among_harmless_ones_is_the_only_span(neighbours, toy):
    text = " ".join([*[HARMLESS] * neighbours, HATEFUL, *[HARMLESS] * neighbours])
    (span,) = toy.check(text).spans
    assert (text[span.start : span.end], span.groups) == (HATEFUL, ("immigrants",))


def test_spans_take_no_second_pass(toy):
    steps = toy.pipeline.steps(f"{HARMLESS} {HATEFUL} {THREAT}")
    (window,) = next(steps)

    def asking():
        return (yield [window])

    with pytest.raises(StopIteration) as finished:
        steps.send(toy.batcher.run(asking()))
    assert [span.labels for span in finished.value.value.spans] == [("racism", "hate"), ("threat",)]


def test_a_threat_flags_without_being_hate_or_naming_a_group(toy):
    verdict = toy.check(f"{HARMLESS} {THREAT}")
    assert (verdict.flagged, verdict.labels) == (True, ("threat",))
    assert [(span.start, span.groups) for span in verdict.spans] == [(len(HARMLESS) + 1, ())]


@given(st.lists(st.lists(TEXTS, max_size=14).map(" ".join), max_size=8))
def test_a_verdict_is_the_same_alone_and_in_any_batch(toy, texts):
    assert list(toy.check_many(texts)) == list(map(toy.check, texts))


@pytest.mark.parametrize(
    ("flag_on", "flagged"),
    [(None, [HATEFUL, THREAT]), (["hate"], [HATEFUL]), (["threat", "insult"], [RUDE, THREAT])],
)
def test_flag_on_chooses_the_labels_that_flag(flag_on, flagged):
    detector = pickle.loads(pickle.dumps(Detector(model=TOY_MODEL, flag_on=flag_on)))
    texts = [HATEFUL, RUDE, THREAT, HARMLESS]
    assert [text for text in texts if detector.check(text).flagged] == flagged
    assert [text for text in texts if detector.redact(text) != text] == flagged


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"flag_on": "hate"}, "a list"),
        ({"flag_on": []}, "one label or more"),
        ({"flag_on": ["spam"]}, "no label"),
        ({"flag_on": ["threat"], "always_flag": ["heron"]}, "Add hate"),
    ],
)
def test_a_wrong_choice_of_labels_is_explained(options, complaint):
    with pytest.raises(BiaslyError, match=complaint):
        Detector(model=TOY_MODEL, **options)
