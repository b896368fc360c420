"""HatemojiBuild (Kirk et al. 2021): hate whose meaning lies in its emoji."""

import ast
from collections.abc import Iterator
from pathlib import Path

from biasly.lab.data.corpora import dynabench
from biasly.lab.data.example import Example, named_split, read_rows


def load(folder: Path) -> Iterator[Example]:
    for name in ("train", "validation", "test"):
        for row in read_rows(folder / f"{name}.csv"):
            hateful = row["label_gold"] == "1"
            targets = ast.literal_eval(row["target"])
            yield dynabench.example(row["text"], named_split(name), hateful, row["type"], targets)
