"""How well a model ranks the development splits. Checkpoints are chosen by it."""

import numpy as np

from biasly.detect.verdict import LABELS
from biasly.lab.batches import SCORING_BATCH, batches_by_length
from biasly.lab.classifier import Classifier, label_logits
from biasly.lab.hardware import raw_scores
from biasly.lab.splits import Corpora
from biasly.measures.metrics import auroc


def development_aurocs(model: Classifier, corpora: Corpora) -> dict[str, float]:
    """AUROC for each "corpus/label" that has both classes."""
    figures = {}
    for name, rows in corpora.items():
        truth = np.array([[getattr(row, label) for label in LABELS] for row in rows], dtype=float)
        judged = (truth >= 0.5).any(axis=0) & (truth < 0.5).any(axis=0)
        if not judged.any():
            continue
        batches = batches_by_length([row.text for row in rows], model.encoder, SCORING_BATCH)
        logits = label_logits(raw_scores(model, batches)).numpy()
        for column in np.flatnonzero(judged):
            known = ~np.isnan(truth[:, column])
            figures[f"{name}/{LABELS[column]}"] = auroc(
                truth[known, column] >= 0.5, logits[known, column]
            )
    return figures
