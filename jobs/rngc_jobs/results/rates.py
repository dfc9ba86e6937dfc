"""Minutes per flight, and how far another draw of such days would move that figure.

The flights of a day share its weather, so whole days are resampled and not flights. A storm also
lasts into the next day, so days stay with their neighbours: this is the block jackknife.
"""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
import pandas as pd

from rngc_io.months import window_of
from rngc_jobs.results.days import Daily, daily, day_places, group_numbers

RUN_DAYS = 3  # Weather has mostly passed by then, and a month still holds ten such runs.
FEWEST_DAYS = 7  # with arrivals. Fewer hold no two runs and not every day of the week.


class Rate(NamedTuple):
    """By group. NaN stands for a figure that too few days leave unknown."""

    value: np.ndarray
    margin: np.ndarray  # half the width of its 95% interval


def rate(days: Daily) -> Rate:
    """Lateness for each flight that arrived, with each run of days left out in turn."""
    count, flown = days.minutes.shape[1], np.count_nonzero(days.arrived, axis=1)
    minutes, arrived = (each.sum(axis=1, keepdims=True) for each in days)
    run_minutes, run_arrived = map(_run_totals, days)
    # An airport that was served for one week has the evidence of that week's runs only.
    runs = np.count_nonzero(run_arrived, axis=1) / RUN_DAYS
    with np.errstate(divide="ignore", invalid="ignore"):
        value = minutes / arrived
        without = (minutes - run_minutes) / (arrived - run_arrived)
        spread = ((without - value) ** 2).sum(axis=1) / count
        error = np.sqrt(spread * (count - RUN_DAYS) / RUN_DAYS)
        margin = error * _student(runs - 1)
    return Rate(value[:, 0], np.where(flown >= FEWEST_DAYS, margin, np.nan))


def _run_totals(values: np.ndarray) -> np.ndarray:
    """Of the run that ends on each day. The first runs wrap round, so all days weigh alike."""
    return reduce(np.add, (np.roll(values, shift, axis=1) for shift in range(1, RUN_DAYS)), values)


def minutes_per_flight(
    rows: pd.DataFrame, month: str, window: int = 1, by: Sequence[str] = ()
) -> pd.DataFrame:
    """From one month's rows of `days` or `route_days`: the columns `by`, `minutes_per_flight`, and
    the ends `low` and `high` of its 95% interval. Give one stratum's rows, or put it in `by`."""
    return rates_over(rows, window_of(month, window), by)


def rates_over(rows: pd.DataFrame, months: Sequence[str], by: Sequence[str] = ()) -> pd.DataFrame:
    """The same for any months."""
    group, keys = group_numbers(rows, by)
    value, margin = rate(daily(rows, group, len(keys), day_places(rows, months)))
    # Lateness is never negative and has a long tail, so the interval is even on a log scale.
    factor = np.exp(margin / np.where(value > 0, value, 1))
    return keys.assign(minutes_per_flight=value, low=value / factor, high=value * factor)


def _student(freedom: np.ndarray) -> np.ndarray:
    """The 97.5% point of Student's t."""
    from scipy.special import stdtrit  # The questions without intervals start without it.

    distinct, place = np.unique(freedom, return_inverse=True)
    return stdtrit(distinct, 0.975)[place]
