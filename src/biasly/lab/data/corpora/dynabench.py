"""DynaHate and HatemojiBuild, which share their types of hate and their target codes."""

import ast
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from biasly.lab.data.corpora.implied import mentions_violence
from biasly.lab.data.corpora.project import dynahate_labels
from biasly.lab.data.duplicates import row_id, text_key
from biasly.lab.data.example import SEVERITIES, Example, Split, named_split, read_rows
from biasly.lab.data.groups import groups_named, kinds_of_hate

_QUOTES = str.maketrans({"\x18": "'", "\x19": "'", "\x1c": '"', "\x1d": '"'})
_HATEMOJI_TYPES = {"dehumanizinglanguage": "dehumanization", "threateninglanguage": "threatening"}
_MODEL_LABELS = ("threat", "sexually_explicit", "profanity", "insult")
_UNSTATED = {"", "notgiven", "notargetrecorded", "other.glorification"}
_SEXUALITY = ("gay", "bis", "lgbtq", "trans", "gendermin")
# The other codes, some fifty of them, all name a race, an origin or a religion.
_NOT_RACE = (*_SEXUALITY, "wom", "dis", "wc", "old", "none")


def dynahate(folder: Path) -> Iterator[Example]:
    """DynaHate (Vidgen et al. 2021): hate written to fool models, in contrast pairs."""
    details = {
        text_key(row["text"]): row
        for name in ("db_dev.csv", "db_test.csv")
        for row in read_rows(folder / "with_targets" / name)
    }
    # The files are overlapping samples, and hold bare carriage returns inside fields.
    rows = dict.fromkeys(
        (row["text"], row["label"], row["split"])
        for path in sorted((folder / "rottger").glob("*.csv"))
        for row in read_rows(path, lineterminator="\n")
    )
    model_labels = dynahate_labels()
    for text, label, split in rows:
        key = text_key(text)
        detail = details.get(key, {"type": "", "target": ""})
        # The official train split names no targets, so half of dev is given to teach them.
        if split == "dev" and zlib.crc32(key.encode()) % 2:
            split = "train"
        targets = detail["target"].split(",")
        example = _example(
            text.translate(_QUOTES), named_split(split), label == "1", detail["type"], targets
        )
        if split == "train" and label == "1" and (given := model_labels.get(row_id(text))):
            example = _with_model_labels(example, *given)
        # A threat to a person is "not hate" here, so violent rows say nothing of threats.
        elif split == "train" and label == "0" and not mentions_violence(text):
            example = replace(example, labels={**example.labels, "threat": 0.0})
        yield example


def _with_model_labels(example: Example, targets: set[str], names: set[str]) -> Example:
    """Fills in what DynaHate's annotators left blank. A row whose hate is in doubt gets a half."""
    hate = 0.5 if "not_hate" in names else 1.0
    labels = {name: float(name in names) for name in _MODEL_LABELS}
    if targets:
        labels |= kinds_of_hate(targets, hate)
    labels |= example.labels
    labels["hate"] = hate
    if labels["threat"] or names & {"profanity", "insult"}:
        labels["toxicity"] = 1.0
    groups = example.groups
    if groups is None and targets:
        groups = frozenset(targets - {"other race"})
    severity = example.severity or (SEVERITIES["threatening"] if labels["threat"] else None)
    return replace(example, labels=labels, severity=severity, groups=groups)


def hatemoji_build(folder: Path) -> Iterator[Example]:
    """HatemojiBuild (Kirk et al. 2021): hate whose meaning lies in its emoji."""
    for name in ("train", "validation", "test"):
        for row in read_rows(folder / f"{name}.csv"):
            hateful = row["label_gold"] == "1"
            targets = ast.literal_eval(row["target"])
            yield _example(row["text"], named_split(name), hateful, row["type"], targets)


def _example(text: str, split: Split, hateful: bool, kind: str, targets: Iterable[str]) -> Example:
    codes, labels = {target.strip() for target in targets} - _UNSTATED, {"hate": float(hateful)}
    if codes:
        racist = any(not code.startswith(_NOT_RACE) for code in codes)
        sexist = any(code.endswith("wom") and not code.startswith(_SEXUALITY) for code in codes)
        labels |= {"racism": float(hateful and racist), "sexism": float(hateful and sexist)}
    if not (codes and hateful):
        return Example(text, split, labels)
    if severity := SEVERITIES.get(_HATEMOJI_TYPES.get(kind, kind)):
        labels["threat"] = float(severity == SEVERITIES["threatening"])
    return Example(text, split, labels, severity, groups=groups_named(codes))
