"""A collected document, and how it is split into sentences."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from biasly.corpus.judgement import Judgement
from biasly.corpus.preprocess.cleaning import clean
from biasly.corpus.preprocess.similarity import (
    sentence_key,
    shingle_hashes,
    split_words,
    stable_hash,
)
from biasly.detect.sentences import UNSPACED, Offsets, split_sentences

MAX_DOCUMENT_LENGTH = 1_000_000  # code points
MAX_LABELLED_LENGTH = 10_000  # a text that comes with judgements is stored as one sentence
_MIN_WORDS = 2
# Stored sentences and bans were cut by this rule. Under another, deleted text could return.
_SENTENCE_RULE = "punctuation-1"
_UNSPACED_WORD = re.compile(f"[{UNSPACED}]{{2}}(?=[{UNSPACED}])")

_vader = cache(SentimentIntensityAnalyzer)


def sentence_offsets(text: str) -> Iterator[Offsets]:
    return split_sentences(text, _SENTENCE_RULE)


def spaced(text: str) -> str:
    """For counting words. In Chinese and Japanese, a word is taken to be two characters."""
    return _UNSPACED_WORD.sub(r"\g<0> ", text)


class Sentence(NamedTuple):
    key: int
    start: int  # code points into its document
    text: str
    shingles: list[int]
    sentiment: float  # VADER's compound score, from -1 to 1


@dataclass(slots=True)
class Document:
    text: str
    source: str
    address: str | None = None
    parent: str | None = None
    reported_as: str | None = None  # what feedback claims about it
    judgements: Sequence[Judgement] = ()  # given elsewhere, for the text as a whole
    refreshed: float | None = None  # when YouTube gave it, which starts its 30 days
    key: int = field(init=False)
    sentences: list[Sentence] = field(default_factory=list)  # those that are to be stored

    def __post_init__(self) -> None:
        self.text = clean(self.text)
        self.key = stable_hash(self.text)

    @property
    def is_annotated(self) -> bool:
        """Someone has worked on it, so the quality filters do not apply."""
        return bool(self.judgements) or self.reported_as is not None

    def split(self, keep_all: bool, counts: Counter[str]) -> None:
        """Fill `sentences`, and count what is left out."""
        keep_all = keep_all or self.is_annotated
        if not self.text:
            counts["empty texts left out"] += 1
            return
        for start, end in [(0, len(self.text))] if self.judgements else sentence_offsets(self.text):
            text = self.text[start:end]
            words = split_words(text)
            if not keep_all and len(split_words(spaced(text))) < _MIN_WORDS:
                counts["sentences left out as too short"] += 1
                continue
            key, sentiment = sentence_key(text), _vader().polarity_scores(text)["compound"]
            self.sentences.append(Sentence(key, start, text, shingle_hashes(words), sentiment))

    def redact(self, keys: set[int]) -> None:
        """Drop those sentences and black them out. The document's key and offsets do not change."""
        characters = list(self.text)
        for key, start, text, *_ in self.sentences:
            if key in keys:
                characters[start : start + len(text)] = "█" * len(text)
        self.text = "".join(characters)
        self.sentences = [sentence for sentence in self.sentences if sentence.key not in keys]
