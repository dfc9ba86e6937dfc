"""From the times in a table's index to evenly spaced steps, oldest first."""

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


def on_steps(table: pd.DataFrame) -> pd.DataFrame:
    """The rows in order of time, with a row of gaps for each step that is missing.

    A table whose index holds no times is returned as it is.

    >>> days = pd.to_datetime(["2024-01-04", "2024-01-02", "2024-01-01"])
    >>> on_steps(pd.DataFrame({"rain": [4, 2, 1]}, days))["rain"].tolist()
    [1.0, 2.0, nan, 4.0]
    """
    times = _times(table.index)
    if times is None or len(times) < 2:
        return table
    if times.hasnans or (times.dtype.kind == "f" and np.isinf(times).any()):
        raise ValueError("a row has no time")
    table = _without_repeats(table.set_axis(times).sort_index(kind="stable"))
    steps = _steps(table.index)
    if steps[-1] > min(MOST_STEPS_PER_ROW * len(steps), MOST_CELLS / max(table.shape[1], 1)):
        before, after = table.index[np.diff(steps).argmax() :][:2]
        raise ValueError(
            f"{len(steps):,} rows span {steps[-1]:,.0f} steps, which is past the limit. The "
            f"longest gap is from {before} to {after}: one of these may be mistyped"
        )
    return table.set_axis(steps.astype(int)).reindex(range(int(steps[-1]) + 1))


def calendar(index: pd.Index) -> list[np.ndarray]:
    """Labels of the steps for the rhythms that no fixed number of steps gives: the day of the
    month, the month, week and day of the year, and where clocks change, the local time of the day
    and of the week."""
    times = _times(index)
    if isinstance(times, pd.PeriodIndex):
        times = times.to_timestamp()
    if not isinstance(times, pd.DatetimeIndex):
        return []
    local = times.tz_localize(None).round("5min")  # which takes out a logger's jitter
    labels = [local.day, local.month, local.day_of_year // 7, 31 * local.month + local.day]
    if np.ptp(times.asi8 - times.tz_localize(None).asi8):
        minute = 60 * local.hour + local.minute
        labels += [minute, 24 * 60 * local.day_of_week + minute]
    return list(on_steps(pd.DataFrame(np.transpose(labels), times)).ffill().to_numpy().T)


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


def _without_repeats(table: pd.DataFrame) -> pd.DataFrame:
    """Drop the rows that repeat the one before, as overlapping exports do."""
    again = np.flatnonzero(table.index.duplicated())
    first, second = (table.iloc[rows].to_numpy(float) for rows in (again - 1, again))
    same = ((first == second) | (np.isnan(first) & np.isnan(second))).all(axis=1)
    if not same.all():
        raise ValueError(
            f"the time {table.index[again[~same][0]]} is repeated with other values. Give each "
            "step one row, and local times their offset from UTC"
        )
    return table[~table.index.duplicated()]


def _steps(times: pd.Index) -> np.ndarray:
    """The number of each of the ascending times' steps, by the first clock that they fit."""
    if len(times) < 2:
        return np.zeros(len(times))
    for clock in _clocks(times):
        intervals = np.diff(clock).astype(float)
        if (intervals <= 0).any():  # The local clock went back, so it is not the one in use.
            continue
        intervals /= _usual(intervals)
        whole = np.maximum(intervals.round(), 1)
        uneven = (np.abs(intervals - whole) > TOLERANCE) & (whole <= LONG_BREAK)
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
