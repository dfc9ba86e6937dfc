"""The paper's search as it is written, with and without its low-dimensional approximation.

The paper leaves the estimator, the test and m open. docs/paper.md gives the reason for each choice.
"""

from collections.abc import Callable
from functools import cache
from itertools import permutations

import numpy as np

from rngc.estimators.ksg import grid_cmi, on_grid
from rngc.search.embedding import Embedding, Link, grow, weigh
from rngc.search.maximum_test import maximum_p_value
from rngc.search.problem import Problem
from rngc.search.readings import LONGEST

NEIGHBOURS = 10  # With 5, the estimates are noisier and more true links are missed.
EXACT_STEPS = 3  # the paper's m
SURROGATES = 40  # At α = 0.05, one of them may reach the winner. A month has under 30 shifts.
SPAN = 20  # standard deviations on the estimator's grid, which leaves 1,600 steps to each

TARGET = -1
Term = Callable[[int, Embedding], np.ndarray]  # I(W; one variable | others), for every W


def la_cmi(term: Term, embedding: Embedding) -> np.ndarray:
    """Equation 7: a stand-in for I(W; target | embedding) with at most one condition a term."""
    v = len(embedding)
    redundancy = sum(term(j, ()) - term(j, (TARGET,)) for j in embedding) / v
    interplay = sum(term(i, (j,)) for i, j in permutations(embedding, 2)) / max(v * (v - 1), 1)
    return term(TARGET, ()) - redundancy - interplay


class _Published:
    """KSG on standardised values, at the steps at which the target is known. A gap in a candidate
    is zero: an hour with no arrivals has no delay."""

    def __init__(
        self, problem: Problem, alpha: float, rng: np.random.Generator, exact_steps: int, k: int
    ) -> None:
        self.problem, self.alpha, self.rng = problem, alpha, rng
        self.exact_steps, self.k = exact_steps, k
        own = problem.targets.raw[problem.target]
        others = problem.drivers.raw[problem.sources[problem.max_lag :: problem.max_lag]]
        series = _on_grid(np.vstack([own, np.roll(others, problem.shift, axis=1)]), rng)
        lagged = [np.roll(series, lag + 1, axis=1).T for lag in range(problem.max_lag)]
        self.past = np.stack(lagged, axis=2).reshape(len(own), -1)  # steps × candidates
        self.x, self.y = self.past[problem.steps], series[0, problem.steps]
        self.term = cache(self._term)
        self.p_values: dict[int, float] = {}

    def winner(self, embedding: Embedding) -> int | None:
        if len(embedding) == self.x.shape[1]:
            return None
        exact = len(embedding) < self.exact_steps
        scores = self.term(TARGET, embedding) if exact else la_cmi(self.term, embedding)
        winner = int(np.where(np.isin(range(len(scores)), embedding), -np.inf, scores).argmax())
        surrogates = self._surrogates()
        maxima = (self._maximum(embedding, steps) for steps in surrogates)
        observed = self.information(winner, embedding)
        p_value = maximum_p_value(observed, maxima, len(surrogates), self.alpha)
        if p_value > self.alpha:
            return None
        self.p_values[winner] = p_value
        return winner

    def information(self, candidate: int, given: Embedding) -> float:
        return self._cmi(self.x[:, [candidate]], self.x[:, list(given)], self.y)[0]

    def _term(self, other: int, given: Embedding) -> np.ndarray:
        *conditions, last = (self.y if v == TARGET else self.x[:, v] for v in (*given, other))
        return self._cmi(self.x, *conditions, last)

    def _surrogates(self) -> list[np.ndarray]:
        """For each, the steps whose past the target is set beside. They are shuffled, or where
        there is a rhythm to keep, shifted by whole periods."""
        problem = self.problem
        if not problem.targets.period:
            return [self.rng.permutation(problem.steps) for _ in range(SURROGATES)]
        return [problem.steps - s for s in self.rng.permutation(problem.shifts)[:SURROGATES]]

    def _maximum(self, embedding: Embedding, steps: np.ndarray) -> float:
        """The best CMI of any candidate in one surrogate."""
        x = self.past[steps]
        return np.delete(self._cmi(x, x[:, list(embedding)], self.y), embedding).max()

    def _cmi(self, x: np.ndarray, *space: np.ndarray) -> np.ndarray:
        return grid_cmi(x, np.column_stack(space), self.k, self.rng)


def _on_grid(series: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    mean, spread = np.nanmean(series, 1, keepdims=True), np.nanstd(series, 1, keepdims=True)
    scaled = (np.nan_to_num(series) - mean) / (SPAN * np.maximum(spread, 1e-300))
    return on_grid(np.clip(scaled + 0.5, 0, 1), rng.random(series.shape, np.float32))


def search(
    problem: Problem,
    alpha: float,
    rng: np.random.Generator,
    exact_steps: int = EXACT_STEPS,
    k: int = NEIGHBOURS,
) -> list[Link]:
    """`exact_steps` is the paper's m: later steps use LA-CMI. With none of those it is NGC.
    The problem's own `m` and `k` come first."""
    scorer = _Published(problem, alpha, rng, problem.m or exact_steps, problem.k or k)
    grow(scorer, LONGEST)
    return weigh(problem, scorer, scorer.p_values)
