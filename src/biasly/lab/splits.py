"""Sorts the corpora's rows into what may be trained on and what may be developed on."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from biasly.detect.verdict import LABELS
from biasly.lab.corpora import LOADERS, load_corpus
from biasly.lab.corpora.example import Example
from biasly.lab.corpora.overlap import text_key

Corpora = Mapping[str, Sequence[Example]]


@dataclass(frozen=True)
class Splits:
    """Rows by corpus. Test rows are left out on purpose: only the benchmark reads them."""

    train: Corpora
    dev: Corpora


def load_splits(trained_on: Collection[str]) -> Splits:
    # Every corpus is read, since any of them may hold out a text that another would train on.
    return separate({name: load_corpus(name) for name in LOADERS}, trained_on)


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


def _fill_blanks(first: Example, copy: Example) -> Example:
    if first is copy:
        return first
    blank = [label for label in LABELS if getattr(first, label) is None]
    return replace(first, **{label: getattr(copy, label) for label in blank})
