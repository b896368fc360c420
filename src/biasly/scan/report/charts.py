"""The pictures, drawn by Matplotlib."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter, PercentFormatter

from biasly.detect.labels import LABELS, Label
from biasly.measures.evaluation import Evaluation
from biasly.measures.intervals import Estimate
from biasly.pages.plotting import ACCENT, DARK, MUTED, render_figure, svg_data_uri
from biasly.scan.report.trend import Trend
from biasly.tables.output import replacing

_LONGEST_NAME = 32


def shares(named: Sequence[tuple[str, Estimate]], of: str) -> str:
    def draw(figure: Figure) -> None:
        axes, places = figure.subplots(), range(len(named))
        value, low, high = np.array([estimate for _, estimate in named]).T
        reach = np.maximum(0, [value - low, high - value])
        axes.barh(places, value, 0.6, xerr=reach, color=MUTED, ecolor=DARK, capsize=2)
        axes.set_yticks(places, [_short(name) for name, _ in named])
        axes.invert_yaxis()
        axes.set(xlabel=of, xlim=(0, None))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(axis="x")

    return svg_data_uri(draw, 0.7 + 0.28 * len(named))


def scores(counts: Mapping[Label, Sequence[int]], thresholds: Mapping[str, float]) -> str:
    def draw(figure: Figure) -> None:
        labels = [label for label in LABELS if label in counts]
        panels = figure.subplots(1, len(labels), sharey=True, squeeze=False)[0]
        for axes, label in zip(panels, labels, strict=True):
            _histogram(axes, counts[label], 1)
            axes.set(title=label, xlabel="Score", yscale="log", xticks=[0, 0.5, 1])
            if label in thresholds:
                axes.axvline(thresholds[label], color=ACCENT, linestyle="--")
        tallest = max(map(max, counts.values()))
        panels[0].set(ylabel="Rows (log scale)", ylim=(0.7, max(10, 1.5 * tallest)))
        panels[0].yaxis.set_major_formatter("{x:,.0f}")
        panels[0].yaxis.set_minor_formatter(NullFormatter())

    return svg_data_uri(draw, 2.4)


def severities(counts: Sequence[int]) -> str:
    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        _histogram(axes, counts, 5)
        steps = ["harmless", "rude", "stereotype", "derogation", "dehumanisation", "threat"]
        axes.set_xticks(range(6), [f"{step}\n{name}" for step, name in enumerate(steps)])
        axes.set_ylabel("Flagged rows")
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))

    return svg_data_uri(draw, 2.2)


def over_time(trend: Trend) -> str:
    def draw(figure: Figure) -> None:
        top, bottom = figure.subplots(2, sharex=True, height_ratios=(3, 1))
        days = date2num(list(trend.counts))
        value, low, high = np.array([count.share for count in trend.counts.values()]).T
        top.fill_between(days, low, high, color=ACCENT, alpha=0.15, linewidth=0)
        top.plot(days, value, "o-", color=ACCENT, markersize=3)
        top.set(ylabel=f"Flagged, by {trend.period}", ylim=(0, None))
        top.yaxis.set_major_formatter(PercentFormatter(1))
        top.grid(axis="y")
        rows = [count.rows for count in trend.counts.values()]
        bottom.bar(days, rows, 0.8 * np.diff(days).min(), color=MUTED)
        bottom.set_ylabel("Rows")
        ticks = AutoDateLocator(minticks=2)
        bottom.xaxis.set(major_locator=ticks, major_formatter=ConciseDateFormatter(ticks))

    return svg_data_uri(draw, 3.4)


def save_curve(evaluation: Evaluation, label: str, path: Path) -> None:
    def draw(figure: Figure) -> None:
        left, right = figure.subplots(1, 2)
        thresholds, now = list(evaluation.curve), evaluation.confusion
        precision = [point.precision for point in evaluation.curve.values()]
        recall = [point.recall for point in evaluation.curve.values()]
        left.plot(recall, precision, color=DARK)
        left.plot(now.recall, now.precision, "o", color=ACCENT, label="Thresholds in force")
        left.set(xlabel="Recall", ylabel="Precision")
        right.plot(thresholds, precision, color=ACCENT, label="Precision")
        right.plot(thresholds, recall, "--", color=DARK, label="Recall")
        right.set_xlabel(f"Threshold for {label}")
        for axes in (left, right):
            axes.set(xlim=(0, 1.02), ylim=(0, 1.02))
            axes.grid()
            axes.legend(frameon=False, loc="lower left")

    with replacing(path) as draft:
        draft.write_bytes(render_figure(draw, 3.6, path.suffix[1:].lower()))


def _histogram(axes: Axes, counts: Sequence[int], most: float) -> None:
    width = most / len(counts)
    axes.bar(np.arange(len(counts)) * width, counts, width, align="edge", color=MUTED)
    axes.set_xlim(0, most)
    axes.grid(axis="y")


def _short(name: str) -> str:
    plain = "".join(character if character.isprintable() else " " for character in name)
    return plain if len(plain) <= _LONGEST_NAME else plain[: _LONGEST_NAME - 1] + "…"
