"""Four samples of Civil Comments (Borkan et al. 2019): news comments rated for toxicity."""

import json
from collections.abc import Iterator
from pathlib import Path

from biasly.lab.data.example import Example, read_rows, split_by_hash


def load(folder: Path) -> Iterator[Example]:
    first_copies: dict[str, Example] = {}
    for example in _samples(folder):
        first_copies.setdefault(" ".join(example.text.split()), example)
    yield from first_copies.values()


def _samples(folder: Path) -> Iterator[Example]:
    for row in read_rows(folder / "civil_comments_validation_subsample.csv"):
        toxic = float(row["toxicity_score"]) >= 0.5
        yield Example(row["text"], "test", toxicity=float(toxic), tags={"sample": "validation"})
    for row in read_rows(folder / "benchmark_sample_4900.csv"):
        yield _example(row["text"], float(row["toxicity"]) >= 0.5, float(row["identity_attack"]))
    # Both files or neither: each alone ties toxicity to the mention of an identity.
    for name in ("majority", "minority"):
        for post in json.loads((folder / f"train_sample_{name}.json").read_bytes())["examples"]:
            hate = None if post["identity_any"] else 0.0
            yield _example(post["comment_text"], post["toxicity"] >= 0.5, hate)
    for path in sorted((folder / "by_identity").glob("*.txt")):
        for line in filter(None, path.read_bytes().decode().split("\n")):
            # "Neutral" comments here can still be prejudiced, so they say nothing of hate.
            identity, _, label = path.stem.rpartition("_")
            yield _example(line, label == "toxic", None, identity=identity)


def _example(text: str, toxic: bool, hate: float | None, **tags: str) -> Example:
    split = split_by_hash(text, with_test=True)
    return Example(text, split, hate=hate, toxicity=float(toxic), tags=tags)
