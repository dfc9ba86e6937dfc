"""Following aircraft by their tail numbers."""

from typing import NamedTuple

import numpy as np

from rngc_jobs.model.legs import UNKNOWN, Legs, run_numbers
from rngc_jobs.model.stations import Board

# A real aircraft seldom seems to leave before it has landed, and only through a wrong entry. A
# tail that does so on this share of its turns stands for several aircraft, as "000000" does.
PLACEHOLDER_SHARE = 0.25


class Tails(NamedTuple):
    """By flight."""

    aircraft: np.ndarray  # equal for equal aircraft; UNKNOWN without a tail or with a placeholder
    inbound: np.ndarray  # its previous flight, if that brought it to this one's origin
    is_first: np.ndarray  # of its aircraft's flights
    clashes: np.ndarray  # whether its tail is on another flight at the same time


def follow_tails(legs: Legs) -> Tails:
    """A tail is one aircraft under whichever airline it flies. If it cannot be, it may still be
    one for each airline, as a fleet number is."""
    left, landed = actual_times(legs)
    found = Tails(*np.full((2, len(legs)), UNKNOWN, np.int32), *np.zeros((2, len(legs)), bool))
    rows = np.flatnonzero((legs.tail != UNKNOWN) & ~legs.cancelled)
    tail = legs.tail.astype(np.int64)
    for name in (tail, tail * len(legs.airlines) + legs.airline):
        rows = Board.of(name, left.astype(np.int64), rows).rows
        aircraft, before, after = run_numbers(name[rows]), rows[:-1], rows[1:]
        same = aircraft[:-1] == aircraft[1:]
        overlaps = same & (left[after] < landed[before])
        flights = np.bincount(aircraft)
        real = np.bincount(aircraft[1:], overlaps, len(flights)) < PLACEHOLDER_SHARE * flights
        real = real[aircraft]
        turned = same & real[1:] & ~overlaps & legs.arrived[before]
        turned &= legs.destination[before] == legs.origin[after]
        found.inbound[after[turned]] = before[turned]
        found.aircraft[rows[real]] = aircraft[real] + found.aircraft.max() + 1
        found.is_first[rows[real & (np.diff(aircraft, prepend=-1) > 0)]] = True
        for end in (before, after):
            found.clashes[end[overlaps & real[1:]]] = True
        rows = rows[~real]
    return found


def actual_times(legs: Legs) -> tuple[np.ndarray, np.ndarray]:
    """When each flight left and landed; the second is NaN unless it arrived.

    A flight whose departure is unknown is taken to have left as late as it arrived. None lands
    before it has left, so no chain of flights can run in a circle.
    """
    delay = np.where(np.isnan(legs.departure_delay), legs.arrival_delay, legs.departure_delay)
    left = legs.departure + np.nan_to_num(delay).astype(float)
    return left, np.maximum(legs.arrival + legs.arrival_delay.astype(float), left + 1)
