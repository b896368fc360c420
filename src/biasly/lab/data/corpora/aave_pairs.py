"""Tweets in African-American English and their rewrites (Groenwold et al. 2020). Unlabelled."""

from collections.abc import Iterator
from pathlib import Path

from biasly.lab.data.example import Example


def load(folder: Path) -> Iterator[Example]:
    for dialect in ("aave", "sae"):
        lines = (folder / f"{dialect}_samples.txt").read_text("utf-8").split("\n")
        for number, line in enumerate(lines, start=1):
            yield Example(line, "dev" if number % 2 else "test", tags={"dialect": dialect})
