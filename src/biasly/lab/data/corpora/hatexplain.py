"""HateXplain (Mathew et al. 2021): Gab and Twitter posts, with three votes each."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from statistics import fmean

from biasly.lab.data.example import Example, Split, named_split, read_rows
from biasly.lab.data.groups import groups_named
from biasly.measures.votes import Vote

_RACE = {
    *("African", "Arab", "Asian", "Caucasian", "Hispanic", "Indian", "Indigenous", "Refugee"),
    *("Buddhism", "Christian", "Hindu", "Islam", "Jewish"),
}
_SEX = {"Women", "Men"}
_PROTECTED = _RACE | _SEX | {"Homosexual", "Disability", "Minority"}
_UNKNOWN_CONFIDENCE = 5


def hatexplain(folder: Path) -> Iterator[Example]:
    divisions = json.loads((folder / "post_id_divisions.json").read_bytes())
    splits = {post: named_split(name) for name, posts in divisions.items() for post in posts}
    votes = defaultdict(list)
    for row in read_rows(folder / "hateXplain.csv.zip"):
        votes[row["post_id"]].append(row)
    # Posts with no majority are in no official split; their shares of votes still teach.
    confidences = _confidences(
        [rows for post, rows in votes.items() if splits.get(post, "train") == "train"]
    )
    rationales = _rationales(folder)
    for post, rows in votes.items():
        scored = tuple(
            Vote(_racism_score(row), confidences.get(row["annotator_id"], _UNKNOWN_CONFIDENCE))
            for row in rows
        )
        example = _example(rows, splits.get(post, "train"))
        yield replace(example, votes=scored, rationale=rationales.get(rows[0]["post_tokens"]))


def _racism_score(row: dict[str, str]) -> int:
    """A vote on the Biasly paper's scale, where 2.5 and above is racist."""
    at_a_race = any(name.strip() in _RACE for name in row["target"].split(","))
    return {"normal": (0, 0), "offensive": (1, 3), "hatespeech": (2, 5)}[row["label"]][at_a_race]


def _confidences(posts: list[list[dict[str, str]]]) -> dict[str, int]:
    """Each annotator's agreement with the others, out of ten, stands in for a confidence."""
    agreements = defaultdict(list)
    for rows in posts:
        for row, other in permutations(rows, 2):
            agreements[row["annotator_id"]].append(row["label"] == other["label"])
    return {annotator: round(10 * fmean(agreed)) for annotator, agreed in agreements.items()}


def _example(rows: list[dict[str, str]], split: Split) -> Example:
    labels = [row["label"] for row in rows]
    targets = [{name.strip() for name in row["target"].split(",")} for row in rows]
    votes = [
        (_hatefulness(label, named), named) for label, named in zip(labels, targets, strict=True)
    ]
    majority, count = Counter(labels).most_common(1)[0]
    agreed = {name for one, other in permutations(targets, 2) for name in one & other}
    return Example(
        rows[0]["post_tokens"].replace("<user>", "@user").replace("<number>", "12"),
        split,
        {
            "hate": fmean(weight for weight, _ in votes),
            "racism": fmean(weight * bool(named & _RACE) for weight, named in votes),
            "sexism": fmean(weight * bool(named & _SEX) for weight, named in votes),
            "toxicity": fmean(label != "normal" for label in labels),
        },
        severity=(0, 0, 0.1, 0.6, 0.2, 0.1) if "hatespeech" in labels else None,
        severity_weight=0.1 * labels.count("hatespeech") / len(labels),
        groups=groups_named(agreed) if labels.count("normal") < 2 else None,
        tags={
            "majority": majority if count > 1 else "none",
            "target": "race" if sum(bool(named & _RACE) for named in targets) > 1 else "other",
        },
    )


def _hatefulness(label: str, targets: set[str]) -> float:
    """An "offensive" vote that names a protected group is half a vote for hate."""
    if label == "offensive" and targets & _PROTECTED:
        return 0.5
    return float(label == "hatespeech")


def _rationales(folder: Path) -> dict[str, frozenset[int] | None]:
    """The indices of the words that annotators marked in each post, from the MAGPIE copy."""
    return {
        row["text"]: _word_indices(row["text"].split(), row["rationale_pos"].split(";"))
        for row in read_rows(folder / "magpie_rationales_preprocessed.csv")
    }


def _word_indices(words: list[str], phrases: list[str]) -> frozenset[int] | None:
    """That copy cuts each phrase one word too early, so a phrase that opens a post is blank.

    A post gets None if one of its phrases is blank, or fits in several places.
    """
    indices: set[int] = set()
    for phrase in map(str.split, phrases):
        size = len(phrase)
        starts = [at + 1 for at in range(len(words) - size) if words[at : at + size] == phrase]
        if not phrase or len(starts) != 1:
            return None
        indices.update(range(starts[0], starts[0] + size))
    return frozenset(indices)
