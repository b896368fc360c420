"""Writes the findings as one HTML file that loads nothing and runs no script."""

import shlex
from pathlib import Path

from biasly.detect.labels import FLAGGING_LABELS, LABELS
from biasly.files import atomic_write
from biasly.measures.intervals import Estimate, wilson_interval
from biasly.pages.template import render_template
from biasly.scan.report import charts
from biasly.scan.report.findings import Findings


def write_page(findings: Findings, path: Path) -> None:
    tally = findings.tally
    counts = {"flagged": tally.total.flagged}
    counts |= {
        name: tally.labels[name] for name in LABELS if name in (*tally.scores, *tally.labels)
    }
    # A scan of only the flagged rows still has every row with a label that flags.
    complete = ("flagged", *FLAGGING_LABELS) if findings.only_flagged else counts
    total = findings.rows_scanned
    html = render_template(
        "biasly.scan.report",
        {"percent": percent, "interval": interval, "quoted": shlex.quote},
        found=findings,
        tally=tally,
        counts=counts,
        complete=complete,
        shares={
            name: wilson_interval(counts[name], total)
            for name in counts
            if total and name in complete
        },
        charts=charts,
    )
    with atomic_write(path) as draft:
        draft.write_text(html, "utf-8", "backslashreplace")


def percent(value: float) -> str:
    """With two digits that count, however rare."""
    decimals = 1 if value == 0 or abs(value) >= 0.01 else 2 if abs(value) >= 0.001 else 4
    return f"{value:.{decimals}%}"


def interval(estimate: Estimate) -> str:
    return f"{percent(estimate.low)} to {percent(estimate.high)}"
