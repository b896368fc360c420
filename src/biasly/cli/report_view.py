"""What `biasly report` says in the terminal, and the next steps that it offers."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

from biasly.cli.suggestions import command_line
from biasly.detect.labels import DEFAULT_FLAG_ON
from biasly.scan.report.content import Report
from biasly.scan.report.page import NextStep
from biasly.scan.report.wording import percent, with_interval
from biasly.tables.hints import format_names


def summarise(report: Report) -> Iterator[str]:
    flagged, total = report.totals.flagged, report.rows_scanned
    out_of = f" of {total:,} rows, {percent(flagged / total)}" if total else " rows"
    yield f"Flagged: {flagged:,}{out_of}."
    if shown := [label for label in DEFAULT_FLAG_ON if label in report.counts]:
        among = "" if report.complete.issuperset(shown) else " among the flagged rows"
        counts = ", ".join(f"{label} {report.counts[label]:,}" for label in shown)
        yield f"By the model's labels{among}: {counts}."
    if report.prevalence:
        subject = "Hate among the flagged rows" if report.only_flagged else "Hate"
        yield f"{subject}, by your labels: {with_interval(report.prevalence.share)}."
    if report.agreement and report.agreement.alpha is not None:
        yield (
            f"Coders' agreement on {report.agreement.rows:,} rows: "
            f"Krippendorff's alpha {report.agreement.alpha:.2f}."
        )
    if report.is_corrected:
        parts = {breakdown.column: breakdown.groups for breakdown in report.breakdowns}
        parts |= {report.trend.period: list(report.trend.groups.values())} if report.trend else {}
        for name, groups in parts.items():
            corrected = sum(bool(group.corrected) for group in groups)
            rest = " The others are flag rates." if corrected < len(groups) else ""
            yield f"By {name}, your labels correct {corrected:,} of {len(groups):,} shares.{rest}"
    yield from (f"Note: {note}" for note in report.notes)


def next_steps(report: Report, scanned: Path) -> Iterator[NextStep]:
    if not report.sample:
        aim = "how many flagged rows are hate" if report.only_flagged else "the true share"
        yield _labelling(scanned, f"To measure {aim}, draw a sample")
    elif report.lacks_labels:
        yield _labelling(scanned, "To correct more of the groups, draw another sample")
    if columns := report.group_columns:
        yield NextStep(
            f"To compare sources or authors, give --by with one of: {format_names(columns)}.",
            [command_line("report", scanned, "--by", columns[0])],
        )
    if columns := report.cluster_columns:
        yield NextStep(
            "If a few threads or authors hold many of the rows, give --cluster with one of: "
            f"{format_names(columns)}.",
            [command_line("report", scanned, "--cluster", columns[0])],
        )


def _labelling(scanned: Path, aim: str) -> NextStep:
    names = (f"sample-{number}.xlsx" if number > 1 else "sample.xlsx" for number in count(1))
    seed, name = next((seed, name) for seed, name in enumerate(names) if not Path(name).exists())
    return NextStep(
        f"{aim}, write yes or no beside each text, and report again.",
        [
            command_line("sample", scanned, *(["--seed", str(seed)] if seed else []), "-o", name),
            command_line("report", scanned, "--labelled", name),
        ],
    )
