"""Writes a report as one HTML file that loads nothing and runs no script."""

import shlex
from pathlib import Path
from typing import Any

from biasly.files import atomic_write
from biasly.measures.intervals import Estimate
from biasly.pages.template import render_template
from biasly.scan.report import charts
from biasly.scan.report.content import Report


def write_page(report: Report, path: Path) -> None:
    filters: dict[str, Any] = {"percent": percent, "interval": interval, "quoted": shlex.quote}
    html = render_template("biasly.scan.report", filters, report=report, charts=charts)
    with atomic_write(path) as draft:
        draft.write_text(html, "utf-8", "backslashreplace")


def percent(value: float) -> str:
    """A percentage with enough decimals to show a very small share."""
    decimals = 1 if value == 0 or abs(value) >= 0.01 else 2 if abs(value) >= 0.001 else 4
    return f"{value:.{decimals}%}"


def interval(estimate: Estimate) -> str:
    return f"{percent(estimate.low)} to {percent(estimate.high)}"
