import pandas as pd
import pytest

from rngc_io import months
from rngc_io.errors import InputError


def test_the_arithmetic_agrees_with_pandas():
    periods = pd.period_range("1999-11", "2001-03", freq="M")
    assert months.between("1999-11", "2001-03") == list(map(str, periods))
    for period in periods:
        assert months.days_in(str(period)) == period.days_in_month
        assert months.shifted(str(period), -14) == str(period - 14)
        assert months.window_of(str(period), 3) == [str(period - n) for n in (2, 1, 0)]


def test_months_and_ranges_come_once_and_in_order():
    named = ["2006-5", " 2005-12..2006-1", "2006-01"]
    assert months.parse_months(named) == ["2005-12", "2006-01", "2006-05"]
    assert months.parse_period("2006-5") == ["2006-05"]


@pytest.mark.parametrize(
    "text", ["", "2006", "2006-13", "2006-0", "06-05", "2006-05..", "2006-05..2006-04", "../x"]
)
def test_anything_else_is_refused(text):
    with pytest.raises(InputError, match="is no month"):
        months.parse_months([text])


def test_a_name_may_suggest_a_month():
    names = ["VRA_20214.csv", "2006-04 (1).csv", "On_Time_1987_present_2024_12.zip", "today.csv"]
    assert list(map(months.month_in_name, names)) == ["2021-04", "2006-04", "2024-12", None]
