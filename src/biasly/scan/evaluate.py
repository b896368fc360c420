"""The detector against a user's own labels."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from biasly.corpus.label_columns import label_key, label_named, values_in
from biasly.corpus.truth import UnknownLabelError, read_truth
from biasly.detect.labels import Label
from biasly.detect.verdict import Verdict
from biasly.errors import BiaslyError
from biasly.measures.evaluation import Evaluation
from biasly.scan.fields import text_of
from biasly.scan.scorer import Scorer
from biasly.tables import Table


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
    key = label_key(table, column, label)
    label = label or label_named(key) or "hate"
    try:
        truths = [read_truth(row.cells.get(key), label, positives) for row in table.rows()]
    except UnknownLabelError:
        raise BiaslyError(
            f'"{key}" in {table.path.name} does not plainly say yes or no to {label}. '
            f"Its values are: {values_in(table, key)}.\nName each one that means {label} with "
            "--positive VALUE, or choose another --label or --label-column."
        ) from None
    if positives and False not in truths:  # a log that marks only what was removed
        truths = [bool(truth) for truth in truths]
    if not (True in truths and False in truths):
        raise BiaslyError(
            f'"{key}" in {table.path.name} needs rows with {label} and rows without. '
            f"Its values are: {values_in(table, key)}.\nLabel some of each, or check --positive."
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
