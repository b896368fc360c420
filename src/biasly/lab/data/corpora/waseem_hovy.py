"""Waseem and Hovy 2016. It has no licence: for reproducing ERASeD, never for a shipped model."""

from collections.abc import Iterator
from pathlib import Path

from biasly.lab.data.example import Example, read_rows, split_by_hash


def load(folder: Path) -> Iterator[Example]:
    for row in read_rows(folder / "twitter_parsed_dataset.csv"):
        label = row["Annotation"]
        if label in ("none", "racism", "sexism"):  # three rows are broken
            yield Example(
                row["Text"],
                split_by_hash(row["Text"], with_test=True),
                hate=float(label != "none"),
                racism=float(label == "racism"),
                sexism=float(label == "sexism"),
            )
