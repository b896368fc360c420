import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from biasly import Detector
from tests.detect.test_stored_model import STORED

HARMLESS = {
    "en": "The meeting ran late again.",
    "fr": "Merci beaucoup pour cet article, je le trouve très intéressant.",
    "de": "Die Besprechung hat heute schon wieder viel zu lange gedauert.",
    "es": "La reunión de hoy se alargó otra vez.",
    "ru": "Сегодняшняя встреча снова затянулась.",
    "ar": "تأخر الاجتماع مرة أخرى اليوم.",
    "hi": "आज की बैठक फिर देर तक चली।",
    "ja": "今日は会議が長引きました。",
    "zh": "今天的会议又开得很晚。",
}


@pytest.mark.parametrize(("language", "text"), HARMLESS.items(), ids=HARMLESS)
def test_a_listed_language_is_named_and_gets_no_note(language, text, detector):
    verdict = detector.check(text)
    assert (verdict.language, verdict.notes) == (language, ())


def test_a_passage_is_redacted_between_sentences_that_have_no_spaces():
    listed = Detector(always_flag=["苍鹭"], thresholds={"hate": 1})
    assert listed.redact("今天下雨了。我看见一只苍鹭！明天见。") == "今天下雨了。[removed]明天见。"


def test_another_language_is_noted_and_still_scored(detector):
    verdict = detector.check("Kokous venyi tänään taas aivan liian pitkäksi.")
    assert (verdict.language, verdict.notes) == ("fi", ("unsupported_language",))
    assert verdict.scores.hate is not None


def test_a_model_for_english_alone_notes_every_other_language():
    assert Detector(model=STORED / "model-1").check(HARMLESS["fr"]).notes == ("not_english",)


@pytest.mark.parametrize(
    "text", ["ok", "lol idk tbh", "kinda meh imo", "😀😀", "12345", "Hi @jean"]
)
def test_short_and_casual_text_is_not_called_foreign(text, detector):
    verdict = detector.check(text)
    assert verdict.language in (None, "en")
    assert verdict.notes == ()


@pytest.mark.parametrize(
    ("term", "text", "other"),
    [
        ("苍鹭", "我看见一只苍鹭飞过。", "我看见一只白鹭飞过。"),
        ("बगुला", "वहाँ एक बगुला था।", "वहाँ एक बगुली थी।"),
        ("بلشون", "رأيت بلشون هناك", "رأيت طائرا هناك"),
    ],
)
def test_terms_match_without_spaces_with_marks_and_right_to_left(term, text, other):
    listed = Detector(always_flag=[term])
    assert ["always_flag" in listed.check(one).notes for one in (text, other)] == [True, False]


@pytest.fixture(scope="module")
def flagging_all():
    return Detector(thresholds={"hate": 0})


@settings(max_examples=40)
@given(st.lists(st.sampled_from(list(HARMLESS.values())) | st.text(), max_size=4))
def test_any_mixture_of_scripts_gets_a_verdict_that_fits_its_text(flagging_all, parts):
    text = "".join(parts)
    verdict = flagging_all.check(text)
    assert verdict.language is None or len(verdict.language) == 2
    for span in verdict.spans:
        assert all(span.start <= run.start < run.end <= span.end <= len(text) for run in span.words)
