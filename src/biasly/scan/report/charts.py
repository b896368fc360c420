"""The charts of a report and of an evaluation, drawn by Matplotlib."""

from collections.abc import Callable, Mapping, Sequence
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter, PercentFormatter

from biasly.detect.labels import Label
from biasly.files import atomic_write
from biasly.measures.intervals import Estimate
from biasly.pages.plotting import ACCENT, DARK, MUTED, render_figure, svg_data_uri
from biasly.scan.report.aggregates import Count
from biasly.scan.report.trend import Trend

_MAX_TICK_LABEL = 32  # characters
_PANELS_PER_ROW = 4


def shares(estimates: Sequence[tuple[str, Estimate]], xlabel: str) -> str:
    def draw(figure: Figure) -> None:
        axes, positions = figure.subplots(), range(len(estimates))
        value, low, high = np.array([estimate for _, estimate in estimates]).T
        errors = np.maximum(0, [value - low, high - value])
        axes.barh(positions, value, 0.6, xerr=errors, color=MUTED, ecolor=DARK, capsize=2)
        axes.set_yticks(positions, [_tick_label(name) for name, _ in estimates])
        axes.invert_yaxis()
        axes.set(xlabel=xlabel, xlim=(0, None))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(axis="x")

    return svg_data_uri(draw, 0.7 + 0.28 * len(estimates))


def group_shares(groups: Sequence[tuple[str, Count]]) -> str:
    return shares(
        [(name, count.share) for name, count in groups],
        "Share with the hate label, with 95% interval",
    )


def scores(counts: Mapping[Label, Sequence[int]], thresholds: Mapping[str, float]) -> str:
    rows, tallest = ceil(len(counts) / _PANELS_PER_ROW), max(map(max, counts.values()))

    def draw(figure: Figure) -> None:
        for number, label in enumerate(counts, start=1):
            axes = figure.add_subplot(rows, ceil(len(counts) / rows), number)
            _histogram(axes, counts[label], 1)
            axes.set(
                title=label, xticks=[0, 0.5, 1], yscale="log", ylim=(0.7, max(10, 1.5 * tallest))
            )
            axes.yaxis.set(major_formatter="{x:,.0f}", minor_formatter=NullFormatter())
            if label in thresholds:
                axes.axvline(thresholds[label], color=ACCENT, linestyle="--")
        figure.supylabel("Rows (log scale)", fontsize="medium")

    return svg_data_uri(draw, 1.9 * rows)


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
        for run in trend.consecutive_runs():
            days = date2num(run)
            value, low, high = np.array([trend.counts[day].share for day in run]).T
            top.vlines(days, low, high, color=ACCENT, alpha=0.25, linewidth=3)
            top.plot(days, value, "o-", color=ACCENT, markersize=3)
        top.set(ylabel=f"Hate label, by {trend.period}", ylim=(0, None))
        top.yaxis.set_major_formatter(PercentFormatter(1))
        top.grid(axis="y")
        _bars_by_period(bottom, trend, "Rows", lambda count: count.rows)

    return svg_data_uri(draw, 3.4)


def counts_over_time(trend: Trend) -> str:
    def draw(figure: Figure) -> None:
        label = f"Rows with hate, by {trend.period}"
        _bars_by_period(figure.subplots(), trend, label, lambda count: count.hate)

    return svg_data_uri(draw, 2.4)


def _bars_by_period(axes: Axes, trend: Trend, label: str, height: Callable[[Count], int]) -> None:
    days = [day for day in trend.counts if trend.plotted[0] <= day <= trend.plotted[-1]]
    rows = [height(trend.counts[day]) for day in days]
    width = 0.8 * trend.period_days
    axes.bar(date2num(days), rows, width, color=MUTED, edgecolor=MUTED, linewidth=0.5)
    axes.set_ylabel(label)
    axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True))
    ticks = AutoDateLocator(minticks=2)
    axes.xaxis.set(major_locator=ticks, major_formatter=ConciseDateFormatter(ticks))


def save_curve(metrics: Mapping[str, Any], path: Path) -> None:
    thresholds, precision, recall = (
        [point[key] for point in metrics["curve"]] for key in ("threshold", "precision", "recall")
    )

    def draw(figure: Figure) -> None:
        *left, right = figure.subplots(1, 1 if metrics["only_flagged"] else 2, squeeze=False)[0]
        right.plot(thresholds, precision, color=ACCENT, label="Precision")
        right.set_xlabel(f"Threshold for {metrics['label']}")
        for axes in left:
            right.plot(thresholds, recall, "--", color=DARK, label="Recall")
            axes.plot(recall, precision, color=DARK)
            now = metrics["recall"], metrics["precision"]
            axes.plot(*now, "o", color=ACCENT, label="Thresholds in force")
            axes.set(xlabel="Recall", ylabel="Precision")
        for axes in figure.axes:
            axes.set(xlim=(0, 1.02), ylim=(0, 1.02))
            axes.grid()
            axes.legend(frameon=False, loc="lower left")

    with atomic_write(path) as draft:
        draft.write_bytes(render_figure(draw, 3.6, path.suffix[1:].lower()))


def _histogram(axes: Axes, counts: Sequence[int], maximum: float) -> None:
    width = maximum / len(counts)
    axes.bar(np.arange(len(counts)) * width, counts, width, align="edge", color=MUTED)
    axes.set_xlim(0, maximum)
    axes.grid(axis="y")


def _tick_label(name: str) -> str:
    plain = "".join(character if character.isprintable() else " " for character in name)
    return plain if len(plain) <= _MAX_TICK_LABEL else plain[: _MAX_TICK_LABEL - 1] + "…"
