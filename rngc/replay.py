"""Flying chains of flights again with other slack.

A turn has slack: its scheduled length beyond the time that it needs. An aircraft that comes in
later than that makes its next flight late by the difference. A replay changes only that part of
each flight's delay. Aircraft fly the same legs, and all other delay arises as it did.
"""

from typing import NamedTuple

import numpy as np

from rngc.jit import inlined, kernel

NO_FLIGHT = -1


class Chains(NamedTuple):
    """Flights in the order in which each aircraft flew them. Times are minutes."""

    row: np.ndarray  # in the caller's arrays
    follows: np.ndarray  # whether the entry before is its inbound flight
    excess: np.ndarray  # of the inbound flight's delay over the turn's slack; negative if within
    carried: np.ndarray  # the part of its lateness that came with the aircraft
    delay: np.ndarray  # on arrival; negative if early

    @classmethod
    def of(
        cls, inbound: np.ndarray, slack: np.ndarray, carried: np.ndarray, delay: np.ndarray
    ) -> "Chains":
        """`inbound` is a row or NO_FLIGHT, and `delay` is NaN for a flight that did not arrive."""
        row, known = chain_order(inbound.astype(np.int32)), np.nan_to_num(delay.astype(float))
        follows = (inbound != NO_FLIGHT) & ~np.isnan(delay)
        excess = np.where(follows, known[inbound] - slack, -np.inf)
        return cls(row, follows[row], excess[row], carried[row].astype(float), known[row])

    def among(self, chosen: np.ndarray) -> "Chains":
        """The flights whose row is flagged in `chosen`. A chain ends where it leaves them."""
        (kept,) = chosen[self.row].nonzero()
        chains = Chains(*(values[kept] for values in self))
        return chains._replace(follows=chains.follows & (np.diff(kept, prepend=-2) == 1))

    def with_more_slack(self, minutes: float, group: np.ndarray, groups: int) -> np.ndarray:
        """For each group of rows: how all lateness would change if the turns before those flights,
        and only those, had more slack. Less slack acts as a later inbound flight does."""
        return _each_group(self, float(minutes), group[self.row].astype(np.int64), groups)

    def slack_added(self, shift: np.ndarray) -> np.ndarray:
        """What each entry's turn gains if each entry is scheduled `shift` minutes later."""
        return np.where(self.follows, shift - np.roll(shift, 1), 0.0)

    def changes(self, more_slack: np.ndarray) -> np.ndarray:
        """How each entry's delay would change if each one's turn had that much more slack.

        To take slack away, build the chains with slack that is negative where a turn is shorter
        than it needs. Else an early aircraft would seem to leave such a turn time to spare.
        """
        return _changes(self, more_slack.astype(float))

    def lateness_added(self, changes: np.ndarray) -> np.ndarray:
        return np.maximum(self.delay + changes, 0) - np.maximum(self.delay, 0)

    def without_each(self, shift: np.ndarray) -> np.ndarray:
        """For each entry: how all lateness would change if it alone kept its old time."""
        more_slack = self.slack_added(shift)
        return _without_each(self, shift.astype(float), more_slack, self.changes(more_slack))


@kernel
def chain_order(inbound: np.ndarray) -> np.ndarray:
    """All flights, each aircraft's together and in the order in which it flew them."""
    onward = np.full(len(inbound), NO_FLIGHT, np.int32)
    for flight in range(len(inbound)):
        if inbound[flight] != NO_FLIGHT:
            onward[inbound[flight]] = flight
    order, filled = np.empty(len(inbound), np.int32), 0
    for first in range(len(inbound)):
        flight = first if inbound[first] == NO_FLIGHT else NO_FLIGHT
        while flight != NO_FLIGHT:
            order[filled] = flight
            flight, filled = onward[flight], filled + 1
    return order[:filled]


@inlined
def _passed_on(chains: Chains, i: int, later: float) -> float:
    """How a flight's delay changes if its aircraft is ready so much later, against its timetable.
    It cannot lose more than it carried."""
    excess = chains.excess[i]
    return max(max(excess + later, 0) - max(excess, 0), -chains.carried[i])


@kernel
def _each_group(chains: Chains, more_slack: float, group: np.ndarray, groups: int) -> np.ndarray:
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
            change = _passed_on(chains, i, change)
            totals[group[start]] += max(chains.delay[i] + change, 0) - max(chains.delay[i], 0)
            i += 1
    return totals


@kernel
def _changes(chains: Chains, more_slack: np.ndarray) -> np.ndarray:
    changes = np.zeros(len(more_slack))
    for i in range(1, len(changes)):
        if chains.follows[i]:
            changes[i] = _passed_on(chains, i, changes[i - 1] - more_slack[i])
    return changes


@kernel
def _without_each(
    chains: Chains, shift: np.ndarray, more_slack: np.ndarray, planned: np.ndarray
) -> np.ndarray:
    """Fly each aircraft again from each moved flight, until it is as late as under the plan."""
    totals = np.zeros(len(shift))
    for start in range(len(shift)):
        i, change = start, planned[start - 1]
        while shift[start] and i < len(shift) and (i < start + 2 or change != planned[i - 1]):
            undone = shift[start] * ((i == start) - (i == start + 1))
            change = _passed_on(chains, i, change - more_slack[i] + undone) * chains.follows[i]
            totals[start] += max(chains.delay[i] + change, 0) - max(chains.delay[i] + planned[i], 0)
            i += 1
    return totals
