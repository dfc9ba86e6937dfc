"""One target, with everything that could explain it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rngc.scores import Scores
from rngc.search.candidates import Exposure, Family, Lags, Routes

FEWEST_PERIODS = 7
ROUTE_SHARE = 0.99  # of the error rate, where routes are known; the rest is for all other lags


@dataclass(frozen=True)
class Problem:
    """Candidates are numbered across their families, the target's own lags first."""

    targets: Scores
    drivers: Scores  # the same series as sources; they may measure something else
    target: int
    others: np.ndarray  # the series that may be sources
    max_lag: int
    exposure: Exposure | None = None
    shift: int = 0  # of every source against the target; not 0 in the control
    every_step: bool = False  # whether the target's gaps count as observations

    @cached_property
    def steps(self) -> np.ndarray:
        """The steps to explain."""
        known = ~np.isnan(self.targets.raw[self.target, self.max_lag :])
        return np.flatnonzero(known | self.every_step) + self.max_lag

    @cached_property
    def families(self) -> list[tuple[Family, float]]:
        """Each with its share of the error rate. Own lags are never links, and need none."""
        others = self.others[self.drivers.informative[self.others]]
        others = others[self.drivers.original[others] != self.drivers.original[self.target]]
        own = Lags.of(self.steps, np.array([self.target]), self.max_lag)
        lags = Lags.of(self.steps, others, self.max_lag)
        routes = self.exposure and Routes.of(self.steps, others, self.exposure)
        if routes and len(routes.sources):
            return [(own, self.max_lag), (routes, ROUTE_SHARE), (lags, 1 - ROUTE_SHARE)]
        return [(own, self.max_lag), (lags, 1)]

    @cached_property
    def starts(self) -> np.ndarray:
        """The number of each family's first candidate, and then the count of all."""
        return np.cumsum([0] + [len(family.sources) for family, _ in self.families])

    @cached_property
    def sources(self) -> np.ndarray:
        return np.concatenate([family.sources for family, _ in self.families])

    @cached_property
    def shares(self) -> np.ndarray:
        """Each candidate's share of the error rate."""
        return np.concatenate(
            [s * family.prior / family.prior.sum() for family, s in self.families]
        )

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
        control = replace(self, shift=shift)
        vars(control)["families"] = self.families  # They are costly, and know no shift.
        return control

    def family_of(self, candidate: int) -> tuple[Family, int]:
        """A candidate's family, and its number there."""
        index = int(np.searchsorted(self.starts, candidate, "right")) - 1
        return self.families[index][0], candidate - self.starts[index]

    def values(
        self,
        own: np.ndarray,
        others: np.ndarray,
        candidates: np.ndarray | None = None,
        shifts: np.ndarray | int = 0,
    ) -> np.ndarray:
        """A row for each of the ascending `candidates` (default: all), read from one scale of
        the targets and of the drivers, and moved by `shifts`."""
        if candidates is None:
            candidates = np.arange(len(self.sources))
        shifts = np.broadcast_to(shifts, len(candidates))
        rows = np.empty((len(candidates), len(self.steps)), np.float32)
        cuts = np.searchsorted(candidates, self.starts)
        for index, (family, _) in enumerate(self.families):
            part = slice(cuts[index], cuts[index + 1])
            moved = (shifts[part] + (self.shift if index else 0)) % own.shape[1]
            members = candidates[part] - self.starts[index]
            family.read(others if index else own, members, moved, rows[part])
        return rows
