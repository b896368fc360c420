"""Davidson et al. 2017: tweets, most of them offensive without being hateful."""

import html
from collections.abc import Iterator
from pathlib import Path

from biasly.lab.data.example import Example, read_rows, split_by_hash


def load(folder: Path) -> Iterator[Example]:
    for row in read_rows(folder / "labeled_data.csv"):
        # Its "offensive" label is biased against African-American English, so it never
        # teaches toxicity.
        yield Example(
            html.unescape(row["tweet"]),
            split_by_hash(row["tweet"], with_test=True),
            hate=int(row["hate_speech"]) / int(row["count"]),
        )
