"""Phantom routes: real flights, said to come from a neighbour of their origin.

The neighbour shares the origin's weather, but no aircraft flies from it to the target. So the
share of phantom routes that pass the test measures how often weather alone makes a link.
"""

from dataclasses import dataclass

import numpy as np

from rngc_jobs.model.legs import UNKNOWN, Legs, runs

# An airline must have this many arrivals a day at the neighbour. With fewer, the phantom would
# seldom have any delay to show, and would fail the test too easily.
FEWEST_DAILY_ARRIVALS = 2


@dataclass(frozen=True)
class Neighbours:
    kilometres: np.ndarray  # airports × airports
    served: np.ndarray  # airlines × airports

    @classmethod
    def of(cls, legs: Legs, kilometres: np.ndarray) -> "Neighbours":
        shape = len(legs.airlines), len(legs.airports)
        arrivals = np.bincount(legs.station(legs.destination), legs.arrived, shape[0] * shape[1])
        return cls(kilometres, arrivals.reshape(shape) >= FEWEST_DAILY_ARRIVALS * legs.hours / 24)

    def phantom_origins(self, legs: Legs, direct: np.ndarray) -> np.ndarray:
        """For the flights into one airport: the nearest airport to the origin that the flight's
        airline serves and that is not among `direct`, or UNKNOWN."""
        starts = runs(legs.origin, legs.airline)
        origin, airline = legs.origin[starts[:-1]], legs.airline[starts[:-1]]
        unconnected = np.ones(len(legs.airports), bool)
        unconnected[direct] = unconnected[legs.destination[0]] = False
        away = np.where(self.served[airline] & unconnected, self.kilometres[origin], np.inf)
        nearest = np.where(np.isfinite(away.min(axis=1)), away.argmin(axis=1), UNKNOWN)
        return np.repeat(nearest.astype(legs.origin.dtype), np.diff(starts))
