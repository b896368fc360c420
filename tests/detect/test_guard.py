import asyncio
from itertools import cycle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from biasly import BiaslyError, Detector
from biasly.detect.guard import PACES
from biasly.detect.runtime import PassageScores, Runtime
from biasly.detect.sentences import BOUNDARIES, Splitter, split_sentences
from tests.detect.write_toy_model import TOY_MODEL
from tests.serving import STORED_MODEL

HARMLESS, HATEFUL = "the train ran late.", "the wasps ran late again today."
PARTS = [HARMLESS, "our garden opens early!", "Dr. a", "library", "near", "\n", " ", "  ", '."']
PARTS += ["。」", "\ud83d", "https://example.org/a.", "the meeting " * 40, "x" * 170, "old hat"]
TEXTS = st.lists(st.sampled_from([*PARTS, *PARTS, HATEFUL]), max_size=14).map(" ".join)
SIZES = st.lists(st.sampled_from([1, 2, 3, 7, 40, 500]), min_size=1, max_size=4)


def chunked(text, sizes):
    start = 0
    for size in cycle(sizes):
        if start >= len(text):
            return
        yield text[start : start + size]
        start += size


@pytest.fixture(scope="module")
def toy():
    return Detector(model=TOY_MODEL, threads=1)


@pytest.fixture(scope="module")
def detectors(toy):
    terms = {"always_flag": ["late. our garden"], "never_count": ["today. the", "old hat", "wasp"]}
    return [
        toy,
        Detector(model=TOY_MODEL, threads=1, **terms),
        Detector(model=STORED_MODEL, threads=1),
    ]


@pytest.fixture
def in_context(toy, monkeypatch):
    """The toy model, scored so that "library" clears its window and "garden" completes an attack
    on "meeting". Gives the list of the windows that are scored.
    """
    ids = {word: toy.pipeline.tokenizer.token_to_id(word) for word in ("library", "garden")}
    ids |= {word: toy.pipeline.tokenizer.token_to_id(word) for word in ("meeting", "wasps")}
    folder, scored = toy.pipeline.folder, []

    def sentence_scores(window):
        sentence = []
        for token in window:
            sentence.append(token)
            if token == folder.window.separator:
                is_hate = ids["wasps"] in sentence and ids["library"] not in window
                is_hate |= ids["garden"] in sentence and ids["meeting"] in window
                yield PassageScores(dict.fromkeys(folder.heads, 0.0) | {"hate": float(is_hate)})
                sentence = []

    def score(self, batch, *_, **__):
        scored.extend(batch)
        return [list(sentence_scores(window)) for window in batch]

    monkeypatch.setattr(Runtime, "score", score)
    return scored


@given(st.lists(st.sampled_from(PARTS)).map("".join), SIZES, st.sampled_from(list(BOUNDARIES)))
def test_sentences_do_not_depend_on_the_chunks(text, sizes, rule):
    splitter = Splitter(rule)
    found = [offsets for chunk in chunked(text, sizes) for offsets in splitter.add(chunk)]
    assert [*found, *splitter.add("", is_last=True)] == list(split_sentences(text, rule))


@settings(max_examples=150)
@given(TEXTS, SIZES, st.sampled_from(PACES), st.integers(0, 2))
def test_a_guard_agrees_with_check(detectors, text, sizes, pace, which):
    verdict, guard = detectors[which].check(text), detectors[which].guard(pace=pace)
    shown = "".join(guard.stream(chunked(text, sizes)))
    assert guard.flagged == verdict.flagged
    if not verdict.flagged:
        assert (shown, guard.verdict) == (text, verdict)
    else:
        assert text.startswith(shown)
        assert pace != "strict" or len(shown) <= verdict.spans[0].start


def test_the_bundled_model_stops_before_the_flagged_sentence(detector):
    text = "The meeting ran late again. Women are too emotional to lead. Good night."
    guard = detector.guard()
    assert list(guard.stream(chunked(text, [3]))) == ["The meeting ran late again."]
    assert guard.verdict == detector.check(text)


@pytest.mark.parametrize(
    ("pace", "released"),
    [("eager", [1, 1, 1, 1, 0]), ("steady", [1, 0, 2, 0, 1]), ("strict", [0, 0, 0, 0, 4])],
)
def test_the_pace_says_when_harmless_sentences_are_released(pace, released, toy, in_context):
    guard = toy.guard(pace=pace)
    batches = [guard.feed(f"{HARMLESS} ") for _ in range(4)]
    assert guard.verdict is None
    batches.append(guard.finish()[:-1])  # the last is the final space
    assert list(map(len, batches)) == released


@pytest.mark.parametrize("pace", PACES)
def test_a_later_sentence_clears_a_quotation(pace, toy, in_context):
    guard = toy.guard(pace=pace)
    assert toy.check(HATEFUL).flagged
    assert (guard.feed(f"{HATEFUL} "), guard.flagged) == ([], False)
    assert guard.feed("our library opens.") + guard.finish() == [HATEFUL, " our library opens."]


@pytest.mark.parametrize("pace", PACES)
def test_a_sentence_that_completes_an_attack_is_never_shown(pace, toy, in_context):
    assert not toy.check("our garden opens.").flagged
    guard, text = toy.guard(pace=pace), f"the meeting ran. {HARMLESS} our garden opens. {HARMLESS}"
    assert "".join(guard.stream(text)) == f"the meeting ran. {HARMLESS}"
    assert guard.flagged


@pytest.mark.parametrize("words", [1, 4, 12, 25])
def test_a_long_reply_costs_less_than_twice_the_tokens_of_check(words, toy, in_context):
    def spelled(number):  # so that no two windows are alike
        return " ".join("bcdefghijk"[int(digit)] + "z" for digit in str(number))

    text = " ".join(f"{'late ' * words}{spelled(number)} again." for number in range(60))
    toy.check(text)
    checked = sum(map(len, in_context))
    assert "".join(toy.guard().stream(chunked(text, [4]))) == text
    assert checked < sum(map(len, in_context)) - checked < 2 * checked


def test_a_flag_ends_an_endless_stream(toy):
    guard = toy.guard()
    assert list(guard.stream(cycle([f"{HATEFUL} "]))) == []
    assert (guard.flagged, guard.feed(f"{HARMLESS} "), guard.finish()) == (True, [], [])


def test_text_with_no_punctuation_is_released_before_it_ends(toy):
    assert next(toy.guard().stream(cycle(["the train "]))).startswith("the train the train")


def test_async_guards_share_a_detector(toy):
    async def guarded(text):
        async def chunks():
            for chunk in chunked(text, [5]):
                await asyncio.sleep(0)
                yield chunk

        guard = toy.guard()
        return "".join([sentence async for sentence in guard.astream(chunks())]), guard.flagged

    async def together():
        return await asyncio.gather(*map(guarded, texts))

    texts = [f"{HARMLESS} " * 30, f"{HARMLESS} {HATEFUL} " + f"{HARMLESS} " * 30, ""]
    assert asyncio.run(together()) == [(texts[0], False), (HARMLESS, True), ("", False)]


def test_a_mistake_is_explained(toy):
    with pytest.raises(BiaslyError, match="eager, steady, strict"):
        toy.guard(pace="fast")
    with pytest.raises(BiaslyError, match="no markup"):
        Detector(model=TOY_MODEL, markup="markdown").guard()
    guard = toy.guard()
    with pytest.raises(TypeError, match="not NoneType"):
        guard.feed(None)
    guard.finish()
    with pytest.raises(BiaslyError, match="for each text"):
        guard.feed("Hello.")
