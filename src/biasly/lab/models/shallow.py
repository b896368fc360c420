"""Fits a bag of words with scikit-learn, and copies what it learnt into the classifier."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC
from torch import nn

from biasly.errors import BiaslyError
from biasly.lab.config.models import BagConfig
from biasly.lab.data.batches import Chunk
from biasly.lab.models.classifier import Classifier
from biasly.lab.models.encoders.bag import BagEncoder
from biasly.lab.models.forest import Forest

_ABSENT_LOGIT = -30.0  # the logit of a class that no row has


@torch.no_grad()
def fit_shallow(model: Classifier, settings: BagConfig, chunks: Iterable[Chunk], seed: int) -> None:
    assert isinstance(model.encoder, BagEncoder)
    features, classes, weights = _count_matrix(model.encoder, chunks)
    word_weights = model.encoder.word_weights.cpu().clone()
    if settings.weighting == "tf-idf":
        weighting = TfidfTransformer().fit(features)
        features = weighting.transform(features)
        word_weights *= torch.tensor(weighting.idf_)
    labelled, abusive = weights > 0, (weights > 0) & (classes > 0)
    two_stage = [(labelled, np.minimum(classes, 1)), (abusive, classes - 1)]
    datasets = two_stage if len(model.networks) == 2 else [(labelled, classes)]
    for network, (rows, truth) in zip(model.networks, datasets, strict=True):
        if len(set(truth[rows])) < 2:
            raise BiaslyError("The training rows are all of one class. Add rows of the others.")
        network.encoder.load_state_dict({"word_weights": word_weights})
        fitted = _estimator(settings, seed).fit(features[rows], truth[rows], weights[rows])
        if isinstance(last := network.head[-1], Forest):
            last.load_sklearn(fitted)
        else:
            assert isinstance(last, nn.Linear)
            _copy_linear(fitted, last)


def _count_matrix(
    encoder: BagEncoder, chunks: Iterable[Chunk]
) -> tuple[Any, NDArray[np.int64], NDArray[np.float32]]:
    counts, classes, weights = [], [], []
    for chunk in chunks:
        for batch in chunk.batches:
            is_word = batch.attention_mask & (batch.input_ids != encoder.unknown_id)
            positions = is_word.nonzero()[0], batch.input_ids[is_word]
            shape = len(batch.rows), encoder.width
            counts.append(sparse.csr_matrix((np.ones(is_word.sum()), positions), shape))
            classes.append(chunk.targets.classes.argmax(dim=1).numpy()[batch.rows])
            weights.append((chunk.targets.class_weights * chunk.weights).numpy()[batch.rows])
    return sparse.vstack(counts), np.concatenate(classes), np.concatenate(weights)


def _estimator(settings: BagConfig, seed: int) -> Any:
    return {
        "logistic": LogisticRegression(C=settings.c, max_iter=1000),
        "svm": LinearSVC(C=settings.c, max_iter=20_000, random_state=seed),
        "naive bayes": MultinomialNB(),
        "forest": RandomForestClassifier(settings.trees, random_state=seed, n_jobs=-1),
    }[settings.classifier]


def _copy_linear(fitted: Any, layer: nn.Linear) -> None:
    if isinstance(fitted, MultinomialNB):
        coefficients = np.column_stack([fitted.feature_log_prob_, fitted.class_log_prior_])
    else:
        coefficients = np.column_stack([fitted.coef_, fitted.intercept_])
    if len(coefficients) == 1:  # of two classes, it scores the second against the first
        coefficients = np.vstack([-coefficients, coefficients]) / 2
    parameters = np.zeros((max(2, layer.out_features), coefficients.shape[1]))
    parameters[:, -1] = _ABSENT_LOGIT
    # Only differences count, and naive Bayes's totals would be far below what export allows.
    parameters[fitted.classes_] = coefficients - coefficients.mean(axis=0)
    if layer.out_features == 1:
        parameters = parameters[1:] - parameters[:1]
    layer.weight.copy_(torch.tensor(parameters[:, :-1]))
    layer.bias.copy_(torch.tensor(parameters[:, -1]))
