"""The model of a turn, which accounts for every minute of lateness.

A turn has slack: its scheduled length beyond the time that it needs. An aircraft that comes in
later than that makes its next flight late by the difference. All other lateness is born on the
flight itself, on the ground or after the departure. An early arrival counts as 0.
"""

from dataclasses import dataclass, replace

import numpy as np

from rngc.replay import Chains
from rngc_jobs.model.legs import UNKNOWN, Legs
from rngc_jobs.model.minutes import blame
from rngc_jobs.model.minutes.rotations import Rotations, find_rotations
from rngc_jobs.model.minutes.spread import Spread
from rngc_jobs.model.minutes.support import Support, runway_minutes
from rngc_jobs.model.tails import Tails, follow_tails
from rngc_jobs.model.turns import (
    Stays,
    needed_minutes,
)


@dataclass(frozen=True)
class Minutes:
    """By flight. `late` is `carried + ground + air`, and all are 0 unless the flight arrived."""

    late: np.ndarray
    carried: np.ndarray  # came with the aircraft
    ground: np.ndarray  # arose before the departure
    air: np.ndarray  # arose after it
    held: np.ndarray  # the part of `ground` that was spent waiting for the destination
    taxi: np.ndarray  # the part of `air` that was spent queueing for take-off
    needed: np.ndarray  # by the turn before the flight
    slack: np.ndarray  # of that turn; it means nothing without an inbound flight
    rotations: Rotations
    chains: Chains
    spread: Spread
    support: Support

    def parts(self) -> dict[str, np.ndarray]:
        """By their names in the tables."""
        names = "carried", "ground", "air", "held", "taxi"
        return {"delay_minutes": self.late} | {f"{n}_minutes": getattr(self, n) for n in names}


def account_for(legs: Legs, stays: Stays | None = None, tails: Tails | None = None) -> Minutes:
    """Split each flight's lateness into its parts, and follow it over the later legs. A caller
    that has the stays and the tails of these flights saves their time."""
    stays, tails = stays or Stays.of(legs), tails or follow_tails(legs)
    if runway := runway_minutes(legs):
        legs = replace(legs, departure_delay=legs.departure_delay - np.float32(runway))
    rotations = find_rotations(legs, stays, tails)
    inbound, delay = rotations.inbound, np.nan_to_num(legs.arrival_delay.astype(float))
    needed = needed_minutes(legs, inbound)
    slack = (legs.departure - legs.arrival[inbound] - needed).clip(0)
    brought, late = ((delay[inbound] - slack) * (inbound != UNKNOWN)).clip(0), delay.clip(0)
    # Time that is made up in the air comes off the ground's part first.
    left_late = np.fmin(legs.departure_delay.clip(0), late)
    carried = np.minimum(brought, left_late)
    ground, air = left_late - carried, late - left_late
    held = ground * blame.held_share(legs, legs.departure_delay - brought)
    taxi = np.fmin(blame.queue_minutes(legs), air)

    chains = Chains.of(inbound, slack, carried, legs.arrival_delay)
    spread = Spread.of(chains, ground - held + taxi, air - taxi + held)
    support = Support.of(legs, rotations, bool(runway))
    parts = late, carried, ground, air, held, taxi
    return Minutes(*parts, needed, slack, rotations, chains, spread, support)
