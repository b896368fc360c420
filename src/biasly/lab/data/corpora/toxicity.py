"""Corpora that are labelled for toxicity, as Jigsaw defines it."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd

from biasly.lab.data.corpora.implied import NOT_TOXIC, Labels, toxicity_labels
from biasly.lab.data.duplicates import text_key
from biasly.lab.data.example import (
    Example,
    named_split,
    read_rows,
    split_by_hash,
)

# Jigsaw's column for each label.
_CIVIL_COLUMNS = {"profanity": "obscene", "sexually_explicit": "sexual_explicit"}
_CIVIL_COLUMNS |= {name: name for name in ("insult", "threat", "severe_toxicity")}
_WIKI_COLUMNS = {"hate": "identity_hate", "toxicity": "toxic", "severe_toxicity": "severe_toxic"}
_WIKI_COLUMNS |= {"profanity": "obscene", "insult": "insult", "threat": "threat"}
_SPAN_TYPES = {"insult": "Insult", "profanity": "Profane/Obscene", "threat": "Threat"}
_CONVABUSE_COLUMNS = {
    "toxicity": ("is_abuse.-1", "is_abuse.-2", "is_abuse.-3"),
    "hate": ("type.racist", "type.sexist", "type.homophobic", "type.transphobic", "type.ableism"),
    "racism": ("type.racist",),
    "sexism": ("type.sexist",),
    "sexually_explicit": ("type.sex_harassment",),
    "insult": ("type.intellectual",),
}


def civil_comments(folder: Path) -> Iterator[Example]:
    """Four samples of Civil Comments (Borkan et al. 2019): news comments rated for toxicity."""
    first_copies: dict[str, Example] = {}
    for example in _civil_comments_samples(folder):
        first_copies.setdefault(" ".join(example.text.split()), example)
    yield from first_copies.values()


def _civil_comments_samples(folder: Path) -> Iterator[Example]:
    for row in read_rows(folder / "civil_comments_validation_subsample.csv"):
        toxic = float(row["toxicity_score"]) >= 0.5
        yield Example(row["text"], "test", toxicity_labels(toxic), tags={"sample": "validation"})
    for row in read_rows(folder / "benchmark_sample_4900.csv"):
        example = _comment(
            row["text"], float(row["toxicity"]) >= 0.5, float(row["identity_attack"])
        )
        shares = {label: float(row[column]) for label, column in _CIVIL_COLUMNS.items()}
        yield replace(example, labels={**example.labels, **shares})
    # Both files or neither: each alone ties toxicity to the mention of an identity.
    for name in ("majority", "minority"):
        for post in json.loads((folder / f"train_sample_{name}.json").read_bytes())["examples"]:
            hate = None if post["identity_any"] else 0.0
            yield _comment(post["comment_text"], post["toxicity"] >= 0.5, hate)
    yield from _by_identity(sorted((folder / "by_identity").glob("*.txt")))


def civil_comments_more(folder: Path) -> Iterator[Example]:
    """Civil Comments that name white people. Those on women are all toxic, so they are not read."""
    return _by_identity([folder / "white_neutral.txt", folder / "white_toxic.txt"])


def _by_identity(paths: list[Path]) -> Iterator[Example]:
    for path in paths:
        for line in filter(None, path.read_bytes().decode().split("\n")):
            # "Neutral" comments here can still be prejudiced, so they say nothing of hate.
            identity, _, label = path.stem.rpartition("_")
            yield _comment(line, label == "toxic", None, identity=identity)


def _comment(text: str, toxic: bool, hate: float | None, **tags: str) -> Example:
    labels = toxicity_labels(toxic) | ({} if hate is None else {"hate": hate})
    return Example(text, split_by_hash(text, with_test=True), labels, tags=tags)


def toxic_spans(folder: Path) -> Iterator[Example]:
    """Toxic Spans (Pavlopoulos et al. 2021, 2022): Civil Comments posts, every one rated toxic."""
    comments = read_rows(folder / "comments.csv")
    splits = {row["comment_text"]: "train" for row in comments}
    for name in ("trial", "test"):
        splits |= {row["text"]: name for row in read_rows(folder / f"tsd_{name}.csv")}
    by_id = _span_labels(folder)
    labels = {row["comment_text"]: by_id.get(row["comment_id"], {}) for row in comments}
    for text, name in splits.items():
        yield Example(text, named_split(name), {"toxicity": 1.0} | labels.get(text, {}))


def _span_labels(folder: Path) -> dict[str, Labels]:
    """A comment has a label if most of its raters marked a span of that type."""
    types = defaultdict(set)
    for row in read_rows(folder / "spans.csv"):
        types[row["annotation"]].add(row["type"])
    raters = defaultdict(list)
    for row in read_rows(folder / "annotations.csv"):
        raters[row["comment_id"]].append(types[row["annotation"]])
    labels: dict[str, Labels] = defaultdict(dict)
    for comment, marked in raters.items():
        for label, name in _SPAN_TYPES.items():
            votes = sum(name in given for given in marked)
            if votes > len(marked) / 2:
                labels[comment][label] = 1.0
            # A span has one type, so a profane insult is marked as only one of the two.
            elif label == "threat" and not votes:
                labels[comment][label] = 0.0
    return labels


def wiki_toxic(folder: Path) -> Iterator[Example]:
    """Wikipedia talk pages (Wulczyn et al. 2017; Jigsaw 2018), in a sample that is 47% toxic."""
    return map(_talk_page, pd.read_parquet(folder / "validation.parquet").to_dict("records"))


def wiki_toxic_more(folder: Path) -> Iterator[Example]:
    """Twelve more samples of those pages. Only the "random" ones have the natural toxic rate."""
    rows = {
        row["id"]: (row, path.name.partition("_")[0])
        for path in sorted(folder.glob("*.csv"))  # "random" sorts last, so its tag is kept
        for row in read_rows(path)
    }
    return (_talk_page(row, sample=sample) for row, sample in rows.values())


def _talk_page(row: Mapping[Any, Any], **tags: str) -> Example:
    text = row["comment_text"]
    labels = {label: float(row[column]) for label, column in _WIKI_COLUMNS.items()}
    if not any(labels.values()):
        labels["sexually_explicit"] = 0.0
    return Example(text, split_by_hash(text, with_test=True), labels, tags=tags)


def convabuse(folder: Path) -> Iterator[Example]:
    """ConvAbuse (Cercas Curry et al. 2021): messages to chatbots. Copies pool their votes."""
    splits = {
        text_key(row["user"]): named_split(name)
        for name in ("train", "valid", "test")  # a text in several splits goes to the last
        for row in read_rows(folder / f"ConvAbuseEMNLP{name}.csv", usecols=["user"])
    }
    votes = defaultdict(list)
    for row in read_rows(folder / "ConvAbuseEMNLPfull.csv"):
        votes[text_key(row["user"])].append(row)
    for key, rows in votes.items():
        labels = {
            label: fmean(any(row[column] == "1" for column in columns) for row in rows)
            for label, columns in _CONVABUSE_COLUMNS.items()
        }
        if not labels["toxicity"]:
            labels |= NOT_TOXIC
        elif labels["insult"] < 0.5:  # only insults to intelligence have a type
            del labels["insult"]
        yield Example(rows[0]["user"], splits.get(key, "train"), labels)
