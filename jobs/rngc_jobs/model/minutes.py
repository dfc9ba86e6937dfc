"""The model of a turn, which accounts for every minute of lateness.

A turn has slack: its scheduled length beyond the time that it needs. An aircraft that comes in
later than that makes its next flight late by the difference. All other lateness is born on the
flight itself, on the ground or after the departure. An early arrival counts as 0.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rngc.jit import kernel
from rngc_jobs.model.legs import UNKNOWN, Legs
from rngc_jobs.model.rotations import chain_order, find_rotations
from rngc_jobs.model.turns import needed_minutes

WHAT_IF_MINUTES = 10  # of further delay for `reach_minutes`, and of slack for `saved_minutes`


class _Chains(NamedTuple):
    """The flights in the order in which each aircraft flew them."""

    row: np.ndarray
    follows: np.ndarray  # whether the entry before is its inbound flight
    excess: np.ndarray  # of the inbound flight's delay over the turn's slack; negative if within
    carried: np.ndarray
    delay: np.ndarray  # negative for an early arrival


@dataclass(frozen=True)
class Minutes:
    """By flight. `late` is `carried + ground + air`, and all are 0 unless the flight arrived."""

    late: np.ndarray
    carried: np.ndarray  # came with the aircraft
    ground: np.ndarray  # arose at the origin
    air: np.ndarray  # arose after the departure
    knock_on: np.ndarray  # the minutes on later legs for each minute of `late`
    turned: np.ndarray  # whether the flight and its inbound flight both arrived
    guessed: np.ndarray  # whether its aircraft is guessed
    chains: _Chains

    def with_more_slack(self, minutes: float, group: np.ndarray, groups: int) -> np.ndarray:
        """For each group of flights: how all lateness would change if the turns before those
        flights, and only those, had more slack. Less slack acts as a later inbound flight does."""
        return _what_if(
            self.chains, float(minutes), group[self.chains.row].astype(np.int64), groups
        )


def account_for(legs: Legs) -> Minutes:
    """Split each flight's lateness into its three parts, and follow it over the later legs."""
    inbound, guessed = find_rotations(legs)
    inbound[~legs.arrived] = UNKNOWN
    turned, delay = inbound != UNKNOWN, np.nan_to_num(legs.arrival_delay.astype(float))
    slack = (legs.departure - legs.arrival[inbound] - needed_minutes(legs, inbound)).clip(0)
    excess, late = np.where(turned, delay[inbound] - slack, -np.inf), delay.clip(0)
    # Time that is made up in the air comes off the ground's part first.
    left_late = np.fmin(legs.departure_delay.clip(0), late)
    carried = excess.clip(0, left_late)

    row = chain_order(inbound)
    chains = _Chains(row, turned[row], excess[row], carried[row], delay[row])
    ground, air = left_late - carried, late - left_late
    return Minutes(late, carried, ground, air, _knock_on(chains), turned, guessed, chains)


@kernel
def _knock_on(chains: _Chains) -> np.ndarray:
    """One pass backwards. Each minute of a flight's lateness has an equal part in what the next
    flight carried, and in all that this caused in turn."""
    per_minute, later = np.zeros(len(chains.row)), 0.0
    for i in range(len(chains.row) - 1, -1, -1):
        share = later / chains.delay[i] if later > 0 else 0.0
        per_minute[chains.row[i]] = share
        later = chains.carried[i] * (1 + share)
    return per_minute


@kernel
def _what_if(chains: _Chains, more_slack: float, group: np.ndarray, groups: int) -> np.ndarray:
    """Fly each aircraft again from each changed turn, until the change has died out. A turn of
    the same group that comes before then is changed on the way, and starts no flight of its own."""
    totals, done = np.zeros(groups), np.zeros(len(group), np.bool_)
    for start in range(len(group)):
        if done[start]:
            continue
        i, change = start, 0.0
        while i < len(group) and chains.follows[i] and (i == start or change != 0):
            if group[i] == group[start]:
                change, done[i] = change - more_slack, True
            excess = chains.excess[i]
            change = max(max(excess + change, 0) - max(excess, 0), -chains.carried[i])
            totals[group[start]] += max(chains.delay[i] + change, 0) - max(chains.delay[i], 0)
            i += 1
    return totals
