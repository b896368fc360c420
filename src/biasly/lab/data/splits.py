"""Sorts the corpora's rows into those to train on, to choose by and to report on."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from random import Random
from typing import NamedTuple

from biasly.errors import BiaslyError
from biasly.lab.config.experiment import Experiment, SplitConfig
from biasly.lab.data.corpora import LOADERS, PROJECT_CORPORA, WITHOUT_A_TEST_SET, load_corpus
from biasly.lab.data.duplicates import row_id, text_key
from biasly.lab.data.example import Example, Split
from biasly.lab.data.stratify import stratified_split
from biasly.lab.data.user_table import load_user_table

Corpora = Mapping[str, Sequence[Example]]

_HOLD_OUT = SplitConfig(folds=4)  # of the development rows, where there are no test rows


class Splits(NamedTuple):
    train: Corpora
    dev: Corpora
    test: Corpora  # read only after all choices are made


def all_rows(corpora: Corpora) -> list[Example]:
    return [row for rows in corpora.values() for row in rows]


def at_most(corpora: Corpora, count: int | None) -> Corpora:
    """A seeded sample of each corpus that has more rows than `count`."""
    return {
        name: Random(0).sample(rows, count) if count and len(rows) > count else rows
        for name, rows in corpora.items()
    }


def load_splits(experiment: Experiment) -> Splits:
    trained_on, config = experiment.corpora, experiment.split
    public = [name for name in (*trained_on, *experiment.export_corpora) if name in LOADERS]
    is_product = experiment.task == "labels" and bool(public)
    # For the product every corpus is read, since any may hold out a text that another trains on.
    names = [name for name in LOADERS if name in public or name not in PROJECT_CORPORA]
    corpora = {name: load_corpus(name) for name in (names if is_product else public)}
    for name, source in trained_on.items():
        if source.file:
            rows = load_user_table(name, source, experiment.label_table)
            corpora[name] = _split_user_rows(rows, config)
        elif config:  # a published test set is never split again
            rows = [row for row in corpora[name] if row.split != "test"]
            corpora[name] = stratified_split(
                corpora[name] if name in WITHOUT_A_TEST_SET else rows, config
            )
    if config and config.copies == "anywhere":
        train = {name: _select(corpora[name], "train") for name in trained_on}
        dev = {name: _select(rows, "dev") for name, rows in corpora.items()}
    else:
        train, dev = deduplicate(corpora, trained_on)
    for name, source in trained_on.items():
        longest = source.max_characters
        train[name] = [row for row in train[name] if not longest or len(row.text) <= longest]
    test = {}
    for name in dict.fromkeys(chain(trained_on, *experiment.export.judged_on.values())):
        is_for_benchmark = is_product and name in public and not config
        test[name] = (
            _select(corpora[name], "test") if name in trained_on and not is_for_benchmark else []
        )
        if not test[name]:  # rows that choose an epoch or a threshold would flatter it
            rows = stratified_split(dev[name], _HOLD_OUT)
            dev[name] = [replace(row, split="dev") for row in rows if row.split != "test"]
            test[name] = _select(rows, "test")
    return Splits(train, dev, test)


def deduplicate(
    corpora: Corpora, trained_on: Collection[str]
) -> tuple[dict[str, list[Example]], dict[str, list[Example]]]:
    """The training and development rows. A text stays in one split: test, else dev, else train."""
    keyed = {name: [(text_key(row.text), row) for row in rows] for name, rows in corpora.items()}
    _move_twins(keyed)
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
                first_copies[key] = owner, replace(first, labels={**row.labels, **first.labels})
    train: dict[str, list[Example]] = {name: [] for name in trained_on}
    for owner, row in first_copies.values():
        train[owner].append(row)
    return train, dev


def _move_twins(keyed: Mapping[str, list[tuple[str, Example]]]) -> None:
    """A twin is nearly its source's text, so it goes to its source's split."""
    held_out = {
        row_id(row.text): row.split
        for split in ("dev", "test")
        for rows in keyed.values()
        for _, row in rows
        if row.split == split
    }
    for rows in keyed.values():
        for at, (key, row) in enumerate(rows):
            if split := held_out.get(row.tags.get("twin_of", "")):
                rows[at] = key, replace(row, split=split)


def prepared(
    corpora: Corpora, names: Collection[str], prepare: Callable[[Example], Example | None]
) -> Corpora:
    """The rows of the named corpora, as a task reads them."""
    kept = {name: list(filter(None, map(prepare, corpora.get(name, ())))) for name in names}
    return {name: rows for name, rows in kept.items() if rows}


def _split_user_rows(rows: list[Example], config: SplitConfig | None) -> list[Example]:
    """A table's own test rows stay test rows, whatever the experiment says."""
    splits = {row.split for row in rows}
    if config and config.fold > 1 and splits != {"train"}:
        raise BiaslyError(
            'The table\'s "split" column fixes its splits, so every fold would be the same.\n'
            "To cross-validate, take that column out."
        )
    if "dev" in splits:
        return rows
    test = _select(rows, "test")
    return (
        stratified_split(_select(rows, "train"), config or SplitConfig(), with_test=not test) + test
    )


def _select(rows: Sequence[Example], split: Split) -> list[Example]:
    return [row for row in rows if row.split == split]
