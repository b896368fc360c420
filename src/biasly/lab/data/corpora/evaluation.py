"""Labelled corpora that are only for evaluation, and are never trained or tuned on."""

import json
from collections.abc import Iterator
from pathlib import Path

from biasly.lab.data.example import (
    Example,
    read_rows,
)


def fox_news_comments(folder: Path) -> Iterator[Example]:
    """Fox News comments (Gao and Huang 2017)."""
    for row in map(json.loads, (folder / "fox-news-comments.json").read_bytes().splitlines()):
        yield Example(row["text"], "test", {"hate": float(row["label"])})


def hatecheck(folder: Path) -> Iterator[Example]:
    """HateCheck (Röttger et al. 2021): functional tests."""
    for row in read_rows(folder / "test_suite_cases.csv"):
        yield Example(
            row["test_case"].strip(),
            "test",
            {"hate": float(row["label_gold"] == "hateful")},
            tags={
                "case": row["case_id"],
                "functionality": row["functionality"],
                "target": row["target_ident"],
            },
        )
