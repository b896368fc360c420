"""Rough translations of English corpus rows, which keep their labels.

Most languages have no hateful training rows. Hateful and harmless rows are translated alike, so
a translation's clumsiness says nothing of its label.
"""

import csv
import hashlib
import re
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from random import Random

from biasly.detect.sentences import UNSPACED
from biasly.errors import BiaslyError
from biasly.files import atomic_write
from biasly.lab.config.paths import cache_folder
from biasly.lab.data.corpora.project import LEXICON, data_folder
from biasly.lab.data.duplicates import row_id
from biasly.lab.data.example import Example, read_rows

# Apertium's pairs, in order. Any other language is translated word by word, from the lexicon.
APERTIUM_ROUTES = {
    "es": ["eng-spa"],
    "fr": ["eng-spa", "es-fr"],
    "it": ["eng-spa", "spa-ita"],
    "pt": ["eng-spa", "es-pt_BR"],
}
_APERTIUM_ROWS = 60_000  # at most; the rest are translated word by word
_LONGEST = 130  # characters; longer rows come out too garbled
_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?|[^a-z]+")
_LONGEST_PHRASE = 5  # three words, and the two spaces between them
_SPACE_IN_UNSPACED = re.compile(f"(?<=[{UNSPACED}]) (?=[{UNSPACED}])")
_UNKNOWN_TO_APERTIUM = re.compile(r"\*+([A-Za-z']+)")
_LATIN_HINDI = "hi-Latn"

Lexicon = Mapping[str, Sequence[str]]


class Translator:
    """Gives each language its share of the short English rows."""

    def __init__(self, rows: Iterable[Example], shares: Mapping[str, float]) -> None:
        self._languages, self._weights = (
            [*shares, None],
            [*shares.values(), 1 - sum(shares.values())],
        )
        self._lexicons = {language: _lexicon(language) for language in shares}
        routes = {code: route for code, route in APERTIUM_ROUTES.items() if shares.get(code)}
        about_hate = {row.text for row in rows if routes and _is_short(row) and _is_about_hate(row)}
        texts = sorted(about_hate, key=lambda text: (row_id(text), text))[:_APERTIUM_ROWS]
        self._by_apertium = {
            language: dict(zip(texts, _by_apertium(texts, route), strict=True))
            for language, route in routes.items()
        }

    def maybe_translated(self, row: Example, random: Random) -> Example:
        if not (self._lexicons and _is_short(row)):
            return row
        (language,) = random.choices(self._languages, self._weights)
        if not language:
            return row
        lexicon = self._lexicons[language]
        if marked := self._by_apertium.get(language, {}).get(row.text):
            # Apertium marks the words that it lacks, which include most slang.
            text = _UNKNOWN_TO_APERTIUM.sub(
                lambda word: word_by_word(word[1], lexicon, random), marked
            )
            text = re.sub("[*#@]", "", text)
        else:
            text = word_by_word(row.text, lexicon, random)
        return replace(row, text=text, tags={"original": row.text}) if text.strip() else row


def word_by_word(text: str, lexicon: Lexicon, random: Random) -> str:
    """The longest phrase that the lexicon has is replaced first. Other words stay in English."""
    parts, result = _WORD.findall(text.lower().replace("’", "'")), []
    while parts:
        sizes = (size for size in range(_LONGEST_PHRASE, 0, -2) if "".join(parts[:size]) in lexicon)
        size = next(sizes, 1)
        phrase, parts = "".join(parts[:size]), parts[size:]
        result.append(random.choice(lexicon.get(phrase, [phrase])))
    return _SPACE_IN_UNSPACED.sub("", " ".join("".join(result).split()))


def _is_short(row: Example) -> bool:
    return "language" not in row.tags and len(row.text) <= _LONGEST


def _is_about_hate(row: Example) -> bool:
    return not row.labels.keys().isdisjoint({"hate", "sexism"}) and "mood" not in row.tags


def _by_apertium(texts: Sequence[str], route: Sequence[str]) -> list[str]:
    # A line that ends in a stop of its own keeps Apertium from moving words to the next.
    lines = "".join(f"{' '.join(text.replace('’', chr(39)).split())} .\n" for text in texts)
    for pair in route:
        lines = _cached_apertium(lines, pair)
    return [line.removesuffix(".").strip() for line in lines.split("\n")[:-1]]


def _cached_apertium(lines: str, pair: str) -> str:
    """It takes minutes, and a run that resumes needs the same lines again."""
    digest = hashlib.sha256(lines.encode()).hexdigest()[:24]
    cached = cache_folder() / "translations" / f"{pair}-{digest}.txt"
    if not cached.exists():
        try:
            translated = subprocess.check_output(["apertium", pair], input=lines.encode())
        except (OSError, subprocess.CalledProcessError) as error:
            raise BiaslyError(
                f"variants.translate needs Apertium, with its pair {pair}. On Debian, install:\n"
                "apertium-eng-spa apertium-es-pt apertium-fr-es apertium-spa-ita"
            ) from error
        cached.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(cached) as path:
            path.write_bytes(translated)
    return cached.read_bytes().decode(errors="replace")


@cache
def _lexicon(language: str) -> Lexicon:
    column = "hi" if language == _LATIN_HINDI else language
    lexicon = {
        row["en"]: row[column].strip("-").split("|")
        for path in sorted(data_folder().glob(LEXICON))
        for row in read_rows(path, sep="\t", quoting=csv.QUOTE_NONE)
        if column in row
    }
    if not lexicon:
        raise BiaslyError(f'data/lexicon has no column "{language}". Check variants.translate.')
    if column != "hi":
        return lexicon
    # That column holds both of Hindi's scripts, and a writer keeps to one.
    return {
        phrase: [word for word in words if word.isascii() == (language == _LATIN_HINDI)] or words
        for phrase, words in lexicon.items()
    }
