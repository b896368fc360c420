"""Explainable Detection of Online Sexism (Kirk et al. 2023). Silent on other hate."""

from collections.abc import Iterator
from pathlib import Path

from biasly.lab.data.example import (
    ANIMOSITY,
    DEHUMANISATION,
    DEROGATION,
    THREAT,
    Example,
    Severity,
    named_split,
    read_rows,
)

# By the number of the subtype or, failing that, of its category.
_SEVERITIES: dict[str, Severity] = {
    "1": THREAT,
    "2": DEROGATION,
    "2.3": DEHUMANISATION,
    "3": ANIMOSITY,
    "3.1": (0, 0, 0.5, 0.5, 0, 0),  # casual slurs
    "4": (0, 0, 0.7, 0.3, 0, 0),  # support for mistreatment or discrimination
}


def load(folder: Path) -> Iterator[Example]:
    for row in read_rows(folder / "edos_labelled_aggregated.csv"):
        subtype = row["label_vector"]
        yield Example(
            row["text"].replace("[USER]", "@user").replace("[URL]", "https://example.com"),
            named_split(row["split"]),
            sexism=float(row["label_sexist"] == "sexist"),
            groups=frozenset({"women"}) if row["label_sexist"] == "sexist" else None,
            severity=_SEVERITIES.get(subtype[:3], _SEVERITIES.get(subtype[:1])),
        )
