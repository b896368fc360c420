"""Online Misogyny (Guest et al. 2021): Reddit posts labelled by trained annotators."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from biasly.lab.data.example import Example, read_rows, split_by_hash


def load(folder: Path) -> Iterator[Example]:
    posts = defaultdict(list)
    for row in read_rows(folder / "final_labels.csv"):  # a row is a label, not a post
        posts[row["entry_id"]].append(row)
    for rows in posts.values():
        text = rows[0]["body"]
        yield Example(
            text,
            "test" if rows[0]["split"] == "test" else split_by_hash(text, with_test=False),
            sexism=fmean(row["level_1"] == "Misogynistic" for row in rows),
        )
