import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rngc_jobs.results.days import SUMS, Daily, worst_days
from rngc_jobs.results.rates import RUN_DAYS, minutes_per_flight, rate
from tests.jobs.results.weather import days_of_flights


def rows_of(dates, **columns):
    return pd.DataFrame({"date": dates} | dict.fromkeys(SUMS, 0) | columns)


def test_a_day_that_closed_the_airport_is_the_worst():
    # Newark in February 2006. The last row holds only the month's overnight flights.
    dates = ["2006-02-12", "2006-02-17", "2006-03-01"]
    rows = rows_of(dates, cancelled=[363, 58, 0], delay_minutes=[2620, 28512, 99999])
    assert worst_days(rows, ["2006-02"])["date"].tolist() == dates[:2]
    assert worst_days(rows, ["2006-02", "2006-03"])["date"].tolist() == [dates[2], *dates[:2]]


def test_overnight_flights_count_and_make_no_day_of_their_own():
    dates, minutes = pd.date_range("2024-04-01", "2024-05-01"), np.arange(31.0) ** 2
    spilled = rows_of(dates, arrived=[100] * 30 + [2], delay_minutes=minutes)
    folded = spilled.assign(date=[*dates[:-1], dates[-2]])
    found = minutes_per_flight(spilled, "2024-04")
    assert found.equals(minutes_per_flight(folded, "2024-04"))
    assert found["minutes_per_flight"][0] == minutes.sum() / 3002
    assert minutes_per_flight(spilled[:6], "2024-04")[["low", "high"]].isna().all(axis=None)


def test_the_margin_is_that_of_leaving_out_each_run_of_days():
    days = days_of_flights(np.random.default_rng(0), rows=1, days=30)
    (minutes,), (arrived,) = days
    rest = [np.roll(np.arange(30), -start)[RUN_DAYS:] for start in range(30)]
    shifts = [minutes[r].sum() / arrived[r].sum() - minutes.sum() / arrived.sum() for r in rest]
    error = np.sqrt(np.mean(np.square(shifts)) * (30 - RUN_DAYS) / RUN_DAYS)
    assert rate(days).margin == pytest.approx(error * stats.t.ppf(0.975, 9), rel=1e-3)


def test_intervals_hold_the_true_mean_though_bad_days_come_in_runs():
    minutes, arrived = days = days_of_flights(np.random.default_rng(0), 2000, 30, shared=0)
    truth = days.minutes.sum() / days.arrived.sum()
    dates = np.tile(pd.date_range("2024-04-01", periods=30), 2000)
    rows = rows_of(dates, delay_minutes=minutes.ravel(), arrived=arrived.ravel())
    found = minutes_per_flight(rows.assign(airport=rows.index // 30), "2024-04", by=["airport"])
    assert 0.9 < ((found["low"] < truth) & (truth < found["high"])).mean() < 0.98


def test_intervals_hold_the_true_mean_at_airports_served_for_a_week():
    days = days_of_flights(np.random.default_rng(0), 2000, 30, shared=0)
    truth = days.minutes.sum() / days.arrived.sum()
    value, margin = rate(Daily(*(each * (np.arange(30) < 8) for each in days)))
    assert (np.abs(np.log(truth / value)) < margin / value).mean() > 0.9
