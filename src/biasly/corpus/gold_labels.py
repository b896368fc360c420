"""Finds the label column of a user's table, and reads its cells as yes or no."""

import re
from collections import Counter
from collections.abc import Collection

from biasly.detect.labels import FLAGGING_LABELS, LABELS, Label
from biasly.errors import BiaslyError
from biasly.tables import Table
from biasly.tables.cells import as_text
from biasly.tables.hints import format_names
from biasly.tables.schema import Cell
from biasly.tables.text_column import column_key, normalise_name

GENERIC_COLUMNS = "label labels class truth gold labelgold goldlabel annotation".split()
# Other words that people use for a label. A label that is not listed here goes by its own name.
_SYNONYMS = {
    "hate": ("hateful", "hatespeech"),
    "racism": ("racist",),
    "sexism": ("sexist",),
    "toxicity": ("toxic",),
}
_YES, _NO = {"yes", "y", "true", "t"}, {"no", "n", "false", "f", "normal", "neither"}
_BLANK = {"", "?", "na", "n/a", "nan", "null"}
_SHARE = re.compile(r"0?[.,]\d+|0|1(?:[.,]0+)?")  # of the annotators who said yes
_MAX_VALUES_LISTED = 12
_MAX_VALUE_LENGTH = 30  # a longer value is probably someone's text, which errors never quote


class UnknownLabelError(ValueError):
    pass


def _spellings(label: Label) -> tuple[str, ...]:
    return normalise_name(label), *_SYNONYMS.get(label, ())


LABEL_SPELLINGS = {label: _spellings(label) for label in LABELS}


def label_for_column(key: str, labels: Collection[Label] = LABELS) -> Label | None:
    """The label that a column such as "is_sexist" is named after, if any."""
    name = normalise_name(key)
    names = {name, name.removeprefix("is").removeprefix("label").removesuffix("label")}
    return next((label for label in labels if names.intersection(_spellings(label))), None)


def find_label_column(table: Table, column: str | None, label: Label | None) -> str:
    """The key of the column that the user named, or else of the one that could hold `label`."""
    keys = [column.key for column in table.layout.columns]
    if column is not None:
        return column_key(table.path.name, keys, column, "--label-column")

    def named_for(*labels: Label) -> list[str]:
        return [key for key in keys if label_for_column(key, labels)]

    generic = [key for key in keys if normalise_name(key) in GENERIC_COLUMNS]
    if label:
        candidates = named_for(label) or generic
    else:  # a column such as "insult" is usually a detail of the table's main one
        candidates = named_for(*FLAGGING_LABELS, "toxicity") + generic or named_for(*LABELS)
    if len(candidates) == 1:
        return candidates[0]
    problem = "several columns that could" if candidates else "no column that seems to"
    raise BiaslyError(
        f"{table.path.name} has {problem} hold your labels. "
        f"Its columns are: {format_names(keys)}.\nChoose one with --label-column."
    )


def parse_label(cell: Cell, label: Label, positives: Collection[str] = ()) -> bool | None:
    """Return None for a blank cell. If `positives` are given, every other value means no."""
    text = as_text(cell).strip()
    word = normalise_name(text)
    if word in _BLANK:
        return None
    if positives:
        return _normalise(text) in map(_normalise, positives)
    if _SHARE.fullmatch(text):
        return float(text.replace(",", ".")) >= 0.5
    if word in _YES or word in _spellings(label):
        return True
    if word in _NO or re.sub("^no[nt]?", "", word) in _spellings(label):
        return False
    raise UnknownLabelError(text)


def describe_values(table: Table, key: str) -> str:
    """A column's commonest values with their counts, for an error message."""
    counts = Counter(as_text(row.cells.get(key)).strip() for row in table.rows())
    shown = [
        f"{(value or '(blank)') if len(value) <= _MAX_VALUE_LENGTH else '(a text)'} ({count:,})"
        for value, count in counts.most_common(_MAX_VALUES_LISTED)
    ]
    return ", ".join(shown) + " and more" * (len(counts) > len(shown)) or "none"


def _normalise(value: str) -> str:
    """A spreadsheet may have turned 2 into 2.0."""
    return re.sub(r"(?<=\d)[.,]0+$", "", value.strip().casefold())
