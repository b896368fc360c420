"""Writes the statistics as one HTML page, which holds none of the corpus's text."""

from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from biasly.corpus.statistics.metrics import SourceStats, stats_table
from biasly.files import atomic_write
from biasly.measures.votes import SCORES
from biasly.pages.plotting import ACCENT, MUTED, svg_data_uri
from biasly.pages.template import render_template

_MAX_SOURCES = 20
_MAX_WORDS = 80  # longer sentences share the last bar


def write_page(sources: dict[str, SourceStats], total: SourceStats, path: Path) -> None:
    largest = sorted(sources, key=lambda name: -sources[name].lengths.total())[:_MAX_SOURCES]
    plots = {name: svg_data_uri(partial(_plot, sources[name]), 2.5) for name in sorted(largest)}
    table = stats_table(sources, total)
    html = render_template("biasly.corpus.statistics", {}, table=table, plots=plots)
    with atomic_write(path) as draft:
        draft.write_text(html, "utf-8")


def _plot(stats: SourceStats, figure: Figure) -> None:
    sentiment, length, scores = figure.subplots(1, 3)
    for axes, counts, edges, label in (
        (sentiment, stats.sentiments, np.linspace(-1, 1, 22), "VADER sentiment"),
        (length, stats.lengths, np.arange(0, _MAX_WORDS + 1, 4), "Words in a sentence"),
        (scores, stats.scores, np.linspace(-0.125, 5.125, 22), "Merged score"),
    ):
        axes.set(xlabel=label, xlim=(edges[0], edges[-1]))
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))  # whole percents
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        shares = [size / counts.total() for size in counts.values()]
        values = np.minimum(list(counts), edges[-1])
        axes.hist(values, edges.tolist(), weights=shares, color=MUTED, label="Scores")
    sentiment.set_ylabel("Sentences")
    scores.set(xticks=SCORES, xlim=(-0.6, 5.6))
    if labelled := stats.classes.total():
        shares = [stats.classes[score] / labelled for score in SCORES]
        scores.bar(SCORES, shares, 1, fill=False, edgecolor=ACCENT, label="Classes")
        scores.legend(frameon=False, ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))
    else:
        scores.set_yticks([])
        scores.text(0.5, 0.5, "None labelled yet", ha="center", transform=scores.transAxes)
