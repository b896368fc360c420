"""What one run learnt, drawn by Matplotlib."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray
from sklearn.manifold import TSNE
from sklearn.metrics import confusion_matrix, roc_curve

from biasly.lab.evaluate.final import Answers
from biasly.lab.evaluate.metrics import Figures
from biasly.lab.tasks.base import Question
from biasly.pages.plotting import ACCENT, DARK, MUTED, svg_data_uri

MOST_CLASSES = 6
_COLOURS = [MUTED, ACCENT, "#2a7f62", "#d99a00", "#6a4c93", DARK]


def learning_curves(figures: Figures) -> str:
    epochs = figures["epochs"]
    numbers = [epoch["epoch"] for epoch in epochs]

    def draw(figure: Figure) -> None:
        left, right = figure.subplots(1, 2)
        curves = [(left, "training_loss", "training", MUTED), (left, "loss", "development", ACCENT)]
        if "perplexity" in figures:
            curves.append((right, "perplexity", "perplexity", ACCENT))
        else:
            curves += [
                (right, "weighted_f1", "weighted F1", ACCENT),
                (right, "macro_f1", "macro F1", DARK),
                (right, "auroc", "AUROC", MUTED),
            ]
        for axes, key, label, colour in curves:
            values = [epoch[key] for epoch in epochs]
            axes.plot(numbers, values, "o-", color=colour, label=label, markersize=3)
        for axes, title in ((left, "Loss"), (right, "On the development rows")):
            axes.axvline(figures["epoch"], color=DARK, linestyle=":", label="the epoch kept")
            axes.set(title=title, xlabel="Epoch")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
            axes.grid()
            axes.legend(frameon=False, ncols=2, loc="upper center", bbox_to_anchor=(0.5, -0.25))

    return svg_data_uri(draw, 3.2)


def confusion_and_roc(question: Question) -> str:
    def draw(figure: Figure) -> None:
        left, right = figure.subplots(1, 2)
        _confusion(left, question)
        right.plot([0, 1], [0, 1], ":", color=MUTED)
        for kind in np.unique(question.truth)[len(question.classes) == 2 :]:
            if (question.truth != kind).any():
                curve = roc_curve(question.truth == kind, question.probabilities[:, kind])
                right.plot(*curve[:2], color=_COLOURS[kind], label=question.classes[kind])
                right.legend(frameon=False, loc="lower right")
        right.set(title="ROC, against the rest", xlabel="False alarms", ylabel="Recall")

    return svg_data_uri(draw, 3.1)


def text_map(answers: Answers, classes: Sequence[str]) -> str:
    perplexity = min(30, len(answers.kinds) - 1)
    places = TSNE(perplexity=perplexity, init="random", random_state=0).fit_transform(
        answers.vectors
    )

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for name, colour in zip(classes, _COLOURS, strict=False):
            if (of_it := np.array(answers.kinds) == name).any():
                axes.scatter(
                    places[of_it, 0], places[of_it, 1], s=9, color=colour, label=name, linewidths=0
                )
        axes.set_axis_off()
        axes.set_title(f"t-SNE of {len(answers.kinds):,} texts' vectors, by true class")
        figure.legend(frameon=False, loc="outside right center", markerscale=2)

    return svg_data_uri(draw, 3.4)


def heat_map(tokens: Sequence[str], weights: Mapping[str, NDArray[np.float32]]) -> str:
    def draw(figure: Figure) -> None:
        axes, grid = figure.subplots(), np.stack(list(weights.values()))
        most = 1 if len(weights) > 1 else grid.max()
        shades = axes.pcolormesh(grid, cmap="Reds", vmin=0, vmax=most, edgecolors="white")
        axes.set_xticks(np.arange(len(tokens)) + 0.5, tokens, rotation=45, ha="right")
        axes.set_yticks(np.arange(len(weights)) + 0.5, list(weights))
        axes.invert_yaxis()
        figure.colorbar(shades, aspect=3 + len(weights))

    return svg_data_uri(draw, 1.1 + 0.22 * len(weights))


def _confusion(axes: Axes, question: Question) -> None:
    places = range(len(question.classes))
    answers = question.probabilities.argmax(axis=1)
    counts = confusion_matrix(question.truth, answers, labels=places)
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if shares[row, column] > 0.55 else DARK
        axes.text(column + 0.5, row + 0.5, f"{count:,}", ha="center", va="center", color=colour)
    for set_ticks in (axes.set_xticks, axes.set_yticks):
        set_ticks([place + 0.5 for place in places], question.classes)
    axes.invert_yaxis()
    axes.set(title=f"Confusion: {question.name}", xlabel="Predicted", ylabel="True")
