"""A user's own labelled table."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from biasly.corpus.biascorp import find_vote_columns, read_votes
from biasly.corpus.gold_labels import (
    GENERIC_COLUMNS,
    LABEL_SPELLINGS,
    UnknownLabelError,
    describe_values,
    label_for_column,
    parse_label,
)
from biasly.detect.labels import Label
from biasly.detect.sentences import without_lone_surrogates
from biasly.errors import Advice, BiaslyError
from biasly.lab.config.experiment import Source
from biasly.lab.data.example import Example, Split, named_split
from biasly.measures.votes import Vote, merge
from biasly.tables import ReadOptions, Row, Table, open_table
from biasly.tables.cells import as_text
from biasly.tables.hints import format_names
from biasly.tables.schema import Cell
from biasly.tables.text_column import column_key, normalise_name

_KINDS = {name: label for label, names in LABEL_SPELLINGS.items() for name in names}
_AS_SETTINGS = {
    "--text-column": "corpora.{}.text_column",
    "--sheet": "corpora.{}.sheet",
    "--encoding": "corpora.{}.encoding",
}

ReadLabels = Callable[[Row], dict[str, Any]]


def load_own(name: str, source: Source) -> list[Example]:
    """Its rows are all for training, unless a column named "split" says otherwise."""
    assert source.file
    options = ReadOptions(
        text_column=source.text_column, sheet=source.sheet, encoding=source.encoding
    )
    try:
        with open_table(Path(source.file), options) as table:
            keys = [column.key for column in table.layout.columns]
            read_labels = _label_reader(table, keys, name, source)
            split_key = next((key for key in keys if normalise_name(key) == "split"), None)
            return [
                Example(text, _split(table, row, split_key), **read_labels(row))
                for row in table.rows()
                if (text := without_lone_surrogates(table.text_of(row))).strip()
            ]
    except BiaslyError as error:
        for flag, setting in _AS_SETTINGS.items():
            if flag in str(error):
                instead = f"Here, in place of {flag} X, give: --set {setting.format(name)}=X"
                error.add_note(Advice(instead))
        if "--no-header" in str(error):
            instead = "The lab has no --no-header. Add a first row that names the columns."
            error.add_note(Advice(instead))
        raise


def _label_reader(table: Table, keys: list[str], name: str, source: Source) -> ReadLabels:
    voters = [] if source.columns else find_vote_columns(table)
    if voters and not any(label_for_column(key) == "hate" for key in keys):
        return lambda row: _voted_on_racism(read_votes(table, row, voters))
    columns = {
        label: column_key(table.path.name, keys, wanted, f"corpora.{name}.columns.{label}")
        for label, wanted in source.columns.items()
    } or {label: key for key in keys if (label := label_for_column(key))}
    plain = [key for key in keys if normalise_name(key) in GENERIC_COLUMNS]
    if not columns and len(plain) != 1:
        raise BiaslyError(
            f"{table.path.name} has no column that is plainly its labels. Its columns are: "
            f"{format_names(keys)}.\nName one, as in: --set corpora.{name}.columns.hate=COLUMN"
        )
    columns = columns or {"hate": plain[0]}
    if list(columns) == ["hate"] and not (source.positive or voters):
        kinds = {
            _KINDS.get(normalise_name(as_text(row.cells.get(columns["hate"]))))
            for row in table.rows()
        }
        if named := {kind for kind in kinds if kind}:
            return _checked(table, name, columns["hate"], lambda cell: _kind(cell, named))
    readers = [
        _checked(table, name, key, _yes_or_no(table, key, label, source.positive))
        for label, key in columns.items()
    ]
    if voters:
        readers.append(lambda row: _voted_on_hate(read_votes(table, row, voters)))
    return lambda row: {label: share for read in readers for label, share in read(row).items()}


def _checked(
    table: Table, name: str, key: str, read: Callable[[Cell], dict[str, Any]]
) -> ReadLabels:
    def read_row(row: Row) -> dict[str, Any]:
        try:
            return read(row.cells.get(key))
        except UnknownLabelError:
            raise table.error_at(
                row,
                f'its "{key}" is not yes, no or the name of a label. That column has: '
                f"{describe_values(table, key)}.\nCorrect that cell, or list the values that "
                f"mean yes, as in: --set 'corpora.{name}.positive=[\"removed\"]'",
            ) from None

    return read_row


def _yes_or_no(
    table: Table, key: str, label: Label, positive: list[str]
) -> Callable[[Cell], dict[str, Any]]:
    blank: dict[str, Any] = {}
    if positive:
        found = {parse_label(row.cells.get(key), label, positive) for row in table.rows()}
        if True not in found:
            raise BiaslyError(
                f'No "{key}" in {table.path.name} is {" or ".join(positive)}. That column has: '
                f"{describe_values(table, key)}.\nCheck the spelling of the positive values."
            )
        if False not in found:  # a log that marks only what was removed
            blank = {label: 0.0}

    def read(cell: Cell) -> dict[str, Any]:
        truth = parse_label(cell, label, positive)
        return blank if truth is None else {label: float(truth)}

    return read


def _kind(cell: Cell, named: set[Label]) -> dict[str, Any]:
    """A cell that names one label says no to the others that its column names."""
    kind = _KINDS.get(normalise_name(as_text(cell)))
    if kind is None:
        truth = False if normalise_name(as_text(cell)) == "none" else parse_label(cell, min(named))
        if truth is None:
            return {}
        if truth:
            raise UnknownLabelError(as_text(cell))
    shares = {str(label): float(label == kind) for label in named}
    if "hate" in named or {"racism", "sexism"} <= named:
        shares["hate"] = float(kind in ("racism", "sexism", "hate"))
    if "toxicity" in named and kind not in (None, "toxicity"):
        del shares["toxicity"]  # hate is often rude too
    return shares


def _voted_on_racism(ballots: Sequence[Vote | None]) -> dict[str, Any]:
    votes = tuple(filter(None, ballots))
    return {"votes": votes, "racism": float(merge(votes).racist)} if votes else {}


def _voted_on_hate(ballots: Sequence[Vote | None]) -> dict[str, Any]:
    """Beside a column for hate, as `biasly corpus export` writes, scores are for any bias."""
    if not (votes := tuple(filter(None, ballots))):
        return {}
    _, shares, weight = merge(votes)
    return {"votes": votes, "voted_on": "hate", "severity": shares, "severity_weight": weight}


def _split(table: Table, row: Row, key: str | None) -> Split:
    try:
        return (
            named_split(normalise_name(as_text(row.cells.get(key))) or "train") if key else "train"
        )
    except KeyError:
        raise table.error_at(row, f'"{key}" is not train, dev or test.\nCorrect it.') from None
