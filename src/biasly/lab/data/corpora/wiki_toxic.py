"""Wikipedia talk pages (Wulczyn et al. 2017; Jigsaw 2018), in a sample that is 47% toxic."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from biasly.lab.data.example import Example, split_by_hash


def load(folder: Path) -> Iterator[Example]:
    for row in pd.read_parquet(folder / "validation.parquet").to_dict("records"):
        yield Example(
            row["comment_text"],
            split_by_hash(row["comment_text"], with_test=True),
            hate=float(row["identity_hate"]),
            toxicity=float(row["toxic"]),
        )
