import json
from datetime import date, datetime, timedelta

import pytest

from biasly import BiaslyError
from biasly.scan.report.aggregates import Count
from biasly.scan.report.columns import find_date_columns, sample_columns
from biasly.scan.report.dates import parse_hour, resolve_dates
from biasly.scan.report.estimates import Estimator
from biasly.scan.report.trend import Trend
from biasly.scan.scanned import open_scanned
from biasly.tables import ReadOptions

PLAIN = Estimator(Count(), corrects=False, is_clustered=False)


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
    hour = parse_hour(cell)
    assert resolve_dates([hour], None, "when")[hour].date() == date(2026, 3, 14)


@pytest.mark.parametrize(
    "cell",
    [
        "2026-03-14T21:05:59",
        "2026-03-15T02:35:00+05:30",
        "14.03.2026 21:05",
        "14.3.2026 klo 21.05.30",
        "3/14/26, 9:05\u202fPM",
        "14/3/26 9:05:10 p. m.",
        "15/03/2026 00:05 +0300",
        1773522300,
    ],
)
def test_an_hour_is_read_in_utc(cell):
    hour = parse_hour(cell)
    assert resolve_dates([hour], None, "when") == {hour: datetime(2026, 3, 14, 21)}


@pytest.mark.parametrize("cell", [None, "", "5", "Monday", "2 days ago", "9" * 40, "0001-01-01"])
def test_other_things_are_no_date(cell):
    assert parse_hour(cell) is None


def test_the_column_decides_whether_the_day_comes_first():
    unclear = parse_hour("01/02/2026")
    assert resolve_dates([unclear, parse_hour("13/02/2026")], None, "when")[unclear] == datetime(
        2026, 2, 1
    )
    assert resolve_dates([unclear, parse_hour("02/13/2026")], None, "when")[unclear] == datetime(
        2026, 1, 2
    )
    assert resolve_dates([unclear], "mdy", "when")[unclear] == datetime(2026, 1, 2)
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
        (
            {"threads": {"created_at": "2026-03-01"}, "date": "2026-03-14"},
            ["date", "threads.created_at"],
        ),
        ({"snippet": {"publishedAt": "2026-03-14T08:00:00Z"}}, ["snippet.publishedAt"]),
        ({"time": "12:30", "date": "2026-03-14"}, ["date"]),
        ({"post": 1773489600, "created_by": 1773489600, "version": "1.2.10", "price": 1999}, []),
        ({"date_of_birth": "1990-03-14", "title": "What went wrong in May 2024"}, []),
    ],
)
def test_date_columns_are_found_by_their_values_and_names(cells, expected, toy, tmp_path):
    row = {**cells, "text": "2026-03-14", "biasly": toy.check("").to_dict()}
    (tmp_path / "a.jsonl").write_text(json.dumps(row))
    with open_scanned(tmp_path / "a.jsonl", ReadOptions()) as scanned:
        assert find_date_columns(sample_columns(scanned)) == expected


def test_the_trend_breaks_at_gaps_and_does_not_plot_tiny_periods():
    early, late = ([datetime(year, month, 1) for month in (1, 2, 3)] for year in (2023, 2026))
    days = {day + timedelta(n): Count(20, 1) for day in early + late for n in range(28)}
    strays = {datetime(1970, 1, 1): Count(1, 1), datetime(2024, 6, 1): Count(2, 0)}
    trend = Trend("when", (days | strays).items(), PLAIN)
    first, second = trend.consecutive_runs(trend.plotted)
    assert (trend.period, first[0], second[-1]) == (
        "week",
        datetime(2022, 12, 26),
        datetime(2026, 3, 23),
    )
    assert (first[-1].year, second[0]) == (2023, datetime(2025, 12, 29))
    assert sum(group.count.rows for group in trend.groups.values()) == 6 * 28 * 20 + 3


@pytest.mark.parametrize(
    ("hours", "chosen", "period", "middle", "periods"),
    [
        (12, None, "hour", "2026-03-14 06:00", 12),
        (240, None, "day", "2026-03-19", 10),
        (240, "hour", "hour", "2026-03-19 00:00", 240),
        (240, "month", "month", "2026-03-19", 1),
    ],
)
def test_the_period_suits_the_rows_unless_it_is_chosen(hours, chosen, period, middle, periods):
    dated = [(datetime(2026, 3, 14) + timedelta(hours=n), Count(40, 1)) for n in range(hours)]
    trend = Trend("when", dated, PLAIN, chosen)
    assert (trend.period, trend.middle, len(trend.groups)) == (period, middle, periods)


def test_dates_without_times_have_no_hourly_trend():
    with pytest.raises(BiaslyError, match="no times of day"):
        Trend("when", [(datetime(2026, 3, day), Count(40, 1)) for day in (1, 2)], PLAIN, "hour")
