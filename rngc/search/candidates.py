"""The families of candidates: what of a source's past may explain the target."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from rngc.search import kernels

SHARE_POWER = 0.25  # a step counts by this power of the share of it that a route brings
NOTABLE_EXPOSURE = 0.1  # a lag with this share of a route's exposure is one of its lags


@dataclass(frozen=True)
class Exposure:
    """When sources are known to reach the target, as flights do. Item i says that at step
    `step[i]`, the share `share[i]` of the target follows `source[i]` at `lag[i]`."""

    source: np.ndarray
    step: np.ndarray
    lag: np.ndarray
    share: np.ndarray


class Family(Protocol):
    """Candidates of one kind, at the steps at which the target is observed."""

    @property
    def sources(self) -> np.ndarray:
        """The series behind each candidate."""

    @property
    def prior(self) -> np.ndarray:
        """How the family's error rate is split between its candidates."""

    def lags(self, member: int) -> np.ndarray:
        """The lags that one candidate reads."""

    def read(
        self, series: np.ndarray, members: np.ndarray, shifts: np.ndarray, out: np.ndarray
    ) -> None:
        """Fill a row for each of `members`, with its source moved later by its shift."""


@dataclass(frozen=True)
class Lags:
    """The paper's candidates: each source at each lag."""

    steps: np.ndarray
    sources: np.ndarray
    lag: np.ndarray

    @classmethod
    def of(cls, steps: np.ndarray, sources: np.ndarray, max_lag: int) -> "Lags":
        return cls(
            steps, np.repeat(sources, max_lag), np.tile(np.arange(max_lag) + 1, len(sources))
        )

    @property
    def prior(self) -> np.ndarray:
        return np.ones(len(self.sources))

    def lags(self, member: int) -> np.ndarray:
        return self.lag[member : member + 1]

    def read(
        self, series: np.ndarray, members: np.ndarray, shifts: np.ndarray, out: np.ndarray
    ) -> None:
        kernels.lagged(series, self.steps, self.sources[members], self.lag[members] + shifts, out)


@dataclass(frozen=True)
class Routes:
    """One candidate for each source that the target is exposed to: the source at the lags and
    steps of the exposure, weighted by its share, and 0 at other steps."""

    steps: np.ndarray
    sources: np.ndarray
    terms: np.ndarray  # for each source, the start and end of its items in the arrays below
    row: np.ndarray  # index into `steps`
    origin: np.ndarray  # the step at which the source is read
    weight: np.ndarray

    @classmethod
    def of(cls, steps: np.ndarray, sources: np.ndarray, exposure: Exposure) -> "Routes":
        usable = np.isin(exposure.source, sources, kind="table")
        usable &= np.isin(exposure.step, steps, kind="table")
        kept = np.flatnonzero(usable)[np.argsort(exposure.source[usable], kind="stable")]
        sources, starts, route = np.unique(
            exposure.source[kept], return_index=True, return_inverse=True
        )
        step, share = exposure.step[kept], exposure.share[kept]
        row = np.searchsorted(steps, step)
        cell = route * len(steps) + row
        weight = share / np.bincount(cell, share)[cell] ** (1 - SHARE_POWER)
        terms = np.column_stack([starts, np.append(starts, len(kept))[1:]])
        return cls(steps, sources, terms, row, step - exposure.lag[kept], weight.astype(np.float32))

    @property
    def prior(self) -> np.ndarray:
        """A busy route is the likelier link."""
        return np.add.reduceat(self.weight, self.terms[:, 0], dtype=float)

    def lags(self, member: int) -> np.ndarray:
        terms = slice(*self.terms[member])
        exposure = np.bincount(self.steps[self.row[terms]] - self.origin[terms], self.weight[terms])
        return np.flatnonzero(exposure >= min(NOTABLE_EXPOSURE * exposure.sum(), exposure.max()))

    def read(
        self, series: np.ndarray, members: np.ndarray, shifts: np.ndarray, out: np.ndarray
    ) -> None:
        sources, terms = self.sources[members], self.terms[members]
        kernels.exposed(series, sources, shifts, terms, self.row, self.origin, self.weight, out)
