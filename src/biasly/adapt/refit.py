"""Fits a correction to one label's logit, by logistic regression that is pulled towards none.

A text scores as its highest sentence, so that is the one which learns from the text's label.
"""

from dataclasses import dataclass

import numpy as np

from biasly.adapt.cutoff import Objective, best_cutoff
from biasly.adapt.features import Booleans, Floats, Sentences, logit, sigmoid
from biasly.measures.metrics import auroc

_NO_CEILING = 60.0
_POOLING_TEMPERATURE = 0.25
_MAX_STEPS, _TOLERANCE = 30, 0.01
_MIN_SLOPE = 0.2
_AUROC_GIVEN_UP = 0.01  # on the fitted texts, for a smaller correction that harms other text less
_STRENGTHS = np.arange(11) / 10
_SHIFTS = np.arange(-200, 201) / 10


@dataclass(frozen=True)
class Prior:
    """How far each part may move a logit before any label is seen, as a standard deviation.

    These were chosen on training rows of Uli and Stormfront.
    """

    bias: float = 3
    slope: float = 0.3  # for each unit of the logit itself
    logits: float = 0.5
    middle: float = 0.7
    last: float = 1
    general: float = 0.5  # the weight of each general sentence, which is not to move


@dataclass(frozen=True)
class Correction:
    weights: Floats
    bias: float
    shift: float  # it puts the best cutoff at the model's threshold
    ceiling: float

    @property
    def column(self) -> Floats:
        """As the graph holds it."""
        return np.append(self.weights, [self.bias + self.shift, self.ceiling])

    def scores(self, sentences: Sentences) -> Floats:
        moves = sentences.features @ self.weights + self.bias + self.shift
        return sentences.text_scores(np.minimum(moves, self.ceiling))


class Refitter:
    """It fits any subset of these texts. Their features are scaled once, with no use of labels."""

    def __init__(self, sentences: Sentences, general: Sentences, prior: Prior) -> None:
        self._sentences, self._prior = sentences, prior
        features, logits = sentences.features, sentences.logit_count
        width = (features.shape[1] - logits) // 2
        sizes = np.array([logits, width, width])
        spreads = (np.array([prior.logits, prior.middle, prior.last]) / sizes**0.5).repeat(sizes)
        self._mean = features.mean(axis=0)
        # A feature that hardly varies among these texts must not gain a huge weight for others.
        variances = (features.var(axis=0) + general.features.var(axis=0)) / 2
        scales = (spreads / np.sqrt(variances + 1e-6)).astype(np.float32)
        # In this basis, the pull towards no change is the same in every direction.
        anchors = (general.features - self._mean) * scales
        precision = np.eye(len(scales), dtype=np.float32) + prior.general * anchors.T @ anchors
        self._basis = scales[:, None] * np.linalg.inv(np.linalg.cholesky(precision)).T
        self._offsets = logit(sentences.scores())
        columns = [(features - self._mean) @ self._basis, prior.slope * self._offsets]
        columns.append(np.full(len(features), prior.bias))
        self._design = np.column_stack(columns).astype(np.float32)

    def fit(
        self, texts: Booleans, truths: Booleans, threshold: float, objective: Objective, rises: bool
    ) -> Correction:
        """`truths` are those of the chosen `texts`. Unless it `rises`, it only lowers scores."""
        sentences, kept = self._sentences.take(texts), texts.repeat(self._sentences.counts)
        fitted, chances = _regress(self._design[kept], self._offsets[kept], sentences, truths)
        # The fit also rescales the logit itself. Undoing that keeps the ranking, and leaves the
        # scores on the scale that the thresholds, the label's children and the severity expect.
        slope = max(1 + self._prior.slope * fitted[-2], _MIN_SLOPE)
        weights = (self._basis @ fitted[:-2] / slope).astype(np.float32)
        weights *= _least_strength(sentences, sentences.features @ weights, truths)
        bias = -float(self._mean @ weights)

        needed = logit(np.minimum(threshold / sentences.parent_scores.clip(1e-9), 1))
        margins = sentences.logits - needed
        can_reach = (sentences.parent_scores >= threshold) & (rises | (margins >= 0))
        margins = np.where(can_reach, margins + sentences.features @ weights + bias, -np.inf)
        cutoff = best_cutoff(sentences.highest(margins), chances, _SHIFTS, 0, objective)
        return Correction(weights, bias, -cutoff, _NO_CEILING if rises else 0)


def _least_strength(sentences: Sentences, moves: Floats, truths: Booleans) -> float:
    """The smallest share of these moves that ranks the texts almost as well as the whole."""
    logits = logit(sentences.scores())
    aurocs = [auroc(truths, sentences.highest(logits + share * moves)) for share in _STRENGTHS]
    return float(_STRENGTHS[np.argmax(np.array(aurocs) >= aurocs[-1] - _AUROC_GIVEN_UP)])


def _regress(
    design: Floats, offsets: Floats, sentences: Sentences, truths: Booleans
) -> tuple[Floats, Floats]:
    """The likeliest weights under a standard normal prior, and each text's chance of a yes."""

    def evaluate(weights: Floats) -> tuple[float, Floats, Floats]:
        """The loss, each text's logit as a soft maximum, and each sentence's share of that."""
        logits = offsets + design @ weights.astype(np.float32)
        highest = sentences.highest(logits)
        shares = np.exp((logits - highest.repeat(sentences.counts)) / _POOLING_TEMPERATURE)
        sums = np.add.reduceat(shares, sentences.starts)
        pooled = highest + _POOLING_TEMPERATURE * np.log(sums)
        loss = np.logaddexp(0, np.where(truths, -pooled, pooled)).sum() + weights @ weights / 2
        return float(loss), pooled, shares / sums.repeat(sentences.counts)

    weights = np.zeros(design.shape[1])
    loss, pooled, shares = evaluate(weights)
    for _ in range(_MAX_STEPS):  # Gauss-Newton, with steps halved until the loss falls
        chances = sigmoid(pooled)
        rows = np.add.reduceat(design * shares[:, None].astype(np.float32), sentences.starts)
        gradient = (chances - truths) @ rows + weights
        step = _solve(rows * np.sqrt(chances * (1 - chances), dtype=np.float32)[:, None], gradient)
        while (tried := evaluate(weights - step))[0] > loss and step @ gradient > _TOLERANCE:
            step /= 2
        weights -= step
        loss, pooled, shares = tried
        if step @ gradient <= _TOLERANCE:
            break
    return weights, sigmoid(pooled)


def _solve(rows: Floats, vector: Floats) -> Floats:
    """The inverse of I + rows.T @ rows, times the vector. Woodbury's form suits fewer rows."""
    count, width = rows.shape
    if count >= width:
        return np.linalg.solve(np.eye(width) + rows.T @ rows, vector)
    return vector - np.linalg.solve(np.eye(count) + rows @ rows.T, rows @ vector) @ rows
