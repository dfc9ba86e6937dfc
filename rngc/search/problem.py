"""One target, with everything that could explain it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rngc.scores import Scores, lagged

FEWEST_PERIODS = 7  # which leave four shifts by whole periods, and seven values to rank in a phase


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

    @cached_property
    def steps(self) -> np.ndarray:
        """The steps to explain."""
        known = ~self.targets.gaps[self.target, self.max_lag :]
        return np.flatnonzero(known) + self.max_lag

    @cached_property
    def sources(self) -> np.ndarray:
        """The series behind each candidate."""
        others = self.others[self.drivers.informative[self.others]]
        others = others[self.drivers.original[others] != self.drivers.original[self.target]]
        return np.repeat(np.append(self.target, others), self.max_lag)

    @cached_property
    def shares(self) -> np.ndarray:
        """Each candidate's share of the error rate. Own lags are never links, and take none."""
        others = max(len(self.sources) - self.max_lag, 1)
        return np.where(np.arange(len(self.sources)) < self.max_lag, 1, 1 / others)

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
        used, sources = np.unique(self.sources[candidates], return_inverse=True)
        series = others[used]
        series[used == self.target] = own[self.target]
        return lagged(series, self.steps, sources, lags)
