"""How long an aircraft stays between landing and leaving again, and how long it must."""

from dataclasses import dataclass

import numpy as np

from rngc_jobs.model.legs import UNKNOWN, Legs, quantiles
from rngc_jobs.model.stations import Board
from rngc_jobs.model.tails import actual_times

# No airliner turns round faster than the first. One that stays longer than the second has so much
# slack that it next to never passes delay on.
SHORTEST_TURN_MINUTES, LONGEST_TURN_MINUTES = 15, 240
USUAL_TURN_MINUTES = 35  # of an airline with too few turns to learn from
FEWEST_TURNS = 20  # to learn from
LONE_MINUTES = 90  # An arrival is alone if its airline's previous one there was this much earlier.
QUICK_SHARE = 0.25  # of the turns after a lone arrival are quick ones, which have no slack
LONGEST_QUICK_TURN_MINUTES = 60  # An airline whose turns are all longer plans slack into each.
SAME_NUMBER = 30  # A through flight keeps its number, and is so many times likelier to be the one.


@dataclass(frozen=True)
class Stays:
    """What says which arrival's aircraft may fly a departure."""

    arrivals: Board  # the flights that arrived, by station and scheduled time
    quick_minutes: np.ndarray  # by airline; any longer stay is slack
    likelihood: np.ndarray  # airlines × minutes of the stay

    @classmethod
    def of(cls, legs: Legs) -> "Stays":
        board = Board.of(legs.station(legs.destination), legs.arrival, np.flatnonzero(legs.arrived))
        quick = _quick_turn_minutes(legs, board)
        return cls(board, quick, _likelihood_of_stay(quick))


def needed_minutes(
    legs: Legs, inbound: np.ndarray, notice: int = SHORTEST_TURN_MINUTES
) -> np.ndarray:
    """For each flight, the time that its turn needs: the median time on the ground of aircraft
    that came in too late to leave on time, with less than `notice` to go. That is taken at
    the flight's station or, where those are too few, over its airline."""
    left, landed = actual_times(legs)
    pressed = landed[inbound] > legs.departure - notice
    rows = np.flatnonzero((inbound != UNKNOWN) & legs.arrived & pressed)
    stay = left[rows] - landed[inbound[rows]]
    needed = np.full(len(legs), float(USUAL_TURN_MINUTES))
    airlines = len(legs.airlines)
    for group, groups in (
        (legs.airline, airlines),
        (legs.station(legs.origin), airlines * len(legs.airports)),
    ):
        median, turns = quantiles(group[rows], stay, 0.5, groups)
        needed = np.where(turns[group] >= FEWEST_TURNS, median[group], needed)
    return needed


def _quick_turn_minutes(legs: Legs, arrivals: Board) -> np.ndarray:
    """For each airline, the turn that its timetable plans when it plans no slack.

    This needs no tails: at a quiet station, the aircraft that leaves is the one that came.
    """
    if not len(arrivals.rows):
        return np.full(len(legs.airlines), float(USUAL_TURN_MINUTES))
    station = legs.station(legs.origin)
    latest = arrivals.until(station, legs.departure - SHORTEST_TURN_MINUTES) - 1
    stay, earlier = (arrivals.minutes_before(station, legs.departure, latest - n) for n in (0, 1))
    lone = (stay <= LONGEST_TURN_MINUTES) & (earlier - stay >= LONE_MINUTES)
    quick, turns = quantiles(legs.airline[lone], stay[lone], QUICK_SHARE, len(legs.airlines))
    quick = np.minimum(quick, LONGEST_QUICK_TURN_MINUTES)
    return np.where(turns >= FEWEST_TURNS, quick, USUAL_TURN_MINUTES)


def _likelihood_of_stay(quick_minutes: np.ndarray) -> np.ndarray:
    """Airlines × minutes: how likely an aircraft that is due so long before a departure is the
    one that flies it, up to 1. Few stays are shorter than a quick turn, and long ones thin out."""
    stay, quick = np.arange(LONGEST_TURN_MINUTES + 1), quick_minutes[:, None]
    too_short, slack = (quick - stay).clip(0) / (quick / 7), (stay - quick).clip(0) / (1.5 * quick)
    likelihood = np.exp(-(too_short**2) / 2 - slack) * (stay >= SHORTEST_TURN_MINUTES)
    return likelihood.astype(np.float32)
