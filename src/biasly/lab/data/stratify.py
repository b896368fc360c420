"""Deals a corpus's rows out to training, development and test, class by class."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from biasly.detect.labels import LABELS
from biasly.errors import BiaslyError
from biasly.lab.config.experiment import Split
from biasly.lab.data.duplicates import text_key
from biasly.lab.data.example import Example
from biasly.lab.data.example import Split as Part
from biasly.measures.votes import merge

_ONE_FOR_DEVELOPMENT_IN = 9


def deal(rows: Sequence[Example], settings: Split, with_test: bool = True) -> list[Example]:
    groups: dict[object, list[Example]] = defaultdict(list)
    for number, row in enumerate(rows):
        groups[text_key(row.text) if settings.copies == "together" else number].append(row)
    by_class = defaultdict(list)
    for copies in Random(settings.seed).sample(list(groups.values()), len(groups)):
        by_class[_class_of(copies[0])].append(copies)
    dealt = []
    for of_a_class in by_class.values():
        kept = 0
        for number, copies in enumerate(of_a_class):
            part: Part = "test"
            if (
                not with_test
                or len(of_a_class) == 1
                or number % settings.folds != settings.fold - 1
            ):
                # The second, so that a class of very few is still trained on.
                part = "dev" if kept % _ONE_FOR_DEVELOPMENT_IN == 1 else "train"
                kept += 1
            dealt += [replace(row, split=part) for row in copies]
    if with_test and settings.fold > 1 and not any(row.split == "test" for row in dealt):
        raise BiaslyError(f"Fold {settings.fold} has no rows. Give more rows, or fewer folds.")
    return dealt


def _class_of(row: Example) -> object:
    if row.votes:
        return merge(row.votes).rounded
    return tuple((getattr(row, label) or 0) >= 0.5 for label in LABELS)
