"""Rotations: the flight on which each flight's aircraft came in.

Tails come first, and the timetable fills each gap that they leave. A tail is believed if it joins
its flight to another and is nowhere else at the time. Any aircraft may have flown the rest.
"""

from typing import NamedTuple

import numpy as np

from rngc.jit import kernel
from rngc_jobs.model.legs import UNKNOWN, Legs
from rngc_jobs.model.stations import Board
from rngc_jobs.model.tails import Tails, actual_times
from rngc_jobs.model.turns import LONGEST_TURN_MINUTES, SAME_NUMBER, Stays

# A departure is given no aircraft if the likeliest one has less than this likelihood.
LEAST_LIKELIHOOD = 1e-4
# The spread of the time by which a flight leaves before and after its aircraft is ready.
EARLY_MINUTES, LATE_MINUTES = 10, 30
# First in, first out: an aircraft is e times as likely for each so many minutes that it has stood,
# up to twice as many. Else flights on time would take the late aircraft that others wait for.
STANDING_MINUTES = 50


class Rotations(NamedTuple):
    """By flight. No flight is the inbound of two."""

    inbound: np.ndarray  # a row, or UNKNOWN
    guessed: np.ndarray  # whether that comes from the timetable and not from a tail
    believed: np.ndarray  # whether its tail is
    is_first: np.ndarray  # of the flights with its tail


class _Events(NamedTuple):
    """Arrivals or departures."""

    row: np.ndarray
    scheduled: np.ndarray
    actual: np.ndarray
    number: np.ndarray
    airline: np.ndarray
    aircraft: np.ndarray
    believed: np.ndarray


def find_rotations(legs: Legs, stays: Stays, tails: Tails) -> Rotations:
    """A long stay may only seem so, because the flights out and back lack the tail. So it stands
    only if the timetable gives neither of its flights to another aircraft."""
    aircraft, by_tail, is_first, clashes = tails
    believed = ((by_tail != UNKNOWN) | _are_inbound(by_tail)) & ~clashes
    is_short = legs.departure - legs.arrival[by_tail] <= LONGEST_TURN_MINUTES
    inbound = np.where(is_short, by_tail, UNKNOWN)
    _guess(legs, stays, aircraft, believed, inbound)
    inbound = np.where((inbound == UNKNOWN) & ~_are_inbound(inbound)[by_tail], by_tail, inbound)
    same = (aircraft != UNKNOWN) & (aircraft == aircraft[inbound])
    return Rotations(inbound, (inbound != UNKNOWN) & ~same, believed, is_first)


def _are_inbound(inbound: np.ndarray) -> np.ndarray:
    flags = np.zeros(len(inbound), bool)
    flags[inbound[inbound != UNKNOWN]] = True
    return flags


def _guess(
    legs: Legs, stays: Stays, aircraft: np.ndarray, believed: np.ndarray, inbound: np.ndarray
) -> None:
    """Give the departures that lack an inbound flight one of the arrivals that are left."""
    left, landed = actual_times(legs)
    arrivals = stays.arrivals.among(~_are_inbound(inbound))
    rows, station = np.flatnonzero((inbound == UNKNOWN) & legs.arrived), legs.station(legs.origin)
    rows = Board.of(station, left.astype(np.int64), rows).rows
    first, end = (
        arrivals.until(station[rows], legs.departure[rows] - minutes)
        for minutes in (LONGEST_TURN_MINUTES + 1, 0)
    )

    def events(row: np.ndarray, *times: np.ndarray) -> _Events:
        columns = *times, legs.number, legs.airline, aircraft, believed
        return _Events(row, *(column[row] for column in columns))

    coming = events(arrivals.rows, legs.arrival, landed)
    leaving = events(rows, legs.departure, left)
    _match(coming, leaving, first, end, stays.likelihood, stays.quick_minutes, inbound)


@kernel
def _match(
    arrivals: _Events,
    departures: _Events,
    first: np.ndarray,
    end: np.ndarray,
    likelihood: np.ndarray,
    quick_turn: np.ndarray,
    inbound: np.ndarray,
) -> None:
    """Each departure in turn takes the likeliest aircraft that is on the ground and not yet taken,
    from among the arrivals `first` to `end`. One with its own tail is that. Any other is judged by
    its scheduled stay, its flight number, how long it has stood, and how soon after it was ready
    the flight left."""
    taken = np.zeros(len(arrivals.row), np.bool_)
    by_standing = np.exp(np.arange(2 * STANDING_MINUTES + 1) / STANDING_MINUTES)
    for i in range(len(departures.row)):
        due, left, airline = departures.scheduled[i], departures.actual[i], departures.airline[i]
        best, highest = UNKNOWN, LEAST_LIKELIHOOD
        for j in range(first[i], end[i]):
            if taken[j] or arrivals.actual[j] >= left:
                continue
            if arrivals.aircraft[j] == departures.aircraft[i] != UNKNOWN:
                best, highest = j, np.inf
            if arrivals.believed[j] and departures.believed[i]:
                continue
            wait = left - max(due, arrivals.actual[j] + quick_turn[airline])
            fit = 1 / (1 + (wait / (EARLY_MINUTES if wait < 0 else LATE_MINUTES)) ** 2)
            chance = likelihood[airline, due - arrivals.scheduled[j]] * fit
            chance *= fit if wait < 0 else 1  # Few turns are much quicker than a quick one.
            chance *= by_standing[min(int(left - arrivals.actual[j]), 2 * STANDING_MINUTES)]
            if arrivals.number[j] == departures.number[i] and departures.number[i] != UNKNOWN:
                chance *= SAME_NUMBER
            if chance > highest:
                best, highest = j, chance
        if best != UNKNOWN:
            taken[best] = True
            inbound[departures.row[i]] = arrivals.row[best]
