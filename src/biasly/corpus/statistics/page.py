"""The statistics as one HTML page, which holds none of the corpus's text."""

from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from biasly.corpus.statistics.figures import Counts, table
from biasly.files import atomic_write
from biasly.measures.votes import SCORES
from biasly.pages.plotting import ACCENT, MUTED, svg_data_uri
from biasly.pages.template import render_template

_MOST_SOURCES_DRAWN = 20
_LONGEST_DRAWN = 80  # words; longer sentences share the last bar


def write_page(sources: dict[str, Counts], whole: Counts, path: Path) -> None:
    largest = sorted(sources, key=lambda name: -sources[name].words.total())[:_MOST_SOURCES_DRAWN]
    pictures = {name: svg_data_uri(partial(_draw, sources[name]), 2.5) for name in sorted(largest)}
    html = render_template(
        "biasly.corpus.statistics", {}, table=table(sources, whole), pictures=pictures
    )
    with atomic_write(path) as draft:
        draft.write_text(html, "utf-8")


def _draw(counts: Counts, figure: Figure) -> None:
    sentiment, length, scores = figure.subplots(1, 3)
    for axes, counted, edges, label in (
        (sentiment, counts.sentiments, np.linspace(-1, 1, 22), "VADER sentiment"),
        (length, counts.words, np.arange(0, _LONGEST_DRAWN + 1, 4), "Words in a sentence"),
        (scores, counts.scores, np.linspace(-0.125, 5.125, 22), "Merged score"),
    ):
        axes.set(xlabel=label, xlim=(edges[0], edges[-1]))
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))  # whole percents
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        shares = [size / counted.total() for size in counted.values()]
        values = np.minimum(list(counted), edges[-1])
        axes.hist(values, edges.tolist(), weights=shares, color=MUTED, label="Scores")
    sentiment.set_ylabel("Sentences")
    scores.set(xticks=SCORES, xlim=(-0.6, 5.6))
    if labelled := counts.classes.total():
        shares = [counts.classes[score] / labelled for score in SCORES]
        scores.bar(SCORES, shares, 1, fill=False, edgecolor=ACCENT, label="Classes")
        scores.legend(frameon=False, ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))
    else:
        scores.set_yticks([])
        scores.text(0.5, 0.5, "None labelled yet", ha="center", transform=scores.transAxes)
