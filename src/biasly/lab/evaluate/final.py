"""The last look at a trained model: its figures on the reported rows, and its answers there."""

import json
from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.decomposition import PCA

from biasly.files import atomic_write
from biasly.lab.data.batches import SCORING_BATCH, Chunks, batches_by_length
from biasly.lab.data.duplicates import text_key
from biasly.lab.data.example import Example
from biasly.lab.data.splits import Splits
from biasly.lab.evaluate.metrics import Figures, flat, judge, majority_answer, mean_figures
from biasly.lab.models.classifier import Classifier
from biasly.lab.models.forest import Forest
from biasly.lab.tasks.base import Question
from biasly.lab.train.hardware import on_device
from biasly.lab.train.runs import Run

_MAPPED_TEXTS, _MAPPED_WIDTH = 1000, 50


class Answers(NamedTuple):
    questions: list[Question]
    vectors: NDArray[np.float32]  # of a sample of texts
    kinds: list[str]  # of those


def conclude(run: Run, splits: Splits, chunks: Chunks) -> Figures:
    model, reported = run.trained_model(), splits.test
    figures, questions = judge(model, reported, run.experiment.has_hard_labels, chunks.weights)
    rows, trained = flat(reported), {text_key(row.text) for row in flat(splits.train)}
    is_new = np.array([text_key(row.text) not in trained for row in rows])
    if questions:
        figures["majority"] = mean_figures(questions, majority_answer)
        if new := [_only(one, is_new[one.rows]) for one in questions if is_new[one.rows].any()]:
            figures["without_duplicates"] = mean_figures(
                new, lambda one: one.probabilities.argmax(axis=1)
            )
        _save_answers(run, model, questions, rows)
    if len(questions) == 1 and len(questions[0].classes) == 2:
        hits = 2 * (questions[0].truth * questions[0].probabilities.argmax(axis=1)).sum()
        both = questions[0].truth.sum() + questions[0].probabilities.argmax(axis=1).sum()
        figures["f1"] = float(hits / max(1, both))
    nodes = sum(len(part.features) for part in model.modules() if isinstance(part, Forest))
    return {
        **figures,
        "parameters": nodes + sum(weight.numel() for weight in model.parameters()),
        "reported_on": "test",
        "rows": {name: len(flat(getattr(splits, name))) for name in ("train", "dev", "test")},
        "duplicates": int((~is_new).sum()),
    }


def read_answers(run: Run) -> Answers:
    with np.load(run.answers) as saved:
        described = json.loads(str(saved["described"]))
        questions = [
            Question(name, classes, *(saved[f"{part}{number}"] for part in Question._fields[2:]))
            for number, (name, classes) in enumerate(described["questions"])
        ]
        return Answers(questions, saved["vectors"], described["kinds"])


def _only(question: Question, kept: NDArray[np.bool_]) -> Question:
    name, classes, rows, truth, probabilities = question
    return Question(name, classes, rows[kept], truth[kept], probabilities[kept])


@torch.no_grad()
def _save_answers(
    run: Run, model: Classifier, questions: Sequence[Question], rows: Sequence[Example]
) -> None:
    known = [(row.text, kind) for row in rows if (kind := model.task.kind(row)) is not None]
    sample = Random(0).sample(known, min(len(known), _MAPPED_TEXTS))
    batches = batches_by_length([text for text, _ in sample], model.encoder, SCORING_BATCH)
    read = [model.encoder(*on_device(batch.input_ids, batch.attention_mask)) for batch in batches]
    vectors = torch.cat(read).cpu().numpy()
    if min(vectors.shape) > _MAPPED_WIDTH:
        vectors = PCA(_MAPPED_WIDTH, random_state=0).fit_transform(vectors)
    described = {
        "questions": [(one.name, one.classes) for one in questions],
        "kinds": [model.task.classes[sample[row][1]] for batch in batches for row in batch.rows],
    }
    arrays: dict[str, Any] = {
        f"{part}{number}": getattr(one, part)
        for number, one in enumerate(questions)
        for part in Question._fields[2:]
    }
    with atomic_write(run.answers) as path:
        np.savez(path, described=json.dumps(described), vectors=vectors, **arrays)
