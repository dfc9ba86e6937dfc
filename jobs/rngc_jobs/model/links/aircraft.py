"""A route's candidate where tails name the aircraft: the delay that the flight's own one brings.

It is set against the aircraft that stood beside it. The origin's weather delays them all alike, so
only the flight's own aircraft can explain more than they do together.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rngc.jit import summing_kernel
from rngc_jobs.model.legs import UNKNOWN, Legs
from rngc_jobs.model.links.damping import damped
from rngc_jobs.model.links.inbound import Candidate, value_of
from rngc_jobs.model.month import Month
from rngc_jobs.model.stations import Board
from rngc_jobs.model.turns import LONGEST_TURN_MINUTES, needed_minutes

# An aircraft stands among this many arrivals of any airline, with its own in the middle. Those that
# are due more than a long turn from it do not count.
STANDING = 16
BEFORE = STANDING // 2 - 1


class _Landings(NamedTuple):
    """All arrivals by airport and time, with STANDING dummies at each end."""

    minute: np.ndarray  # on a clock that skips long pauses, so that all airports fit on it
    delay: np.ndarray
    damped: np.ndarray


@dataclass(frozen=True)
class Aircraft:
    landings: _Landings
    at_stations: Board
    # By flight:
    landing: np.ndarray  # its place in `landings`, or UNKNOWN unless it arrived
    spare: np.ndarray  # whether no later flight is known to need its aircraft
    # By `Legs.row`, which any selection of flights keeps:
    own: np.ndarray  # the landing that brought the flight's aircraft, or UNKNOWN
    stay: np.ndarray  # scheduled
    slack: np.ndarray

    @classmethod
    def of(cls, month: Month) -> "Aircraft | None":
        """None if no flight's aircraft is known."""
        legs, at_stations = month.legs, month.stays.arrivals
        before, after = scheduled_turns(legs, month.tails.aircraft)
        if not len(after):
            return None
        board = Board.of(legs.destination.astype(np.int64), legs.arrival, at_stations.rows)
        apart = LONGEST_TURN_MINUTES + 1
        pauses = np.pad(np.diff(board.keys), (STANDING + 1, STANDING), constant_values=apart)
        delay = np.pad(legs.arrival_delay[board.rows], STANDING)
        landings = _Landings(pauses.clip(max=apart).cumsum(dtype=np.int32), delay, damped(delay))

        landing, own, stay = np.full((3, len(legs)), UNKNOWN, np.int32)
        landing[board.rows] = STANDING + np.arange(len(board.rows))
        spare, slack = np.ones(len(legs), bool), np.zeros(len(legs), np.float32)
        spare[before] = False
        row, minutes = legs.row[after], legs.departure[after] - legs.arrival[before]
        needed = needed_minutes(legs, month.tails.inbound, notice=0)[after]
        own[row], stay[row], slack[row] = landing[before], minutes, (minutes - needed).clip(0)
        return cls(landings, at_stations, landing, spare, own, stay, slack)

    def are_known(self, legs: Legs) -> np.ndarray:
        return self.own[legs.row] != UNKNOWN

    def candidate(self, legs: Legs, max_lag: int, moved: bool) -> Candidate:
        """It is 0 for a flight whose aircraft is not known.

        Flights that were `moved` to another day or origin have no aircraft of their own there. The
        airline's arrival that is nearest in time stands in for it, with the real turn's slack.
        """
        own, stay = self.own[legs.row], self.stay[legs.row]
        due, counts = legs.departure - stay, (own != UNKNOWN) & (stay <= 60 * max_lag)
        if moved:
            rows, apart = self.at_stations.nearest(legs.station(legs.origin), due)
            own, counts = self.landing[rows], counts & (apart <= LONGEST_TURN_MINUTES)
        own, slack = np.where(counts, own, UNKNOWN), self.slack[legs.row]
        figures = _bring(own, slack, self.landings)
        return Candidate(*figures, lag=(legs.arrival // 60 - due // 60).clip(1) * counts)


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
    """The columns of a Candidate but its lag."""
    out, zero = np.zeros((4, len(own)), np.float32), np.float32(0)
    minute, delay, late = landings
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
    return out
