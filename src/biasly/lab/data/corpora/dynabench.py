"""DynaHate and HatemojiBuild, which share their types of hate and their target codes."""

import ast
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from biasly.lab.data.duplicates import text_key
from biasly.lab.data.example import SEVERITIES, Example, Split, named_split, read_rows
from biasly.lab.data.groups import groups_named

_QUOTES = str.maketrans({"\x18": "'", "\x19": "'", "\x1c": '"', "\x1d": '"'})
_HATEMOJI_TYPES = {"dehumanizinglanguage": "dehumanization", "threateninglanguage": "threatening"}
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
    for text, label, split in rows:
        key = text_key(text)
        detail = details.get(key, {"type": "", "target": ""})
        # The official train split names no targets, so half of dev is given to teach them.
        if split == "dev" and zlib.crc32(key.encode()) % 2:
            split = "train"
        targets = detail["target"].split(",")
        yield _example(
            text.translate(_QUOTES), named_split(split), label == "1", detail["type"], targets
        )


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
    severity = SEVERITIES.get(_HATEMOJI_TYPES.get(kind, kind))
    return Example(text, split, labels, severity, groups=groups_named(codes))
