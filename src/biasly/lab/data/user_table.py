"""A user's own labelled table."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from biasly.corpus.biascorp import find_vote_columns, read_votes
from biasly.corpus.gold_labels import (
    GENERIC_COLUMNS,
    UnknownLabelError,
    describe_values,
    label_for_column,
    parse_label,
)
from biasly.detect.labels import FLAGGING_LABEL, LABELS, Label, LabelTable, family
from biasly.detect.sentences import without_lone_surrogates
from biasly.errors import Advice, BiaslyError
from biasly.lab.config.experiment import CorpusConfig
from biasly.lab.data.example import Example, Split, named_split
from biasly.measures.votes import merge
from biasly.tables import ReadOptions, Row, Table, open_table
from biasly.tables.cells import as_text
from biasly.tables.hints import format_names
from biasly.tables.schema import Cell
from biasly.tables.text_column import column_key, normalise_name

NUMBERED_CLASS = "class_"  # before the number, in the name of a class that has no other
_MAX_CLASSES, _MIN_CLASS_ROWS = 20, 5
_SETTINGS_FOR_FLAGS = {"--text-column": "text_column", "--sheet": "sheet", "--encoding": "encoding"}

Shares = dict[Label, float]
ReadCell = Callable[[Cell], Shares]


def load_user_table(name: str, source: CorpusConfig, labels: LabelTable = LABELS) -> list[Example]:
    """Its rows are all for training, unless a column named "split" says otherwise."""
    with _opened(name, source) as table:
        return list(_examples(table, name, source, labels))


def numbered_classes(name: str, source: CorpusConfig, labels: LabelTable) -> dict[str, Label]:
    """A name for each class, if the table's labels are whole numbers that nothing explains."""
    if source.classes or source.positive:
        return {}
    with _opened(name, source) as table:
        if not source.columns and find_vote_columns(table):
            return {}
        columns = _label_columns(table, name, source, labels)
        if list(columns) != [FLAGGING_LABEL] or label_for_column(key := columns[FLAGGING_LABEL]):
            return {}
        cells = (as_text(row.cells.get(key)).strip() for row in table.rows())
        counts = Counter(re.sub(r"[.,]0+$", "", cell) for cell in cells if cell)
    # A value that only a few rows have is more likely a slip than a class.
    if not 2 < len(counts) <= _MAX_CLASSES or min(counts.values()) < _MIN_CLASS_ROWS:
        return {}
    if not all(re.fullmatch("[0-9]{1,2}", value) for value in counts):
        return {}
    lowest, *others = sorted(counts, key=int)
    return {lowest: "none"} | {value: f"{NUMBERED_CLASS}{value}" for value in others}


@contextmanager
def _opened(name: str, source: CorpusConfig) -> Iterator[Table]:
    assert source.file
    options = ReadOptions(
        text_column=source.text_column,
        sheet=source.sheet,
        encoding=source.encoding,
        has_header=source.header,
    )
    try:
        if not (source.header or source.text_column):  # the texts are the longest cells
            with open_table(Path(source.file), replace(options, needs_text=False)) as table:
                widest = max(table.layout.columns, key=lambda column: column.longest)
            options = replace(options, text_column=widest.key)
        with open_table(Path(source.file), options) as table:
            yield table
    except BiaslyError as error:
        for flag, setting in _SETTINGS_FOR_FLAGS.items():
            if flag in str(error):
                instead = f"Here, in place of {flag} X, give: --set corpora.{name}.{setting}=X"
                error.add_note(Advice(instead))
        if "--no-header" in str(error) and name != "own":
            instead = f"Here, in place of --no-header, give: --set corpora.{name}.header=false"
            error.add_note(Advice(instead))
        raise


def _examples(
    table: Table, name: str, source: CorpusConfig, labels: LabelTable
) -> Iterator[Example]:
    keys = [column.key for column in table.layout.columns]
    split_key = next((key for key in keys if normalise_name(key) == "split"), None)
    voters = [] if source.columns else find_vote_columns(table)
    # BiasCorp's votes are for racism. Beside a hate column, they are for any bias.
    votes_on_racism = voters and not any(label_for_column(key) == "hate" for key in keys)
    columns = {} if votes_on_racism else _label_columns(table, name, source, labels)
    readers = [
        (key, _binary_reader(table, key, label, source.positive)) for label, key in columns.items()
    ]
    if source.classes:
        if len(columns) != 1 or source.positive:
            raise BiaslyError(
                f"Classes are the values of one column of {table.path.name}, with no positive "
                f"values.\nName that column alone, as in: --set corpora.{name}.columns.hate=COLUMN"
            )
        (key,) = columns.values()
        readers = [(key, partial(_read_listed_class, classes=source.classes, labels=labels))]
    elif list(columns) == [FLAGGING_LABEL] and not (source.positive or voters):
        key = columns[FLAGGING_LABEL]
        cells = {as_text(row.cells.get(key)) for row in table.rows()}
        if named := {label for cell in cells if (label := label_for_column(cell, labels))}:
            readers = [(key, lambda cell: _read_class(cell, named, labels))]
    expected = "a class that you named" if source.classes else "yes, no or the name of a label"
    remedy = "--class 2=hate" if name == "own" else f"--set corpora.{name}.classes.2=hate"
    if not source.classes:
        remedy += f"\nOr list those that mean yes: --set 'corpora.{name}.positive=[\"removed\"]'"
    for row in table.rows():
        if not (text := without_lone_surrogates(table.text_of(row))).strip():
            continue
        shares: Shares = {}
        for key, read in readers:
            try:
                shares |= read(row.cells.get(key))
            except UnknownLabelError:
                raise table.error_at(
                    row,
                    f'its "{key}" is not {expected}. That column has: '
                    f"{describe_values(table, key)}.\nCorrect that cell, or say what each value "
                    f"means, as in: {remedy}",
                ) from None
        split = _split(table, row, split_key)
        votes = tuple(filter(None, read_votes(table, row, voters)))
        if not votes:
            yield Example(text, split, shares)
        elif votes_on_racism:
            yield Example(text, split, {"racism": float(merge(votes).racist)}, votes=votes)
        else:
            _, severity, weight = merge(votes)
            yield Example(text, split, shares, severity, weight, votes, voted_on="hate")


def _label_columns(
    table: Table, name: str, source: CorpusConfig, labels: LabelTable
) -> dict[Label, str]:
    keys = [column.key for column in table.layout.columns]
    columns = {
        label: column_key(table.path.name, keys, wanted, f"corpora.{name}.columns.{label}")
        for label, wanted in source.columns.items()
    } or {label: key for key in keys if (label := label_for_column(key, labels))}
    generic = [key for key in keys if normalise_name(key) in GENERIC_COLUMNS]
    if not source.header:
        generic = [key for key in keys if key not in table.text_field[:1]]
    if not columns and len(generic) != 1:
        raise BiaslyError(
            f"{table.path.name} has no column that is plainly its labels. Its columns are: "
            f"{format_names(keys)}.\nName one, as in: --set corpora.{name}.columns.hate=COLUMN"
        )
    return columns or {FLAGGING_LABEL: generic[0]}


def _binary_reader(table: Table, key: str, label: Label, positive: list[str]) -> ReadCell:
    blank: Shares = {}
    if positive:
        found = {parse_label(row.cells.get(key), label, positive) for row in table.rows()}
        if True not in found:
            raise BiaslyError(
                f'No "{key}" in {table.path.name} is {" or ".join(positive)}. That column has: '
                f"{describe_values(table, key)}.\nCheck the spelling of the positive values."
            )
        if False not in found:  # a log that marks only what was removed
            blank = {label: 0.0}

    def read(cell: Cell) -> Shares:
        truth = parse_label(cell, label, positive)
        return blank if truth is None else {label: float(truth)}

    return read


def _read_listed_class(cell: Cell, classes: Mapping[str, Label], labels: LabelTable) -> Shares:
    for value, name in classes.items():
        if (matches := parse_label(cell, name, [value])) is None:
            return {}
        if matches:
            return _read_class(name, set(classes.values()) - {"none"}, labels)
    raise UnknownLabelError(as_text(cell))


def _read_class(cell: Cell, named: set[Label], labels: LabelTable) -> Shares:
    """A cell that names one label says no to the others that its column names."""
    given = label_for_column(as_text(cell), labels)
    if given is None:
        truth = False if normalise_name(as_text(cell)) == "none" else parse_label(cell, min(named))
        if truth is None:
            return {}
        if truth:
            raise UnknownLabelError(as_text(cell))
    shares = {label: float(label == given) for label in named}
    for parent in filter(None, {labels[label].parent for label in named}):
        members = family(parent, labels)
        if parent in named or set(members) <= named | {parent}:
            shares[parent] = float(given in members)
    hateful = family(FLAGGING_LABEL, labels)
    # Hate is often rude too, so a hateful row says nothing about the other labels.
    return {name: shares[name] for name in shares if name in hateful or given not in hateful}


def _split(table: Table, row: Row, key: str | None) -> Split:
    name = normalise_name(as_text(row.cells.get(key))) if key else ""
    try:
        return named_split(name or "train")
    except KeyError:
        raise table.error_at(row, f'"{key}" is not train, dev or test.\nCorrect it.') from None
