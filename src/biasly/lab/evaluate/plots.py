"""The plots of one run, drawn by Matplotlib."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import TABLEAU_COLORS
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray
from sklearn.manifold import TSNE
from sklearn.metrics import confusion_matrix, roc_curve

from biasly.lab.evaluate.metrics import Metrics
from biasly.lab.tasks.base import Predictions
from biasly.pages.plotting import ACCENT, DARK, MUTED, svg_data_uri

_COLOURS = [MUTED, ACCENT, "#2a7f62", "#d99a00", "#6a4c93", DARK, *TABLEAU_COLORS]


def learning_curves(metrics: Metrics) -> str:
    epochs = metrics["epochs"]
    numbers = [epoch["epoch"] for epoch in epochs]

    def draw(figure: Figure) -> None:
        left, right = figure.subplots(1, 2)
        curves = [(left, "training_loss", "training", MUTED), (left, "loss", "development", ACCENT)]
        if "perplexity" in metrics:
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
            axes.axvline(metrics["epoch"], color=DARK, linestyle=":", label="the epoch kept")
            axes.set(title=title, xlabel="Epoch")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
            axes.grid()
            axes.legend(frameon=False, ncols=2, loc="upper center", bbox_to_anchor=(0.5, -0.25))

    return svg_data_uri(draw, 3.2)


def confusion_and_roc(predictions: Predictions) -> str:
    def draw(figure: Figure) -> None:
        left, right = figure.subplots(1, 2)
        _confusion(left, predictions)
        right.plot([0, 1], [0, 1], ":", color=MUTED)
        for index in np.unique(predictions.truth)[len(predictions.classes) == 2 :]:
            if (predictions.truth != index).any():
                curve = roc_curve(predictions.truth == index, predictions.probabilities[:, index])
                right.plot(*curve[:2], color=_COLOURS[index], label=predictions.classes[index])
                right.legend(frameon=False, loc="lower right")
        right.set(title="ROC, against the rest", xlabel="False alarms", ylabel="Recall")

    return svg_data_uri(draw, 3.1)


def tsne_map(vectors: NDArray[np.float32], truth: NDArray[np.int64], classes: Sequence[str]) -> str:
    tsne = TSNE(perplexity=min(30, len(truth) - 1), init="random", random_state=0)
    points = tsne.fit_transform(vectors)

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for index in np.unique(truth):
            x, y = points[truth == index].T
            axes.scatter(x, y, s=9, color=_COLOURS[index], label=classes[index], linewidths=0)
        axes.set_axis_off()
        axes.set_title(f"t-SNE of {len(truth):,} texts' vectors, by true class")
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


def _confusion(axes: Axes, predictions: Predictions) -> None:
    indices = range(len(predictions.classes))
    counts = confusion_matrix(predictions.truth, predictions.predicted, labels=indices)
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if shares[row, column] > 0.55 else DARK
        axes.text(column + 0.5, row + 0.5, f"{count:,}", ha="center", va="center", color=colour)
    for set_ticks in (axes.set_xticks, axes.set_yticks):
        set_ticks(np.add(indices, 0.5), predictions.classes)
    axes.invert_yaxis()
    axes.set(title=f"Confusion: {predictions.name}", xlabel="Predicted", ylabel="True")
