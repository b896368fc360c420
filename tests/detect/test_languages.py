import pytest
from hypothesis import given
from hypothesis import strategies as st

from biasly import Detector
from tests.detect.write_toy_model import TOY_MODEL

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


@pytest.fixture(scope="module")
def toy():
    return Detector(model=TOY_MODEL)


@pytest.mark.parametrize(("language", "text"), HARMLESS.items(), ids=HARMLESS)
def test_a_model_for_english_alone_names_and_notes_other_languages(language, text, detector):
    verdict = detector.check(text)
    assert (verdict.language, verdict.notes) == (language, ("not_english",) * (language != "en"))


def test_a_multilingual_model_notes_only_the_languages_that_it_lacks(toy):
    assert toy.check(HARMLESS["fr"]).notes == ()
    verdict = toy.check("Kokous venyi tänään taas aivan liian pitkäksi.")
    assert (verdict.language, verdict.notes) == ("fi", ("unsupported_language",))
    assert verdict.scores.hate is not None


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


@given(st.lists(st.sampled_from([*HARMLESS.values(), " wasps "]) | st.text(), max_size=4))
def test_any_mixture_of_scripts_gets_a_verdict_that_fits_its_text(toy, parts):
    text = "".join(parts)
    verdict = toy.check(text)
    assert verdict.language is None or len(verdict.language) == 2
    for span in verdict.spans:
        assert all(span.start <= run.start < run.end <= span.end <= len(text) for run in span.words)
