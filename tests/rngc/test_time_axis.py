import numpy as np
import pandas as pd
import pytest

import rngc
from rngc.time_axis import on_steps

STEPS = 400
HOURS = pd.date_range("2024-03-20", periods=STEPS, freq="h")
DAYS = pd.date_range("2023", periods=STEPS, tz="Europe/Berlin")
JITTER = pd.to_timedelta(np.random.default_rng(0).integers(-90, 90, STEPS), "s")
INDEXES = {
    "hours": HOURS,
    "hours over summer time": HOURS.tz_localize("UTC").tz_convert("Europe/Berlin"),
    "jitter": HOURS + JITTER,
    "a slow clock": pd.date_range("2024", periods=STEPS, freq="60300ms"),
    "local midnights": DAYS,
    "local midnights in UTC": DAYS.tz_convert("UTC"),
    "every third local hour": pd.date_range("2024-03-10", periods=STEPS, freq="3h").tz_localize(
        "Europe/Berlin"
    ),
    "working days": pd.bdate_range("2023", periods=STEPS),
    "month ends": pd.date_range("1950", periods=STEPS, freq="ME"),
    "quarters": pd.period_range("1900", periods=STEPS, freq="Q"),
    "durations": pd.timedelta_range(0, periods=STEPS, freq="10ms"),
    "dates": pd.Index(DAYS.date),
    "text": DAYS.astype(str),
    "Arrow": HOURS.astype("timestamp[us][pyarrow]"),
    "named numbers": pd.Index(np.arange(STEPS) / 10, name="seconds"),
    "a level": pd.MultiIndex.from_product([["north"], HOURS]),
}


@pytest.mark.parametrize("index", INDEXES.values(), ids=INDEXES)
def test_rows_in_any_order_and_with_holes_find_their_steps(index):
    steps = np.arange(STEPS)
    kept = (steps % 7 != 3) & ((steps < 200) | (steps > 250))
    table = pd.DataFrame({"step": steps}, index)[kept].sample(frac=1, random_state=0)
    np.testing.assert_array_equal(on_steps(table)["step"], np.where(kept, steps, np.nan))


def test_row_labels_are_no_times():
    table = pd.DataFrame({"a": [1, 2, 3]}, [7, 0, 2])
    assert on_steps(table)["a"].tolist() == [1, 2, 3]


def test_a_row_given_twice_counts_once():
    table = pd.DataFrame({"a": [1, 2, 2, 3], "b": np.nan}, HOURS[[0, 1, 1, 2]])
    assert on_steps(table)["a"].tolist() == [1, 2, 3]


def test_infer_keeps_direction_and_lag_when_the_newest_row_is_first():
    a, b = np.random.default_rng(1).normal(size=(2, STEPS))
    table = pd.DataFrame({"a": a, "b": b + np.roll(a, 3)}, HOURS).drop(HOURS[::4])[::-1]
    edges = rngc.infer(table, alpha=0.01).edges
    assert edges[["source", "target", "lags"]].values.tolist() == [["a", "b", [3]]]


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ("2024-03-20 05:00", "05:00:00 is repeated"),
        ("2024-03-20 05:30", "05:30:00 falls between two steps"),
        ("2084-03-20", "to 2084-03-20 00:00:00: one of these may be mistyped"),
        (None, "no time"),
    ],
)
def test_a_bad_time_is_named(last, message):
    index = HOURS[:50].append(pd.DatetimeIndex([last]))
    with pytest.raises(ValueError, match=message):
        on_steps(pd.DataFrame({"a": range(51)}, index))


def test_dates_as_ambiguous_text_are_refused():
    with pytest.raises(ValueError, match="to_datetime"):
        on_steps(pd.DataFrame({"a": [1, 2]}, ["02/01/2024", "01/01/2024"]))
