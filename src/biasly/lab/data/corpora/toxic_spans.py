"""Toxic Spans (Pavlopoulos et al. 2021, 2022): Civil Comments posts, every one rated toxic."""

from collections.abc import Iterator
from pathlib import Path

from biasly.lab.data.example import Example, named_split, read_rows


def load(folder: Path) -> Iterator[Example]:
    splits = {row["comment_text"]: "train" for row in read_rows(folder / "comments.csv")}
    for name in ("trial", "test"):
        splits |= {row["text"]: name for row in read_rows(folder / f"tsd_{name}.csv")}
    for text, name in splits.items():
        yield Example(text, named_split(name), toxicity=1.0)
