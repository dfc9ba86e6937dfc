"""Which end of a flight caused the lateness that was born on it.

A congested airport holds its inbound flights at their origins, and its outbound flights queue
after they have left the gate. Neither needs a reported cause to be seen.
"""

import numpy as np

from rngc_jobs.model.legs import Legs, quantiles

LONGEST_WAIT_MINUTES = 180  # One broken aircraft must not make a bad hour.
OWN_TROUBLE_MINUTES = 10  # An hour this much worse than usual is as likely a cause as any other.


def held_share(legs: Legs, waited: np.ndarray) -> np.ndarray:
    """The share of each flight's ground minutes that its destination caused.

    `waited` is the departure delay that the aircraft did not bring. A hold shows in the other
    flights that are due at the destination in the same hour, and trouble at the origin in the
    others that leave it. A spoke whose flights are all held for its hub looks troubled too, so a
    second round leaves out what the first has put down to the other end.
    """
    known = ~np.isnan(waited) & ~legs.cancelled
    waited = np.where(known, waited.clip(0, LONGEST_WAIT_MINUTES), 0).astype(np.float32)
    due, leaving = (
        _Hours(legs.destination, legs.arrival, known),
        _Hours(legs.origin, legs.departure, known),
    )
    held = stopped = np.float32(0)
    for _ in range(2):
        ahead, behind = due.odds(waited * (1 - stopped)), leaving.odds(waited * (1 - held))
        held, stopped = ahead / (ahead + behind + 1), behind / (ahead + behind + 1)
    return np.asarray(held)


def queue_minutes(legs: Legs) -> np.ndarray:
    """Each flight's time from the gate to the take-off, beyond the median at its origin."""
    known = legs.taxi_out >= 0
    usual, _ = quantiles(legs.origin[known], legs.taxi_out[known], 0.5, len(legs.airports))
    return np.where(known, legs.taxi_out - usual[legs.origin], 0).clip(0)


class _Hours:
    """The flights that share an airport and an hour."""

    def __init__(self, airport: np.ndarray, minute: np.ndarray, known: np.ndarray) -> None:
        hour = (minute - minute.min()) // 60
        self.cell = airport.astype(np.int64) * (hour.max() + 1) + hour
        # One more flight that did not wait, so that a mean of few flights counts for less.
        self.flights = self._of_others(known) + 1

    def odds(self, waited: np.ndarray) -> np.ndarray:
        """That the airport caused a flight's wait, and not the flight itself. They rise steeply
        with the other flights' mean wait beyond the usual one."""
        mean = self._of_others(waited) / self.flights
        trouble = (mean - np.median(mean)).clip(0) / OWN_TROUBLE_MINUTES
        return np.square(np.square(trouble))

    def _of_others(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.cell, values).astype(np.float32)[self.cell] - values
