"""A comparison as one HTML file. It holds no text from any corpus."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch

from biasly.files import atomic_write
from biasly.lab.evaluate import plots
from biasly.lab.evaluate.table import Summary, cells, describe, notes
from biasly.lab.tasks.base import Predictions
from biasly.lab.train.hardware import default_device
from biasly.lab.train.runs import Run
from biasly.pages.template import render_template

_EXAMPLES = ("Women are too emotional to lead a team.", "The new library opens on Friday.")
_MAX_TOKENS = 40
_MAX_CONFUSION_MATRICES = 4
_MIN_TSNE_TEXTS = 5


def write_page(
    lines: Sequence[Summary], runs: Mapping[str, Run], texts: Sequence[str], path: Path
) -> None:
    sections = {
        name: (describe(run.metrics()), list(_plots(run, texts or _EXAMPLES)))
        for name, run in runs.items()
    }
    html = render_template(
        "biasly.lab.evaluate", {}, table=cells(lines), notes=notes(lines), sections=sections
    )
    with atomic_write(path) as draft:
        draft.write_text(html, "utf-8", "backslashreplace")


def _plots(run: Run, texts: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each plot's description and image."""
    metrics, classes = run.metrics(), run.task().classes
    if len(metrics["epochs"]) > 1:
        yield "Learning curves", plots.learning_curves(metrics)
    if saved := run.read_json("plots"):
        problems = [
            Predictions(name, names, *map(np.array, rest))
            for name, names, *rest in saved["predictions"]
        ]
        for one in sorted(problems, key=lambda one: -len(one.truth))[:_MAX_CONFUSION_MATRICES]:
            yield "Confusion matrix and ROC", plots.confusion_and_roc(one)
        if len(truth := np.array(saved["truth"])) >= _MIN_TSNE_TEXTS:
            yield "t-SNE", plots.tsne_map(np.array(saved["vectors"]), truth, classes)
    if run.experiment.model.encoder in ("recurrent", "transformer"):
        yield from _heat_maps(run, texts)


def _heat_maps(run: Run, texts: Sequence[str]) -> Iterator[tuple[str, str]]:
    encoder = run.trained_model().encoder
    for all_ids in encoder.encode(texts):
        ids = all_ids[: _MAX_TOKENS * encoder.stride]
        with torch.no_grad():
            token_weights = encoder.token_weights(torch.tensor([ids], device=default_device()))
        if weights := {name: row.cpu().numpy() for name, row in token_weights.items()}:
            tokens = [str(encoder.tokenizer.id_to_token(token)) for token in ids[:: encoder.stride]]
            shown = "Attention" if "attention" in weights else "Mechanism gates"
            yield f"{shown} for each token", plots.heat_map(tokens, weights)
