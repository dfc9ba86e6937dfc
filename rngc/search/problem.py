"""One target, with everything that could explain it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rngc.scores import Scores, lagged

FEWEST_PERIODS = 7  # which leave four shifts by whole periods, and seven values to rank in a phase
CHANGES_SHARE = 0.3  # of a wandering source's part of the error rate. Its levels have the rest.


@dataclass(frozen=True)
class Problem:
    """The candidates are each source at each lag, and the target's own lags come first."""

    targets: Scores
    drivers: Scores  # the same series as sources; they may measure something else
    target: int
    others: np.ndarray  # the series that may be sources
    max_lag: int
    shift: int = 0  # of every source against the target; not 0 in the control
    k: int | None = None  # the neighbours of the paper's estimator; None is the preset's own
    m: int | None = None  # its steps with exact CMI, likewise

    @property
    def explained(self) -> int:
        """The row to explain: the target's changes if it wanders, and otherwise the target."""
        return self.targets.changes.get(self.target, self.target)

    @cached_property
    def steps(self) -> np.ndarray:
        """The steps to explain. Their lags all lie in their own run."""
        known = ~self.targets.gaps[self.explained]
        return np.flatnonzero(known & (self.targets.steps_before >= self.max_lag))

    @cached_property
    def sources(self) -> np.ndarray:
        """The series behind each candidate. Those that wander come again, for their changes."""
        return np.repeat([self.target, *self._others, *self._wandering], self.max_lag)

    @cached_property
    def rows(self) -> np.ndarray:
        """The row of the scores that each candidate reads."""
        changes = [self.drivers.changes[series] for series in self._wandering]
        return np.repeat([self.target, *self._others, *changes], self.max_lag)

    @cached_property
    def shares(self) -> np.ndarray:
        """Each candidate's share of the error rate. Own lags are never links, and take none."""
        parts = np.where(np.isin(self.sources, self._wandering), 1 - CHANGES_SHARE, 1)
        parts[self.rows != self.sources] = CHANGES_SHARE
        parts /= max(len(self._others) * self.max_lag, 1)
        return np.where(np.arange(len(parts)) < self.max_lag, 1, parts)

    @cached_property
    def _others(self) -> list[int]:
        others = self.others[self.drivers.informative[self.others]]
        return others[self.drivers.original[others] != self.drivers.original[self.target]].tolist()

    @cached_property
    def _wandering(self) -> list[int]:
        return [series for series in self._others if series in self.drivers.changes]

    def lags(self, candidate: int) -> tuple[int, ...]:
        """Here a candidate reads one lag. On a route it may read several."""
        return (int(candidate) % self.max_lag + 1,)

    @cached_property
    def shifts(self) -> np.ndarray:
        """The further shifts that leave a source's rhythm in place and cut it off from the
        target: whole periods, at least two away from both the true and the present alignment."""
        length, period = self.targets.raw.shape[1], self.targets.period
        least = max(2 * (period or 0), 2 * self.max_lag, 0 if period else length // 20)
        shifts = np.arange(0, length, period or 1)
        for offset in (0, self.shift):
            moved = (shifts + offset) % length
            shifts = shifts[(moved >= least) & (moved <= length - least)]
        return shifts

    @property
    def skip_reason(self) -> str | None:
        """Why the target cannot be searched, if it cannot."""
        length, period = self.targets.raw.shape[1], self.targets.period
        needed = max(30, 5 * self.max_lag)
        if len(self.steps) < needed:
            return f"too little data: {len(self.steps)} observed steps, {needed} needed"
        if period and length < FEWEST_PERIODS * max(period, self.max_lag):
            return f"too short: {length} steps, {FEWEST_PERIODS * max(period, self.max_lag)} needed"
        if not self.targets.gaussian[self.target, self.steps].any():
            return "constant" + (" apart from its rhythm" if period else "")
        return None

    def control(self, shift: int) -> "Problem":
        """The same problem with every source shifted against the target."""
        return replace(self, shift=shift)

    def values(
        self,
        own: np.ndarray,
        others: np.ndarray,
        candidates: np.ndarray | None = None,
        shifts: np.ndarray | int = 0,
    ) -> np.ndarray:
        """A row for each of the `candidates` (default: all), read from one scale of
        the targets and of the drivers, and moved by `shifts`."""
        if candidates is None:
            candidates = np.arange(len(self.sources))
        lags = candidates % self.max_lag + 1 + shifts + self.shift * (candidates >= self.max_lag)
        used, sources = np.unique(self.rows[candidates], return_inverse=True)
        series = others[used]
        series[used == self.target] = own[self.target]
        return lagged(series, self.steps, sources, lags)
