"""Measuring Hate Speech (Kennedy et al. 2020), in the binary split of Röttger et al. 2022."""

from collections.abc import Iterator
from pathlib import Path

from biasly.lab.data.example import Example, named_split, read_rows


def load(folder: Path) -> Iterator[Example]:
    for name, size in (("train", 20692), ("dev", 500), ("test", 2000)):
        for row in read_rows(folder / f"{name}_{size}.csv"):
            yield Example(row["text"], named_split(name), hate=float(row["label"]))
