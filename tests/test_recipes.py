"""Runs the data frame recipes as the manual prints them."""

import re
from pathlib import Path

import pytest

MANUAL = (Path(__file__).parent.parent / "docs" / "library.md").read_text()
TEXTS = ["The train was late.", "", "Women are too emotional to lead.", "NA"]


@pytest.mark.usefixtures("_in_scratch_folder")
@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_recipe_adds_each_rows_verdict(library, detector):
    rows = "".join(f"{number},{text}\n" for number, text in enumerate(TEXTS))
    Path("comments.csv").write_text(f"id,comment\n{rows}")
    names = {}
    exec(re.search(rf"```python\n(import {library}.*?)```", MANUAL, re.DOTALL)[1], names)
    verdicts = list(detector.check_many(TEXTS))
    assert list(names["comments"]["flagged"]) == [False, False, True, False]
    assert list(names["comments"]["hate"]) == [verdict.scores.hate for verdict in verdicts]
