"""A route's candidate where tails name the aircraft: the delay that the flight's own one brings.

It is set against the aircraft that stood beside it. The origin's weather delays them all alike, so
only the flight's own aircraft can explain more than they do together.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rngc.jit import summing_kernel
from rngc_jobs.model.legs import UNKNOWN, Legs
from rngc_jobs.model.links.damping import Hourly, damped
from rngc_jobs.model.links.inbound import Candidate, value_of
from rngc_jobs.model.month import Month
from rngc_jobs.model.stations import Board
from rngc_jobs.model.turns import LONGEST_TURN_MINUTES, needed_minutes

# An aircraft stands among this many arrivals of any airline, with its own in the middle. Those that
# are due more than a long turn from it do not count.
STANDING = 16
BEFORE = STANDING // 2 - 1
TIGHT_MINUTES = 20  # A turn with this much slack is half as tight as one with none.


class _Landings(NamedTuple):
    """All arrivals by airport and time, with STANDING dummies at each end."""

    minute: np.ndarray  # on a clock that skips long pauses, so that all airports fit on it
    delay: np.ndarray
    damped: np.ndarray
    upstream: np.ndarray  # the conditions at the airport that it left


@dataclass(frozen=True)
class Aircraft:
    landings: _Landings
    at_stations: Board
    # By flight:
    landing: np.ndarray  # its place in `landings`, or UNKNOWN unless it arrived
    spare: np.ndarray  # whether no later flight is known to need its aircraft
    # By `Legs.row`, which any selection of flights keeps: the landing that brought the flight's
    # aircraft or UNKNOWN, its scheduled stay, and the slack in that.
    turns: np.ndarray

    @classmethod
    def of(cls, month: Month, airports: Hourly) -> "Aircraft | None":
        """None if no flight's aircraft is known. `airports` are the conditions at each."""
        legs, at_stations = month.legs, month.stays.arrivals
        before, after = scheduled_turns(legs, month.tails.aircraft)
        if not len(after):
            return None
        board = Board.of(legs.destination.astype(np.int64), legs.arrival, at_stations.rows)
        apart = LONGEST_TURN_MINUTES + 1
        pauses = np.pad(np.diff(board.keys), (STANDING + 1, STANDING), constant_values=apart)
        upstream = airports.at(legs.origin, (legs.departure // 60 + 1) % legs.hours).mean()
        delay, upstream = (np.pad(a[board.rows], STANDING) for a in (legs.arrival_delay, upstream))
        minute = pauses.clip(max=apart).cumsum(dtype=np.int32)
        landings = _Landings(minute, delay, damped(delay), upstream)

        landing, spare = np.full(len(legs), UNKNOWN, np.int32), np.ones(len(legs), bool)
        landing[board.rows], spare[before] = STANDING + np.arange(len(board.rows)), False
        stay = legs.departure[after] - legs.arrival[before]
        slack = (stay - needed_minutes(legs, month.tails.inbound, notice=0)[after]).clip(0)
        turns = np.full((len(legs), 3), UNKNOWN, np.int32)
        turns[legs.row[after]] = np.stack([landing[before], stay, slack.astype(np.int32)], axis=1)
        return cls(landings, at_stations, landing, spare, turns)

    def are_known(self, legs: Legs) -> np.ndarray:
        return self.turns[legs.row, 0] != UNKNOWN

    def candidate(
        self, legs: Legs, max_lag: int, moved: bool
    ) -> tuple[Candidate, list[np.ndarray]]:
        """The candidate and its own conditions, which are 0 where the aircraft is not known: the
        aircraft that stood there, the airport that it came from, and how tight the turn is.

        Flights that were `moved` to another day or origin have no aircraft of their own there. The
        airline's arrival that is nearest in time stands in for it, with the real turn's slack.
        """
        own, stay, slack = self.turns.take(legs.row, axis=0).T
        due, counts = legs.departure - stay, (own != UNKNOWN) & (stay <= 60 * max_lag)
        if moved:
            rows, apart = self.at_stations.nearest(legs.station(legs.origin), due)
            own, counts = self.landing[rows], counts & (apart <= LONGEST_TURN_MINUTES)
        own, slack = np.where(counts, own, UNKNOWN), slack.astype(np.float32)
        value, brought, exposure, *given = _bring(own, slack, self.landings)
        lag = (legs.arrival // 60 - due // 60).clip(1) * counts
        return Candidate(value, brought, exposure, lag), given


def scheduled_turns(legs: Legs, aircraft: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The flights before and after each turn, with an aircraft's flights in scheduled order.

    Actual times must have no say. If a turn counted only where the flight left after the aircraft
    had landed, late aircraft would go with late flights even when the tail is wrong.
    """
    known = np.flatnonzero(aircraft != UNKNOWN)
    rows = np.sort(legs.departure[known].astype(np.int64) * len(legs) + known) % len(legs)
    small = aircraft[rows].astype(np.min_scalar_type(len(known) and aircraft.max()))
    rows = rows[small.argsort(kind="stable")]  # Small integers are sorted in one pass.
    before, after = rows[:-1], rows[1:]
    turned = (aircraft[before] == aircraft[after]) & legs.arrived[before]
    turned &= legs.destination[before] == legs.origin[after]
    return before[turned], after[turned]


@summing_kernel
def _bring(own: np.ndarray, slacks: np.ndarray, landings: _Landings) -> np.ndarray:
    """The columns of a Candidate but its lag, and then its conditions."""
    out, zero = np.zeros((6, len(own)), np.float32), np.float32(0)
    minute, delay, late, upstream = landings
    for i in range(len(own)):
        ours, slack = own[i], slacks[i]
        if ours == UNKNOWN:
            continue
        first, due, total, standing = np.uint64(ours - BEFORE), minute[ours], zero, zero
        for place in range(STANDING):
            j = first + np.uint64(place)
            stood = np.float32(abs(np.int32(minute[j] - due)) <= np.int32(LONGEST_TURN_MINUTES))
            total += stood * value_of(max(delay[j] - slack, zero), late[j])
            standing += stood
        brought = max(delay[ours] - slack, zero)
        out[0, i], out[1, i] = value_of(brought, late[ours]), brought
        out[2, i] = delay[ours] >= slack
        out[3, i] = total / standing if standing > 1 else 0  # Alone, it would hide itself.
        out[4, i], out[5, i] = upstream[ours], TIGHT_MINUTES / (TIGHT_MINUTES + slack)
    return out
