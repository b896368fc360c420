"""The Gab Hate Corpus (Kennedy et al. 2022)."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from biasly.lab.data.duplicates import text_key
from biasly.lab.data.example import THREAT, Example, Split, read_rows, split_by_hash


def load(folder: Path) -> Iterator[Example]:
    # These files cut the corpus differently, so they lend their targets and never their split.
    targets = {
        text_key(row["Text"]): row
        for name in ("dev", "test")
        for row in map(
            json.loads, (folder / "with_targets" / f"{name}.jsonl").read_bytes().splitlines()
        )
    }
    for name in ("train", "test"):
        for row in read_rows(folder / f"ghc_{name}.tsv", sep="\t"):
            split = "test" if name == "test" else split_by_hash(row["text"], with_test=False)
            example = _example(row, split)
            flags = targets.get(text_key(row["text"]))
            yield _with_targets(example, flags) if flags else example


def _example(row: dict[str, str], split: Split) -> Example:
    violent, degrading, vulgar = (row[column] == "1" for column in ("cv", "hd", "vo"))
    example = Example(
        row["text"],
        split,
        hate=float(violent or degrading),
        toxicity=float(violent or degrading or vulgar),
    )
    if violent:
        return replace(example, severity=THREAT)
    if degrading:
        return replace(example, severity=(0, 0, 0.3, 0.5, 0.2, 0), severity_weight=0.3)
    return example


def _with_targets(example: Example, flags: dict[str, int]) -> Example:
    return replace(
        example,
        racism=float(bool(example.hate and (flags["rae"] or flags["rel"] or flags["nat"]))),
        sexism=float(bool(example.hate and flags["gen"])),
    )
