"""Counts a run's rows by class: to refuse too few, and to say what is about to be learnt."""

from collections import Counter
from collections.abc import Iterator, Sequence

import torch

from biasly.detect.labels import LABELS
from biasly.errors import BiaslyError
from biasly.lab.data.example import Example
from biasly.lab.data.splits import Splits
from biasly.lab.evaluate.metrics import flat
from biasly.lab.tasks.base import Task
from biasly.lab.tasks.multiclass import Kinds

_PRE_TRAINING = ("mlm", "hashtags")
_FEWEST_TO_TRUST = 10  # reported rows of a class


def check_classes(task: Task, splits: Splits) -> None:
    """With one class alone, F1 and AUROC have no meaning."""
    for part, corpora in (("development", splits.dev), ("test", splits.test)):
        counts = _counts(task, flat(corpora))
        if task.name not in _PRE_TRAINING and len(counts) < 2:
            raise BiaslyError(
                f"The {part} rows need two classes or more, and have: {_listed(counts)}.\n"
                "Give more rows of the rarer classes, or fewer folds."
            )


def census(task: Task, splits: Splits) -> Iterator[str]:
    if task.name in _PRE_TRAINING:
        return
    rows = flat(splits.train)
    trained, reported = _counts(task, rows), _counts(task, flat(splits.test))
    yield f"Training rows by class: {_listed(trained)}."
    if few := {name: reported[name] for name in trained if reported[name] < _FEWEST_TO_TRUST}:
        yield f"The figures will be rough, with so few rows to report on: {_listed(few)}."
    if isinstance(task, Kinds):
        scored = task.scores(torch.zeros(1, task.outputs))
        lost = [
            f"{label} in {count:,} rows"
            for label in LABELS
            if label != "hate" or label not in scored
            if (count := sum(_is_overruled(task, row, label) for row in rows))
        ]
        if lost:
            yield (
                f"This task gives each row one class, so it leaves out {' and '.join(lost)}. "
                "experiments/own-data.toml learns each label."
            )


def _is_overruled(task: Task, row: Example, label: str) -> bool:
    return (getattr(row, label) or 0) >= 0.5 and task.classes[task.kind(row) or 0] != label


def _counts(task: Task, rows: Sequence[Example]) -> Counter[str]:
    kinds = sorted(kind for row in rows if (kind := task.kind(row)) is not None)
    return Counter(task.classes[kind] for kind in kinds)


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} ({count:,})" for name, count in counts.items()) or "no labels"
