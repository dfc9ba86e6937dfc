"""Which rows cannot be used, and which airports the file itself casts doubt on."""

from dataclasses import dataclass

import numpy as np

from rngc_configs.inputs import Meaning
from rngc_io.flights import limits, values
from rngc_io.flights.account import Reason
from rngc_io.flights.codes import BAD_CODE, ENDS
from rngc_io.flights.columns import DATE_PARTS, NO_ZONE, SCHEDULED, Columns
from rngc_io.flights.limits import HOUR
from rngc_io.flights.sheet import Sheet
from rngc_io.flights.timing import Rows, Timing, time_flights
from rngc_io.flights.zones import EARLIEST, LATEST

DATES: tuple[Meaning, ...] = ("flight_date", *DATE_PARTS)
SCHEDULE: tuple[Meaning, ...] = (*SCHEDULED, "block_time")
ARRIVAL: tuple[Meaning, ...] = ("arrival_delay", "actual_arrival")
DEPARTURE: tuple[Meaning, ...] = ("departure_delay", "actual_departure")
ZONE_SAMPLE = 30_000
FEWEST_WITNESSES = 5


@dataclass(frozen=True)
class Fault:
    reason: Reason
    rows: np.ndarray  # a mask
    shown: tuple[Meaning, ...]  # the columns that an example quotes


def find_faults(rows: Rows, timing: Timing, folder: tuple[float, float] | None) -> list[Fault]:
    """In the order in which they count. `folder` is the span of the month that a lake names."""
    clocks = "scheduled_departure" in rows.columns.clocks
    leaves, lands, date = rows["scheduled_departure"], rows["scheduled_arrival"], timing.date
    unscheduled = np.isnan(leaves) | (np.isnan(lands) & np.isnan(rows["block_time"]))
    if clocks:
        unscheduled |= (leaves == 0) & (lands == 0)
    first, last = EARLIEST, LATEST
    if folder:
        first, last = folder[0] - limits.FROM_FOLDER, folder[1] + limits.FROM_FOLDER
    stray = (date < first) | (date >= last) | (abs(timing.departure - date) > limits.FROM_DATE)
    block, late = timing.arrival - timing.departure, timing.arrival_delay
    ends = [rows[end] for end in ENDS]
    no_zone = rows.columns.zone_of_airport == NO_ZONE
    return [
        Fault(Reason.NO_SCHEDULE, unscheduled, SCHEDULED),
        Fault(Reason.TIME, np.isinf(leaves), SCHEDULE[:1]),
        Fault(Reason.DATE, ~np.isfinite(date), DATES),
        Fault(Reason.TIME, ~np.isfinite(timing.arrival), SCHEDULE[1:]),
        Fault(Reason.DELAY, np.isinf(late), ARRIVAL),
        Fault(Reason.DELAY, np.isinf(timing.departure_delay), DEPARTURE),
        Fault(Reason.FLAG, np.isinf(rows["cancelled"]), ("cancelled",)),
        Fault(Reason.FLAG, np.isinf(rows["diverted"]), ("diverted",)),
        Fault(Reason.AIRLINE, rows["airline"] == BAD_CODE, ("airline",)),
        Fault(Reason.AIRPORT, np.minimum(*ends) <= BAD_CODE, ENDS),
        Fault(Reason.UNKNOWN_AIRPORT, no_zone.take(ends[0]) | no_zone.take(ends[1]), ENDS),
        Fault(Reason.DATE_RANGE, stray, (*DATES, "scheduled_departure")),
        Fault(Reason.SCHEDULE, (block < 0) | (block > limits.BLOCK_TIME), SCHEDULE),
        Fault(Reason.DELAY_RANGE, is_impossible(late), ("scheduled_arrival", *ARRIVAL)),
    ]


def is_impossible(delay: np.ndarray) -> np.ndarray:
    return (delay < -limits.EARLY) | (delay > limits.LATE)


def empty_rows(sheet: Sheet) -> np.ndarray:
    """The rows that are no rows: blank ones, and the header again where files were joined."""
    rows = np.arange(len(sheet))
    for name in sorted(sheet.cells.keys() - sheet.from_folders, key=lambda name: name != "origin"):
        cells, nothing = sheet.cells[name], {"", values.clean(sheet.names[name])}
        empty = [values.clean(text.lstrip("\ufeff")) in nothing for text in cells.texts()]
        if not (rows := rows[np.array(empty, bool).take(cells.index[rows])]).size:
            break
    return rows


def swapped_code_shares(columns: Columns, usable: np.ndarray) -> np.ndarray:
    """The rows marked as duplicates whose flight another row has too. Other marked rows stay."""
    if "duplicate" not in columns.numbers:
        return np.zeros(0, int)
    rows = Rows(columns, slice(None))
    marked = usable & (rows["duplicate"] == 1)
    departure = rows["scheduled_departure"] + np.nan_to_num(rows["flight_date"])
    near = np.flatnonzero(usable & np.isin(departure, departure[marked]))
    witnesses: tuple[Meaning, ...] = ("flight_number", "marketing_number", "tail")
    seen: set[tuple[object, ...]] = set()
    repeats = []
    for row in sorted(near, key=marked.__getitem__):
        slot = departure[row], rows["origin"][row], rows["destination"][row]
        signs = {(*slot, name, rows[name][row]) for name in witnesses if rows[name][row] > BAD_CODE}
        if marked[row] and signs & seen:
            repeats.append(row)
        seen |= signs
    return np.array(repeats, int)


def unknown_airports(columns: Columns, dropped: np.ndarray) -> dict[str, int]:
    """How many of the `dropped` rows name each airport that has no time zone."""
    origin, destination = (columns.numbers[end][dropped] for end in ENDS)
    named = np.concatenate([origin, destination[destination != origin]])
    return _by_code(columns, np.bincount(named[columns.zone_of_airport[named] == NO_ZONE]))


def doubtful_zones(columns: Columns, used: np.ndarray) -> dict[str, int]:
    """The airports at which most block times miss the scheduled clock by half an hour or more."""
    if "scheduled_arrival" not in columns.clocks or "block_time" not in columns.numbers:
        return {}
    rows = Rows(columns, used[:: len(used) // ZONE_SAMPLE + 1])
    arrival = time_flights(rows).arrival
    shown = rows.zones("destination").showing(rows["scheduled_arrival"], arrival)[0]
    wrong = abs(shown - arrival) >= HOUR / 2
    ends = np.concatenate([rows[end] for end in ENDS])
    flights, misses = np.bincount(ends), np.bincount(ends, np.tile(wrong, 2))
    doubted = np.flatnonzero((misses >= FEWEST_WITNESSES) & (misses > flights / 2))
    if not doubted.size:
        return {}
    named = np.concatenate([columns.numbers[end][used] for end in ENDS])
    return _by_code(columns, np.bincount(named[np.isin(named, doubted)]))


def _by_code(columns: Columns, rows: np.ndarray) -> dict[str, int]:
    codes = columns.codes["origin"]
    return {codes[place]: count for place, count in enumerate(rows.tolist()) if count}
