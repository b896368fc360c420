"""Evaluates the detector against a user's own labels."""

import re
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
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
from biasly.scan.scanned import was_flagged, was_flagged_without
from biasly.scan.scorer import Scorer
from biasly.tables import Row, Table

_SCORE_STEP = 1e-4  # scores are rounded to four decimals

# It wraps the verdicts of one pass of the model, given their number, to show progress.
Progress = Callable[[Iterable[Verdict], int], Iterable[Verdict]]


@dataclass(frozen=True, slots=True)
class LabelledTable:
    """A table, and the ground truth for one label in one of its columns."""

    table: Table
    key: str
    label: Label
    truths: list[bool | None]  # for each row, with None for one that is left out
    flagged_otherwise: int = 0  # of those left out, how many have a truth

    def rows(self) -> Iterator[Row]:
        return compress(self.table.rows(), (truth is not None for truth in self.truths))

    def texts(self) -> Iterator[str]:
        return (text_of(self.table, row) for row in self.rows())

    @property
    def only_flagged(self) -> bool:
        """Whether a scan's flags chose the rows, so that what the model misses is absent."""
        return all(map(was_flagged, self.rows()))

    def text_hashes(self) -> list[int]:
        """Repeats of a text share a hash, whatever their case, spacing and punctuation."""
        plain = (re.sub(r"\W+", "", text.casefold()) for text in self.texts())
        return [zlib.crc32(text.encode()) for text in plain]


@dataclass(frozen=True, slots=True)
class Evaluation:
    """The verdicts of one detector against the truth about one label."""

    truths: Sequence[bool]
    scores: list[float]
    confusion: ConfusionMatrix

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
    if label not in known:
        raise BiaslyError(
            f"This model does not score {label}. Give --label one of: {', '.join(known)}."
        )
    try:
        truths = [parse_label(row.cells.get(key), label, positives) for row in table.rows()]
    except UnknownLabelError:
        raise BiaslyError(
            f'"{key}" in {table.path.name} does not plainly say yes or no to {label}. '
            f"Its values are: {describe_values(table, key)}.\nName each one that means {label} "
            "with --positive VALUE, or choose another --label or --label-column."
        ) from None
    if positives and False not in truths:  # a log that marks only what was removed
        truths = [bool(truth) for truth in truths]
    if not (True in truths and False in truths):
        raise BiaslyError(
            f'"{key}" in {table.path.name} needs rows with {label} and rows without. '
            f"Its values are: {describe_values(table, key)}.\n"
            "Label some of each, or check --positive."
        )
    labelled, root = LabelledTable(table, key, label, truths), known[label].parent or label
    if root in DEFAULT_FLAG_ON and labelled.only_flagged:
        return _flagged_for(root, labelled)
    return labelled


def _flagged_for(label: Label, labelled: LabelledTable) -> LabelledTable:
    """Without the rows that another label flagged. Their low scores would stand for all low
    scores, and make a low threshold look precise.
    """
    pairs = zip(labelled.table.rows(), labelled.truths, strict=True)
    truths = [None if was_flagged_without(row, label) else truth for row, truth in pairs]
    if not (True in truths and False in truths):
        raise BiaslyError(
            f"Every labelled row of {labelled.table.path.name} was flagged by a scan, and those "
            f"flagged for {label} do not have both a yes and a no.\n"
            "Label more of them, or label rows drawn at random from all of your texts."
        )
    left_out = truths.count(None) - labelled.truths.count(None)
    return replace(labelled, truths=truths, flagged_otherwise=left_out)


def score_rows(labelled: LabelledTable, scorer: Scorer, progress: Progress) -> Evaluation:
    truths = [truth for truth in labelled.truths if truth is not None]
    return compare(truths, progress(scorer.score(labelled.texts()), len(truths)), labelled.label)


def compare(truths: Sequence[bool], verdicts: Iterable[Verdict], label: Label) -> Evaluation:
    scores, predicted = [], []
    for verdict in verdicts:
        scores.append(verdict.scores[label] or 0.0)
        predicted.append(label in verdict.labels)
    return Evaluation(truths, scores, ConfusionMatrix.of(truths, predicted))


def thresholds_with(scorer: Scorer, label: Label, threshold: float) -> dict[str, float]:
    """The user's thresholds, with this one in place of those for the label and its children."""
    replaced = family(label, scorer.folder.labels)
    given = scorer.settings.get("thresholds") or {}
    return {label: threshold} | {name: given[name] for name in given if name not in replaced}


def sweep_thresholds(
    labelled: LabelledTable, evaluation: Evaluation, scorer: Scorer, progress: Progress
) -> PrecisionRecallCurve:
    """What a run at each threshold would give, which the scores of one run cannot tell.

    A threshold below the model's own closes the early exits. And with a model that rereads
    sentences, a flagged text takes their higher scores, but a higher threshold may not flag it.
    So texts are scored again, to find the highest threshold at which each gets the label.
    """
    label, folder = labelled.label, scorer.folder
    exits_close_below = folder.exit_thresholds.get(label, 0)
    settings = {**scorer.settings, "thresholds": thresholds_with(scorer, label, 1.0)}
    scores = np.array(evaluation.scores)

    def rescore(chosen: NDArray[np.bool_], **changes: bool) -> list[float]:
        texts = compress(labelled.texts(), chosen)
        verdicts = Scorer(model=folder.path, **settings | changes).score(texts)
        return [verdict.scores[label] or 0.0 for verdict in progress(verdicts, int(chosen.sum()))]

    high = scores >= exits_close_below
    scores[high] = rescore(high)
    low = scores < exits_close_below
    scores[low] = np.minimum(rescore(low, short_cut=False), exits_close_below - _SCORE_STEP)
    return PrecisionRecallCurve(evaluation.truths, scores.round(4))
