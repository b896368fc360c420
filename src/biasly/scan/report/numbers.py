"""A report's numbers as records of one shape, for JSON or a table."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from biasly.files import atomic_write
from biasly.measures.intervals import Estimate
from biasly.measures.prevalence import Prevalence
from biasly.scan.report.content import Report
from biasly.scan.report.estimates import Difference, Group
from biasly.scan.report.methods import describe_methods
from biasly.tables import Column, ColumnType, Layout, Row, write_table

Record = dict[str, Any]

_COLUMNS = {
    **dict.fromkeys(("section", "by", "group", "versus", "measure", "basis"), ColumnType.TEXT),
    **dict.fromkeys(("rows", "count", "labelled"), ColumnType.INTEGER),
    **dict.fromkeys(Estimate._fields, ColumnType.FLOAT),
}
_DECIMALS = 8


def numbers_as_json(report: Report) -> str:
    models = [{"id": m.id, "rows": m.rows, "thresholds": m.thresholds} for m in report.models]
    return json.dumps(
        {
            "scan": report.file_name,
            "rows_scanned": report.rows_scanned,
            "only_flagged": report.only_flagged,
            "models": models,
            "cluster": report.cluster and report.cluster.name,
            "notes": report.notes,
            "methods": describe_methods(report),
            "numbers": list(_records(report)),
        }
    )


def write_numbers(report: Report, path: Path) -> None:
    if path.suffix.lower() == ".json":
        with atomic_write(path) as draft:
            draft.write_text(numbers_as_json(report) + "\n")
        return
    records = list(_records(report))
    columns = tuple(Column(key, key, kind) for key, kind in _COLUMNS.items())
    write_table(path, Layout(columns, len(records), 0), (Row(0, record) for record in records))


def _record(measure: str, basis: str, estimate: Estimate | None, **fields: Any) -> Record:
    bounds = {k: round(v, _DECIMALS) for k, v in estimate._asdict().items()} if estimate else {}
    return dict.fromkeys(_COLUMNS) | {"measure": measure, "basis": basis} | bounds | fields


def _records(report: Report) -> Iterator[Record]:
    for name, count in report.counts.items():
        share, rows = report.shares.get(name), report.rows_scanned
        section = "total" if name in report.complete else "flagged_rows"
        yield _record(name, "model", share, section=section, rows=share and rows, count=count)
    if report.prevalence:
        total = report.totals.total
        section = "flagged_rows" if report.only_flagged else "total"
        yield from _corrected(
            report, report.prevalence, section=section, rows=total.rows, labelled=total.labelled
        )
    for breakdown in report.breakdowns:
        place = {"section": "breakdown", "by": breakdown.column}
        for group in breakdown.groups:
            yield from _group(report, group, **place)
        for difference in () if report.only_flagged else breakdown.differences:
            yield _difference(difference, **place)
    if trend := report.trend:
        for group in trend.groups.values():
            yield from _group(report, group, section="trend", by=trend.period)
        if not report.only_flagged:
            yield _difference(trend.change, section="trend", by=trend.period)
    for group, share in report.targets:
        place = {"section": "attacked", "group": group.name}
        rows = share and report.rows_scanned
        yield _record("hate", "model", share, rows=rows, count=group.count.rows, **place)
        if group.corrected:
            sizes = {"rows": group.count.rows, "labelled": group.count.labelled}
            yield _record("precision", "labels", group.corrected.share, **place, **sizes)
    if agreement := report.agreement:
        yield _agreement("alpha", agreement.alpha, agreement.rows)
        for first, second, rows, agreed, kappa in agreement.pairs:
            yield _agreement("agreed", agreed, rows, group=first, versus=second)
            yield _agreement("kappa", kappa, rows, group=first, versus=second)


def _group(report: Report, group: Group, **place: str) -> Iterator[Record]:
    count = group.count
    fields = {**place, "group": group.name, "rows": None if report.only_flagged else count.rows}
    rate = None if report.only_flagged else group.flag_rate
    yield _record("hate", "model", rate, count=count.hate, **fields)
    if report.has_threats:
        yield _record("threat", "model", None, count=count.threats, **fields)
    if group.corrected:
        yield from _corrected(report, group.corrected, labelled=count.labelled, **fields)


def _corrected(report: Report, found: Prevalence, **fields: Any) -> Iterator[Record]:
    estimates = {"hate": found.share, "precision": found.precision}
    if not report.only_flagged:
        estimates |= {"recall": found.recall, "false_alarm_rate": found.false_alarm_rate}
    return (_record(name, "labels", value, **fields) for name, value in estimates.items() if value)


def _difference(difference: Difference, **place: str) -> Record:
    basis = "labels" if difference.is_corrected else "model"
    names = {"group": difference.group.name, "versus": difference.baseline.name}
    return _record("difference", basis, difference.estimate, **place, **names)


def _agreement(measure: str, value: float | None, rows: int, **coders: str) -> Record:
    value = value and round(value, _DECIMALS)
    return _record(measure, "labels", None, section="agreement", rows=rows, value=value, **coders)
