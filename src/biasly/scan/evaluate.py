"""Evaluates the detector against a user's own labels."""

import re
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from biasly.corpus.gold_labels import (
    UnknownLabelError,
    describe_values,
    find_label_column,
    label_for_column,
    parse_label,
)
from biasly.detect.labels import DEFAULT_FLAG_ON, FLAGGING_LABEL, LABELS, Label, LabelTable, family
from biasly.detect.verdict import Verdict
from biasly.errors import BiaslyError
from biasly.measures.curve import PrecisionRecallCurve
from biasly.measures.metrics import ConfusionMatrix, auroc
from biasly.scan.fields import text_of
from biasly.scan.sample import ID_KEY
from biasly.scan.scanned import was_flagged, was_flagged_without
from biasly.scan.scorer import Scorer
from biasly.tables import Row, Table

_SCORE_STEP = 1e-4  # scores are rounded to four decimals

# It wraps the verdicts of one pass of the model, given their number, to show progress.
Progress = Callable[[Iterable[Verdict], int], Iterable[Verdict]]


@dataclass(frozen=True, slots=True)
class LabelledTable:
    """A table, and the ground truth for a label, or for the rule that any of several is set."""

    table: Table
    keys: tuple[str, ...]  # the columns of labels. A yes in any of them is a yes.
    labels: tuple[Label, ...]
    truths: list[bool | None]  # for each row, with None for one that is left out
    flagged_otherwise: int = 0  # of those left out, how many have a truth

    @property
    def key(self) -> str:
        return " or ".join(self.keys)

    @property
    def label(self) -> str:
        return " or ".join(self.labels)

    def rows(self) -> Iterator[Row]:
        return compress(self.table.rows(), (truth is not None for truth in self.truths))

    def texts(self) -> Iterator[str]:
        return (text_of(self.table, row) for row in self.rows())

    @property
    def only_flagged(self) -> bool:
        """Whether a scan's flags chose the rows, so that what the model misses is absent."""
        return all(map(was_flagged, self.rows()))

    def caveats(self) -> Iterator[str]:
        if unlabelled := self.truths.count(None) - self.flagged_otherwise:
            yield f"Rows with no label, left out: {unlabelled:,}."
        if self.flagged_otherwise:
            yield f"Rows flagged for another label, left out: {self.flagged_otherwise:,}."
        if any(column.key == ID_KEY for column in self.table.layout.columns):
            yield (
                "A table from `biasly sample` has more than its share of high scores, so these "
                "metrics are not those of the whole scan. For that, use `biasly report --labelled`."
            )

    def text_hashes(self) -> list[int]:
        return list(map(repeat_hash, self.texts()))


def repeat_hash(text: str) -> int:
    """Repeats of a text share a hash, whatever their case, spacing and punctuation."""
    return zlib.crc32(re.sub(r"\W+", "", text.casefold()).encode())


@dataclass(frozen=True, slots=True)
class Evaluation:
    """The verdicts of one detector against the truth."""

    truths: Sequence[bool]
    scores: list[float]  # for a rule, the highest of its labels' scores
    predicted: list[bool]
    languages: list[str | None]

    @property
    def confusion(self) -> ConfusionMatrix:
        return ConfusionMatrix.of(self.truths, self.predicted)

    @property
    def auroc(self) -> float:
        return auroc(self.truths, self.scores)


def read_labels(
    table: Table,
    column: str | None,
    label: Label | None,
    positives: Collection[str],
    known: LabelTable,
) -> LabelledTable:
    """`known` holds the labels that the model scores."""
    if label is None or label in known:
        key = find_label_column(table, column, label)
        label = label or label_for_column(key, {**LABELS, **known}) or FLAGGING_LABEL
    require_scored([label], known)
    return _read_truths(table, (key,), (label,), positives, known)


def read_rule(
    table: Table,
    column: str | None,
    labels: tuple[Label, ...],
    positives: Collection[str],
    known: LabelTable,
) -> LabelledTable:
    """The truth is in one column, such as a moderator's action, or in a column for each label."""
    require_scored(labels, known)
    named = {label_for_column(one.key, labels) for one in table.layout.columns}
    if column is None and named.issuperset(labels):
        keys = tuple(find_label_column(table, None, label) for label in labels)
    else:
        keys = (find_label_column(table, column, None),)
    return _read_truths(table, keys, labels, positives, known)


def require_scored(labels: Iterable[Label], known: LabelTable, model: str = "This model") -> None:
    for label in labels:
        if label not in known:
            raise BiaslyError(
                f"{model} does not score {label}. Give --label one of: {', '.join(known)}."
            )


def _read_truths(
    table: Table,
    keys: tuple[str, ...],
    labels: tuple[Label, ...],
    positives: Collection[str],
    known: LabelTable,
) -> LabelledTable:
    label = " or ".join(labels)
    columns = [_read_column(table, key, labels, positives) for key in keys]
    # A row with a no and a blank is not known to be a no.
    truths: list[bool | None] = [
        any(row) or (None if None in row else False) for row in zip(*columns, strict=True)
    ]
    if not (True in truths and False in truths):
        raise BiaslyError(
            f'"{" or ".join(keys)}" in {table.path.name} needs rows with {label} and rows without. '
            f"Its values are: {'; '.join(describe_values(table, key) for key in keys)}.\n"
            "Label some of each, or check --positive."
        )
    labelled = LabelledTable(table, keys, labels, truths)
    roots = list(dict.fromkeys(known[one].parent or one for one in labels))
    if {*roots} <= {*DEFAULT_FLAG_ON} and labelled.only_flagged:
        return _flagged_for(roots, labelled)
    return labelled


def _read_column(
    table: Table, key: str, labels: Sequence[Label], positives: Collection[str]
) -> list[bool | None]:
    def truth(row: Row) -> bool | None:
        for label in labels:  # a cell may name any one of them
            with suppress(UnknownLabelError):
                return parse_label(row.cells.get(key), label, positives)
        rule = " or ".join(labels)
        raise BiaslyError(
            f'"{key}" in {table.path.name} does not plainly say yes or no to {rule}. '
            f"Its values are: {describe_values(table, key)}.\nName each one that means {rule} "
            "with --positive VALUE, or choose another --label or --label-column."
        )

    truths = list(map(truth, table.rows()))
    if positives and False not in truths:  # a log that marks only what was removed
        return [bool(truth) for truth in truths]
    return truths


def _flagged_for(labels: Sequence[Label], labelled: LabelledTable) -> LabelledTable:
    """Without the rows that another label flagged. Their low scores would stand for all low
    scores, and make a low threshold look precise.
    """
    pairs = zip(labelled.table.rows(), labelled.truths, strict=True)
    truths = [
        None if all(was_flagged_without(row, label) for label in labels) else truth
        for row, truth in pairs
    ]
    if not (True in truths and False in truths):
        raise BiaslyError(
            f"Every labelled row of {labelled.table.path.name} was flagged by a scan, and those "
            f"flagged for {' or '.join(labels)} do not have both a yes and a no.\n"
            "Label more of them, or label rows drawn at random from all of your texts."
        )
    left_out = truths.count(None) - labelled.truths.count(None)
    return replace(labelled, truths=truths, flagged_otherwise=left_out)


def score_rows(labelled: LabelledTable, scorer: Scorer, progress: Progress) -> Evaluation:
    truths = [truth for truth in labelled.truths if truth is not None]
    return compare(truths, progress(scorer.score(labelled.texts()), len(truths)), *labelled.labels)


def compare(truths: Sequence[bool], verdicts: Iterable[Verdict], *labels: Label) -> Evaluation:
    evaluation = Evaluation(truths, [], [], [])
    for verdict in verdicts:
        evaluation.scores.append(_score(verdict, labels))
        evaluation.predicted.append(any(label in verdict.labels for label in labels))
        evaluation.languages.append(verdict.language)
    return evaluation


def _score(verdict: Verdict, labels: Iterable[Label]) -> float:
    return max(verdict.scores[label] or 0.0 for label in labels)


def thresholds_with(scorer: Scorer, labels: Sequence[Label], threshold: float) -> dict[str, float]:
    """The user's thresholds, with this one in place of those for the labels and their children."""
    replaced = {name for label in labels for name in family(label, scorer.folder.labels)}
    given = scorer.settings.get("thresholds") or {}
    kept = {name: given[name] for name in given if name not in replaced}
    return dict.fromkeys(labels, threshold) | kept


def sweep_thresholds(
    labelled: LabelledTable, evaluation: Evaluation, scorer: Scorer, progress: Progress
) -> PrecisionRecallCurve:
    """What a run at each threshold would give, which the scores of one run cannot tell.

    A threshold below the model's own closes the early exits. And with a model that rereads
    sentences, a flagged text takes their higher scores, but a higher threshold may not flag it.
    So texts are scored again, to find the highest threshold at which each gets the label.
    """
    labels, folder = labelled.labels, scorer.folder
    exits_close_below = max(folder.exit_thresholds.get(label, 0) for label in labels)
    settings = {**scorer.settings, "thresholds": thresholds_with(scorer, labels, 1.0)}
    scores = np.array(evaluation.scores)

    def rescore(chosen: NDArray[np.bool_], **changes: bool) -> list[float]:
        texts = compress(labelled.texts(), chosen)
        verdicts = Scorer(model=folder.path, **settings | changes).score(texts)
        return [_score(verdict, labels) for verdict in progress(verdicts, int(chosen.sum()))]

    high = scores >= exits_close_below
    scores[high] = rescore(high)
    low = scores < exits_close_below
    scores[low] = np.minimum(rescore(low, short_cut=False), exits_close_below - _SCORE_STEP)
    return PrecisionRecallCurve(evaluation.truths, scores.round(4))
