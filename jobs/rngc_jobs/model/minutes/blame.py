"""Which end of a flight caused the lateness that was born on it.

A congested airport holds its inbound flights at their origins, and its outbound flights queue
after they have left the gate. Neither needs a reported cause to be seen.
"""

import numpy as np

from rngc_jobs.model.legs import Legs, quantiles

LONGEST_WAIT_MINUTES = 180  # One broken aircraft must not make a bad hour.
USUAL_SPREAD_MINUTES = 4  # An hour within this of the usual one shows no trouble.
OWN_TROUBLE_MINUTES = 12  # Trouble of this size at an airport is as likely as a flight's own.


def held_share(legs: Legs, waited: np.ndarray) -> np.ndarray:
    """The share of each flight's ground minutes that its destination caused.

    `waited` is the departure delay that the aircraft did not bring. A hold shows in the other
    flights that are bound for the destination, and trouble at the origin in the others from there.
    """
    known = ~np.isnan(waited) & ~legs.cancelled
    waited = np.where(known, waited.clip(0, LONGEST_WAIT_MINUTES), 0)
    ahead = _trouble(legs.destination, legs.arrival, waited, known) ** 2
    behind = _trouble(legs.origin, legs.departure, waited, known) ** 2
    return ahead / (ahead + behind + OWN_TROUBLE_MINUTES**2)


def queue_minutes(legs: Legs) -> np.ndarray:
    """Each flight's time from the gate to the take-off, beyond the median at its origin."""
    known = legs.taxi_out >= 0
    usual, _ = quantiles(legs.origin[known], legs.taxi_out[known], 0.5, len(legs.airports))
    return np.where(known, legs.taxi_out - usual[legs.origin], 0).clip(0)


def _trouble(
    airport: np.ndarray, minute: np.ndarray, waited: np.ndarray, known: np.ndarray
) -> np.ndarray:
    """The mean wait of the other flights at the same airport and hour, beyond the usual one."""
    hour = (minute - minute.min()) // 60
    cell = airport.astype(np.int64) * (hour.max() + 1) + hour
    total, flights = (np.bincount(cell, each)[cell] - each for each in (waited, known))
    mean = total / np.maximum(flights, 1)
    return (mean - np.median(mean) - USUAL_SPREAD_MINUTES).clip(0)
