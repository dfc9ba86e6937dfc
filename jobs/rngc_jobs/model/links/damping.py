"""The scale on which the search reads delay."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rngc_jobs.model.legs import HOURS_PER_DAY

EARLY_MINUTES = 5  # An aircraft that is earlier than this passes nothing more on.
# Damped delay levels off towards this. A very late aircraft is replaced, and a test must not rest
# on a few flights. Anything from 30 to 100 finds about the same links.
CEILING_MINUTES = 50


def damped(delay: np.ndarray) -> np.ndarray:
    """Delay, cut off below and damped above."""
    late = np.maximum(delay + np.float32(EARLY_MINUTES), 0)
    return late * CEILING_MINUTES / (late + CEILING_MINUTES)


@dataclass(frozen=True)
class Hourly:
    """Groups × hours: the total of some flights' damped delay, and their number."""

    total: np.ndarray
    flights: np.ndarray

    @classmethod
    def of(
        cls, values: np.ndarray, group: np.ndarray, minute: np.ndarray, shape: tuple[int, int]
    ) -> "Hourly":
        """`minute` lies within the `shape[1]` hours."""
        cell = group.astype(np.int64) * shape[1] + minute // 60
        total, flights = (np.bincount(cell, w, shape[0] * shape[1]) for w in (values, None))
        return cls(*(each.reshape(shape).astype(np.float32) for each in (total, flights)))

    def __getitem__(self, index: Any) -> "Hourly":
        return Hourly(self.total[index], self.flights[index])

    def __add__(self, other: "Hourly") -> "Hourly":
        return Hourly(self.total + other.total, self.flights + other.flights)

    def __sub__(self, other: "Hourly") -> "Hourly":
        return Hourly(self.total - other.total, self.flights - other.flights)

    def __mul__(self, weight: np.ndarray) -> "Hourly":
        return Hourly(self.total * weight, self.flights * weight)

    def at(self, group: np.ndarray, hour: np.ndarray) -> "Hourly":
        """As `self[group, hour]`, but twice as quick."""
        cells = group.astype(np.int64) * self.total.shape[1] + hour
        return Hourly(self.total.take(cells), self.flights.take(cells))

    def usual(self) -> np.ndarray:
        """Groups × hours of the day: the mean damped delay of a flight."""
        total, flights = (
            each.reshape(len(each), -1, HOURS_PER_DAY).sum(axis=1)
            for each in (self.total, self.flights)
        )
        return total / np.maximum(flights, 1)

    def without_rhythm(self) -> "Hourly":
        """Measured from what is usual at each hour of the day, so that an empty hour is 0."""
        usual = np.tile(self.usual(), self.total.shape[1] // HOURS_PER_DAY)
        return Hourly(self.total - usual * self.flights, self.flights)

    def two_hours(self) -> "Hourly":
        """Each hour together with the one before."""
        return Hourly(*(each + np.roll(each, 1, -1) for each in (self.total, self.flights)))

    def mean(self) -> np.ndarray:
        """With one more flight of damped delay 0, so that a mean of few flights counts for less."""
        return self.total / (self.flights + 1)
