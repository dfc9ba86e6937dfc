"""The time in a table of series: which columns hold it, and the index that they spell."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from rngc_io.errors import InputError
from rngc_io.series.values import series_values
from rngc_io.text.cells import Cells, distinct
from rngc_io.text.numbers import numbers
from rngc_io.text.times import DAY, ORDERS, parse_times

TIME_NAMES = ("time", "timestamp", "datetime", "date", "epoch", "step", "")
# These also name other things, as T does a temperature. They count only if they run like a clock.
DOUBTFUL_NAMES = ("t", "index", "second", "minute", "hour", "day", "week", "month", "year")
PARTS = ("year", "month", "day", "hour", "minute", "second")
COMPACT_DATES = {6: "%Y%m", 8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
EPOCH_YEARS = (1980, 2100)  # A number is an epoch time if, in some unit, it lies in these years.
# Months and quarters, each with the way to write its first day.
PERIODS = {
    r"^(\d{4})[-/M](\d\d?)$": r"\1-\2-01",
    r"^(\d\d?)[-/](\d{4})$": r"\2-\1-01",
    r"^([A-Za-z]{3,9})[- ](\d{4}|\d\d)$": r"1 \1 \2",
    **{rf"^(\d{{4}})[- ]?Q{n + 1}$": rf"\1-{3 * n + 1}-01" for n in range(4)},
}


def find_time(columns: Mapping[str, Cells], wanted: str | None) -> list[str]:
    """The columns that hold the time: those that the user names, or else the likeliest."""
    if wanted is not None:
        return named(list(columns), wanted)
    if written := written_times(columns):
        clocks = [name for name in written if _times_in(columns[name])[1]]
        dates = [name for name in written if name not in clocks]
        return dates[:1] + clocks[:1]
    names = {name.lower(): name for name in columns}
    values = {name: series_values(cells) for name, cells in columns.items()}
    parts = [names[part] for part in PARTS if part in names]
    by_parts = len(parts) > 1 and [part.lower() for part in parts] == list(PARTS[: len(parts)])
    if by_parts and not pd.DataFrame({part: values[part] for part in parts}).duplicated().any():
        return parts
    for name in TIME_NAMES:
        if name in names:
            return [names[name]]
    for name, column in values.items():
        if _runs_like_a_clock(column) and (
            name.lower() in DOUBTFUL_NAMES or _as_dates(column) is not None
        ):
            return [name]
    return []


def named(names: Sequence[str], wanted: str) -> list[str]:
    """The column, or the columns with commas between them, that the user typed in any case."""

    def column(typed: str) -> str | None:
        alike = [name for name in names if name.lower() == typed.lower()]
        return typed if typed in alike else next(iter(alike), None)

    parts = [wanted] if column(wanted.strip()) is not None else wanted.split(",")
    found = [name for part in parts if (name := column(part.strip())) is not None]
    if len(found) < len(parts):
        raise InputError(f"it has no column {wanted}, only {', '.join(names[:20])}.")
    return found


def written_times(columns: Mapping[str, Cells]) -> list[str]:
    """The columns whose first value is no number, but a date or a time of day."""

    def starts_with_time(cells: Cells) -> bool:
        first = Cells(cells.values.slice(0, 3), np.zeros(0, int)).texts()
        text = next(filter(None, first), "")
        if not np.isinf(numbers([text], whole=True)[0]):
            return False
        return bool(np.isfinite(_times_in(distinct(pa.array([text])))[0]).any())

    return [
        name
        for name, cells in columns.items()
        if pa.types.is_temporal(cells.values.type) or starts_with_time(cells)
    ]


def time_index(columns: Mapping[str, Cells], lines: np.ndarray, runs: np.ndarray) -> pd.Index:
    """The time columns as an index of dates or of numbers, from which `rngc.infer` takes steps."""
    name, (first, *others) = " and ".join(columns) or "time", columns.values()
    if not others and pa.types.is_timestamp(first.values.type):
        return pd.Index(first.values.take(first.index).to_pandas(), name=name)
    if len(written := written_times(columns)) == 0:
        index = _from_numbers(list(columns.values()))
        _refuse_unreadable(index.isna() | (index == np.inf), list(columns.values()), lines)
        return index.rename(name)
    if len(written) < len(columns):
        raise InputError("--time takes one column, a date and a clock, or year, month and so on.")
    read = [_times_in(cells) for cells in columns.values()]
    readings = np.sum([seconds for seconds, _ in read], axis=0)
    readable = np.isfinite(readings)
    _refuse_unreadable(~readable[readable.sum(axis=1).argmax()], list(columns.values()), lines)
    if all(are_clocks for _, are_clocks in read):
        seconds = pd.Series(readings[0]).groupby(runs).transform(_past_midnight).to_numpy()
        return pd.to_timedelta(seconds, unit="s").rename(name)
    # Of day-first and month-first, the true reading leaves the fewer steps empty.
    seconds, *rivals = sorted(readings[readable.all(axis=1)], key=_span)
    order = np.argsort(seconds)
    if any(_span(r) == _span(seconds) and (np.argsort(r) != order).any() for r in rivals):
        raise InputError("its dates may be day-first or month-first. Write them like 2024-01-31.")
    return pd.DatetimeIndex(np.rint(seconds * 1e6).astype("M8[us]"), name=name)


def _past_midnight(clocks: pd.Series) -> np.ndarray:
    """Clocks with no date pass midnight, if that puts the rows in order."""
    unwrapped = np.unwrap(clocks, period=DAY)
    return unwrapped if _is_monotonic(unwrapped) else clocks.to_numpy()


def _times_in(cells: Cells) -> tuple[np.ndarray, bool]:
    """Each row's seconds, read day first and month first; and whether they are clocks alone."""
    if not pa.types.is_temporal(cells.values.type):
        texts = pd.Series(cells.texts(), dtype=str)
        if texts.str.len().max() <= len("September 2024"):
            texts = texts.replace(PERIODS, regex=True)
        cells = Cells(pa.array(texts.tolist(), pa.string()), cells.index)
    times = parse_times(cells, dates=True)
    if times.are_clocks:
        return np.stack([times.clock()] * len(ORDERS))[:, cells.index], True
    clock = np.nan_to_num(times.time_of_day, posinf=np.inf)
    # Rows at one local time of day are days apart on the calendar, whatever summer time does.
    if len(np.unique(clock[cells.index])) > 1:
        clock = clock - np.nan_to_num(times.offset)
    return np.array([(times.day(order) + clock)[cells.index] for order in ORDERS]), False


def _from_numbers(columns: Sequence[Cells]) -> pd.Index:
    parts = [series_values(cells) for cells in columns]
    if len(parts) == 1:
        dates = _as_dates(parts[0])
        if dates is None and not (parts[0] % 1 == 0).all():
            # A spreadsheet shows 195001 as 195.001.
            dates = _as_dates(numbers(columns[0].texts(), whole=True).take(columns[0].index))
        return pd.Index(parts[0]) if dates is None else dates
    units = {"day": 1} | dict(zip(PARTS, parts, strict=False))
    return pd.DatetimeIndex(pd.to_datetime(pd.DataFrame(units), errors="coerce"))


def _as_dates(values: np.ndarray) -> pd.DatetimeIndex | None:
    """The numbers as dates, if they all spell one, as 195001 does, or are all epoch times."""
    if not np.isfinite(values).all():
        return None
    first = f"{values[0]:.0f}"
    if len(first) in COMPACT_DATES and "17" <= first[:2] <= "21" and not (values % 1).any():
        texts = values.astype(np.int64).astype(str)
        dates = pd.to_datetime(texts, format=COMPACT_DATES[len(first)], errors="coerce")
        if not dates.hasnans:
            return dates
    earliest, latest = ((year - 1970) * 365.25 * DAY for year in EPOCH_YEARS)
    for per_second in (1, 1e3, 1e6, 1e9):
        if earliest <= values.min() / per_second and values.max() / per_second <= latest:
            return pd.DatetimeIndex(np.rint(values * (1e6 / per_second)).astype("M8[us]"))
    return None


def _runs_like_a_clock(values: np.ndarray) -> bool:
    """Whether the values only rise or only fall, and mostly by about the same step."""
    if len(values) < 2 or not _is_monotonic(values):
        return False
    steps = np.abs(np.diff(values))
    usual = np.quantile(steps, 0.25, method="lower")
    return bool(usual and np.mean(np.isclose(steps, usual, rtol=0.11)) >= 0.5)


def _is_monotonic(values: np.ndarray) -> bool:
    steps = np.diff(values)
    return bool((steps >= 0).all() or (steps <= 0).all())


def _refuse_unreadable(bad: np.ndarray, columns: Sequence[Cells], lines: np.ndarray) -> None:
    if bad.any():
        row = int(bad.argmax())
        text = " ".join(cells.text(row) for cells in columns)
        raise InputError(f"line {lines[row]} has the time {text!r}, which cannot be read.")


def _span(seconds: np.ndarray) -> int:
    """About how many of their usual intervals the times cover."""
    intervals = np.diff(np.unique(seconds))
    return round((intervals / np.median(intervals)).round().sum()) if len(intervals) else 0
