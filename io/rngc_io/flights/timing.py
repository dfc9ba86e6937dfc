"""From a file's clocks, block times and delays to four instants and a status for each row."""

from dataclasses import dataclass

import numpy as np

from rngc_configs.inputs import Meaning
from rngc_io.flights import limits
from rngc_io.flights.codes import BAD_CODE
from rngc_io.flights.columns import Columns
from rngc_io.flights.schema import ARRIVED, CANCELLED, DIVERTED, UNKNOWN
from rngc_io.flights.statuses import NOT_LEFT
from rngc_io.flights.zones import Zones
from rngc_io.text.times import DAY, HOUR

# With nothing else to go by, a clock is read as between 3 hours early and 21 hours late.
LIKELY_DELAY = 9 * HOUR
LONGEST_FLIGHT = 20 * HOUR  # Singapore to New York is scheduled at under 19.


class Rows:
    """Some rows of a file. A column that it lacks reads as empty."""

    def __init__(self, columns: Columns, rows: slice | np.ndarray) -> None:
        self.columns, self._rows = columns, rows
        self._read: dict[Meaning, np.ndarray] = {}
        self._empty = np.full(len(self["origin"]), np.nan)

    def __getitem__(self, name: Meaning) -> np.ndarray:
        if name not in self.columns.numbers:
            return self._empty
        if name not in self._read:
            self._read[name] = self.columns.numbers[name][self._rows]
        return self._read[name]

    def has(self, name: Meaning) -> bool:
        """Whether the file has this column, with anything in it."""
        column = self.columns.numbers.get(name)
        return column is not None and not column.is_empty

    def has_timestamps(self, name: Meaning) -> bool:
        return self.has(name) and name not in self.columns.clocks

    def offset(self, name: Meaning) -> np.ndarray | float:
        """The offsets from UTC that a column of times states, and otherwise 0."""
        offsets = self.columns.offsets
        return np.nan_to_num(offsets[name][self._rows]) if name in offsets else 0

    def zones(self, end: Meaning) -> Zones:
        """Where an airport's zone is unknown any will do, since the row is dropped."""
        return Zones(self.columns.zone_names, self.columns.zone_of_airport.clip(0).take(self[end]))

    def instants(
        self, name: Meaning, end: Meaning, likely: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """A column of timestamps in UTC: the first and the last instant that each may mean.

        A clock that was pasted onto a date is moved to the day that is nearest to `likely`.
        """
        wall = self[name]
        if likely is not None and name in self.columns.pasted:
            days = np.round((likely - self.instants(name, end)[0]) / DAY)
            movable = self.columns.pasted[name][self._rows] & (abs(days) <= 2)
            wall = wall + DAY * np.where(movable, days, 0)
        if name not in self.columns.offsets:
            return self.zones(end).to_utc(wall)
        offset = self.columns.offsets[name][self._rows]
        first, last = wall - offset, wall - offset
        bare = np.flatnonzero(np.isnan(offset))
        first[bare], last[bare] = self.zones(end)[bare].to_utc(wall[bare])
        return first, last


@dataclass(frozen=True)
class Timing:
    """Seconds since 1970; NaN where unknown, infinite where a cell behind it is unreadable."""

    date: np.ndarray  # a wall time
    departure: np.ndarray  # scheduled
    arrival: np.ndarray  # scheduled
    departure_delay: np.ndarray
    arrival_delay: np.ndarray
    status: np.ndarray


def time_flights(rows: Rows) -> Timing:
    if "scheduled_departure" in rows.columns.clocks:
        date = rows["flight_date"]
        departure = rows.zones("origin").to_utc(date + rows["scheduled_departure"])[0]
    else:
        stated = rows["flight_date"]
        date = np.where(np.isnan(stated), np.floor(rows["scheduled_departure"] / DAY) * DAY, stated)
        departure = rows.instants("scheduled_departure", "origin")[0]
    arrival = _scheduled_arrival(rows, departure)
    left_late, landed_late = _delays(rows, departure, arrival)
    status = _status(rows, left_late, landed_late)
    if rows.has("status"):
        left_late = np.where(rows["status"] == NOT_LEFT, np.nan, left_late)
    return Timing(
        date,
        departure,
        arrival,
        left_late,
        np.where(status == ARRIVED, landed_late, np.nan),
        status,
    )


def _scheduled_arrival(rows: Rows, departure: np.ndarray) -> np.ndarray:
    block = rows["block_time"]
    if rows.has_timestamps("scheduled_arrival"):
        first, last = rows.instants(
            "scheduled_arrival", "destination", departure + LONGEST_FLIGHT - DAY / 2
        )
        arrival = np.where(first > departure, first, last)
        return np.where(np.isnan(arrival), departure + block, arrival)
    arrival = departure + block
    clock = rows["scheduled_arrival"]
    lacking = np.flatnonzero(~((block > 0) & (block <= limits.BLOCK_TIME)) & ~np.isnan(clock))
    arrival[lacking] = _first_after(
        departure[lacking], clock[lacking], rows.zones("destination")[lacking]
    )
    return arrival


def _first_after(departure: np.ndarray, clock: np.ndarray, zones: Zones) -> np.ndarray:
    """The first instant after `departure` at which the clocks of `zones` show `clock`."""
    first, last = zones.showing(clock, departure + 10 * HOUR)
    past = np.flatnonzero(last <= departure)
    first[past], last[past] = zones[past].showing(clock[past], last[past] + DAY)
    return np.where(np.isinf(clock), clock, np.where(first > departure, first, last))


def _delays(rows: Rows, departure: np.ndarray, arrival: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each row's two delays: from timestamps, else as reported, else from the clocks."""
    left_late, landed_late = rows["departure_delay"], rows["arrival_delay"]
    if rows.has("actual_departure"):
        likely = _first_known(
            left_late, rows["departure_lateness"], landed_late, rows["arrival_lateness"]
        )
        if rows.has_timestamps("actual_departure"):
            instants = rows.instants("actual_departure", "origin", departure + likely)
            left_late = _filled(nearer(*instants, departure) - departure, left_late)
        else:
            clock, zones = rows["actual_departure"], rows.zones("origin")
            left_late = _filled(left_late, _delay_by_clock(clock, zones, departure, likely))
    if not rows.has("actual_arrival"):
        return left_late, landed_late
    likely = _first_known(landed_late, rows["arrival_lateness"], left_late)
    if rows.has_timestamps("actual_arrival"):
        instants = rows.instants("actual_arrival", "destination", arrival + likely)
        actual = nearer(*instants, arrival + np.nan_to_num(left_late, posinf=0))
        return left_late, _filled(actual - arrival, landed_late)
    if rows.has("arrival_delay") and rows.columns.layout.no_delay_is_no_arrival:
        return left_late, landed_late
    zones = rows.zones("destination")
    if "scheduled_arrival" in rows.columns.clocks:
        # Where the scheduled clock and the block time disagree, delay counts from the clock.
        shown = nearer(*zones.showing(rows["scheduled_arrival"], arrival), arrival)
        arrival = np.where(np.isfinite(shown), shown, arrival)
    by_clock = _delay_by_clock(rows["actual_arrival"], zones, arrival, likely)
    by_clock[rows["cancellation_code"] > BAD_CODE] = np.nan
    return left_late, _filled(landed_late, by_clock)


def _filled(delay: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(delay), other, delay)


def _delay_by_clock(
    clock: np.ndarray, zones: Zones, scheduled: np.ndarray, likely: np.ndarray
) -> np.ndarray:
    """The delay that a clock shows, on the day that agrees best with the `likely` delay."""
    expected = scheduled + likely
    delay = nearer(*zones.showing(clock, expected), expected) - scheduled
    return np.where(np.isinf(clock), clock, delay)


def _first_known(*delays: np.ndarray) -> np.ndarray:
    return np.select([np.isfinite(delay) for delay in delays], delays, LIKELY_DELAY)


def nearer(first: np.ndarray, last: np.ndarray, target: np.ndarray) -> np.ndarray:
    return np.where(abs(last - target) < abs(first - target), last, first)


def _status(rows: Rows, left_late: np.ndarray, landed_late: np.ndarray) -> np.ndarray:
    """The status that the file states. If it states none, a flight with an arrival has arrived."""
    stated, missing = rows["status"], np.isnan(landed_late)
    status = np.where(missing | (stated >= UNKNOWN), np.int8(UNKNOWN), np.int8(ARRIVED))
    if rows.columns.layout.no_departure_is_cancelled:
        status[missing & np.isnan(left_late)] = CANCELLED
    status[missing & (rows["cancellation_code"] > BAD_CODE)] = CANCELLED
    status[(stated == DIVERTED) | (rows["diverted"] == 1)] = DIVERTED
    status[(stated == CANCELLED) | (rows["cancelled"] == 1)] = CANCELLED
    return status
