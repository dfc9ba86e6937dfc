"""From the times in a table's index to evenly spaced steps, oldest first."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

MOST_STEPS_PER_ROW = 20  # A table that is emptier than this most likely has a mistyped time.
MOST_CELLS = 50_000_000  # 400 MB, once the missing steps are filled in
# How far an interval may be from a whole number of steps. This admits a logger's jitter, months
# of 28 to 31 days and days of 23 to 25 hours, and refuses a row that lies between two steps.
TOLERANCE = 0.25
LONG_BREAK = 10  # steps. After a longer break, a logger may start again at any moment.
FEWEST_WORKING_DAYS = 20  # With fewer dates, the weekends may be missing by chance.
_TIME_KINDS = ("datetime64", "datetime", "date")


def joined(tables: Sequence[pd.DataFrame]) -> tuple[pd.DataFrame, np.ndarray]:
    """The runs of a panel as one table, and the number of each row's run."""
    table = pd.concat(tables)
    if len({_times(each.index) is None for each in (table, *tables)}) > 1:
        raise ValueError("the runs must all have the same kind of time in their index, or none")
    return table, np.repeat(np.arange(len(tables)), [len(each) for each in tables])


def on_steps(
    table: pd.DataFrame, runs: np.ndarray | None = None, period: int | None = None
) -> pd.DataFrame:
    """The rows in order of time, with a row of gaps for each step that is missing.

    A table whose index holds no times keeps its order. `runs` has the ascending number of each
    row's run. These follow one another, with gaps between them that keep the phase of `period`.

    >>> days = pd.to_datetime(["2024-01-04", "2024-01-02", "2024-01-01"])
    >>> on_steps(pd.DataFrame({"rain": [4, 2, 1]}, days))["rain"].tolist()
    [1.0, 2.0, nan, 4.0]
    """
    times = _times(table.index)
    if len(table) < 2 or (times is None and runs is None):
        return table
    runs = np.zeros(len(table), int) if runs is None else runs
    if times is None:
        times = pd.Index(np.arange(len(runs)) - np.searchsorted(runs, runs))
    if times.hasnans or (times.dtype.kind == "f" and np.isinf(times).any()):
        raise ValueError("a row has no time")
    order = times.argsort(kind="stable")
    order = order[np.argsort(runs[order], kind="stable")]
    table, runs = _without_repeats(table.set_axis(times).iloc[order], runs)
    steps = _steps(table.index, np.diff(runs) == 0, min(period or 1, len(table)))
    if steps[-1] > min(MOST_STEPS_PER_ROW * len(steps), MOST_CELLS / max(table.shape[1], 1)):
        before, after = table.index[np.diff(steps).argmax() :][:2]
        raise ValueError(
            f"{len(steps):,} rows span {steps[-1]:,.0f} steps, which is past the limit. The "
            f"longest gap is from {before} to {after}: one of these may be mistyped"
        )
    return table.set_axis(steps.astype(int)).reindex(range(int(steps[-1]) + 1))


def places(index: pd.Index, runs: np.ndarray, period: int | None) -> np.ndarray:
    """For each step of a panel, how many steps of its run come before it."""
    (of_steps,) = _labels([runs], index, runs, period)
    return np.arange(len(of_steps)) - np.searchsorted(of_steps, of_steps)


def calendar(
    index: pd.Index, runs: np.ndarray | None = None, period: int | None = None
) -> list[np.ndarray]:
    """Labels of the steps for the rhythms that no fixed number of steps gives: the day of the
    month, the month, week and day of the year, and where clocks change or runs begin, the local
    time of the day and of the week. Runs may also share the course of time itself."""
    times = _times(index)
    labels = [] if runs is None or times is None else [times.factorize()[0]]
    if isinstance(times, pd.PeriodIndex):
        times = times.to_timestamp()
    if isinstance(times, pd.DatetimeIndex):
        local = times.tz_localize(None).round("5min")  # which takes out a logger's jitter
        labels += [local.day, local.month, local.day_of_year // 7, 31 * local.month + local.day]
        if runs is not None or np.ptp(times.asi8 - times.tz_localize(None).asi8):
            minute = 60 * local.hour + local.minute
            labels += [minute, 24 * 60 * local.day_of_week + minute]
    return _labels(labels, index, runs, period) if labels else []


def _labels(
    labels: list[np.ndarray], index: pd.Index, runs: np.ndarray | None, period: int | None
) -> list[np.ndarray]:
    """From the rows to the steps. A missing step has the label of the one before."""
    table = on_steps(pd.DataFrame(np.transpose(labels), index), runs, period)
    return list(table.ffill().to_numpy().T)


def _times(index: pd.Index) -> pd.Index | None:
    """The index as times, if it holds any."""
    if isinstance(index, pd.MultiIndex):
        levels = (index.get_level_values(level).rename(None) for level in range(index.nlevels))
        return next((times for times in map(_times, levels) if times is not None), None)
    if isinstance(index, pd.DatetimeIndex | pd.PeriodIndex | pd.TimedeltaIndex):
        return index
    if index.dtype.kind in "iuf":
        # Numbers with no name are pandas' row labels, which sorting a table leaves in any order.
        return None if index.name is None else index
    index = pd.Index(index.tolist())
    if index.dtype.kind in "mM":
        return index
    if index.inferred_type in _TIME_KINDS:
        return pd.to_datetime(index, utc=True)
    if index.inferred_type != "string":
        return None
    if index.str.match(r"\s*\d{4}[-/]\d\d?\b", na=False).any():
        return pd.to_datetime(index.str.strip(), format="ISO8601", utc=True)
    if index.str.match(r"\s*\d\d?[-/.]\w+[-/.]\d\d", na=False).any():
        raise ValueError(
            f"the index holds dates as text, such as {index[0]!r}. Convert it with pd.to_datetime"
        )
    return None


def _without_repeats(table: pd.DataFrame, runs: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
    """Drop the rows that repeat the one before, as overlapping exports do."""
    repeats = np.append(False, (table.index[1:] == table.index[:-1]) & (np.diff(runs) == 0))
    again = np.flatnonzero(repeats)
    first, second = (table.iloc[rows].to_numpy(float) for rows in (again - 1, again))
    same = ((first == second) | (np.isnan(first) & np.isnan(second))).all(axis=1)
    if not same.all():
        raise ValueError(
            f"the time {table.index[again[~same][0]]} is repeated with other values. Give each "
            "step one row, and local times their offset from UTC. For several runs of one system, "
            "use --id, or in Python a list of tables"
        )
    return table[~repeats], runs[~repeats]


def _steps(times: pd.Index, within: np.ndarray, period: int) -> np.ndarray:
    """The number of each time's step, by the first clock that the times fit. `within` tells which
    intervals lie within a run, where the times ascend."""
    if not within.any():
        return np.arange(len(times))
    for clock in _clocks(times):
        intervals = np.diff(clock).astype(float)
        if (intervals[within] <= 0).any():  # The local clock went back, so it is not in use.
            continue
        intervals /= _usual(intervals[within])
        whole = np.where(
            within, np.maximum(intervals.round(), 1), (intervals.round() - 1) % period + 1
        )
        uneven = within & (np.abs(intervals - whole) > TOLERANCE) & (whole <= LONG_BREAK)
        if not uneven.any():
            return np.append(0, whole.cumsum())
    raise ValueError(
        f"the time {times[uneven.argmax() + 1]} falls between two steps. "
        "Resample the series to even steps"
    )


def _clocks(times: pd.Index) -> list[np.ndarray]:
    """The times as numbers, in each way that their steps may have been counted."""
    if isinstance(times, pd.PeriodIndex):
        times = times.to_timestamp()
    if not isinstance(times, pd.DatetimeIndex):
        return [times.to_numpy()]
    local = times.tz_localize(None)
    clocks = [times.asi8, local.asi8]
    days = local.to_numpy().astype("M8[D]")
    daily = len(days) >= FEWEST_WORKING_DAYS and np.median(np.diff(days).astype(int)) == 1
    if daily and np.is_busday(days).all():  # Markets and offices go from Friday to Monday.
        clocks.insert(0, np.busday_count(days[0], days))
    return clocks


def _usual(intervals: np.ndarray) -> float:
    """The length of one step: the mean of the short intervals, so that jitter cancels."""
    short = np.quantile(intervals, 0.1, method="lower")
    return intervals[(intervals > short / 1.5) & (intervals < short * 1.75)].mean()
