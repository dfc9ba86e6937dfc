"""How long an aircraft takes between landing and leaving again. All turn times are learned here."""

import numpy as np

from rngc_jobs.model.legs import UNKNOWN, Legs
from rngc_jobs.model.stations import Board

# No airliner turns round faster than the first. One that stays longer than the second has so much
# slack that it next to never passes delay on.
SHORTEST_TURN_MINUTES, LONGEST_TURN_MINUTES = 15, 240
USUAL_TURN_MINUTES = 35  # of an airline with too few turns to learn from
FEWEST_TURNS = 20  # to learn from
LONE_MINUTES = 90  # An arrival is alone if its airline's previous one there was this much earlier.
QUICK_SHARE = 0.25  # of the turns after a lone arrival are quick ones, which have no slack
NEEDED_SHARE = 0.5
LONGEST_QUICK_TURN_MINUTES = 60  # An airline whose turns are all longer plans slack into each.


def quick_turn_minutes(legs: Legs, arrivals: Board) -> np.ndarray:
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


def needed_minutes(legs: Legs, inbound: np.ndarray) -> np.ndarray:
    """For each flight, the time that its turn needs: the median time on the ground of aircraft
    that came in too late to leave on time. That is taken at the flight's station or, where
    those are too few, over its airline."""
    turned = np.flatnonzero((inbound != UNKNOWN) & ~np.isnan(legs.departure_delay))
    landed = legs.arrival[inbound[turned]] + legs.arrival_delay[inbound[turned]]
    pressed = landed > legs.departure[turned] - SHORTEST_TURN_MINUTES
    rows = turned[pressed]
    stay = legs.departure[rows] + legs.departure_delay[rows] - landed[pressed]
    needed = np.full(len(legs), float(USUAL_TURN_MINUTES))
    airlines = len(legs.airlines)
    for group, groups in (
        (legs.airline, airlines),
        (legs.station(legs.origin), airlines * len(legs.airports)),
    ):
        median, turns = quantiles(group[rows], stay, NEEDED_SHARE, groups)
        needed = np.where(turns[group] >= FEWEST_TURNS, median[group], needed)
    return needed


def likelihood_of_stay(quick_minutes: np.ndarray) -> np.ndarray:
    """Airlines × minutes: how likely an aircraft that is due so long before a departure is the
    one that flies it, up to 1. Few stays are shorter than a quick turn, and long ones thin out."""
    stay, quick = np.arange(LONGEST_TURN_MINUTES + 1), quick_minutes[:, None]
    too_short, slack = (quick - stay).clip(0) / (quick / 7), (stay - quick).clip(0) / (1.5 * quick)
    likelihood = np.exp(-(too_short**2) / 2 - slack) * (stay >= SHORTEST_TURN_MINUTES)
    return likelihood.astype(np.float32)


def quantiles(
    group: np.ndarray, values: np.ndarray, share: float, groups: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each group's quantile, which is NaN if it is empty, and its number of values."""
    counts = np.bincount(group, minlength=groups)
    ordered = np.append(values[np.lexsort([values, group])], np.nan)
    place = np.cumsum(counts) - counts + (share * counts).astype(int)
    return ordered[np.where(counts > 0, place, -1)], counts
