"""From one sheet to its flights by month, with every row accounted for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from rngc_configs.inputs import InputSettings, Meaning
from rngc_io.arrays import text_array, to_arrow
from rngc_io.errors import InputError
from rngc_io.flights import faults, limits
from rngc_io.flights.account import Account, Reason, dropped
from rngc_io.flights.code_shares import repeated_rows
from rngc_io.flights.codes import FIRST_CODE
from rngc_io.flights.columns import Column, Columns, parse_columns
from rngc_io.flights.dates import month_of
from rngc_io.flights.gaps import count_lost
from rngc_io.flights.month import MonthFlights
from rngc_io.flights.repairs import repaired
from rngc_io.flights.runways import runway_times
from rngc_io.flights.schema import CAUSES, CHUNK_ROWS, CODED, INSTANT, NO_INSTANT, STATUSES
from rngc_io.flights.sheet import Sheet
from rngc_io.flights.timing import Rows, Timing, time_flights
from rngc_io.flights.zone_check import doubtful_zones, refuse_wrong_zone
from rngc_io.flights.zones import EARLIEST, LATEST
from rngc_io.text.cells import by_distinct
from rngc_io.text.times import DAY, MINUTE

# A row's drop reason is one of these, or else the place of its fault in `find_faults`.
USED, EMPTY, CODE_SHARE = -1, -2, -3
NO_MONTH = -1


@dataclass(frozen=True)
class Converted:
    """All rows of a sheet."""

    values: dict[str, np.ndarray]  # the times and the status, by their names in the schema
    drop_reason: np.ndarray
    month: np.ndarray  # since 1970
    reasons: dict[int, tuple[Reason, tuple[Meaning, ...]]]  # with the columns that show each


def flights_by_month(
    sheet: Sheet, label: str, folder: str | None, settings: InputSettings
) -> Iterator[tuple[str, MonthFlights]]:
    """`label` names the sheet in examples, and `folder` is the month that a lake gives it."""
    broken = dropped(Reason.BROKEN_LINE, sheet.broken, f"{label}, {sheet.broken_example}")
    empty = faults.empty_rows(sheet)
    if len(empty) == len(sheet):
        if sheet.broken:
            raise InputError(f"no line fits its header: {sheet.broken_example}.")
        return
    columns = repaired(parse_columns(sheet, settings))
    faults.refuse_unknown_statuses(sheet, columns)
    refuse_wrong_zone(sheet, columns, settings)
    converted = _convert(columns, len(sheet), folder)
    drop_reason, months = converted.drop_reason, converted.month
    drop_reason[empty] = EMPTY
    drop_reason[repeated_rows(columns, converted.values, drop_reason == USED)] = CODE_SHARE

    def account(used: np.ndarray, lost: np.ndarray) -> Account:
        total = Account(
            len(used),
            doubtful_zones=doubtful_zones(columns, used),
            unknown_statuses=faults.unknown_statuses(sheet, columns, used),
        )
        for kind in sorted(set(drop_reason[lost].tolist())):
            (reason, shown), these = converted.reasons[kind], lost[drop_reason[lost] == kind]
            total += dropped(reason, len(these), f"{label}, {sheet.show(these[0], shown)}")
            is_extra = reason is Reason.NO_SCHEDULE and columns.layout.lists_extra_flights
            if not is_extra and reason is not Reason.REPEATED:
                total += Account(lost=count_lost(columns, these))
            if reason is Reason.UNKNOWN_AIRPORT:
                total = replace(total, unknown_airports=faults.unknown_airports(columns, these))
        return total

    used = np.flatnonzero(drop_reason == USED)
    lost = np.flatnonzero((drop_reason != USED) & (drop_reason != EMPTY))
    sizes = np.bincount(months[(months != NO_MONTH) & (drop_reason != EMPTY)])
    if not sizes.size:
        raise InputError(f"none of its rows has a usable date.\n{account(used, lost) + broken}")
    # A row that cannot say its month most likely belongs to the file's main one.
    months[months == NO_MONTH] = main = sizes.argmax()
    present = np.flatnonzero(sizes)
    used_by_month, lost_by_month = (_by_month(rows, months, present) for rows in (used, lost))
    tables = _as_tables(converted.values, columns, used_by_month)
    for at, month in enumerate(present.tolist()):
        total = account(used_by_month[at], lost_by_month[at])
        if month == main:
            total += broken
        yield str(np.datetime64(month, "M")), MonthFlights(tables[at], total)


def _by_month(rows: np.ndarray, months: np.ndarray, present: np.ndarray) -> list[np.ndarray]:
    """`rows` split among the months that are `present`."""
    if len(present) == 1:
        return [rows]
    rows = rows[np.argsort(months[rows], kind="stable")]
    return np.split(rows, np.searchsorted(months[rows], present[1:]))


def _convert(columns: Columns, count: int, folder: str | None) -> Converted:
    span = None
    if folder:
        first, last = (np.datetime64(folder) + np.arange(2)).astype("M8[s]").astype(float)
        span = first, last
    table: dict[str, np.ndarray] = {}
    drop_reason, months = np.full(count, USED, np.int8), np.empty(count, np.int16)
    for start in range(0, count, CHUNK_ROWS):
        chunk = slice(start, start + CHUNK_ROWS)
        rows = Rows(columns, chunk)
        timing = time_flights(rows)
        found = faults.find_faults(rows, timing, span)
        for place, fault in reversed(list(enumerate(found))):
            drop_reason[chunk][fault.rows] = place
        months[chunk] = np.datetime64(folder).astype(int) if folder else _months(timing.date)
        for name, values in _times(rows, timing).items():
            if name not in table:
                table[name] = np.empty(count, values.dtype)
            table[name][chunk] = values
    reasons = {place: (fault.reason, fault.shown) for place, fault in enumerate(found)}
    reasons[CODE_SHARE] = Reason.REPEATED, ("airline", "flight_number", "tail", "duplicate")
    return Converted(table, drop_reason, months, reasons)


def _months(date: np.ndarray) -> np.ndarray:
    # The day before 1970 is in NO_MONTH.
    days = np.where((date >= EARLIEST) & (date < LATEST), date / DAY, -1).astype(int)
    return by_distinct(lambda days: month_of(days * DAY), days)


def _times(rows: Rows, timing: Timing) -> dict[str, np.ndarray]:
    # A slip in the departure's date is no reason to lose the arrival.
    delay = np.where(faults.is_impossible(timing.departure_delay), np.nan, timing.departure_delay)
    left, arrived = timing.departure + delay, timing.arrival + timing.arrival_delay
    runways = runway_times(rows, timing, left, arrived)
    return {name: _microseconds(seconds) for name, seconds in runways.items()} | {
        "flight_date": (timing.date / DAY).astype(np.int32),
        "scheduled_departure": _microseconds(timing.departure),
        "actual_departure": _microseconds(left),
        "scheduled_arrival": _microseconds(timing.arrival),
        "actual_arrival": _microseconds(arrived),
        "status": timing.status,
    }


def _microseconds(seconds: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(seconds), NO_INSTANT, np.rint(seconds * 1e6).astype(np.int64))


def _as_tables(
    values: dict[str, np.ndarray], columns: Columns, groups: Sequence[np.ndarray]
) -> list[pa.Table]:
    """Each group of rows in the schema CODED. To free memory as it goes, this empties `values`."""

    def split(every: np.ndarray) -> list[np.ndarray]:
        return [every if len(rows) == len(every) else every.take(rows) for rows in groups]

    def looked_up(table: np.ndarray, column: Column) -> list[np.ndarray]:
        return [table.take(index) for index in split(column.index)]

    def arrays(field: pa.Field) -> list[pa.Array]:
        column = columns.numbers.get(field.name)
        if column and field.name in columns.codes:
            codes = text_array(columns.codes[field.name][FIRST_CODE:])
            return [_coded(codes, part) for part in looked_up(column.values - FIRST_CODE, column)]
        if column and field.name in (*CAUSES, "filed_plan") and not column.is_empty:
            stored = looked_up(_as_stored(field, column.values), column)
            return [to_arrow(part, valid=part >= 0).cast(field.type) for part in stored]
        if field.name not in values:
            return [pa.nulls(len(rows), field.type) for rows in groups]
        parts = split(values.pop(field.name))
        if field.name == "status":
            return [_coded(text_array(STATUSES), part.astype(np.int32)) for part in parts]
        if field.type == INSTANT:
            return [to_arrow(part, INSTANT, valid=part != NO_INSTANT) for part in parts]
        return [to_arrow(part, field.type) for part in parts]

    by_table = zip(*map(arrays, CODED), strict=True)
    return [pa.Table.from_arrays(list(each), schema=CODED) for each in by_table]


def _as_stored(field: pa.Field, read: np.ndarray) -> np.ndarray:
    """Reported minutes, or a flag that is either true or null. -1 stands for null."""
    if field.name in CAUSES:
        read = np.where((read >= 0) & (read <= limits.LATE), np.rint(read / MINUTE), -1)
    else:
        read = np.where(read == 1, 1, -1)
    return read.astype(np.int16)


def _coded(texts: pa.Array, index: np.ndarray) -> pa.Array:
    """A dictionary column of `texts`, which is null where `index` is negative."""
    return pa.DictionaryArray.from_arrays(to_arrow(index, valid=index >= 0), texts, safe=False)
