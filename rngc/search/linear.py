"""The Gaussian-copula estimator at work: the stronger one for weak, monotone couplings."""

import numpy as np
from scipy.special import stdtr

from rngc.estimators.gaussian import basis, gaussian_cmi, partial_correlations
from rngc.search.embedding import ALL_ROWS, Embedding
from rngc.search.problem import Problem
from rngc.search.significance import bar

SHIFTS_PER_CANDIDATE = 27  # all that a month has
SURROGATES_PER_FAMILY = 256  # unless it is made of routes, which differ too much to share them
SHRINKAGE = 50  # a source's own surrogates weigh as much as its family's when it has this many


class Linear:
    """Tests are t-tests of partial correlations, given all of the target's own lags.

    Slow swings and uneven spread make chance correlations larger than that test expects. So each
    statistic is divided by how much wider it runs in surrogates, in which its source is shifted.
    """

    def __init__(self, problem: Problem, alpha: float, rng: np.random.Generator) -> None:
        self.problem, self.alpha = problem, alpha
        self.y = problem.targets.gaussian[problem.target, problem.steps].astype(float)
        self.x = problem.values(problem.targets.gaussian, problem.drivers.gaussian)
        self.inflation = self._inflation(rng)

    def winner(self, embedding: Embedding) -> int | None:
        p_values = self._p_values(ALL_ROWS, self.x, self.conditions(embedding), self.y)
        links = len(set(self.problem.sources[list(embedding)]))
        needed = bar(self.problem, p_values, links)
        needed[[*embedding, *range(self.problem.max_lag)]] = np.inf
        passing = np.flatnonzero(needed <= self.alpha)
        if not len(passing):
            return None
        return int(passing[np.argmin(p_values[passing] / self.problem.shares[passing])])

    def p_value(
        self,
        candidate: int,
        given: Embedding,
        rows: np.ndarray | slice = ALL_ROWS,
        also: np.ndarray | None = None,
    ) -> float:
        conditions = self.conditions(given)
        if also is not None:
            conditions = np.vstack([conditions, also])
        one = slice(candidate, candidate + 1)
        return self._p_values(one, self.x[one, rows], conditions[:, rows], self.y[rows])[0]

    def information(self, candidate: int, given: Embedding) -> float:
        return gaussian_cmi(self.x[candidate, None], self.y, self.conditions(given))[0]

    def conditions(self, embedding: Embedding) -> np.ndarray:
        return self.x[[*range(self.problem.max_lag), *embedding]]

    def _p_values(
        self, candidates: slice, x: np.ndarray, conditions: np.ndarray, y: np.ndarray
    ) -> np.ndarray:
        t, freedom = t_statistics(x, y, conditions)
        t = t / self.inflation[candidates]
        # Delay is passed on, never reversed, so between airports the test is one-sided.
        t, sides = (t, 1) if self.problem.exposure else (np.abs(t), 2)
        p_values = np.ones(len(t))
        p_values[t > 1] = sides * stdtr(freedom, -t[t > 1])
        return p_values

    def _inflation(self, rng: np.random.Generator) -> np.ndarray:
        problem = self.problem
        inflation = np.ones(len(self.x))
        shifts = rng.permutation(problem.shifts)[:SHIFTS_PER_CANDIDATE]
        for index in range(1, len(problem.families)):
            family = np.arange(*problem.starts[index : index + 2])
            pairs = np.arange(len(family) * len(shifts))
            if index == len(problem.families) - 1 and len(pairs) > SURROGATES_PER_FAMILY:
                pairs = np.sort(rng.choice(len(pairs), SURROGATES_PER_FAMILY, replace=False))
            if not len(pairs):
                continue
            drawn = family[pairs // len(shifts)]
            scales = problem.targets.gaussian, problem.drivers.gaussian
            surrogates = problem.values(*scales, drawn, shifts[pairs % len(shifts)])
            squares = t_statistics(surrogates, self.y, self.conditions(()))[0] ** 2
            pooled = (squares.sum() + SHRINKAGE) / (np.count_nonzero(squares) + SHRINKAGE)
            sources, series = problem.sources[drawn], len(problem.drivers.raw)
            variance = np.bincount(sources, squares, series) + SHRINKAGE * pooled
            variance /= np.bincount(sources, squares > 0, series) + SHRINKAGE
            inflation[family] = np.sqrt(np.maximum(variance, 1))[problem.sources[family]]
        return inflation


def t_statistics(x: np.ndarray, y: np.ndarray, conditions: np.ndarray) -> tuple[np.ndarray, int]:
    """Student's t for each row of `x` in a regression of `y`, and its degrees of freedom."""
    span = basis(conditions)
    freedom = max(len(y) - len(span) - 1, 1)
    correlations = partial_correlations(x, y, span)
    return correlations * np.sqrt(freedom / (1 - correlations**2)), freedom
