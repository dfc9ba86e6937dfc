"""The time column of a table of series: which it is, and the times that it spells."""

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


def time_index(time: pd.Series) -> pd.Index:
    """A column as an index of dates or of numbers, from which `rngc.infer` takes the steps."""
    if time.dtype.kind in "mM":
        return pd.Index(time)
    readings = _readings(time)
    readable = [instants for instants in readings if np.isfinite(instants).all()]
    if not readable:
        bad = ~np.isfinite(readings[np.isfinite(readings).sum(axis=1).argmax()])
        raise InputError(
            f"line {time.index[bad][0]} has the time {time[bad].iloc[0]!r}, which cannot be read."
        )
    if len(readings) == 1:
        return pd.Index(readable[0], name=time.name)
    # Of day-first and month-first, the true reading leaves the fewer steps empty.
    seconds, *rivals = sorted(readable, key=_span)
    order = np.argsort(seconds)
    if any(_span(r) == _span(seconds) and (np.argsort(r) != order).any() for r in rivals):
        raise InputError("its dates may be day-first or month-first. Write them like 2024-01-31.")
    return pd.to_datetime(seconds, unit="s").rename(time.name)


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


def _span(seconds: np.ndarray) -> int:
    """About how many of their usual intervals the times cover."""
    intervals = np.diff(np.unique(seconds))
    return round((intervals / np.median(intervals)).round().sum()) if len(intervals) else 0
