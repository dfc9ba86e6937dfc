"""Which rows cannot be used, and why."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from rngc_configs.inputs import Meaning
from rngc_io.errors import InputError
from rngc_io.flights import limits
from rngc_io.flights.account import Reason, how_to_explain
from rngc_io.flights.codes import BAD_CODE, ENDS
from rngc_io.flights.columns import DATE_PARTS, NO_ZONE, SCHEDULED, Columns
from rngc_io.flights.layouts import ARRIVAL
from rngc_io.flights.sheet import Sheet
from rngc_io.flights.statuses import NOT_UNDERSTOOD
from rngc_io.flights.timing import Rows, Timing
from rngc_io.flights.zones import EARLIEST, LATEST
from rngc_io.text.numbers import clean

DATES: tuple[Meaning, ...] = ("flight_date", *DATE_PARTS)
SCHEDULE: tuple[Meaning, ...] = (*SCHEDULED, "block_time")
DEPARTURE: tuple[Meaning, ...] = ("departure_delay", "actual_departure")
MOST_STATUSES = 1_000  # A column of free text must not fill the account.


@dataclass(frozen=True)
class Fault:
    reason: Reason
    rows: np.ndarray  # a mask
    shown: tuple[Meaning, ...]  # the columns that an example quotes


def find_faults(rows: Rows, timing: Timing, folder: tuple[float, float] | None) -> list[Fault]:
    """In the order in which they count. `folder` is the span of the month that a lake names."""
    leaves, lands, date = rows["scheduled_departure"], rows["scheduled_arrival"], timing.date
    unscheduled = np.isnan(leaves) | (np.isnan(lands) & np.isnan(rows["block_time"]))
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
    for name in sorted(sheet.cells.keys() - sheet.added, key=lambda name: name != "origin"):
        cells, nothing = sheet.cells[name], {"", clean(sheet.names[name])}
        empty = [clean(text.lstrip("\ufeff")) in nothing for text in cells.texts()]
        if not (rows := rows[np.array(empty, bool).take(cells.index[rows])]).size:
            break
    return rows


def unknown_statuses(sheet: Sheet, columns: Columns, rows: slice | np.ndarray) -> dict[str, int]:
    """How many of `rows` have each status that is not understood, without any time in it."""
    status = columns.numbers.get("status")
    if status is None or NOT_UNDERSTOOD not in status.values:
        return {}
    cells = sheet.cells["status"]
    counts = np.bincount(cells.index[rows][status[rows] == NOT_UNDERSTOOD]).tolist()
    found: Counter[str] = Counter()
    for text, count in zip(cells.texts(), counts, strict=False):
        found[re.sub(r"\s+\d.*", "", text)[: limits.CODE_LENGTH]] += count
    return dict((+found).most_common(MOST_STATUSES))


def refuse_unknown_statuses(sheet: Sheet, columns: Columns) -> None:
    """If most flights would have no outcome, the file's word for an arrival is among these."""
    unknown = unknown_statuses(sheet, columns, slice(None))
    if 2 * sum(unknown.values()) > len(sheet):
        raise InputError(
            f"most values of its column {sheet.names['status']} are not understood. "
            + how_to_explain(unknown)
        )


def unknown_airports(columns: Columns, dropped: np.ndarray) -> dict[str, int]:
    """How many of the `dropped` rows name each airport that has no time zone."""
    origin, destination = (columns.numbers[end][dropped] for end in ENDS)
    named = np.concatenate([origin, destination[destination != origin]])
    return columns.count_airports(named[columns.zone_of_airport[named] == NO_ZONE])
