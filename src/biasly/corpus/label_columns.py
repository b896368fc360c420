"""Which column of a user's table holds which label."""

from collections import Counter

from biasly.corpus.truth import NAMES
from biasly.detect.labels import Label
from biasly.errors import BiaslyError
from biasly.tables import Table
from biasly.tables.cells import as_text
from biasly.tables.text_column import column_key, folded, listed

PLAIN_NAMES = ("label", "labels", "class", "truth", "gold", "labelgold", "goldlabel", "annotation")
_MOST_VALUES_LISTED = 12
_LONGEST_VALUE_LISTED = 30  # a longer one is likely someone's text


def label_named(key: str) -> Label | None:
    name = folded(key).removeprefix("is").removeprefix("label").removesuffix("label")
    return next((label for label, names in NAMES.items() if name in names), None)


def label_key(table: Table, column: str | None, label: Label | None) -> str:
    keys = [column.key for column in table.layout.columns]
    if column is not None:
        return column_key(table.path.name, keys, column, "--label-column")
    named = [key for key in keys if label_named(key) in ([label] if label else NAMES)]
    plain = [key for key in keys if folded(key) in PLAIN_NAMES]
    if len(candidates := (named or plain) if label else named + plain) == 1:
        return candidates[0]
    problem = "several columns that could" if candidates else "no column that seems to"
    raise BiaslyError(
        f"{table.path.name} has {problem} hold your labels. "
        f"Its columns are: {listed(keys)}.\nChoose one with --label-column."
    )


def values_in(table: Table, key: str) -> str:
    counts = Counter(as_text(row.cells.get(key)).strip() for row in table.rows())
    shown = [
        f"{(value or '(blank)') if len(value) <= _LONGEST_VALUE_LISTED else '(a text)'} ({count:,})"
        for value, count in counts.most_common(_MOST_VALUES_LISTED)
    ]
    return ", ".join(shown) + " and more" * (len(counts) > len(shown)) or "none"
