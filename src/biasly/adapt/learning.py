"""Tries a new threshold and a correction, judges both by cross-validation, and chooses."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from biasly.adapt.cutoff import Objective, best_cutoff
from biasly.adapt.features import Booleans, Floats
from biasly.adapt.refit import Correction, Prior, Refitter
from biasly.adapt.rows import Rows, Scored
from biasly.measures.curve import FOLDS, stratified_group_folds
from biasly.measures.intervals import Estimate
from biasly.measures.metrics import ConfusionMatrix, auroc

Method = Literal["none", "threshold", "refit"]
Figures = Mapping[str, Estimate]

METRICS = ("macro_f1", "f1", "precision", "recall", "auroc")
_THRESHOLDS = np.arange(1, 100) / 100
_RESAMPLES = 1000


class Predictions(NamedTuple):
    scores: Floats
    has_label: Booleans


@dataclass(frozen=True)
class Adjustment:
    """What is done to a model for one label."""

    threshold: float
    correction: Correction | None = None

    def predict(self, scored: Scored) -> Predictions:
        if self.correction is None:
            return Predictions(scored.scores, scored.whole_scores >= self.threshold)
        assert scored.sentences
        scores = self.correction.scores(scored.sentences)
        if not self.correction.ceiling:  # its exits stay open
            scores = np.minimum(scores, scored.scores)
        return Predictions(scores, scores >= self.threshold)


@dataclass(frozen=True)
class Outcome:
    objective: Objective
    adjustments: Mapping[Method, Adjustment]  # fitted on all the rows
    figures: Mapping[Method, Figures]  # on rows that played no part in the fit
    gains: Mapping[Method, Figures]  # over the model as it was
    chosen: Method
    is_real_gain: bool
    general_changes: tuple[int, int, int]  # sentences that gain the label, that lose it, and all

    @property
    def adjustment(self) -> Adjustment:
        return self.adjustments[self.chosen]


def learn(rows: Rows) -> Outcome:
    # Among flagged texts alone, even releasing some at random would raise macro F1.
    objective: Objective = "f1" if rows.only_flagged else "macro_f1"
    # Half the general sentences hold the correction back, and the others show how well they did.
    is_anchor = np.arange(len(rows.general.scores)) % 2 == 0
    adjustments, predictions = _cross_validate(rows, objective, rows.general.take(is_anchor))
    figures, gains = _bootstrap(rows.truths, predictions)
    chosen = _choose(figures, gains, objective)
    is_real_gain = any(gains[chosen][metric].low > 0 for metric in (objective, "auroc"))
    unseen = rows.general.take(~is_anchor)
    was, now = (adjustments[one].predict(unseen).has_label for one in ("none", chosen))
    changes = int((now & ~was).sum()), int((was & ~now).sum()), len(was)
    return Outcome(objective, adjustments, figures, gains, chosen, is_real_gain, changes)


def _cross_validate(
    rows: Rows, objective: Objective, anchors: Scored
) -> tuple[dict[Method, Adjustment], dict[Method, Predictions]]:
    scored, usual, refitter = rows.scored, rows.threshold, None
    if scored.sentences and anchors.sentences:
        refitter = Refitter(scored.sentences, anchors.sentences, Prior())
    # Nothing shows what a lower threshold would flag, if the rows are those that this one did.
    thresholds = np.append(usual, _THRESHOLDS[usual * rows.only_flagged < _THRESHOLDS])

    def fit(texts: Booleans) -> dict[Method, Adjustment]:
        truths = rows.truths[texts]
        best = best_cutoff(scored.whole_scores[texts], 1.0 * truths, thresholds, usual, objective)
        fitted: dict[Method, Adjustment] = {"threshold": Adjustment(best)}
        if refitter:
            correction = refitter.fit(texts, truths, usual, objective, not rows.only_flagged)
            fitted["refit"] = Adjustment(usual, correction)
        return fitted

    final = fit(np.ones_like(rows.truths))
    predictions: dict[Method, Predictions] = {
        method: Predictions(scored.scores.copy(), scored.has_label.copy())
        for method in ("none", *final)
    }
    folds = stratified_group_folds(rows.truths, rows.groups.tolist())
    for held_out in (folds == fold for fold in range(FOLDS) if fold in folds):
        texts = scored.take(held_out)
        for method, adjustment in fit(~held_out).items():
            predictions[method].has_label[held_out] = adjustment.predict(texts).has_label
            ranking = _with_shift_of(final[method], adjustment)
            predictions[method].scores[held_out] = ranking.predict(texts).scores
    return {"none": Adjustment(usual), **final}, predictions


def _with_shift_of(final: Adjustment, fold: Adjustment) -> Adjustment:
    """AUROC ranks the folds' scores together, so they must not each be shifted differently."""
    if not (final.correction and fold.correction):
        return fold
    return replace(fold, correction=replace(fold.correction, shift=final.correction.shift))


def _bootstrap(
    truths: Booleans, predictions: Mapping[Method, Predictions]
) -> tuple[dict[Method, Figures], dict[Method, Figures]]:
    """Each method's metrics and its gains, with 95% intervals from the same resampled rows."""
    random, yes, no = np.random.default_rng(0), np.flatnonzero(truths), np.flatnonzero(~truths)

    def measure(drawn: NDArray[np.intp]) -> list[list[float]]:
        values = []
        for scores, has_label in predictions.values():
            matrix = ConfusionMatrix.of(truths[drawn], has_label[drawn])
            ranking = auroc(truths[drawn], scores[drawn])
            values.append([*(getattr(matrix, name) for name in METRICS[:-1]), ranking])
        return values

    def estimates(values: Floats) -> dict[Method, Figures]:
        """From [the rows themselves and each resample, methods, metrics]."""
        bounds = np.quantile(values[1:], (0.025, 0.975), axis=0)
        table = np.stack([values[0], *bounds], axis=2).tolist()
        return {
            method: dict(zip(METRICS, map(Estimate._make, figures), strict=True))
            for method, figures in zip(predictions, table, strict=True)
        }

    # Precision varies with the share of yeses, so that is drawn too. AUROC needs one of each.
    total = len(truths)
    yeses = random.binomial(total, truths.mean(), _RESAMPLES).clip(1, total - 1)
    resamples = (np.append(random.choice(yes, n), random.choice(no, total - n)) for n in yeses)
    values = np.array([measure(np.arange(total)), *map(measure, resamples)])
    return estimates(values), estimates(values - values[:, :1])


def _choose(
    figures: Mapping[Method, Figures], gains: Mapping[Method, Figures], objective: Objective
) -> Method:
    def merit(method: Method) -> float:
        return gains[method][objective].value + gains[method]["auroc"].value

    # With scores that say nothing of the labels, flagging more or less still moves macro F1.
    useful = [
        method
        for method in gains
        if figures[method]["auroc"].low > 0.5 and gains[method][objective].value >= 0
    ]
    return max(["none", *useful], key=merit)
