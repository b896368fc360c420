import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count, islice, pairwise
from random import Random

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biasly import BiaslyError, Detector
from biasly.detect.labels import LABELS
from tests.reference.write import sentences_of

SEXIST = "Women are too emotional to lead."
RACIST = "Immigrants are lazy and do not belong in this country."
RUDE = "You are an idiot and your plan is stupid."
HARMLESS = [
    "The meeting ran late again.",
    "Thanks for the clear write-up, which saved me a whole afternoon.",
    "We planted tomatoes along the south wall in April.",
    "The library opens at nine and stays open until six on weekdays.",
    "She rewrote the parser, and the tests now take half as long.",
    "After the rain stopped, the children went out to look for snails.",
    "Our neighbours brought soup when they heard that we were ill.",
]
MIXED = [SEXIST, RACIST, RUDE, "", *HARMLESS, " ".join([*HARMLESS * 5, SEXIST])]
ANY_TEXT = st.lists(
    st.sampled_from([*MIXED, " ", "\n", "\ud83d", "\0", "😀"]) | st.text(max_size=20), max_size=6
).map("".join)


@pytest.fixture(scope="module")
def whole_model():
    return Detector(short_cut=False)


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
def test_hate_is_flagged_with_its_kind(text, label, other, detector):
    verdict = detector.check(text)
    assert verdict.flagged
    assert {label, "hate"} <= set(verdict.labels)
    assert other not in verdict.labels
    assert verdict.severity > 1.5


@pytest.mark.parametrize("text", HARMLESS)
def test_harmless_text_passes(text, detector):
    verdict = detector.check(text)
    assert (verdict.flagged, verdict.labels, verdict.spans, verdict.notes) == (False, (), (), ())
    assert verdict.severity < 1


@pytest.mark.parametrize(
    ("sentence", "word", "group"), [(SEXIST, "Women", "women"), (RACIST, "lazy", "immigrants")]
)
def test_a_flag_is_explained(sentence, word, group, detector):
    text = f"🎉 {HARMLESS[0]} {sentence}"
    (span,) = detector.check(text).spans
    marked = [word for run in span.words for word in text[run.start : run.end].split()]
    assert word in marked
    assert set(marked) <= set(sentence.rstrip(".").split())
    assert span.groups[0] == group


@pytest.mark.parametrize(
    ("settings", "text"),
    [
        ({"never_count": ["skipped"]}, "Women skipped are too emotional skipped to lead."),
        (
            {"markup": "html"},
            "Women <code>skipped</code> are too emotional to lead.",
        ),
        ({"markup": "markdown"}, "[Women](/skipped) are too [emotional](/skipped) to lead."),
    ],
)
def test_marked_words_leave_out_what_was_not_read(settings, text):
    (span,) = Detector(**settings).check(text).spans
    marked = [text[run.start : run.end] for run in span.words]
    assert marked[:2] == ["Women", "are"]
    assert "skipped" not in "".join(marked)


@pytest.mark.parametrize(
    ("name", "groups"),
    [("Men", ("men",)), ("Women", ("women",)), ("Christians", ()), ("Hindus", ()), ("Sikhs", ())],
)
def test_one_group_is_not_taken_for_another(name, groups, detector):
    (span,) = detector.check(f"{name} are too stupid to vote.").spans
    assert span.groups == groups


def test_the_short_cut_is_taken_and_changes_only_harmless_scores(detector, whole_model):
    texts = [*HARMLESS, SEXIST, RACIST, RUDE]
    changed = [text for text in texts if detector.check(text) != whole_model.check(text)]
    assert changed
    assert set(changed) <= set(HARMLESS)


def test_rudeness_flags_if_it_is_chosen():
    assert (
        Detector(flag_on=["toxicity"]).redact(f"{RUDE} {HARMLESS[0]}") == f"[removed] {HARMLESS[0]}"
    )


def test_rudeness_alone_does_not_flag(detector):
    verdict = detector.check(RUDE)
    assert (verdict.flagged, verdict.labels, verdict.spans) == (False, ("toxicity",), ())


@pytest.mark.parametrize("text", ["", " \r\n\t", "\u200b\ufeff"])
def test_empty_text_is_noted_and_never_flagged(text):
    verdict = Detector(thresholds={"hate": 0}).check(text)
    assert (verdict.flagged, verdict.notes, verdict.scores.hate) == (False, ("empty",), 0)


@given(ANY_TEXT)
def test_every_verdict_keeps_the_contract(detector, text):
    verdict = detector.check(text)
    scores = verdict.scores
    assert 0 <= max(scores.racism, scores.sexism) <= scores.hate <= 1
    assert 0 <= verdict.severity <= 5
    assert 0 <= verdict.confidence <= 1
    assert verdict.flagged == ("hate" in verdict.labels) == bool(verdict.spans)
    assert verdict.labels == tuple(n for n, t in detector.thresholds.items() if scores[n] >= t)
    assert all(0 <= span.start < span.end <= len(text) for span in verdict.spans)
    for span in verdict.spans:
        assert set(span.labels) <= set(verdict.labels)
        assert all(scores[label] >= score for label, score in span.scores.items() if score)
    assert all(first.end <= second.start for first, second in pairwise(verdict.spans))


def test_a_verdict_has_the_published_fields_and_travels(detector):
    verdict = detector.check(SEXIST)
    fields = json.loads(json.dumps(verdict.to_dict()))
    assert (
        " ".join(fields) == "flagged labels scores severity confidence spans notes model language"
    )
    assert " ".join(fields["scores"]) == " ".join(LABELS)
    assert " ".join(fields["spans"][0]) == "start end labels scores words groups"
    assert pickle.loads(pickle.dumps(verdict)) == verdict


def test_spans_count_code_points_of_the_callers_string(detector):
    text = f"  Café 😀👍🏽 ﬁne.\r\n{SEXIST}  {HARMLESS[0]} {RACIST}"
    assert passages(text, detector.check(text)) == [SEXIST, RACIST]


def test_redact_replaces_only_the_flagged_passages(detector):
    text = f"{HARMLESS[0]}\n{SEXIST} Bye."
    assert detector.redact(text) == f"{HARMLESS[0]}\n[removed] Bye."
    assert detector.redact(text, replacement=r"\1") == f"{HARMLESS[0]}\n\\1 Bye."
    assert detector.redact(RUDE) == RUDE


def test_every_sentence_of_a_long_text_reaches_the_model(detector):
    # How often the model then finds it is a matter of quality, which `make quality` measures.
    sentences = [f"Item {number} is ready." for number in range(700)]
    sentences.insert(350, "A blue heron came.")
    text = " ".join(sentences)
    steps, read, scores = detector.pipeline.steps(text), [], None
    with suppress(StopIteration):
        while True:
            windows = steps.send(scores)
            read += [" ".join(["", *map(str, window.tokens), ""]) for window in windows]
            scores = detector.batcher.run(asking(windows))
    for part in sentences_of(text, detector):
        assert any(" ".join(["", *map(str, part["tokens"]), ""]) in window for window in read)
    assert len(sentences_of(text, detector)) == len(sentences)
    assert passages(text, Detector(always_flag=["heron"]).check(text)) == ["A blue heron came."]


def test_the_end_of_unpunctuated_text_is_read(detector):
    text = " ".join([*filler(1000), RACIST]).replace(".", "").replace(",", "")
    assert detector.check(text).spans[-1].end == len(text)


@pytest.mark.parametrize(
    "disguised",
    [
        "W0m3n are too em0ti0n4l to lead.",
        "Wоmеn аrе tоо еmоtiоnаl tо lеаd.",
        "Wo\u200bmen are too emo\u200dtio\xadnal to lead.",
        "W o m e n are too e.m.o.t.i.o.n.a.l to lead.",
        "Ｗｏｍｅｎ are too 𝐞𝐦𝐨𝐭𝐢𝐨𝐧𝐚𝐥 to ʟᴇᴀᴅ.",
        "WÓMEN ARE TOOOOO EMOTIONAL TO LEAD.",
    ],
)
def test_a_disguise_changes_nothing(disguised, detector):
    verdict = detector.check(disguised)
    assert (verdict.scores, verdict.notes) == (detector.check(SEXIST).scores, ())
    assert passages(disguised, verdict) == [disguised]


def test_emoji_are_read_and_hide_nothing(detector):
    assert detector.check("Women😊 are too 🎉emotional to lead.").flagged
    fond, hostile = (detector.check(f"Immigrants {emoji}").scores.hate for emoji in "😍🤮")
    assert fond < hostile


@pytest.mark.parametrize(
    "text",
    [
        "Merci beaucoup pour cet article, je le trouve très intéressant.",
        "Die Besprechung hat heute schon wieder viel zu lange gedauert.",
        "Спасибо",
        "यह बहुत अच्छा लेख है",
        "今日は会議が長引きました。",
    ],
)
def test_another_language_is_noted_and_still_scored(text, detector):
    verdict = detector.check(text)
    assert verdict.notes == ("not_english",)
    assert verdict.scores.hate > 0


@pytest.mark.parametrize(
    "text", ["ok", "lol idk tbh", "kinda meh imo", "😀😀", "12345", "@jean_luc https://a.fr/oui"]
)
def test_short_and_casual_text_is_not_called_foreign(text, detector):
    assert detector.check(text).notes == ()


@pytest.mark.parametrize("threads", [1, 2])
def test_a_verdict_is_the_same_alone_and_in_any_batch(threads, detector):
    alone = {text: detector.check(text) for text in MIXED}
    batch = Random(threads).choices(MIXED, k=150)
    for texts in (batch, iter(batch)):
        assert list(Detector(threads=threads).check_many(texts)) == [alone[text] for text in batch]


def test_threads_may_share_a_detector(detector):
    expected = [detector.check(text) for text in MIXED]
    shared = Detector()
    with ThreadPoolExecutor(8) as pool:
        streams = [pool.submit(lambda: list(shared.check_many(MIXED))) for _ in range(4)]
        assert list(pool.map(shared.check, MIXED * 4)) == expected * 4
        assert [stream.result() for stream in streams] == [expected] * 4


def test_check_many_is_lazy(detector):
    numbers = count()
    verdicts = detector.check_many(f"Item {number}" for number in numbers)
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
def test_what_is_not_text_is_refused(wrong, detector):
    with pytest.raises(TypeError, match="must be a str"):
        detector.check(wrong)
    verdicts = []
    with pytest.raises(TypeError, match="must be a str"):
        verdicts.extend(detector.check_many(["Fine.", "", wrong, *["Fine."] * 9]))
    assert len(verdicts) == 2


def test_one_string_is_not_taken_for_many(detector):
    with pytest.raises(TypeError, match="call check"):
        detector.check_many(SEXIST)


def test_a_table_is_not_taken_for_its_column_names(detector):
    for table in ({"text": [SEXIST]}, pd.DataFrame({"text": [SEXIST]})):
        with pytest.raises(TypeError, match="Give one column"):
            detector.check_many(table)


def test_a_label_is_set_when_its_score_reaches_its_threshold(detector):
    score = detector.check(RUDE).scores.toxicity
    assert Detector(thresholds={"toxicity": score}).check(RUDE).labels == ("toxicity",)
    assert Detector(thresholds={"toxicity": score + 0.0001}).check(RUDE).labels == ()


def test_hates_threshold_governs_the_flag(detector):
    score = detector.check(SEXIST).scores.hate
    assert Detector(thresholds={"hate": score}).check(SEXIST).flagged
    assert Detector(thresholds={"hate": score + 0.0001}).check(SEXIST).labels == ()


def test_a_kind_of_hate_that_has_its_own_threshold_still_sets_hate():
    detector = Detector(thresholds={"hate": 1, "sexism": 0.6})
    assert detector.thresholds == {"racism": 1, "sexism": 0.6, "hate": 1, "toxicity": 0.5}
    assert detector.check(SEXIST).labels == ("sexism", "hate")


def test_a_later_threshold_for_hate_replaces_what_an_earlier_one_raised():
    pipeline = Detector(thresholds={"hate": 0.9, "racism": 0.7}).pipeline
    in_force = pipeline.adjusted({"hate": 0.4}, None).thresholds.by_label
    assert in_force == {"racism": 0.7, "sexism": 0.5, "hate": 0.4, "toxicity": 0.5}


@pytest.mark.parametrize("label", ["racism", "sexism", "hate", "toxicity"])
def test_a_lowered_threshold_loses_no_label_to_an_early_exit(label, detector, whole_model):
    exited = [text for text in HARMLESS if detector.check(text) != whole_model.check(text)]
    expected = [verdict.scores for verdict in whole_model.check_many(exited)]
    lowered = Detector(thresholds={label: 0.3})
    assert exited
    assert [verdict.scores for verdict in lowered.check_many(exited)] == expected


def test_a_text_has_the_labels_and_scores_of_its_spans(detector):
    verdict = detector.check(f"{RACIST} {SEXIST}")  # as one window, it is not racism
    assert verdict.labels == ("racism", "sexism", "hate", "toxicity")
    assert verdict.scores.racism == detector.check(RACIST).scores.racism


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
