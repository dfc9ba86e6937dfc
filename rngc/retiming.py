"""The shifts of scheduled flights under which chains of flights are least late.

By the rule of `replay`, a flight's lateness is the largest of some differences between shifts.
Their sum is convex. With all times rounded to whole steps, it is also least at whole steps, so
gradient steps find a plan that loses next to nothing by being rounded. Each time is rounded at
every offset within a step, and the mean over those is the true lateness of any whole plan.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rngc.jit import kernel
from rngc.replay import Chains

STEP_MINUTES = 5
ROUNDS = 80
# The corners of the sum are rounded off over a width in steps that narrows from round to round.
FIRST_WIDTH, LAST_WIDTH = 1.0, 0.08
STRIDE, MOMENTUM = 0.8, 0.8
THRESHOLDS = np.linspace(0.05, 0.95, 10)  # at which the shifts are rounded up
RETRIES, RETRY_ROUNDS = 20, 8  # for a plan that is over its budget once it is rounded


class Turns(NamedTuple):
    """Pairs of scheduled flights, and the slack that a plan may take from between them."""

    inbound: np.ndarray
    outbound: np.ndarray
    spare_minutes: np.ndarray  # 0 or more


class Retimed(NamedTuple):
    """By scheduled flight."""

    shift_minutes: np.ndarray
    worth: np.ndarray  # the lateness that its shift saves, net of the budget that it uses


@dataclass(frozen=True)
class Problem:
    chains: Chains
    flight: np.ndarray  # by entry: the scheduled flight, whose entries all move alike
    weight: np.ndarray  # by entry: what a minute of its lateness counts
    most_minutes: np.ndarray  # by scheduled flight: how far it may move either way
    toll: np.ndarray  # by scheduled flight: the cost of moving it by a minute
    pull: float  # the cost of the square of each shift
    turns: Turns
    spending: np.ndarray  # budgets × scheduled flights: what a minute later takes from each
    budgets: np.ndarray  # 0 or more

    def cost(self, shift_minutes: np.ndarray) -> float:
        chains = self.chains
        added = chains.lateness_added(
            chains.changes(chains.slack_added(shift_minutes[self.flight]))
        )
        moving = self.toll * np.abs(shift_minutes) + self.pull * shift_minutes**2
        return float((self.weight * added).sum() + moving.sum())


def solve(problem: Problem) -> Retimed:
    """A plan in whole steps that keeps every limit. Moving nothing is one."""
    descent, best = _Descent(problem), np.zeros(len(problem.toll))
    for width in np.geomspace(FIRST_WIDTH, LAST_WIDTH, ROUNDS):
        descent.step(width)
    for _ in range(RETRIES):
        plans = STEP_MINUTES * np.array([descent.rounded(at) for at in THRESHOLDS])
        over = plans @ problem.spending.T - problem.budgets
        if (within := (over <= 1e-6).all(axis=1)).any():
            best = min([best, *plans[within]], key=problem.cost)
        if within[len(within) // 2]:
            break
        descent.tighten(over[len(over) // 2].clip(0))
        for _ in range(RETRY_ROUNDS):
            descent.step(LAST_WIDTH)
    alone = problem.weight * problem.chains.without_each(best[problem.flight])
    return Retimed(best, np.bincount(problem.flight, alone, len(best)) - descent.price() * best)


def slopes(chains: Chains) -> np.ndarray:
    """For each entry: the lateness that a minute later in the timetable adds, as it was flown."""
    none, start = np.zeros(len(chains.row)), np.zeros(1)
    ready, due = _times(chains)
    return _slopes(ready, due, none.astype(np.int32), none + 1, start, 1.0, none)


class _Descent:
    """Gradient steps with momentum, in which each limit has a price that rises while it is broken
    (the augmented Lagrangian). Shifts are in steps."""

    def __init__(self, problem: Problem) -> None:
        self.problem, count = problem, len(problem.toll)
        offsets = (np.arange(STEP_MINUTES)[:, None] + 0.5) / STEP_MINUTES
        self.ready, self.due = (
            np.floor(minutes / STEP_MINUTES + offsets) for minutes in _times(problem.chains)
        )
        self.flight, self.scratch = problem.flight.astype(np.int32), np.empty(len(problem.flight))
        self.most = problem.most_minutes // STEP_MINUTES
        self.spare = problem.turns.spare_minutes // STEP_MINUTES
        self.budgets = problem.budgets / STEP_MINUTES
        mass = np.bincount(problem.flight, problem.weight, count)
        stiffness = (mass + mass.mean() / 10) / STRIDE + 2 * STEP_MINUTES * problem.pull
        self.stride = (self.most > 0) / stiffness
        self.shift, self.ahead = np.zeros(count), np.zeros(count)
        self.turn_prices, self.budget_prices = (
            np.zeros(len(self.spare)),
            np.zeros(len(self.budgets)),
        )

    def step(self, width: float) -> None:
        problem, at, stride = self.problem, self.ahead, self.stride * width
        (inbound, outbound, _), count = problem.turns, len(at)
        slope = np.zeros(count)
        for ready, due in zip(self.ready, self.due, strict=True):
            each = _slopes(ready, due, self.flight, problem.weight, at, width, self.scratch)
            slope += np.bincount(self.flight, each, count) / STEP_MINUTES

        taken = at[inbound] - at[outbound] - self.spare
        prices = _reprice(self.turn_prices, taken, stride[inbound] + stride[outbound])
        slope += np.bincount(inbound, prices, count) - np.bincount(outbound, prices, count)
        over = problem.spending @ at - self.budgets
        slope += _reprice(self.budget_prices, over, problem.spending**2 @ stride) @ problem.spending

        # The pull is joined by straight lines between whole steps, like the lateness.
        pull, nearest = STEP_MINUTES * problem.pull, np.abs(at).round()
        steps = (nearest - 1 + ((np.abs(at) - nearest) / width + 0.5).clip(0, 1)).clip(0)
        moved = at - stride * (slope + 2 * pull * np.sign(at) * steps)
        size = (np.abs(moved) - stride * (problem.toll + pull)).clip(0, self.most)
        shift = np.sign(moved) * size
        self.shift, self.ahead = shift, shift + MOMENTUM * (shift - self.shift)

    def rounded(self, threshold: float) -> np.ndarray:
        """Where that leaves a turn too short, its flights go back towards their old times."""
        steps, (inbound, outbound, _) = np.floor(self.shift + threshold), self.problem.turns
        while (short := steps[inbound] - steps[outbound] > self.spare).any():
            blamed = np.where(steps[inbound] > 0, inbound, outbound)[short]
            steps[blamed] -= np.sign(steps[blamed])
        return steps

    def tighten(self, minutes: np.ndarray) -> None:
        self.budgets = self.budgets - minutes / STEP_MINUTES

    def price(self) -> np.ndarray:
        """By scheduled flight: the lateness that the budget for a minute later saves elsewhere."""
        return self.budget_prices @ self.problem.spending


def _reprice(prices: np.ndarray, broken_by: np.ndarray, give: np.ndarray) -> np.ndarray:
    """Raise the prices of broken limits and lower the others, in place. `give` is how far a unit
    of its price moves each in one round. Returns the prices to act on, which look ahead."""
    rise = 0.15 * broken_by / np.where(give > 0, give, np.inf)
    prices[:] = (prices + 0.3 * rise).clip(0)
    return (prices + rise).clip(0)


def _times(chains: Chains) -> tuple[np.ndarray, np.ndarray]:
    """Each entry's `ready` and `due` on a clock that stands still while its aircraft works.

    With shifts added to both, it is late by as much as the latest `ready` of its chain so far is
    after its `due`. A chain starts so long after the one before that no shift joins them.
    """
    idle = np.where(chains.follows, -chains.excess, np.inf).clip(0, 1000 * STEP_MINUTES)
    clock = np.cumsum(idle)
    return clock - chains.carried * chains.follows, clock - chains.delay


@kernel
def _slopes(
    ready: np.ndarray,
    due: np.ndarray,
    flight: np.ndarray,
    weight: np.ndarray,
    shift: np.ndarray,
    width: float,
    scratch: np.ndarray,
) -> np.ndarray:
    """The gradient of the weighted lateness in each entry's shift."""
    waits, slopes, latest = scratch, np.empty(len(flight)), -np.inf
    for i in range(len(flight)):
        own = shift[flight[i]]
        waits[i] = min(max((latest - own - ready[i]) / width + 0.5, 0), 1)
        latest = max(latest, own + ready[i])
        slopes[i] = min(max((latest - own - due[i]) / width + 0.5, 0), 1) * weight[i]
    onward = 0.0  # what a minute more of the entry's delay adds on later legs
    for i in range(len(flight) - 1, -1, -1):
        passed = (onward + slopes[i]) * waits[i]
        slopes[i], onward = onward - passed, passed
    return slopes
