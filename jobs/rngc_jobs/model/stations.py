"""Finding the flights that one airline has at one airport, its station, around a given time."""

from dataclasses import dataclass

import numpy as np

from rngc.jit import inlined, kernel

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

    def among(self, chosen: np.ndarray) -> "Board":
        """The entries whose row is flagged in `chosen`."""
        kept = chosen[self.rows]
        return Board(self.rows[kept], self.keys[kept])

    def until(self, station: np.ndarray, minute: np.ndarray) -> np.ndarray:
        """How many entries come no later than `minute` at `station`."""
        counts = np.empty(len(station), np.int32)
        _count_until(self.keys, station * _SPAN + minute, counts)
        return counts

    def minutes_before(
        self, station: np.ndarray, minute: np.ndarray, entry: np.ndarray
    ) -> np.ndarray:
        """How long each `entry` comes before `minute` at `station`. For an entry of an earlier
        station, or one before the first, that is longer than any month."""
        return np.where(entry >= 0, station * _SPAN + minute - self.keys[entry.clip(0)], _SPAN)

    def nearest(self, station: np.ndarray, minute: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The row that is nearest to each `minute` at its `station`, and how far from it."""
        after = self.until(station, minute - 1).clip(max=len(self.rows) - 1)
        early, late = (abs(self.minutes_before(station, minute, at)) for at in (after - 1, after))
        return self.rows[after - (early <= late)], np.minimum(early, late)


@kernel
def _count_until(keys: np.ndarray, wanted: np.ndarray, counts: np.ndarray) -> None:
    """As `np.searchsorted`, but several times as quick, since flights ask for one station many
    times in a row. Such a run is looked up together, and among that station's entries alone."""
    ends, places, start = np.zeros(2, np.int64), np.zeros(2, np.int32), 0
    while start < len(wanted):
        ends[0], ends[1], stop = wanted[start] - _SPAN // 2, wanted[start] + _SPAN // 2, start
        while stop < len(wanted) and ends[0] < wanted[stop] <= ends[1]:
            stop += 1
        _bisect(keys, np.int32(0), np.int32(len(keys)), ends, places)
        _bisect(keys, places[0], places[1], wanted[start:stop], counts[start:stop])
        start = stop


@inlined
def _bisect(keys: np.ndarray, first: int, end: int, wanted: np.ndarray, places: np.ndarray) -> None:
    """For each wanted key, the place after the last one that is no larger. The searches take
    their steps in turn and without a branch, so that none waits for its loads."""
    for i in range(len(wanted)):
        places[i] = first
    size = end - first + 1
    while size > 1:
        half = size >> 1
        for i in range(len(wanted)):
            places[i] += half & ((keys[np.uint64(places[i] + half - 1)] - wanted[i] - 1) >> 63)
        size -= half
