"""Fox News comments (Gao and Huang 2017). For evaluation alone."""

import json
from collections.abc import Iterator
from pathlib import Path

from biasly.lab.data.example import Example


def load(folder: Path) -> Iterator[Example]:
    for row in map(json.loads, (folder / "fox-news-comments.json").read_bytes().splitlines()):
        yield Example(row["text"], "test", hate=float(row["label"]))
