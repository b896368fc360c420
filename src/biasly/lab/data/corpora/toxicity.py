"""Corpora that are labelled for toxicity, as Jigsaw defines it."""

import json
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from biasly.lab.data.example import (
    Example,
    named_split,
    read_rows,
    split_by_hash,
)


def civil_comments(folder: Path) -> Iterator[Example]:
    """Four samples of Civil Comments (Borkan et al. 2019): news comments rated for toxicity."""
    first_copies: dict[str, Example] = {}
    for example in _civil_comments_samples(folder):
        first_copies.setdefault(" ".join(example.text.split()), example)
    yield from first_copies.values()


def _civil_comments_samples(folder: Path) -> Iterator[Example]:
    for row in read_rows(folder / "civil_comments_validation_subsample.csv"):
        toxic = float(row["toxicity_score"]) >= 0.5
        yield Example(
            row["text"], "test", {"toxicity": float(toxic)}, tags={"sample": "validation"}
        )
    for row in read_rows(folder / "benchmark_sample_4900.csv"):
        yield _comment(row["text"], float(row["toxicity"]) >= 0.5, float(row["identity_attack"]))
    # Both files or neither: each alone ties toxicity to the mention of an identity.
    for name in ("majority", "minority"):
        for post in json.loads((folder / f"train_sample_{name}.json").read_bytes())["examples"]:
            hate = None if post["identity_any"] else 0.0
            yield _comment(post["comment_text"], post["toxicity"] >= 0.5, hate)
    for path in sorted((folder / "by_identity").glob("*.txt")):
        for line in filter(None, path.read_bytes().decode().split("\n")):
            # "Neutral" comments here can still be prejudiced, so they say nothing of hate.
            identity, _, label = path.stem.rpartition("_")
            yield _comment(line, label == "toxic", None, identity=identity)


def _comment(text: str, toxic: bool, hate: float | None, **tags: str) -> Example:
    labels = {"toxicity": float(toxic)} | ({} if hate is None else {"hate": hate})
    return Example(text, split_by_hash(text, with_test=True), labels, tags=tags)


def toxic_spans(folder: Path) -> Iterator[Example]:
    """Toxic Spans (Pavlopoulos et al. 2021, 2022): Civil Comments posts, every one rated toxic."""
    splits = {row["comment_text"]: "train" for row in read_rows(folder / "comments.csv")}
    for name in ("trial", "test"):
        splits |= {row["text"]: name for row in read_rows(folder / f"tsd_{name}.csv")}
    for text, name in splits.items():
        yield Example(text, named_split(name), {"toxicity": 1.0})


def wiki_toxic(folder: Path) -> Iterator[Example]:
    """Wikipedia talk pages (Wulczyn et al. 2017; Jigsaw 2018), in a sample that is 47% toxic."""
    for row in pd.read_parquet(folder / "validation.parquet").to_dict("records"):
        labels = {"hate": float(row["identity_hate"]), "toxicity": float(row["toxic"])}
        yield Example(
            row["comment_text"], split_by_hash(row["comment_text"], with_test=True), labels
        )
