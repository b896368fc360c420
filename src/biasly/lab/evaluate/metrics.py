"""How well a model does on rows that it was not trained on. Shares run from 0 to 1."""

import math
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

import numpy as np
import torch
from sklearn.metrics import f1_score
from torch import Tensor
from torch.nn.functional import cross_entropy

from biasly.lab.data.batches import SCORING_BATCH, batches_by_length
from biasly.lab.data.example import Example
from biasly.lab.data.splits import Corpora
from biasly.lab.models.classifier import Classifier
from biasly.lab.tasks.base import Question
from biasly.lab.train.hardware import raw_scores
from biasly.lab.train.objective import guess_masked
from biasly.measures.metrics import auroc

Figures = dict[str, Any]


def flat(corpora: Corpora) -> list[Example]:
    return [row for rows in corpora.values() for row in rows]


def judge(
    model: Classifier, corpora: Corpora, hard: bool, weigh: Callable[[Sequence[Example]], Tensor]
) -> tuple[Figures, list[Question]]:
    """Where a task asks several questions, each figure is their mean."""
    rows, task = flat(corpora), model.task
    texts = [row.text for row in rows]
    if task.name == "mlm":
        return _masked_figures(model, texts), []
    raw = raw_scores(model, batches_by_length(texts, model.encoder, SCORING_BATCH))
    targets = task.targets(rows, [{}] * len(rows), hard).weighed(weigh(rows))
    questions = list(task.questions(corpora, raw))
    aurocs = {one.name: _auroc(one) for one in questions if len(set(one.truth)) > 1}
    figures = {
        **mean_figures(questions, lambda one: one.probabilities.argmax(axis=1)),
        "auroc": fmean(aurocs.values()) if aurocs else 0.5,
        "aurocs": aurocs,
        "loss": task.loss(raw, targets).item(),
    }
    return figures, questions


def mean_figures(questions: Sequence[Question], answer: Callable[[Question], Any]) -> Figures:
    each = [_class_figures(one.truth, answer(one)) for one in questions]
    names = ("accuracy", "weighted_f1", "macro_f1")
    return {name: fmean(one[name] for one in each) if each else 0.0 for name in names}


def majority_answer(question: Question) -> Any:
    return np.full_like(question.truth, np.bincount(question.truth).argmax())


def _class_figures(truth: Any, answers: Any) -> Figures:
    return {
        "accuracy": float((truth == answers).mean()),
        "weighted_f1": float(f1_score(truth, answers, average="weighted", zero_division=0)),
        "macro_f1": float(f1_score(truth, answers, average="macro", zero_division=0)),
    }


def _auroc(question: Question) -> float:
    """Each class against the rest, and their mean."""
    present = np.unique(question.truth)
    kinds = present[1:] if len(question.classes) == 2 else present
    return fmean(auroc(question.truth == kind, question.probabilities[:, kind]) for kind in kinds)


@torch.no_grad()
def _masked_figures(model: Classifier, texts: Sequence[str]) -> Figures:
    model.eval()
    random = torch.Generator().manual_seed(0)  # every model is asked about the same tokens
    total, right, asked = 0.0, 0, 0
    for batch in batches_by_length(texts, model.encoder, SCORING_BATCH // 4):
        _, logits, truth = guess_masked(model, batch, random)
        total += cross_entropy(logits, truth, reduction="sum").item()
        right += int((logits.argmax(dim=1) == truth).sum())
        asked += len(truth)
    loss = total / max(1, asked)
    return {"loss": loss, "perplexity": math.exp(loss), "accuracy": right / max(1, asked)}
