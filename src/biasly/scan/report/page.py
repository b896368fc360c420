"""Writes a report as one HTML file that loads nothing and runs no script."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from biasly.files import atomic_write
from biasly.pages.plotting import svg_data_uri
from biasly.pages.template import render_template
from biasly.scan.report.charts import report_charts
from biasly.scan.report.content import Report
from biasly.scan.report.methods import describe_methods
from biasly.scan.report.wording import interval, percent, points


class NextStep(NamedTuple):
    advice: str
    commands: list[str]


def write_page(report: Report, next_steps: Sequence[NextStep], path: Path) -> None:
    filters: dict[str, Any] = {"percent": percent, "interval": interval, "points": points}
    charts = report_charts(report)
    html = render_template(
        "biasly.scan.report",
        filters,
        report=report,
        charts={name: svg_data_uri(*chart, compact=True) for name, chart in charts.items()},
        methods=describe_methods(report),
        next_steps=next_steps,
    )
    with atomic_write(path) as draft:
        draft.write_text(html, "utf-8", "backslashreplace")
