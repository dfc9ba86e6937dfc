"""One target and the past of its sources, on the grid of the paper's estimator."""

import numpy as np

from rngc.estimators.ksg import on_grid
from rngc.search.problem import Problem

SPAN = 20  # standard deviations on the estimator's grid, which leaves 1,600 steps to each


class Past:
    """Standardised values. A gap in a source is zero: an hour with no arrivals has no delay.

    A candidate at any shift is only a place at which to start reading `series`. So a search, its
    surrogates and its control can share one `Past`, and with it their estimates.
    """

    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        series = problem.drivers.raw[problem.sources[:: problem.max_lag]]
        series[0] = problem.targets.raw[problem.target]
        grid = on_grid(_scaled(series), rng.random(series.shape, np.float32))
        self.length, self.target = grid.shape[1], grid[0, problem.steps]
        self.series = np.tile(grid, 2).ravel()  # Each is a circle, so it is laid out twice.
        self.information = np.full(len(self.series), np.nan)  # about the target, by start

    def starts(
        self, problem: Problem, candidates: np.ndarray, shift: np.ndarray | int
    ) -> np.ndarray:
        """Where step 0 of each candidate lies in `series`, once all are moved by `shift`."""
        source, lag = np.divmod(candidates, problem.max_lag)
        behind = lag + 1 + problem.shift * (source > 0) + shift
        return 2 * self.length * source + -behind % self.length


def _scaled(series: np.ndarray) -> np.ndarray:
    """From 0 to 1."""
    known = ~np.isnan(series)
    values, count = np.where(known, series, 0), known.sum(axis=1, keepdims=True)
    values -= values.sum(axis=1, keepdims=True) / count
    spread = np.sqrt(np.square(values * known).sum(axis=1, keepdims=True) / count)
    values /= SPAN * np.maximum(spread, 1e-300)
    return np.clip(values + 0.5, 0, 1)
