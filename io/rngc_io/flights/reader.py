"""The one reader: any file of flights, in any layout, to months in the lake's schema."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from rngc_configs.inputs import InputSettings
from rngc_io.errors import InputError
from rngc_io.flights import faults
from rngc_io.flights.account import Account, Reason, dropped
from rngc_io.flights.arrays import coded, distinct, to_arrow, to_numpy
from rngc_io.flights.codes import FIRST_CODE
from rngc_io.flights.columns import Columns, parse_columns
from rngc_io.flights.containers import is_parquet, opened, read_parquet, row_groups, sheets
from rngc_io.flights.discover import InputFile
from rngc_io.flights.limits import DAY
from rngc_io.flights.month import MonthFlights, merge
from rngc_io.flights.schema import CODED, INSTANT, STATUSES
from rngc_io.flights.sheet import Picker, Sheet, join_sheets
from rngc_io.flights.stored import read_flights, read_record
from rngc_io.flights.times import month_of
from rngc_io.flights.timing import Rows, Timing, time_flights
from rngc_io.flights.zones import EARLIEST, LATEST

CHUNK_ROWS = 65_536  # Few enough that the arithmetic stays in the processor's cache.
USED, EMPTY, SWAPPED = -1, -2, -3  # A row's fate is one of these, or the place of its fault.
NO_MONTH = -1
NO_INSTANT = -(2**63)

# A smaller Parquet file is read in less time than its pieces would take to travel between workers.
PIECE_BYTES = 2**24

Months = dict[str, MonthFlights]


@dataclass(frozen=True)
class Piece:
    """A part of a file that one task can read."""

    file: InputFile
    row_groups: range | None = None  # None stands for the whole file.


def read_file(file: InputFile, settings: InputSettings) -> Months:
    """The file's flights by month ("2006-05"), for `month.merge`.

    Raises InputError for a bad file. Bad rows are counted, and `month.check` judges their month.
    """
    with opened(file) as stream:
        if file.month and is_parquet(stream):
            if record := read_record(stream):
                return {file.month: MonthFlights(read_flights(stream), record.account)}
            stream.seek(0)
        picker = _picker(file, settings)
        return _read_sheets(file, sheets(stream, file, settings.encoding, picker), settings)


def split_file(file: InputFile) -> list[Piece]:
    """The pieces in which to read a file. Only a large Parquet file has more than one.

    `join_pieces(file, [read_piece(piece, settings) for piece in split_file(file)], settings)`
    equals `read_file(file, settings)`. A small file is not even opened here.
    """
    if file.size < 2 * PIECE_BYTES or file.month:
        return [Piece(file)]
    with opened(file) as stream:
        groups = row_groups(stream) if is_parquet(stream) else 0
    if (count := min(groups, file.size // PIECE_BYTES)) < 2:
        return [Piece(file)]
    return [
        Piece(file, range(n * groups // count, (n + 1) * groups // count)) for n in range(count)
    ]


def read_piece(piece: Piece, settings: InputSettings) -> Months | Sheet:
    """What `join_pieces` needs of one piece.

    Row groups are only decoded here. What their values mean, such as the order of day and month,
    is decided from the whole file.
    """
    if piece.row_groups is None:
        return read_file(piece.file, settings)
    with opened(piece.file) as stream:
        return read_parquet(stream, _picker(piece.file, settings), piece.row_groups)


def join_pieces(
    file: InputFile, pieces: Sequence[Months | Sheet], settings: InputSettings
) -> Months:
    """The file's flights by month, from what `read_piece` gave for each of its pieces in turn."""
    if not isinstance(pieces[0], Sheet):
        return pieces[0]
    sheet = join_sheets([piece for piece in pieces if isinstance(piece, Sheet)])
    try:
        return _read_sheets(file, [(file.url.rpartition("/")[2], sheet)], settings)
    except InputError as error:
        raise InputError(f"Cannot read {file.url}: {error}") from None


def _picker(file: InputFile, settings: InputSettings) -> Picker:
    partitions = {k: v for k, v in file.partitions.items() if (k, v) != ("month", file.month)}
    return Picker(settings.columns, partitions)


def _read_sheets(
    file: InputFile, tables: Iterable[tuple[str, Sheet]], settings: InputSettings
) -> Months:
    parts = defaultdict(list)
    with np.errstate(invalid="ignore"):
        for label, sheet in tables:
            for month, flights in _read_sheet(sheet, label, file.month, settings):
                parts[month].append(flights)
    if not parts and not file.partitions:  # Spark leaves empty files among its partitions.
        raise InputError("it has a header and no rows.")
    return {month: merge(p) if len(p) > 1 else p[0] for month, p in sorted(parts.items())}


def _read_sheet(
    sheet: Sheet, label: str, folder: str | None, settings: InputSettings
) -> Iterator[tuple[str, MonthFlights]]:
    broken = dropped(Reason.BROKEN_LINE, sheet.broken, f"{label}, {sheet.broken_example}")
    empty = faults.empty_rows(sheet)
    if len(empty) == len(sheet):
        if sheet.broken:
            raise InputError(f"no line fits its header: {sheet.broken_example}.")
        return
    columns = parse_columns(sheet, settings)
    table, fate, months, kinds = _convert(columns, len(sheet), folder)
    fate[empty] = EMPTY
    fate[faults.swapped_code_shares(columns, fate == USED)] = SWAPPED
    kinds[SWAPPED] = Reason.REPEATED, ("airline", "flight_number", "duplicate")

    def account(used: np.ndarray, lost: np.ndarray) -> Account:
        total = Account(len(used), doubtful_zones=faults.doubtful_zones(columns, used))
        for kind in sorted(set(fate[lost].tolist())):
            (reason, shown), these = kinds[kind], lost[fate[lost] == kind]
            total += dropped(reason, len(these), f"{label}, {sheet.show(these[0], shown)}")
            if reason is Reason.UNKNOWN_AIRPORT:
                total = replace(total, unknown_airports=faults.unknown_airports(columns, these))
        return total

    used, lost = np.flatnonzero(fate == USED), np.flatnonzero((fate != USED) & (fate != EMPTY))
    sizes = np.bincount(months[(months != NO_MONTH) & (fate != EMPTY)])
    if not sizes.size:
        raise InputError(f"none of its rows has a usable date.\n{account(used, lost) + broken}")
    # A row that cannot say its month most likely belongs to the file's main one.
    months[months == NO_MONTH] = main = sizes.argmax()
    present = np.flatnonzero(sizes)
    groups = (_by_month(rows, months, present) for rows in (used, lost))
    for month, rows, others in zip(present.tolist(), *groups, strict=True):
        total = account(rows, others) + (broken if month == main else Account())
        yield str(np.datetime64(month, "M")), MonthFlights(_spell_out(table, rows, columns), total)


def _by_month(rows: np.ndarray, months: np.ndarray, present: np.ndarray) -> list[np.ndarray]:
    """`rows` split among the months that are `present`."""
    if len(present) == 1:
        return [rows]
    rows = rows[np.argsort(months[rows], kind="stable")]
    return np.split(rows, np.searchsorted(months[rows], present[1:]))


def _convert(
    columns: Columns, count: int, folder: str | None
) -> tuple[dict[str, np.ndarray], np.ndarray, np.ndarray, dict]:
    """Every row's times and status, fate and month; and what each fate means."""
    span = None
    if folder:
        first, last = (np.datetime64(folder) + np.arange(2)).astype("M8[s]").astype(float)
        span = first, last
    table: dict[str, np.ndarray] = {}
    fate, months = np.full(count, USED, np.int8), np.empty(count, np.int16)
    for start in range(0, count, CHUNK_ROWS):
        chunk = slice(start, start + CHUNK_ROWS)
        rows = Rows(columns, chunk)
        timing = time_flights(rows)
        found = faults.find_faults(rows, timing, span)
        for place, fault in reversed(list(enumerate(found))):
            fate[chunk][fault.rows] = place
        months[chunk] = np.datetime64(folder).astype(int) if folder else _months(timing.date)
        for name, values in _times(timing).items():
            if name not in table:
                table[name] = np.empty(count, values.dtype)
            table[name][chunk] = values
    return table, fate, months, {at: (f.reason, f.shown) for at, f in enumerate(found)}


def _months(date: np.ndarray) -> np.ndarray:
    days = distinct(to_arrow(np.where((date >= EARLIEST) & (date < LATEST), date, -DAY)))
    return month_of(to_numpy(days.values)).take(days.index)  # The day before 1970 is in NO_MONTH.


def _times(timing: Timing) -> dict[str, np.ndarray]:
    # A slip in the departure's date is no reason to lose the arrival.
    held = np.where(faults.is_impossible(timing.departure_delay), np.nan, timing.departure_delay)
    return {
        "flight_date": (timing.date / DAY).astype(np.int32),
        "scheduled_departure": _microseconds(timing.departure),
        "actual_departure": _microseconds(timing.departure + held),
        "scheduled_arrival": _microseconds(timing.arrival),
        "actual_arrival": _microseconds(timing.arrival + timing.arrival_delay),
        "status": timing.status,
    }


def _microseconds(seconds: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(seconds), NO_INSTANT, np.rint(seconds * 1e6).astype(np.int64))


def _spell_out(table: dict[str, np.ndarray], rows: np.ndarray, columns: Columns) -> pa.Table:
    """Some rows, in the schema CODED."""

    def column(field: pa.Field) -> pa.Array:
        if field.name in columns.codes:
            codes = columns.codes[field.name][FIRST_CODE:]
            return coded(codes, columns.numbers[field.name][rows] - FIRST_CODE)
        if field.name not in table:
            return pa.nulls(len(rows), field.type)
        values = table[field.name].take(rows)
        if field.type == INSTANT:
            return to_arrow(values, INSTANT, values != NO_INSTANT)
        if field.name == "status":
            return coded(STATUSES, values)
        return to_arrow(values, field.type)

    return pa.Table.from_arrays([column(field) for field in CODED], schema=CODED)
