"""Counts a run's rows by class, to refuse too few and to say what is about to be learnt."""

from collections import Counter
from collections.abc import Iterator

from biasly.errors import BiaslyError
from biasly.lab.data.splits import Corpora, Splits, all_rows
from biasly.lab.tasks.base import Task
from biasly.lab.tasks.multiclass import Multiclass

_MIN_RELIABLE_ROWS = 10  # test rows of a class


def check_classes(task: Task, splits: Splits) -> None:
    """With one class alone, F1 and AUROC have no meaning."""
    for split, corpora in (("development", splits.dev), ("test", splits.test)):
        if len(counts := _counts(task, corpora)) < 2:
            raise BiaslyError(
                f"The {split} rows need two classes or more, and have: {_listed(counts)}.\n"
                "Give more rows of the rarer classes, or fewer folds."
            )


def describe_classes(task: Task, splits: Splits) -> Iterator[str]:
    train, test = _counts(task, splits.train), _counts(task, splits.test)
    yield f"Training rows by class: {_listed(train)}."
    if few := {name: test[name] for name in train if test[name] < _MIN_RELIABLE_ROWS}:
        yield f"The metrics will be rough, with so few rows to report on: {_listed(few)}."
    lost: Counter[str] = Counter()
    for row in all_rows(splits.train) if isinstance(task, Multiclass) else ():
        own = task.classes[task.class_index(row) or 0]
        learnt = {own, task.labels.get(own)} & set(task.labels)
        lost.update(set(filter(row.has, row.labels)) - learnt)
    if lost:
        listed = " and ".join(f"{label} in {lost[label]:,} rows" for label in sorted(lost))
        yield (
            f"This task gives each row one class, so it leaves out {listed}. "
            "experiments/own-data.toml learns each label."
        )


def _counts(task: Task, corpora: Corpora) -> Counter[str]:
    indices = sorted(at for at in map(task.class_index, all_rows(corpora)) if at is not None)
    return Counter(task.classes[at] for at in indices)


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} ({count:,})" for name, count in counts.items()) or "no labels"
