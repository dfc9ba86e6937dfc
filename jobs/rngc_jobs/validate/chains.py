"""Whether one real month's carried minutes survive the gaps that users' files have."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rngc_jobs.model.legs import UNKNOWN, Legs
from rngc_jobs.model.minutes.parts import account_for


def damaged(legs: Legs, rng: np.random.Generator) -> Iterator[tuple[str, Legs]]:
    """The same flights with each kind of gap."""

    def some(share: float) -> np.ndarray:
        return rng.random(len(legs)) < share

    yield "no actual departures", replace(legs, departure_delay=legs.departure_delay * np.nan)
    for share in (0.2, 0.5):
        blanked = np.where(some(share), UNKNOWN, legs.tail)
        yield f"{share:.0%} of the tails blank", replace(legs, tail=blanked)
    others = np.empty_like(legs.tail)  # of the same airline, which are the hardest to tell
    shuffled = np.lexsort([rng.random(len(legs)), legs.airline])
    others[np.argsort(legs.airline, kind="stable")] = legs.tail[shuffled]
    yield "20% of the tails wrong", replace(legs, tail=np.where(some(0.2), others, legs.tail))
    code = (legs.airline + len(legs.airlines) * some(0.5)).astype(legs.airline.dtype)
    yield "each fleet under two codes", replace(legs, airlines=legs.airlines * 2, airline=code)


def kept_shares(legs: Legs, rng: np.random.Generator) -> dict[str, float]:
    """For each kind of gap, the carried minutes as a share of those in the whole data."""
    if (legs.tail == UNKNOWN).all() or not (whole := account_for(legs).carried.sum()):
        return {}
    return {gap: account_for(each).carried.sum() / whole for gap, each in damaged(legs, rng)}
