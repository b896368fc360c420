"""A stratified split of a corpus's rows into training, development and test rows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from biasly.errors import BiaslyError
from biasly.lab.config.experiment import SplitConfig
from biasly.lab.data.duplicates import text_key
from biasly.lab.data.example import Example, Split
from biasly.measures.votes import merge

_DEV_EVERY = 9


def stratified_split(
    rows: Sequence[Example], config: SplitConfig, with_test: bool = True
) -> list[Example]:
    groups: dict[object, list[Example]] = defaultdict(list)
    for number, row in enumerate(rows):
        groups[text_key(row.text) if config.copies == "together" else number].append(row)
    strata = defaultdict(list)
    for copies in Random(config.seed).sample(list(groups.values()), len(groups)):
        strata[_stratum(copies[0])].append(copies)
    assigned = []
    for stratum in strata.values():
        kept = 0
        for number, copies in enumerate(stratum):
            split: Split = "test"
            if not with_test or len(stratum) == 1 or number % config.folds != config.fold - 1:
                # Development takes the second row, so that a tiny class is still trained on.
                split = "dev" if kept % _DEV_EVERY == 1 else "train"
                kept += 1
            assigned += [replace(row, split=split) for row in copies]
    if with_test and config.fold > 1 and not any(row.split == "test" for row in assigned):
        raise BiaslyError(f"Fold {config.fold} has no rows. Give more rows, or fewer folds.")
    return assigned


def _stratum(row: Example) -> object:
    return merge(row.votes).rounded if row.votes else frozenset(filter(row.has, row.labels))
