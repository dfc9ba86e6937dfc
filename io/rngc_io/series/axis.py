"""The time column of a table of series: which it is, and the steps that it spells."""

import numpy as np
import pandas as pd
import pyarrow as pa

from rngc_io.errors import InputError
from rngc_io.flights.arrays import distinct
from rngc_io.flights.times import ORDERS, parse_times
from rngc_io.flights.values import numbers

TIME_NAMES = ("time", "timestamp", "datetime", "date", "t", "step", "index", "")
UNIT_NAMES = ("hour", "day", "week", "month", "year")  # the time only if they never repeat
MOST_CELLS = 50_000_000
MOST_STEPS_PER_ROW = 20
DAY = 86_400


def find_time_column(table: pd.DataFrame, wanted: str | None) -> str | None:
    """The column that the user names, or else one of dates, or else one with a time's name."""
    names = {name.strip().lower(): name for name in table.columns}
    if wanted is not None:
        if wanted.strip().lower() not in names:
            raise InputError(f"it has no column {wanted}, only {', '.join(table.columns[:20])}.")
        return names[wanted.strip().lower()]
    for name, column in table.items():
        first = column[column.notna() & (column != "")].head(1).astype(str).tolist()
        if first and np.isinf(numbers(first))[0] and np.isfinite(_readings(pd.Series(first))).any():
            return str(name)
    units = [name for name in UNIT_NAMES if name in names and table[names[name]].is_unique]
    return next((names[name] for name in (*TIME_NAMES, *units) if name in names), None)


def on_axis(series: pd.DataFrame, time: pd.Series) -> pd.DataFrame:
    """The rows in order of time, with a row of gaps for each step that is missing."""
    readings = _readings(time)
    readable = [instants for instants in readings if np.isfinite(instants).all()]
    if not readable:
        bad = ~np.isfinite(readings[np.isfinite(readings).sum(axis=1).argmax()])
        raise InputError(
            f"line {time.index[bad][0]} has the time {time[bad].iloc[0]!r}, which cannot be read."
        )
    if (again := pd.Series(readable[0], time.index).duplicated()).any():
        raise InputError(
            f"line {time.index[again][0]} repeats the time {time[again].iloc[0]}. Give each step "
            "one row, and local times their offset from UTC."
        )
    # Of day-first and month-first, the true reading leaves the fewer steps empty.
    steps, *rivals = sorted(map(_steps, readable), key=lambda steps: steps.max())
    if any(rival.max() == steps.max() and (rival != steps).any() for rival in rivals):
        raise InputError("its dates may be day-first or month-first. Write them like 2024-01-31.")
    if (uneven := np.abs(steps - steps.round()) > 0.01).any():
        raise InputError(
            f"line {time.index[uneven][0]} has the time {time[uneven].iloc[0]}, "
            "which falls between two steps."
        )
    if steps.max() > min(MOST_STEPS_PER_ROW * len(steps), MOST_CELLS / len(series.columns)):
        raise InputError(
            f"its {len(steps):,} rows span {steps.max():,.0f} steps, which is past the limit. "
            f"Is {time.iloc[steps.argmin()]} or {time.iloc[steps.argmax()]} mistyped?"
        )
    return series.set_axis(steps.round().astype(int)).reindex(range(round(steps.max()) + 1))


def _readings(time: pd.Series) -> np.ndarray:
    """The times as numbers: one row, or for dates one for each order of day and month."""
    if time.dtype.kind in "iuf":
        return time.to_numpy(float)[None]
    if time.dtype.kind not in "mM":
        time = time.fillna("").astype(str)
        compact_dates = time.str.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d").all()
        if not compact_dates and not np.isinf(counted := numbers(time.tolist())).any():
            return counted[None]
        time = time.str.replace(r"^(\d{4}-\d\d)$", r"\1-01", regex=True)
    cells = distinct(pa.array(time))
    times = parse_times(cells, dates=True)
    if times.are_clocks:
        return times.clock()[None, cells.index]
    clock = np.nan_to_num(times.time_of_day, posinf=np.inf) - np.nan_to_num(times.offset)
    return np.array([(times.day(order) + clock)[cells.index] for order in ORDERS])


def _steps(instants: np.ndarray) -> np.ndarray:
    """From the first, in units of the commonest interval: calendar months if that is one."""
    if len(instants) < 2:
        return np.zeros(len(instants))
    intervals = np.diff(np.sort(instants))
    usual = np.quantile(intervals, 0.25, method="lower")
    if usual >= 28 * DAY and not (intervals % DAY).any() and (intervals % usual).any():
        return _steps(instants.astype("M8[s]").astype("M8[M]").astype(float))
    return (instants - instants.min()) / usual
