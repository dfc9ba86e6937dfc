"""Questions to the rows of `days` or `route_days`: the worst days, and totals day by day."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import NamedTuple

import numpy as np
import pandas as pd

from rngc_io.errors import InputError
from rngc_io.months import shifted

# A flight that never arrives is no minute late, so a storm that closes an airport would look like
# a good day. European passenger law treats an arrival three hours late as a cancellation.
CANCELLED_MINUTES = 180
PARTS = ["carried_minutes", "ground_minutes", "air_minutes"]
ACCOUNT = ["flights", "arrived", "cancelled", "diverted", "delay_minutes", *PARTS]
SUMS = [*ACCOUNT, "on_time", "held_minutes", "taxi_minutes"]


class Daily(NamedTuple):
    """Groups × the days with any flight, in order of date."""

    minutes: np.ndarray
    arrived: np.ndarray

    def added_up(self, group: np.ndarray) -> "Daily":
        """By larger groups, which are numbered from 0 without a gap."""
        order = np.argsort(group, kind="stable")
        starts = np.flatnonzero(np.diff(group[order], prepend=-1))
        return Daily(*(np.add.reduceat(values[order], starts) for values in self))


def parse_day(typed: str | date) -> str:
    if isinstance(typed, date):
        return f"{typed:%Y-%m-%d}"
    try:
        return datetime.strptime(str(typed).strip(), "%Y-%m-%d").date().isoformat()
    except ValueError:
        raise InputError(f"{typed} is no date. Write it like 2006-05-25.") from None


def added_up(rows: pd.DataFrame, by: Sequence[str], columns: Sequence[str] = SUMS) -> pd.DataFrame:
    """A sum is null if any of its parts is."""
    return rows.groupby(list(by), as_index=False)[list(columns)].sum(skipna=False)


def span(month: str, window: int = 1) -> tuple[np.datetime64, np.datetime64]:
    """The first and last date of the `window` months that end with `month`."""
    first, following = (np.datetime64(shifted(month, by), "D") for by in (1 - window, 1))
    return first, following - 1


def dates_of(rows: pd.DataFrame) -> np.ndarray:
    return pd.DatetimeIndex(rows["date"]).to_numpy("M8[D]")


def missed_minutes(rows: pd.DataFrame) -> pd.Series:
    """What the flights that were cancelled or diverted count for."""
    return CANCELLED_MINUTES * (rows["cancelled"] + rows["diverted"])


def worst_days(rows: pd.DataFrame, months: Sequence[str]) -> pd.DataFrame:
    """One stratum's rows within `months`, added up by `date`, which becomes text. They rank by
    `lost_minutes`, which are the lateness and the `missed_minutes`."""
    days = added_up(rows, ["date"])
    days["lost_minutes"] = days["delay_minutes"] + missed_minutes(days)
    days["date"] = pd.array(dates_of(days).astype(str), "str")
    days = days[days["date"].str[:7].isin(months)]
    return days.sort_values("lost_minutes", ascending=False, kind="stable", ignore_index=True)


def day_places(rows: pd.DataFrame, months: Sequence[str]) -> np.ndarray:
    """Each row's place among the days of `months` that have flights. The few flights that end
    outside the months are no day of their own, and join the nearest one."""
    day, dates = pd.factorize(rows["date"])
    own = np.concatenate([np.arange(first, last + 1) for first, last in map(span, months)])
    nearest = np.abs(pd.DatetimeIndex(dates).to_numpy("M8[D]")[:, None] - own).argmin(axis=1)
    return pd.factorize(nearest, sort=True)[0][day]


def group_numbers(rows: pd.DataFrame, by: Sequence[str]) -> tuple[np.ndarray, pd.DataFrame]:
    """Each row's group, and the groups' values of the columns `by`. With none there is one."""
    if not by:
        return np.zeros(len(rows), int), pd.DataFrame(index=[0])
    groups = rows.groupby(list(by), observed=True)
    return groups.ngroup().to_numpy(), groups.size().index.to_frame(index=False)


def daily(rows: pd.DataFrame, group: np.ndarray, groups: int, day: np.ndarray) -> Daily:
    days = day.max(initial=-1) + 1
    cell = group * days + day
    minutes, arrived = (
        np.bincount(cell, rows[name].to_numpy(float), groups * days).reshape(groups, days)
        for name in ("delay_minutes", "arrived")
    )
    return Daily(minutes, arrived)
