"""Finding the flights that one airline has at one airport, its station, around a given time."""

from dataclasses import dataclass

import numpy as np

_SPAN = 2**24  # minutes; longer than any window of months


@dataclass(frozen=True)
class Board:
    """Arrivals or departures in order of station and then of time, as on an airport's board."""

    rows: np.ndarray  # in the flights
    keys: np.ndarray

    @classmethod
    def of(cls, station: np.ndarray, minute: np.ndarray, rows: np.ndarray) -> "Board":
        keys = station[rows] * _SPAN + minute[rows]
        order = np.argsort(keys, kind="stable")
        return cls(rows[order].astype(np.int32), keys[order])

    def until(self, station: np.ndarray, minute: np.ndarray) -> np.ndarray:
        """How many entries come no later than `minute` at `station`."""
        return np.searchsorted(self.keys, station * _SPAN + minute, "right")

    def minutes_before(
        self, station: np.ndarray, minute: np.ndarray, entry: np.ndarray
    ) -> np.ndarray:
        """How long each `entry` comes before `minute` at `station`. For an entry of an earlier
        station, or one before the first, that is longer than any month."""
        return np.where(entry >= 0, station * _SPAN + minute - self.keys[entry.clip(0)], _SPAN)
