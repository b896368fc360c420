"""The words that HateXplain's annotators marked, from the MAGPIE copy.

That copy gives each marked run as a phrase, cut one word too early: "the" for the noun after it.
So a run that opens a post is blank there, and a phrase such as "a" may fit in several places.
Such posts are left out.
"""

from pathlib import Path

from biasly.lab.data.example import read_rows


def read_rationales(folder: Path) -> dict[str, frozenset[int]]:
    """By a post's text, the places of its marked words."""
    return {
        row["text"]: marked
        for row in read_rows(folder / "magpie_rationales_preprocessed.csv")
        if (marked := _places(row["text"].split(), row["rationale_pos"].split(";")))
    }


def _places(words: list[str], phrases: list[str]) -> frozenset[int]:
    places: set[int] = set()
    for phrase in map(str.split, phrases):
        size = len(phrase)
        starts = [at + 1 for at in range(len(words) - size) if words[at : at + size] == phrase]
        if not phrase or len(starts) != 1:
            return frozenset()
        places.update(range(starts[0], starts[0] + size))
    return frozenset(places)
