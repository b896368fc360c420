"""A comparison as one HTML file. It holds no text from any corpus."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import torch

from biasly.files import atomic_write
from biasly.lab.evaluate import plots
from biasly.lab.evaluate.final import read_answers
from biasly.lab.evaluate.table import Line, cells, describe, notes
from biasly.lab.train.hardware import best_device
from biasly.lab.train.runs import Run
from biasly.pages.template import render_template

_EXAMPLES = ("Women are too emotional to lead a team.", "The new library opens on Friday.")
_MOST_TOKENS = 40
_MOST_QUESTIONS = 4
_LEAST_MAPPED = 5


def write_page(
    lines: Sequence[Line], runs: Mapping[str, Run], texts: Sequence[str], path: Path
) -> None:
    sections = {
        name: (describe(run.figures()), list(_pictures(run, texts or _EXAMPLES)))
        for name, run in runs.items()
    }
    html = render_template(
        "biasly.lab.evaluate", {}, table=cells(lines), notes=notes(lines), sections=sections
    )
    with atomic_write(path) as draft:
        draft.write_text(html, "utf-8", "backslashreplace")


def _pictures(run: Run, texts: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each, after what it shows."""
    figures, classes = run.figures(), run.task().classes
    if len(figures["epochs"]) > 1:
        yield "Learning curves", plots.learning_curves(figures)
    if run.answers.exists() and len(classes) <= plots.MOST_CLASSES:
        answers = read_answers(run)
        for question in sorted(answers.questions, key=lambda one: -len(one.truth))[
            :_MOST_QUESTIONS
        ]:
            yield "Confusion matrix and ROC", plots.confusion_and_roc(question)
        if len(answers.kinds) >= _LEAST_MAPPED:
            yield "t-SNE", plots.text_map(answers, classes)
    if run.experiment.model.encoder in ("recurrent", "transformer"):
        yield from _heat_maps(run, texts)


def _heat_maps(run: Run, texts: Sequence[str]) -> Iterator[tuple[str, str]]:
    encoder = run.trained_model().encoder
    for whole in encoder.encode(texts):
        ids = whole[: _MOST_TOKENS * encoder.stride]
        with torch.no_grad():
            focus = encoder.focus(torch.tensor([ids], device=best_device()))
        if weights := {name: row.cpu().numpy() for name, row in focus.items()}:
            tokens = [str(encoder.tokenizer.id_to_token(token)) for token in ids[:: encoder.stride]]
            shown = "Attention" if "attention" in weights else "Mechanism gates"
            yield f"{shown} for each token", plots.heat_map(tokens, weights)
