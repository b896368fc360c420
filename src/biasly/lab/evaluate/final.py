"""A finished run's metrics on its test rows, and the predictions that its plots are drawn from."""

from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np
import torch
from sklearn.decomposition import PCA
from sklearn.metrics import f1_score

from biasly.lab.data.batches import EVAL_BATCH_SIZE, ChunkDataset, batches_by_length
from biasly.lab.data.duplicates import text_key
from biasly.lab.data.example import Example
from biasly.lab.data.splits import Splits, all_rows
from biasly.lab.evaluate.metrics import Metrics, evaluate, mean_metrics
from biasly.lab.models.classifier import Classifier
from biasly.lab.models.forest import Forest
from biasly.lab.train.hardware import to_device
from biasly.lab.train.runs import Run

MAX_PLOTTED_CLASSES = 16
_TSNE_TEXTS, _TSNE_WIDTH = 1000, 50


def final_metrics(run: Run, splits: Splits, chunks: ChunkDataset) -> Metrics:
    model, rows = run.trained_model(), all_rows(splits.test)
    metrics, problems = evaluate(model, splits.test, run.experiment.has_hard_labels, chunks.weights)
    trained = {text_key(row.text) for row in all_rows(splits.train)}
    is_new = np.array([text_key(row.text) not in trained for row in rows])
    if problems:
        metrics["majority"] = mean_metrics(
            (one.truth, np.full_like(one.truth, np.bincount(one.truth).argmax()))
            for one in problems
        )
    if unseen := [
        (one.truth[new], one.predicted[new]) for one in problems if (new := is_new[one.rows]).any()
    ]:
        metrics["without_duplicates"] = mean_metrics(unseen)
    if len(problems) == 1 and len(problems[0].classes) == 2:
        metrics["f1"] = float(f1_score(problems[0].truth, problems[0].predicted, zero_division=0))
    is_plotted = problems and len(model.task.classes) <= MAX_PLOTTED_CLASSES
    run.write_json("plots", {"predictions": problems, **_embed(model, rows)} if is_plotted else {})
    forests = [part for part in model.modules() if isinstance(part, Forest)]
    nodes = sum(len(forest.attributes["nodes_nodeids"]) for forest in forests)
    return metrics | {
        "parameters": nodes + sum(weight.numel() for weight in model.parameters()),
        "reported_on": "test",
        "rows": {name: len(all_rows(corpora)) for name, corpora in splits._asdict().items()},
        "duplicates": int((~is_new).sum()),
    }


@torch.no_grad()
def _embed(model: Classifier, rows: Sequence[Example]) -> dict[str, Any]:
    """The embeddings and the true classes of a sample of the rows."""
    known = [(row.text, at) for row in rows if (at := model.task.class_index(row)) is not None]
    sample = Random(0).sample(known, min(len(known), _TSNE_TEXTS))
    batches = batches_by_length([text for text, _ in sample], model.encoder, EVAL_BATCH_SIZE)
    parts = [model.encoder(*to_device(batch.input_ids, batch.attention_mask)) for batch in batches]
    vectors = torch.cat(parts).cpu().numpy()
    if min(vectors.shape) > _TSNE_WIDTH:
        vectors = PCA(_TSNE_WIDTH, random_state=0).fit_transform(vectors)
    return {
        "vectors": vectors,
        "truth": [sample[row][1] for batch in batches for row in batch.rows],
    }
