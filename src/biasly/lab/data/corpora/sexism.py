"""Corpora that are labelled for sexism, and say nothing about other hate."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from biasly.lab.data.example import (
    SEVERITIES,
    Example,
    Severity,
    named_split,
    read_rows,
    split_by_hash,
)

# By the number of EDOS's subtype or, failing that, of its category.
_EDOS_SEVERITIES: dict[str, Severity] = {
    "1": SEVERITIES["threatening"],
    "2": SEVERITIES["derogation"],
    "2.3": SEVERITIES["dehumanization"],
    "3": SEVERITIES["animosity"],
    "3.1": (0, 0, 0.5, 0.5, 0, 0),  # casual slurs
    "4": (0, 0, 0.7, 0.3, 0, 0),  # support for mistreatment or discrimination
}


def edos(folder: Path) -> Iterator[Example]:
    """Explainable Detection of Online Sexism (Kirk et al. 2023)."""
    for row in read_rows(folder / "edos_labelled_aggregated.csv"):
        subtype = row["label_vector"]
        yield Example(
            row["text"].replace("[USER]", "@user").replace("[URL]", "https://example.com"),
            named_split(row["split"]),
            {"sexism": float(row["label_sexist"] == "sexist")},
            groups=frozenset({"women"}) if row["label_sexist"] == "sexist" else None,
            severity=_EDOS_SEVERITIES.get(subtype[:3], _EDOS_SEVERITIES.get(subtype[:1])),
        )


def guest_misogyny(folder: Path) -> Iterator[Example]:
    """Online Misogyny (Guest et al. 2021): Reddit posts labelled by trained annotators."""
    posts = defaultdict(list)
    for row in read_rows(folder / "final_labels.csv"):  # a row is a label, not a post
        posts[row["entry_id"]].append(row)
    for rows in posts.values():
        text = rows[0]["body"]
        yield Example(
            text,
            "test" if rows[0]["split"] == "test" else split_by_hash(text, with_test=False),
            {"sexism": fmean(row["level_1"] == "Misogynistic" for row in rows)},
        )
