"""An operator's own terms: those that always flag, and those that never count."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from tokenizers import Tokenizer

from biasly.detect.markup import Markup
from biasly.detect.sentences import UNSPACED
from biasly.errors import BiaslyError

# Hyphens and underscores part words as spaces do. Other punctuation is part of a term.
# Marks stay with their letters, and where a script has no spaces each character is a word.
_MARKS = "\u0300-\u036f\u064b-\u0652\u0900-\u0903\u093a-\u094f"
_WORD = re.compile(rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}][{_MARKS}]*)+|[^\w\s-]")
# The tokenizer would join "a w o r d" into "aword".
_WORD_BEFORE_SPACING = re.compile(r"(?<!\b\w )\b([aiu]) (?=\w\W\w\W\w\b)", re.IGNORECASE)
_LINK_OR_TAG = re.compile(r"://|www\.|(?<!\S)[#@]")

Phrase = tuple[str, ...]


class _Phrases:
    """Finding them takes no longer for a long list than for a short one."""

    def __init__(self, phrases: Iterable[Phrase]) -> None:
        self._phrases = set(filter(None, phrases))
        self._lengths: defaultdict[str, set[int]] = defaultdict(set)
        for phrase in self._phrases:
            self._lengths[phrase[0]].add(len(phrase))

    def find(self, words: Phrase) -> Iterator[range]:
        for at, word in enumerate(words):
            for length in self._lengths.get(word, ()):
                if len(found := words[at : at + length]) == length and found in self._phrases:
                    yield range(at, at + length)


class AlwaysFlag:
    def __init__(self, terms: Iterable[str], tokenizer: Tokenizer) -> None:
        self.terms = listed = _checked("always_flag", terms)
        self._normalizer = tokenizer.normalizer
        self._as_typed = _Phrases(map(_words, listed))
        # The tokenizer drops links and the signs of tags, which would leave a far broader term.
        self._normalised = _Phrases(
            self._normalised_words(term) for term in listed if not _LINK_OR_TAG.search(term)
        )
        self.reach = _reach(listed)

    def __bool__(self) -> bool:
        return self.reach > 0

    def starts_in(self, sentence: str, following: str) -> bool:
        views = [
            (self._as_typed, _words, sentence),
            (self._normalised, self._normalised_words, sentence),
        ]
        if (parted := _WORD_BEFORE_SPACING.sub(r"\1, ", sentence)) != sentence:
            views.append((self._normalised, self._normalised_words, parted))
        for phrases, read, text in views:
            own = read(text)
            if any(found.start < len(own) for found in phrases.find(own + read(following))):
                return True
        return False

    def _normalised_words(self, text: str) -> Phrase:
        return _words(self._normalizer.normalize_str(text) if self._normalizer else text)


class NeverCount:
    def __init__(self, terms: Iterable[str]) -> None:
        self.terms = listed = _checked("never_count", terms)
        self._phrases = _Phrases(map(_words, listed)) if listed else None
        self.reach = _reach(listed)

    def blank(self, text: str) -> str:
        """The text with spaces for each term, so that offsets hold."""
        if not self._phrases:
            return text
        blanked = {index for found in self._phrases.find(_words(text)) for index in found}
        if not blanked:
            return text
        is_blanked = (index in blanked for index in range(len(text)))
        return _WORD.sub(lambda word: " " * len(word[0]) if next(is_blanked) else word[0], text)


@dataclass(frozen=True, slots=True)
class Policy:
    always_flag: AlwaysFlag
    never_count: NeverCount
    markup: Markup


def _reach(terms: Iterable[str]) -> int:
    """How many characters a term can run to, disguised or spaced out."""
    return 4 * max(map(len, terms), default=0)


def _words(text: str) -> Phrase:
    return tuple(word.casefold() for word in _WORD.findall(text.replace("’", "'")))


def _checked(name: str, terms: Iterable[str]) -> Sequence[str]:
    if isinstance(terms, str) or not isinstance(terms, Iterable):
        raise BiaslyError(f'{name} takes a list of terms, as in ["one", "two words"].')
    listed = list(terms)
    for number, term in enumerate(listed, start=1):
        if not isinstance(term, str) or not _words(term):
            raise BiaslyError(f"Term {number} of {name} has no words in it. Take it out.")
    return listed
