"""Least squares on patterns of time, at the steps at which one series is known."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from rngc.estimators.gaussian import basis

OUTLIER = 4  # standard deviations, past which a value pulls on the fit no further
MOST_REFITS = 10  # Each shrinks an outlier's pull about thirtyfold.


@dataclass(frozen=True, eq=False)
class Pattern:
    """Either curves, whose weights are fitted, or phases, each of which has its own level."""

    size: int  # the number of weights or levels
    curves: np.ndarray | None = None  # a row for each, with a value for every step
    phases: np.ndarray | None = None  # a label for every step
    waves: bool = False  # whether the curves are those of a rhythm

    @property
    def is_rhythm(self) -> bool:
        return self.waves or self.phases is not None


@dataclass(frozen=True, eq=False)
class Fit:
    """The patterns of one series. Its values are those at `steps`."""

    steps: np.ndarray
    length: int  # of the time axis
    patterns: tuple[Pattern, ...] = ()
    joint: bool = False  # whether it holds all patterns of a table that shares a rhythm
    before: "Fit | None" = None  # the same without the last pattern, whose span this one extends

    @property
    def size(self) -> int:
        return sum(pattern.size for pattern in self.patterns)

    @cached_property
    def span(self) -> np.ndarray:
        """Orthonormal rows for what the curves add to the phases."""
        if self.before and (last := self.patterns[-1].curves) is not None:
            return np.vstack([self.before.span, self.before.added(last)])
        curves = [self.at_steps(p.curves) for p in self.patterns if p.curves is not None]
        return basis(self._less_phases(np.vstack([np.empty((0, len(self.steps))), *curves])))

    def at_steps(self, rows: np.ndarray) -> np.ndarray:
        """Values for the whole time axis, without those in the gaps."""
        return rows if len(self.steps) == self.length else rows.take(self.steps, axis=-1)

    def plus(self, pattern: Pattern) -> "Fit":
        return Fit(self.steps, self.length, (*self.patterns, pattern), self.joint, self)

    def added(self, curves: np.ndarray) -> np.ndarray:
        """Orthonormal rows for what further curves add."""
        rows = self.at_steps(curves)
        # Scaling up what is left of a curve scales up its rounding, which a second pass removes.
        for least in (1e-8 * len(self.steps), 0.5):
            rest = self.residual(rows)
            variances, axes = np.linalg.eigh(rest @ rest.T)
            rows = (axes[:, variances > least] / np.sqrt(variances[variances > least])).T @ rest
        return rows

    def rhythm(self, values: np.ndarray) -> np.ndarray:
        """What the rhythms add to the fit of the other patterns."""
        others = tuple(pattern for pattern in self.patterns if not pattern.is_rhythm)
        return Fit(self.steps, self.length, others).residual(values) - self.residual(values)

    def residual(self, values: np.ndarray) -> np.ndarray:
        """What the patterns leave of one row of values, or of several."""
        values = self._less_phases(values)
        return values - (values @ self.span.T) @ self.span

    def robust_residual(self, values: np.ndarray) -> np.ndarray:
        """The same under Huber's loss, so that an outlier leaves no trace at other steps."""
        rest = self.residual(values)
        for _ in range(MOST_REFITS):
            clipped = without_outliers(rest)
            correction = clipped - self.residual(clipped)
            rest = rest - correction
            if np.abs(correction).max() <= 0.01 * clipped.std():
                break
        return rest

    def _less_phases(self, values: np.ndarray) -> np.ndarray:
        phases = [self.at_steps(p.phases) for p in self.patterns if p.phases is not None]
        # Different rhythms are nearly orthogonal, so two sweeps fit them together.
        for labels in phases * min(len(phases), 2):
            values = less_levels(values, labels)
        return values


def less_levels(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each row of values, less its mean over the steps with the same label."""
    counts = np.maximum(np.bincount(labels), 1)
    means = [np.bincount(labels, row) / counts for row in np.atleast_2d(values)]
    return values - np.reshape(means, (*values.shape[:-1], len(counts))).take(labels, axis=-1)


def without_outliers(values: np.ndarray) -> np.ndarray:
    """Clipped around the median. The spread comes from the inner four fifths of the values."""
    tenth = len(values) // 10
    low, middle, high = np.sort(values)[[tenth, len(values) // 2, -1 - tenth]]
    reach = OUTLIER * ((high - low) / (2 * ndtri(0.9)) or values.std())
    return np.clip(values, middle - reach, middle + reach)
