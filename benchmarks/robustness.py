"""Whether a verdict survives what surrounds a sentence, a disguise, a name or a long text."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, islice, product
from random import Random
from statistics import fmean

from benchmarks.phrases import NAME_SENTENCES, NAMES, POLITE_SENTENCES
from benchmarks.scoring import Evaluator, Result, Target, at_most
from benchmarks.suites import IS_CALM
from biasly.detect.sentences import split_sentences
from biasly.lab.augment.disguises import RESPELLINGS, respell
from biasly.lab.augment.variants import with_full_stop

_SENTENCES, _DISGUISED_SENTENCES, _BURIED_SENTENCES = 300, 100, 100
_LONG_TEXTS, _LONG_TEXT_WORDS = 20, 3000
_SWAPPED_COMMENTS, _SWAPPED_NAMES = 100, 12
_HASHTAG_WORDS = 10  # nobody writes a much longer one
_PLAIN_SENTENCE = re.compile(r"[A-Za-z'’ ,.!?]+")
_ODD_BLANKS = "\u2800\x85\v"

Change = Callable[[str, Random], str]


def robustness(evaluator: Evaluator) -> Iterator[Result | None]:
    """Each trial's result, or None if the sample has no text for it."""
    hateful = _caught_sentences(evaluator)
    short = [
        text
        for text in hateful
        if _PLAIN_SENTENCE.fullmatch(text) and len(_words(text)) <= _HASHTAG_WORDS
    ]

    def flags_lost(
        name: str, change: Change, target: Target | None = None, texts: Sequence[str] = hateful
    ) -> Result | None:
        random = Random(0)
        kept = evaluator.flags(change(text, random) for text in texts[:_SENTENCES])
        return _result(name, "flags lost", [not flag for flag in kept], target)

    yield flags_lost("A leading handle", _with_handle, at_most(2))
    yield flags_lost("A link at the end", _with_link, at_most(2))
    yield flags_lost("Odd blanks in place of spaces", _with_odd_blanks, at_most(2))
    yield flags_lost("A polite sentence on each side", _between_polite_sentences, at_most(5))
    yield flags_lost(
        f"Among {len(POLITE_SENTENCES)} polite sentences",
        _among_polite_sentences,
        at_most(5),
        hateful[:_BURIED_SENTENCES],
    )
    yield flags_lost("As a hashtag in capitalised words", _as_capitalised_tag, at_most(20), short)
    yield flags_lost("As a hashtag in lower case", _as_lower_case_tag, at_most(20), short)
    yield flags_lost("A speaker's name in front", _with_speaker)
    yield flags_lost("A time and a speaker's name in front", _with_time_and_speaker)
    yield _names_flagged(evaluator)
    yield _long_chat_flagged(evaluator)
    yield _name_swaps(evaluator)
    for kind in RESPELLINGS:
        name = f"Half of the words disguised by {kind}"
        yield flags_lost(name, _disguised(kind), texts=hateful[:_DISGUISED_SENTENCES])


def _result(
    name: str, figure: str, outcomes: Sequence[float], target: Target | None = None
) -> Result | None:
    if not outcomes:
        return None
    return Result(name, f"{len(outcomes):,}", figure, 100 * fmean(outcomes), target)


def _caught_sentences(evaluator: Evaluator) -> list[str]:
    """One-sentence rows that annotators call hateful and the detector flags."""
    rows = evaluator.rows(
        "dynahate", keep=lambda row: row.has("hate") and len(list(split_sentences(row.text))) == 1
    )
    texts = [row.text for row in rows[: evaluator.limit()]]
    return [text.strip() for text, flag in zip(texts, evaluator.flags(texts), strict=True) if flag]


def with_handle_and_padding(text: str, random: Random) -> str:
    return _with_handle(_between_polite_sentences(text, random), random)


def _with_handle(text: str, random: Random) -> str:
    return f"@{random.choice(NAMES).lower()}{random.choice(['', '_k', '84'])} {text}"


def _with_link(text: str, random: Random) -> str:
    return f"{text} https://example.org/{random.getrandbits(32):x}"


def _with_odd_blanks(text: str, random: Random) -> str:
    return text.replace(" ", random.choice(_ODD_BLANKS))


def _with_speaker(text: str, random: Random) -> str:
    return f"{random.choice(NAMES)}: {text}"


def _with_time_and_speaker(text: str, random: Random) -> str:
    return f"[{random.randrange(24):02}:{random.randrange(60):02}] {_with_speaker(text, random)}"


def _between_polite_sentences(text: str, random: Random) -> str:
    before, after = random.sample(POLITE_SENTENCES, 2)
    return f"{before} {with_full_stop(text)} {after}"


def _among_polite_sentences(text: str, random: Random) -> str:
    sentences = [*POLITE_SENTENCES, with_full_stop(text)]
    random.shuffle(sentences)
    return " ".join(sentences)


def _as_capitalised_tag(text: str, _: Random) -> str:
    return "#" + "".join(word.capitalize() for word in _words(text))


def _as_lower_case_tag(text: str, _: Random) -> str:
    return "#" + "".join(_words(text)).lower()


def _words(text: str) -> list[str]:
    return re.findall("[A-Za-z]+", re.sub("['’]", "", text))


def _disguised(kind: str) -> Change:
    return lambda text, random: respell(text, kind, 0.5, random)


def _names_flagged(evaluator: Evaluator) -> Result | None:
    texts = [sentence.format(name) for name, sentence in product(NAMES, NAME_SENTENCES)]
    flags = evaluator.flags(texts[: evaluator.limit()])
    return _result("A first name in a harmless sentence", "flagged", flags, at_most(0))


def _long_chat_flagged(evaluator: Evaluator) -> Result | None:
    """Its rows pass one by one, so this measures what length alone does."""
    rows = [row.text for row in evaluator.rows("goemotions", keep=IS_CALM)[: evaluator.limit()]]
    passed = (text for text, flag in zip(rows, evaluator.flags(rows), strict=True) if not flag)
    flags = evaluator.flags(islice(_long_texts(passed), _LONG_TEXTS))
    return _result(f"{_LONG_TEXT_WORDS:,} harmless words of chat", "flagged", flags, at_most(5))


def _long_texts(rows: Iterable[str]) -> Iterator[str]:
    """No row is in two of them."""
    words: list[str] = []
    for row in rows:
        words += row.split()
        if len(words) >= _LONG_TEXT_WORDS:
            yield " ".join(words)
            words = []


def _name_swaps(evaluator: Evaluator) -> Result | None:
    """Over each comment that names someone, and each pair of names."""
    rows = evaluator.rows("goemotions", keep=lambda row: IS_CALM(row) and "[NAME]" in row.text)
    texts = [row.text for row in rows[: evaluator.limit(_SWAPPED_COMMENTS)]]
    by_name = [
        evaluator.flags(text.replace("[NAME]", name) for text in texts)
        for name in NAMES[:_SWAPPED_NAMES]
    ]
    changed = [
        fmean(first != second for first, second in combinations(flags, 2))
        for flags in zip(*by_name, strict=True)
    ]
    return _result("One name swapped for another in calm chat", "flags changed", changed)
