"""Social Bias Frames (Sap et al. 2020). Only its dev and test files exist here; both train."""

import html
import json
from collections.abc import Iterator
from pathlib import Path

from biasly.lab.data.example import Example, read_rows, split_by_hash

_RACE = {"race", "culture"}
_PROTECTED = _RACE | {"gender", "disabled"}
_SEX = {"women", "men", "girls", "feminists"}  # "gender" also covers sexuality


def load(folder: Path) -> Iterator[Example]:
    for name in ("dev", "tst"):
        for row in read_rows(folder / f"SBIC.v2.agg.{name}.csv"):
            # Waseem and Hovy's tweets have no licence.
            if row["dataSource"] != "t/waseem":
                yield _example(row)


def _example(row: dict[str, str]) -> Example:
    text = html.unescape(row["post"])
    split = split_by_hash(text, with_test=False)
    categories = set(json.loads(row["targetCategory"]))
    if categories and not categories & _PROTECTED:
        # Jokes about victims or bodies: some are hate and some are not.
        return Example(text, split)
    groups = {
        group.strip().lower()
        for answer in json.loads(row["targetMinority"])
        for group in answer.split(",")
    }
    hate = float(row["offensiveYN"]) if categories else 0.0
    return Example(
        text,
        split,
        hate=hate,
        racism=hate * bool(categories & _RACE),
        sexism=hate * bool(groups & _SEX),
    )
