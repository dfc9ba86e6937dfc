"""Where the minutes that are born on each flight finally land."""

from typing import NamedTuple

import numpy as np

from rngc.jit import kernel
from rngc.replay import Chains
from rngc_jobs.model.legs import Legs, runs


class Spread(NamedTuple):
    """One entry for each flight on which lateness was born and each flight that it made late."""

    born_on: np.ndarray  # a row
    landed_on: np.ndarray
    legs: np.ndarray  # from the one to the other; 0 if they are the same flight
    from_origin: np.ndarray  # the minutes that were born at the origin of `born_on`
    from_destination: np.ndarray

    @classmethod
    def of(cls, chains: Chains, at_origin: np.ndarray, at_destination: np.ndarray) -> "Spread":
        first, legs, share = _trace(chains)
        born_on = chains.row[first]
        minutes = at_origin[born_on] * share, at_destination[born_on] * share
        return cls(born_on, chains.row[first + legs], legs, *minutes)

    def knock_on(self, flights: int) -> np.ndarray:
        """For each flight, the minutes on later legs that were born on it."""
        minutes = (self.from_origin + self.from_destination) * (self.legs > 0)
        return np.bincount(self.born_on, minutes, flights)

    def by_airport(
        self, legs: Legs, suffering: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The lateness of the flagged flights by where it was born, where it landed, and over how
        many legs: those three, and the minutes."""
        (kept,) = suffering[self.landed_on].nonzero()
        ours = Spread(*(values[kept] for values in self))
        shape = len(legs.airports), len(legs.airports), int(ours.legs.max(initial=0)) + 1
        rest = legs.destination[ours.landed_on].astype(np.int64) * shape[2] + ours.legs
        ends = legs.origin[ours.born_on], legs.destination[ours.born_on]
        key = np.concatenate([end.astype(np.int64) * shape[1] * shape[2] + rest for end in ends])
        minutes = np.concatenate([ours.from_origin, ours.from_destination])
        (order,) = (minutes > 0).nonzero()
        order = order[key[order].argsort(kind="stable")]
        starts = runs(key[order])[:-1]
        born_at, landed_at, count = np.unravel_index(key[order[starts]], shape)
        return born_at, landed_at, count, np.add.reduceat(minutes[order], starts)


@kernel
def _trace(chains: Chains) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each entry's first place in the chains, its legs, and its minutes for each that was born.
    Every minute of a flight's lateness has an equal part in what the next flight carried."""
    reach, entries = np.zeros(len(chains.row) + 1, np.int32), 0
    for i in range(len(chains.row) - 1, -1, -1):
        reach[i] = 1 + reach[i + 1] if chains.carried[i] > 0 else 0
        if chains.delay[i] > chains.carried[i]:
            entries += 1 + reach[i + 1]
    first, legs, share = np.empty(entries, np.int32), np.empty(entries, np.int32), np.empty(entries)
    entry = 0
    for i in range(len(chains.row)):
        if chains.delay[i] > chains.carried[i]:
            part = 1.0
            for leg in range(1 + reach[i + 1]):
                if leg:
                    part *= chains.carried[i + leg] / chains.delay[i + leg - 1]
                first[entry], legs[entry], share[entry] = i, leg, part
                entry += 1
    return first, legs, share
