"""Rough translations of English corpus rows, which keep their labels.

Most languages have no hateful training rows. Hateful and harmless rows are translated alike, so
a translation's clumsiness says nothing of its label.
"""

import csv
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from random import Random

from biasly.errors import BiaslyError
from biasly.lab.data.corpora.project import LEXICON, data_folder
from biasly.lab.data.example import Example, read_rows

# Apertium's pairs, in order. Any other language is translated word by word, from the lexicon.
APERTIUM_ROUTES = {
    "es": ["eng-spa"],
    "fr": ["eng-spa", "es-fr"],
    "it": ["eng-spa", "spa-ita"],
    "pt": ["eng-spa", "es-pt_BR"],
}
_LONGEST = 130  # characters; longer rows come out too garbled
_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?|[^a-z]+")
_LONGEST_PHRASE = 5  # three words, and the two spaces between them


def translations(
    rows: Iterable[Example], shares: Mapping[str, float], random: Random
) -> dict[str, str]:
    """From text to translation. Each language gets its share of the short English rows."""
    texts = dict.fromkeys(
        row.text
        for row in rows
        if "language" not in row.tags and len(row.text) <= _LONGEST and _is_about_hate(row)
    )
    chosen = defaultdict(list)
    for text in texts:
        (language,) = random.choices([*shares, None], [*shares.values(), 1 - sum(shares.values())])
        chosen[language].append(text)
    translated: dict[str, str] = {}
    for language, own in chosen.items():
        if language in APERTIUM_ROUTES:
            translated |= zip(own, _by_apertium(own, APERTIUM_ROUTES[language]), strict=True)
        elif language:
            translated |= {text: word_by_word(text, _lexicon(language), random) for text in own}
    return {text: result for text, result in translated.items() if result.strip()}


def word_by_word(text: str, lexicon: Mapping[str, Sequence[str]], random: Random) -> str:
    """The longest phrase that the lexicon has is replaced first. Other words stay in English."""
    parts, result = _WORD.findall(text.lower().replace("’", "'")), []
    while parts:
        sizes = (size for size in range(_LONGEST_PHRASE, 0, -2) if "".join(parts[:size]) in lexicon)
        size = next(sizes, 1)
        phrase, parts = "".join(parts[:size]), parts[size:]
        result.append(random.choice(lexicon.get(phrase, [phrase])))
    return " ".join("".join(result).split())


def _is_about_hate(row: Example) -> bool:
    # Calm chat would teach that whatever is foreign is safe.
    return not row.labels.keys().isdisjoint({"hate", "sexism"}) and "mood" not in row.tags


def _by_apertium(texts: Sequence[str], route: Sequence[str]) -> list[str]:
    # A line that ends in a stop of its own keeps Apertium from moving words to the next.
    lines = "".join(f"{' '.join(text.replace('’', chr(39)).split())} .\n" for text in texts)
    for pair in route:
        try:
            command = ["apertium", "-u", pair]
            lines = subprocess.check_output(
                command, input=lines, encoding="utf-8", errors="replace"
            )
        except (OSError, subprocess.CalledProcessError) as error:
            raise BiaslyError(
                f"variants.translate needs Apertium, with its pair {pair}. On Debian, install:\n"
                "apertium-eng-spa apertium-es-pt apertium-fr-es apertium-spa-ita"
            ) from error
    return [line.removesuffix(".").strip() for line in lines.split("\n")[:-1]]


@cache
def _lexicon(language: str) -> dict[str, list[str]]:
    for path in sorted(data_folder().glob(LEXICON)):
        rows = read_rows(path, sep="\t", quoting=csv.QUOTE_NONE)
        if language in rows[0]:
            return {row["en"]: row[language].strip("-").split("|") for row in rows}
    raise BiaslyError(f'data/lexicon has no column "{language}". Check variants.translate.')
