"""The charts of a report and of an evaluation, drawn by Matplotlib."""

import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter, PercentFormatter

from biasly.detect.labels import LABELS, Label
from biasly.files import atomic_write
from biasly.measures.intervals import Estimate
from biasly.pages.plotting import ACCENT, DARK, MUTED, render_figure
from biasly.scan.report.content import Report
from biasly.scan.report.trend import Trend

_TICK_LABEL_WIDTH = 17  # characters, on each of two lines
_PANELS_PER_ROW = 3
_SEVERITIES = ("harmless", "rude", "stereotype", "derogation", "dehumanisation", "threat")
_CORRECTED, _UNCORRECTED = "Hate, by your labels", "Flag rate, uncorrected"

Bar = tuple[str, Estimate, bool]  # a name, a share, and whether that is corrected


class Chart(NamedTuple):
    draw: Callable[[Figure], None]
    height: float  # inches


def report_charts(report: Report) -> dict[str, Chart]:
    """By the names that the page uses."""
    charts, totals, trend = {}, report.totals, report.trend
    if report.shares:
        bars = [(name, share, False) for name, share in report.shares.items()]
        charts["labels"] = _shares(bars, "Flag rate", marks_basis=False)
    if trend and len(trend.plotted) > 1:
        charts["trend"] = _counts_over_time(trend) if report.only_flagged else _over_time(trend)
    for number, breakdown in enumerate(() if report.only_flagged else report.breakdowns, start=1):
        bars = [(group.name, group.share, bool(group.corrected)) for group in breakdown.shown]
        title = "Share" if report.is_corrected else "Flag rate for hate"
        charts[f"by-{number}"] = _shares(bars, title, marks_basis=report.is_corrected)
    if bars := [(group.name, share, False) for group, share in report.targets if share]:
        charts["attacked"] = _shares(bars, "Flag rate for hate", marks_basis=False)
    if totals.scores:
        charts["scores"] = _scores(totals.scores, report.models[0].thresholds)
    if any(totals.severities):
        charts["severity"] = _severities(totals.severities)
    return charts


def figure_files(report: Report, folder: Path) -> dict[Path, Chart]:
    """A breakdown's file is also named for its column."""
    columns = {
        f"by-{number}": "-" + re.sub(r"\W+", "-", breakdown.column.lower())[:40]
        for number, breakdown in enumerate(report.breakdowns, start=1)
    }
    charts = report_charts(report).items()
    return {folder / f"{name}{columns.get(name, '')}.svg": chart for name, chart in charts}


def save_chart(chart: Chart, path: Path) -> None:
    with atomic_write(path) as draft:
        draft.write_bytes(render_figure(*chart, path.suffix[1:].lower()))


def _shares(bars: Sequence[Bar], title: str, marks_basis: bool) -> Chart:
    names = [_tick_label(name) for name, _, _ in bars]
    styles: dict[bool, dict[str, Any]] = {
        True: {"color": ACCENT, "label": _CORRECTED},
        False: {"fill": False, "edgecolor": MUTED, "hatch": "////", "label": _UNCORRECTED},
    }

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for basis, style in styles.items():
            chosen = {at: share for at, (_, share, kind) in enumerate(bars) if kind == basis}
            if chosen:
                value, low, high = np.array(list(chosen.values())).T
                errors = np.maximum(0, [value - low, high - value])
                style = style if marks_basis else {"color": MUTED}
                axes.barh(list(chosen), value, 0.6, xerr=errors, ecolor=DARK, capsize=2, **style)
        axes.set_yticks(range(len(bars)), names)
        axes.set(xlim=(0, None), ylim=(len(bars) - 0.5, -0.5))
        axes.xaxis.set(major_locator=_ticks(), major_formatter=PercentFormatter(1))
        axes.grid(axis="x")
        figure.supxlabel(f"{title}, with 95% interval", fontsize="medium")
        if marks_basis:
            _legend(figure)

    row_height = 0.36 if any("\n" in name for name in names) else 0.26
    return Chart(draw, 0.65 + 0.3 * marks_basis + row_height * len(bars))


def _scores(counts: Mapping[Label, Sequence[int]], thresholds: Mapping[str, float]) -> Chart:
    rows, tallest = ceil(len(counts) / _PANELS_PER_ROW), max(map(max, counts.values()))
    columns = ceil(len(counts) / rows)

    def draw(figure: Figure) -> None:
        for at, label in enumerate(counts):
            axes = figure.add_subplot(rows, columns, at + 1)
            _histogram(axes, counts[label], 1)
            axes.set_title(_tick_label(label, 12), fontsize="medium")
            axes.set(xticks=[0, 0.5, 1], yscale="log", ylim=(0.7, max(10, 1.5 * tallest)))
            axes.xaxis.set_major_formatter("{x:g}")
            axes.yaxis.set(major_formatter="{x:,.0f}", minor_formatter=NullFormatter())
            axes.tick_params(labelleft=at % columns == 0)
            if label in thresholds:
                axes.axvline(thresholds[label], color=ACCENT, linestyle="--")
        figure.supylabel("Rows (log scale)", fontsize="medium")

    return Chart(draw, 1.4 * rows)


def _severities(counts: Sequence[int]) -> Chart:
    def draw(figure: Figure) -> None:
        axes, step = figure.subplots(), 5 / len(counts)
        axes.barh(np.arange(len(counts)) * step, counts, step, align="edge", color=MUTED)
        axes.set_yticks(range(6), [f"{name} {at}" for at, name in enumerate(_SEVERITIES)])
        axes.set(xlabel="Flagged rows", ylabel="Severity", ylim=(0, 5))
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        axes.grid(axis="x")

    return Chart(draw, 2.2)


def _over_time(trend: Trend) -> Chart:
    groups = {start: trend.groups[start] for start in trend.plotted}
    corrected = {start: group.share for start, group in groups.items() if group.corrected}

    def draw(figure: Figure) -> None:
        top, bottom = figure.subplots(2, sharex=True, height_ratios=(3, 1))
        rates = {start: group.flag_rate for start, group in groups.items()}
        style = {"linestyle": "--", "markerfacecolor": "none"}
        _series(top, trend, rates, _UNCORRECTED, color=MUTED if corrected else DARK, **style)
        _series(top, trend, corrected, _CORRECTED, color=ACCENT)
        top.set(ylabel=f"Share, by {trend.period}", ylim=(0, None))
        top.yaxis.set(major_locator=_ticks(), major_formatter=PercentFormatter(1))
        top.grid(axis="y")
        _bars_by_period(bottom, trend, "Rows", "rows")
        _legend(figure)

    return Chart(draw, 3.4)


def _series(
    axes: Axes, trend: Trend, shares: Mapping[datetime, Estimate], label: str, **style: Any
) -> None:
    for number, run in enumerate(trend.consecutive_runs(list(shares))):
        days, (value, low, high) = date2num(run), np.array([shares[start] for start in run]).T
        axes.vlines(days, low, high, color=style["color"], alpha=0.3, linewidth=2.5)
        name = None if number else label
        axes.plot(days, value, marker="o", markersize=3, linewidth=1, label=name, **style)


def _counts_over_time(trend: Trend) -> Chart:
    label = f"Rows with hate, by {trend.period}"
    return Chart(lambda figure: _bars_by_period(figure.subplots(), trend, label, "hate"), 2.4)


def _bars_by_period(axes: Axes, trend: Trend, label: str, counted: str) -> None:
    starts = [start for start in trend.groups if trend.plotted[0] <= start <= trend.plotted[-1]]
    rows = [getattr(trend.groups[start].count, counted) for start in starts]
    width = 0.8 * trend.period_length / timedelta(days=1)
    axes.bar(date2num(starts), rows, width, color=MUTED, edgecolor=MUTED, linewidth=0.5)
    axes.set_ylabel(label)
    axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True))
    ticks = AutoDateLocator(minticks=2, maxticks=6)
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

    save_chart(Chart(draw, 3.6), path)


def _histogram(axes: Axes, counts: Sequence[int], maximum: float) -> None:
    width = maximum / len(counts)
    axes.bar(np.arange(len(counts)) * width, counts, width, align="edge", color=MUTED)
    axes.set_xlim(0, maximum)
    axes.grid(axis="y")


def _legend(figure: Figure) -> None:
    figure.legend(
        loc="outside upper center",
        ncols=2,
        frameon=False,
        handlelength=1.4,
        handletextpad=0.4,
        columnspacing=1,
        borderaxespad=0,
    )


def _ticks() -> MaxNLocator:
    return MaxNLocator(4, steps=[1, 2, 5, 10])


def _tick_label(name: str, width: int = _TICK_LABEL_WIDTH) -> str:
    plain = "".join(character if character.isprintable() else " " for character in name)
    if plain in LABELS:
        plain = plain.replace("_", " ")
    return textwrap.fill(plain, width, max_lines=2, placeholder="…")
