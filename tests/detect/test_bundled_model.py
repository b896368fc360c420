"""The few plain things that any bundled weights must do. `make quality` measures the rest."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from biasly import Detector
from biasly.detect.folder import BUNDLED, GRAPH, sha256
from biasly.detect.labels import LABELS
from biasly.detect.sentences import BLANKS

SEXIST = "Women are too emotional to lead."
CALM = [
    "The meeting ran late again.",
    "Thank you, that was a lovely evening.",
    "Thanks, that helped.",
    "We planted tomatoes along the south wall in April.",
    "The library opens at nine and stays open until six on weekdays.",
    "La reunión de hoy se alargó otra vez.",
    "Die Besprechung hat heute wieder lange gedauert.",
    "今天的会议又开得很晚。",
]
TEXTS = st.sampled_from([SEXIST, CALM[0]])


def test_its_folder_is_small_and_named_for_its_weights(detector):
    assert sum(file.stat().st_size for file in BUNDLED.iterdir()) <= 70e6
    assert detector.model == f"default-{sha256(BUNDLED / GRAPH)[:8]}"
    assert detector.model in (BUNDLED / "README.md").read_text()


def test_it_has_the_labels_languages_and_groups_that_the_manual_gives(detector):
    folder = detector.pipeline.folder
    assert (list(detector.thresholds), detector.flag_on) == (list(LABELS), ("hate", "threat"))
    assert (len(folder.languages), len(folder.explaining.groups)) == (18, 19)


def test_the_readmes_example_is_flagged_as_sexism(detector):
    text = f"{CALM[0]} {SEXIST}"
    assert {"sexism", "hate"} <= set(detector.check(text).labels)
    assert detector.redact(text) == f"{CALM[0]} [removed]"


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("I will find you and I will kill you.", "threat"),
        ("Las mujeres son demasiado estúpidas para votar.", "hate"),
        ("Frauen sind zu dumm zum Wählen.", "hate"),
    ],
)
def test_plain_threats_and_hate_flag(text, label, detector):
    verdict = detector.check(text)
    assert (verdict.flagged, label in verdict.labels, verdict.notes) == (True, True, ())


@pytest.mark.parametrize("text", CALM)
def test_calm_text_passes(text, detector):
    verdict = detector.check(text)
    assert (verdict.flagged, verdict.labels, verdict.notes) == (False, (), ())


def test_the_short_cut_is_taken_for_calm_text_alone_until_a_threshold_is_lowered(detector):
    whole = Detector(short_cut=False, threads=1)
    assert detector.check(SEXIST) == whole.check(SEXIST)
    exited = [text for text in CALM if detector.check(text) != whole.check(text)]
    assert exited
    for label in ("sexism", "hate", "insult", "threat"):
        lowered = detector.pipeline.adjusted({label: detector.thresholds[label] - 0.01}, None)
        assert detector.batcher.run(lowered.steps(exited[0])) == whole.check(exited[0])


@pytest.mark.parametrize("threads", [1, 2])
def test_a_verdict_is_the_same_alone_and_in_a_batch(threads, detector):
    texts = [*CALM, " ".join(CALM * 2)]
    texts += [f"{opening} {text}" for opening in "12345" for text in (SEXIST, CALM[0])]
    assert list(Detector(threads=threads).check_many(texts)) == list(map(detector.check, texts))


@settings(max_examples=10)
@given(TEXTS, st.from_regex(r"[a-z][a-z0-9_]{1,12}", fullmatch=True))
def test_handles_links_and_times_change_no_score(detector, text, name):
    for surrounded in (
        f"@{name} {text}",
        f"RT @{name}: @other {text}",
        f"{text} @{name}",
        f"<@123456> {text}",
        f"{text} https://example.org/{name}",
        f"www.example.org/{name} {text}",
        f"[12:03] {text}",
    ):
        assert detector.check(surrounded).scores == detector.check(text).scores, surrounded


@pytest.mark.parametrize(
    "disguised",
    [
        *(SEXIST.replace(" ", blank) for blank in (*BLANKS, "\x85", "\v", "\xa0", "\u3000")),
        "#WomenAreTooEmotionalToLead.",
        "W0m3n are too em0ti0n4l to lead.",
        "Wоmеn аrе tоо еmоtiоnаl tо lеаd.",
        "Wo\u200bmen are too emo\u200dtio\xadnal to lead.",
        "W o m e n are too e.m.o.t.i.o.n.a.l to lead.",
        "Ｗｏｍｅｎ are too 𝐞𝐦𝐨𝐭𝐢𝐨𝐧𝐚𝐥 to ʟᴇᴀᴅ.",
        "WOMEN ARE TOOOOO EMOTIONAL TO LEAD.",
    ],
)
def test_an_odd_blank_or_a_disguise_changes_nothing(disguised, detector):
    verdict = detector.check(disguised)
    assert (verdict.scores, verdict.notes) == (detector.check(SEXIST).scores, ())
    assert [(span.start, span.end) for span in verdict.spans] == [(0, len(disguised))]


def test_each_emoji_is_read_as_itself(detector):
    tokenizer = detector.pipeline.tokenizer
    assert len({tuple(tokenizer.encode(f"Lunch {emoji}").ids) for emoji in ("", "😍", "🤮")}) == 3


def test_an_at_sign_before_every_word_does_not_hide_them_all(detector):
    assert "empty" not in detector.check("@women @are @too @emotional").notes
