"""A collected document, cleaned and cut into sentences, each with its sentiment."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from biasly.corpus.answers import Answer
from biasly.corpus.preprocess.cleaning import clean
from biasly.corpus.preprocess.similarity import (
    sentence_key,
    shingle_hashes,
    split_words,
    stable_hash,
)
from biasly.detect.language import foreign_language
from biasly.detect.sentences import split_sentences

LONGEST_DOCUMENT = 1_000_000  # code points
LONGEST_UNSPLIT = 10_000
_FEWEST_WORDS = 2

Tally = Counter[str]  # what became of a collection, in the words that the user is shown


@dataclass(slots=True)
class Document:
    text: str
    source: str
    address: str | None = None
    parent: str | None = None
    reported_as: str | None = None  # feedback, which is labelled first
    answers: Sequence[Answer] = ()  # given elsewhere, for the text as a whole
    refreshed: float | None = None  # when YouTube gave it, which starts its 30 days
    key: int = field(init=False)

    def __post_init__(self) -> None:
        self.text = clean(self.text)
        self.key = stable_hash(self.text)

    def redact(self, sentence: "Sentence") -> None:
        """Black a sentence out. The key and the other sentences' offsets do not change."""
        start, length = sentence.start, len(sentence.text)
        self.text = self.text[:start] + "█" * length + self.text[start + length :]

    @property
    def is_vouched_for(self) -> bool:
        """Someone has worked on it, so no part of it is thrown away."""
        return bool(self.answers) or self.reported_as is not None


class Sentence(NamedTuple):
    key: int
    start: int
    text: str
    marks: list[int]
    sentiment: float  # VADER's compound score, -1 to 1


def sentences_of(document: Document, keep_all: bool, tally: Tally) -> list[Sentence]:
    text, keep_all = document.text, keep_all or document.is_vouched_for
    if not text:
        tally["empty texts left out"] += 1
        return []
    if not keep_all and foreign_language(text):
        tally["documents left out as not English"] += 1
        return []
    found = []
    for start, end in [(0, len(text))] if document.answers else split_sentences(text):
        sentence = text[start:end]
        words = split_words(sentence)
        if len(words) < _FEWEST_WORDS and not keep_all:
            tally["sentences left out as too short"] += 1
            continue
        sentiment = _vader().polarity_scores(sentence)["compound"]
        found.append(
            Sentence(sentence_key(sentence), start, sentence, shingle_hashes(words), sentiment)
        )
    return found


@cache
def _vader() -> SentimentIntensityAnalyzer:
    return SentimentIntensityAnalyzer()
