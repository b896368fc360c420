"""Sorts the corpora's rows into those to train on, to choose by and to report on."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from biasly.detect.labels import LABELS
from biasly.errors import BiaslyError
from biasly.lab.config.experiment import Experiment, Split
from biasly.lab.data.corpora import LOADERS, WITHOUT_A_TEST_SET, load_corpus
from biasly.lab.data.duplicates import text_key
from biasly.lab.data.example import Example
from biasly.lab.data.stratify import deal
from biasly.lab.data.user_table import load_own

Corpora = Mapping[str, Sequence[Example]]

_ONE_HELD_OUT_IN = 4  # development rows, for a corpus with no test rows to report on


@dataclass(frozen=True)
class Splits:
    train: Corpora
    dev: Corpora
    test: Corpora = field(default_factory=dict)  # read once, after all choices are made


def load_splits(experiment: Experiment) -> Splits:
    trained_on = experiment.corpora
    public = [name for name in (*trained_on, *experiment.judges) if name in LOADERS]
    is_product = experiment.task == "labels" and bool(public)
    # For the product every corpus is read, since any may hold out a text that another trains on.
    corpora = {name: load_corpus(name) for name in (LOADERS if is_product else public)}
    for name, source in trained_on.items():
        if source.file:
            corpora[name] = _dealt_own(load_own(name, source), experiment.split)
        elif experiment.split:  # a published test set is never dealt out again
            is_free = name in WITHOUT_A_TEST_SET
            free = [row for row in corpora[name] if is_free or row.split != "test"]
            corpora[name] = deal(free, experiment.split)
    if experiment.split and experiment.split.copies == "anywhere":
        train, dev = (_part(corpora, part) for part in ("train", "dev"))
        splits = Splits({name: train.get(name, []) for name in trained_on}, dev)
    else:
        splits = separate(corpora, trained_on)
    # The product's test sets are left to the benchmark.
    reported = [
        name for name in trained_on if not is_product or experiment.split or name not in public
    ]
    dev, test = dict(splits.dev), dict(_part({name: corpora[name] for name in reported}, "test"))
    # Rows that choose an epoch or a threshold would flatter it, so others are reported on.
    for name in dict.fromkeys(chain(trained_on, *experiment.export.judged_on.values())):
        if name in dev and name not in test:
            rows = deal(dev[name], Split(folds=_ONE_HELD_OUT_IN))
            dev[name] = [replace(row, split="dev") for row in rows if row.split != "test"]
            test[name] = [row for row in rows if row.split == "test"]
    return Splits(splits.train, dev, test)


def separate(corpora: Corpora, trained_on: Collection[str]) -> Splits:
    """Keep each text in one split alone: test before dev, and dev before train."""
    keyed = {name: [(text_key(row.text), row) for row in rows] for name, rows in corpora.items()}
    test, held_out = (
        {key for rows in keyed.values() for key, row in rows if row.split in splits}
        for splits in (("test",), ("test", "dev"))
    )
    dev = {
        name: [row for key, row in rows if row.split == "dev" and key not in test]
        for name, rows in keyed.items()
    }
    first_copies: dict[str, tuple[str, Example]] = {}
    for name in trained_on:
        for key, row in keyed[name]:
            if key not in held_out:
                owner, first = first_copies.get(key, (name, row))
                first_copies[key] = owner, _fill_blanks(first, row)
    train: dict[str, list[Example]] = {name: [] for name in trained_on}
    for owner, row in first_copies.values():
        train[owner].append(row)
    return Splits(train, {name: rows for name, rows in dev.items() if rows})


def admitted(splits: Splits, admit: Callable[[Example], Example | None]) -> Splits:
    """The corpora that are trained on, as a task reads them."""
    train, dev, test = (
        {
            name: kept
            for name in splits.train
            if (kept := [read for row in part.get(name, ()) if (read := admit(row))])
        }
        for part in (splits.train, splits.dev, splits.test)
    )
    if not (dev and test):
        raise BiaslyError(
            "No labelled rows are left for development and testing.\n"
            "Give more rows with distinct texts, or add a [split] section."
        )
    return Splits(train, dev, test)


def _dealt_own(rows: list[Example], settings: Split | None) -> list[Example]:
    """A table's own test rows stay test rows, whatever the experiment says."""
    parts = {row.split for row in rows}
    if settings and settings.fold > 1 and parts != {"train"}:
        raise BiaslyError(
            'The table\'s "split" column fixes its splits, so every fold would be the same.\n'
            "To cross-validate, take that column out."
        )
    if "dev" in parts:
        return rows
    test = [row for row in rows if row.split == "test"]
    others = [row for row in rows if row.split != "test"]
    return deal(others, settings or Split(), with_test=not test) + test


def _part(corpora: Corpora, part: str) -> Corpora:
    parts = {name: [row for row in rows if row.split == part] for name, rows in corpora.items()}
    return {name: rows for name, rows in parts.items() if rows}


def _fill_blanks(first: Example, copy: Example) -> Example:
    if first is copy:
        return first
    blank = [label for label in LABELS if getattr(first, label) is None]
    return replace(first, **{label: getattr(copy, label) for label in blank})
