"""The bundled model on a run's own test rows, so that a user sees whether training helped."""

from collections.abc import Sequence

import numpy as np
import torch

from biasly.detect.detector import Detector
from biasly.detect.verdict import Verdict
from biasly.lab.config.experiment import PRETRAINING_TASKS, Experiment
from biasly.lab.data.splits import all_rows
from biasly.lab.evaluate.metrics import Metrics, auroc_metrics, mean_metrics
from biasly.lab.tasks.base import Predictions
from biasly.lab.train.initialisation import load_data


def bundled_metrics(experiment: Experiment) -> Metrics | None:
    """None if the run has a class or a label that the bundled model does not score."""
    if experiment.task in PRETRAINING_TASKS:
        return None
    (task, splits), detector = load_data(experiment), Detector()
    rows = all_rows(splits.test)
    problems = list(task.predictions(splits.test, torch.zeros(len(rows), task.outputs)))
    labels = {label for problem in problems for label in problem.classes[1:]}
    if not labels or labels - detector.thresholds.keys():
        return None
    verdicts = list(detector.check_many([row.text for row in rows]))
    parents, scored, pairs = experiment.label_parents, [], []
    for problem in problems:
        own, classes = [verdicts[row] for row in problem.rows], list(problem.classes)
        scored.append(_with_scores(problem, own))
        # As in the run's own rows, a text's class is the first label that it has, children first.
        ranked = sorted(classes[1:], key=lambda label: not parents[label])
        given = [next((name for name in ranked if name in one.labels), classes[0]) for one in own]
        pairs.append((problem.truth, list(map(classes.index, given))))
    return {"model": detector.model, **mean_metrics(pairs), **auroc_metrics(scored)}


def _with_scores(problem: Predictions, verdicts: Sequence[Verdict]) -> Predictions:
    labels = problem.classes[1:]
    scores = np.array([[one.scores[label] for label in labels] for one in verdicts], np.float32)
    return problem._replace(probabilities=np.column_stack([1 - scores.max(axis=1), scores]))
