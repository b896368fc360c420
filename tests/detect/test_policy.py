import pytest

from biasly import BiaslyError, Detector
from tests.detect.write_toy_model import SEXIST, TOY_MODEL

TERMS_ALONE = {"hate": 1, "threat": 1}  # the model's own scores stay below these


@pytest.fixture(scope="module")
def listed():
    terms = ["Blue Heron", "gosling", "42", "🦆", "https://geese.example", "don't quack", "#honk"]
    return Detector(always_flag=terms, never_count=["Gosling Road"], thresholds=TERMS_ALONE)


@pytest.mark.parametrize(
    "sentence",
    [
        "I saw a blue heron.",
        "I saw a BLUE-HERON!",
        "The gosling's feet are wet.",
        "A g0sl1ng swam by.",
        "A g o s l i n g swam by.",
        "A gоs\u200bling swam by.",
        "Room 42 is free.",
        "Look🦆here.",
        "See https://geese.example/today now.",
        "Don’t quack.",
        "Off we go #Honk!",
    ],
)
def test_a_listed_term_flags_its_sentence(sentence, listed):
    text = f"It rained. {sentence} We went home."
    verdict = listed.check(text)
    assert [text[span.start : span.end] for span in verdict.spans] == [sentence]
    assert (verdict.scores.hate, verdict.scores.toxicity) == (1, 1)
    assert (verdict.flagged, verdict.notes) == (True, ("always_flag",))


@pytest.mark.parametrize(
    "text",
    [
        "Two goslings swam by.",
        "The sky is blue. Heron season is near.",
        "Room 420 is free.",
        "See https://other.example now.",
        "Cars honk.",
    ],
)
def test_only_a_whole_term_counts(text, listed):
    verdict = listed.check(text)
    assert (verdict.flagged, verdict.notes) == (False, ())


def test_a_term_is_found_across_a_line_break_and_far_into_a_text(listed):
    assert listed.check("I saw a blue\nheron").flagged
    for padding in range(100, 140):
        assert listed.check("a " * 2 + "so " * padding + "blue heron " + "so " * 30).flagged


def test_a_term_that_never_counts_wins_over_one_that_always_flags(listed):
    verdict = listed.check("We live on gosling road.")
    assert (verdict.flagged, verdict.notes) == (False, ("never_count",))
    assert listed.check("A gosling crossed Gosling Road.").flagged


def test_a_term_that_never_counts_is_unread_but_hides_nothing_else(toy):
    title = Detector(model=TOY_MODEL, never_count=["the moths ran late again today"])
    assert not title.check(f"Her satire is called {SEXIST}").flagged
    verdict = Detector(model=TOY_MODEL, never_count=["Honestly"]).check(f"Honestly {SEXIST}")
    assert verdict.scores == toy.check(SEXIST).scores
    assert [(span.start, span.end) for span in verdict.spans] == [(0, 40)]


@pytest.mark.parametrize("option", ["always_flag", "never_count"])
@pytest.mark.parametrize("terms", ["one string", ["fine", " "], [None], 7])
def test_a_wrong_list_is_explained(option, terms):
    with pytest.raises(BiaslyError, match=option):
        Detector(model=TOY_MODEL, **{option: terms})
