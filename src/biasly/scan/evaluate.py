"""The detector against a user's own labels."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from biasly.detect.verdict import Label, Verdict
from biasly.errors import BiaslyError
from biasly.measures.evaluation import Evaluation
from biasly.scan.fields import text_of
from biasly.scan.scorer import Scorer
from biasly.scan.truth import NAMES, UnknownLabelError, read_truth
from biasly.tables import Table
from biasly.tables.cells import as_text
from biasly.tables.text_column import column_key, folded, listed

_PLAIN_NAMES = ("label", "labels", "class", "truth", "gold", "labelgold", "goldlabel")
_MOST_VALUES_LISTED = 12
_LONGEST_VALUE_LISTED = 30  # a longer one is likely someone's text


@dataclass(frozen=True, slots=True)
class Labelled:
    """A table's truth about one label."""

    table: Table
    key: str
    label: Label
    truths: list[bool | None]  # for each row

    @property
    def unlabelled(self) -> int:
        return self.truths.count(None)


def read_labels(
    table: Table, column: str | None, label: Label | None, positives: Collection[str]
) -> Labelled:
    key = _label_key(table, column, label)
    label = label or _label_named(key) or "hate"
    try:
        truths = [read_truth(row.cells.get(key), label, positives) for row in table.rows()]
    except UnknownLabelError:
        raise BiaslyError(
            f'"{key}" in {table.path.name} does not plainly say yes or no to {label}. '
            f"Its values are: {_values(table, key)}.\nName each one that means {label} with "
            "--positive VALUE, or choose another --label or --label-column."
        ) from None
    if positives and False not in truths:  # a log that marks only what was removed
        truths = [bool(truth) for truth in truths]
    if not (True in truths and False in truths):
        raise BiaslyError(
            f'"{key}" in {table.path.name} needs rows with {label} and rows without. '
            f"Its values are: {_values(table, key)}.\nLabel some of each, or check --positive."
        )
    return Labelled(table, key, label, truths)


def evaluate(labelled: Labelled, scorer: Scorer, on_row: Callable[[], None]) -> Evaluation:
    table, label = labelled.table, labelled.label
    if label not in scorer.detector.thresholds:
        scored = ", ".join(scorer.detector.thresholds)
        raise BiaslyError(f"This model does not score {label}. Give --label one of: {scored}.")
    pairs = zip(table.rows(), labelled.truths, strict=False)
    texts = (text_of(table, row) for row, truth in pairs if truth is not None)
    truths = [truth for truth in labelled.truths if truth is not None]
    return compare(truths, scorer.score(texts), label, on_row)


def compare(
    truths: Sequence[bool],
    verdicts: Iterable[Verdict],
    label: Label,
    on_row: Callable[[], None] = lambda: None,
) -> Evaluation:
    scores, predicted = [], []
    for verdict in verdicts:
        scores.append(verdict.scores[label] or 0.0)
        predicted.append(label in verdict.labels)
        on_row()
    return Evaluation(truths, scores, predicted)


def _label_named(key: str) -> Label | None:
    name = folded(key).removeprefix("is").removeprefix("label").removesuffix("label")
    return next((label for label, names in NAMES.items() if name in names), None)


def _label_key(table: Table, column: str | None, label: Label | None) -> str:
    keys = [column.key for column in table.layout.columns]
    if column is not None:
        return column_key(table.path.name, keys, column, "--label-column")
    named = [key for key in keys if _label_named(key) in ([label] if label else NAMES)]
    plain = [key for key in keys if folded(key) in _PLAIN_NAMES]
    if len(candidates := (named or plain) if label else named + plain) == 1:
        return candidates[0]
    problem = "several columns that could" if candidates else "no column that seems to"
    raise BiaslyError(
        f"{table.path.name} has {problem} hold your labels. "
        f"Its columns are: {listed(keys)}.\nChoose one with --label-column."
    )


def _values(table: Table, key: str) -> str:
    counts = Counter(as_text(row.cells.get(key)).strip() for row in table.rows())
    shown = [
        f"{(value or '(blank)') if len(value) <= _LONGEST_VALUE_LISTED else '(a text)'} ({count:,})"
        for value, count in counts.most_common(_MOST_VALUES_LISTED)
    ]
    return ", ".join(shown) + " and more" * (len(counts) > len(shown)) or "none"
