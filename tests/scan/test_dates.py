from datetime import date

import pytest

from biasly import BiaslyError
from biasly.scan.report.dates import read_day, settle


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
    day = read_day(cell)
    assert settle([day], None, "when") == {day: date(2026, 3, 14)}


@pytest.mark.parametrize("cell", [None, "", "5", "Monday", "2 days ago", "9" * 40, "0001-01-01"])
def test_other_things_are_no_date(cell):
    assert read_day(cell) is None


def test_the_column_decides_whether_the_day_comes_first():
    unclear = read_day("01/02/2026")
    assert settle([unclear, read_day("13/02/2026")], None, "when")[unclear] == date(2026, 2, 1)
    assert settle([unclear, read_day("02/13/2026")], None, "when")[unclear] == date(2026, 1, 2)
    assert settle([unclear], "mdy", "when")[unclear] == date(2026, 1, 2)
    with pytest.raises(BiaslyError, match="--date-order"):
        settle([unclear], None, "when")
