import json
from datetime import date, timedelta

import pytest

from biasly import BiaslyError
from biasly.scan.report.aggregates import Count
from biasly.scan.report.date_column import find_date_columns
from biasly.scan.report.dates import parse_day, resolve_dates
from biasly.scan.report.trend import Trend
from biasly.scan.scanned import open_scanned
from biasly.tables import ReadOptions


@pytest.mark.parametrize(
    "cell",
    [
        "2026-03-14",
        "2026-03-13T23:30:00-05:00",
        "2026/03/14 08:00",
        "20260314",
        "Sat Mar 14 20:19:24 +0000 2026",
        "14 March 2026",
        "14.03.2026",
        "3/14/26 9:05 PM",
        1773489600,
        "1773489600000",
        date(2026, 3, 14),
    ],
)
def test_a_date_is_read_as_exports_write_it(cell):
    day = parse_day(cell)
    assert resolve_dates([day], None, "when") == {day: date(2026, 3, 14)}


@pytest.mark.parametrize("cell", [None, "", "5", "Monday", "2 days ago", "9" * 40, "0001-01-01"])
def test_other_things_are_no_date(cell):
    assert parse_day(cell) is None


def test_the_column_decides_whether_the_day_comes_first():
    unclear = parse_day("01/02/2026")
    assert resolve_dates([unclear, parse_day("13/02/2026")], None, "when")[unclear] == date(
        2026, 2, 1
    )
    assert resolve_dates([unclear, parse_day("02/13/2026")], None, "when")[unclear] == date(
        2026, 1, 2
    )
    assert resolve_dates([unclear], "mdy", "when")[unclear] == date(2026, 1, 2)
    with pytest.raises(BiaslyError, match="--date-order"):
        resolve_dates([unclear], None, "when")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"Submitted At": "3/14/2026 9:05"}, ["Submitted At"]),
        ({"entry_utc": 1773489600, "sent_at": "2026-03-14"}, ["sent_at", "entry_utc"]),
        ({"ts": "1773489600.000200"}, ["ts"]),
        ({"fecha": "14.03.2026", "x": "Sat Mar 14 20:19:24 +0000 2026"}, ["fecha", "x"]),
        ({"updated_at": "2026-03-15", "date": "2026-03-14"}, ["date", "updated_at"]),
        ({"snippet": {"publishedAt": "2026-03-14T08:00:00Z"}}, ["snippet.publishedAt"]),
        ({"time": "12:30", "date": "2026-03-14"}, ["date"]),
        ({"post": 1773489600, "created_by": 1773489600, "version": "1.2.10", "price": 1999}, []),
        ({"date_of_birth": "1990-03-14", "title": "What went wrong in May 2024"}, []),
    ],
)
def test_date_columns_are_found_by_their_values_and_names(cells, expected, detector, tmp_path):
    row = {**cells, "text": "2026-03-14", "biasly": detector.check("").to_dict()}
    (tmp_path / "a.jsonl").write_text(json.dumps(row))
    with open_scanned(tmp_path / "a.jsonl", ReadOptions()) as scanned:
        assert find_date_columns(scanned) == expected


def test_the_trend_breaks_at_gaps_and_does_not_plot_tiny_periods():
    early, late = ([date(year, month, 1) for month in (1, 2, 3)] for year in (2023, 2026))
    days = {day + timedelta(n): Count(20, 1) for day in early + late for n in range(28)}
    strays = {date(1970, 1, 1): Count(1, 1), date(2024, 6, 1): Count(2, 0)}
    trend = Trend("when", (days | strays).items())
    first, second = trend.consecutive_runs()
    assert (trend.period, first[0], second[-1]) == ("week", date(2022, 12, 26), date(2026, 3, 23))
    assert (first[-1].year, second[0]) == (2023, date(2025, 12, 29))
    assert sum(count.rows for count in trend.counts.values()) == 6 * 28 * 20 + 3
