"""HateCheck (Röttger et al. 2021): functional tests. For evaluation alone."""

from collections.abc import Iterator
from pathlib import Path

from biasly.lab.data.example import Example, read_rows


def load(folder: Path) -> Iterator[Example]:
    for row in read_rows(folder / "test_suite_cases.csv"):
        yield Example(
            row["test_case"].strip(),
            "test",
            hate=float(row["label_gold"] == "hateful"),
            tags={
                "case": row["case_id"],
                "functionality": row["functionality"],
                "target": row["target_ident"],
            },
        )
