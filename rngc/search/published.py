"""The paper's search as it is written, with and without its low-dimensional approximation.

The paper leaves the estimator, the test and m open. docs/paper.md gives the reason for each choice.
"""

from collections.abc import Callable
from itertools import permutations
from typing import NamedTuple

import numpy as np

from rngc.estimators.sweep import Candidates, Sweep
from rngc.search.embedding import Embedding, Link, grow, weigh
from rngc.search.maximum_test import maximum_p_value
from rngc.search.past import Past
from rngc.search.problem import Problem
from rngc.search.readings import LONGEST

NEIGHBOURS = 10  # With 5, the estimates are noisier and more true links are missed.
EXACT_STEPS = 3  # the paper's m
SURROGATES = 40  # At α = 0.05, one of them may reach the winner. A month has under 30 shifts.
TRIED_FIRST = 20  # One in so many candidates is tried at all shifts before the rest at any.

TARGET = -1
Term = Callable[[int, Embedding], np.ndarray]  # I(W; one variable | others), for every W


def la_cmi(term: Term, embedding: Embedding) -> np.ndarray:
    """Equation 7: a stand-in for I(W; target | embedding) with at most one condition a term."""
    v = len(embedding)
    redundancy = sum(term(j, ()) - term(j, (TARGET,)) for j in embedding) / v
    interplay = sum(term(i, (j,)) for i, j in permutations(embedding, 2)) / max(v * (v - 1), 1)
    return term(TARGET, ()) - redundancy - interplay


class Alignment(NamedTuple):
    """Which past is set beside the target: that of `steps`, moved by `shift`."""

    steps: np.ndarray
    shift: int = 0


class _Published:
    """KSG at the steps at which the target is known."""

    def __init__(
        self,
        problem: Problem,
        past: Past,
        alpha: float,
        rng: np.random.Generator,
        exact_steps: int,
        k: int,
    ) -> None:
        self.problem, self.past, self.alpha, self.rng = problem, past, alpha, rng
        self.exact_steps, self.k = exact_steps, k
        self.candidates, self.true = np.arange(len(problem.sources)), Alignment(problem.steps)
        self.alone = Sweep(past.target[None], k, rng, reused=True)
        # A cached method would refer to itself, and keep each target's arrays until a collection.
        self._terms: dict[Embedding, np.ndarray] = {}
        self.p_values: dict[int, float] = {}

    def winner(self, embedding: Embedding) -> int | None:
        if len(embedding) == len(self.candidates):
            return None
        exact = len(embedding) < self.exact_steps
        scores = self.term(TARGET, embedding) if exact else la_cmi(self.term, embedding)
        free = np.delete(self.candidates, embedding)
        best_first = free[np.argsort(-scores[free], kind="stable")]
        winner = int(best_first[0])
        observed = scores[winner] if exact else self.information(winner, embedding)
        surrogates = self._surrogates()
        if self.problem.targets.period and not embedding:
            surrogates = self._stronger_first(surrogates, best_first, observed)
        space = (*embedding, TARGET)
        maxima = (self._cmi(best_first, space, each, observed).max() for each in surrogates)
        p_value = maximum_p_value(observed, maxima, len(surrogates), self.alpha)
        if p_value > self.alpha:
            return None
        self.p_values[winner] = p_value
        return winner

    def information(self, candidate: int, given: Embedding) -> float:
        return self._cmi(np.array([candidate]), (*given, TARGET), self.true)[0]

    def term(self, other: int, given: Embedding) -> np.ndarray:
        if (space := (*given, other)) not in self._terms:
            self._terms[space] = self._cmi(self.candidates, space, self.true)
        return self._terms[space]

    def _surrogates(self) -> list[Alignment]:
        """The past is shuffled, or where there is a rhythm to keep, shifted by whole periods."""
        problem, shuffled = self.problem, self.rng.permutation
        if not problem.targets.period:
            return [Alignment(shuffled(problem.steps)) for _ in range(SURROGATES)]
        return [Alignment(problem.steps, s) for s in shuffled(problem.shifts)[:SURROGATES]]

    def _stronger_first(
        self, surrogates: list[Alignment], best_first: np.ndarray, observed: float
    ) -> list[Alignment]:
        """Bring forward the shifts that are known to reach the first winner. A candidate that
        shares the target's rhythm scores well at any shift, so the best few are tried in all."""
        shifts = np.array([each.shift for each in surrogates])
        starts = self.past.starts(self.problem, best_first[:, None], shifts)
        if not (self.past.information[starts] >= observed).any():
            self._information_at(starts[: len(starts) // TRIED_FIRST].ravel(), observed)
        reached = (self.past.information[starts] >= observed).any(axis=0)
        return [surrogates[each] for each in np.argsort(~reached, kind="stable")]

    def _cmi(
        self, candidates: np.ndarray, space: Embedding, at: Alignment, bar: float = np.inf
    ) -> np.ndarray:
        """I(candidate; the last of `space` | the others). A surrogate only has to show that some
        candidate reaches the winner, so once one reaches `bar`, others may be left out."""
        past, problem = self.past, self.problem
        starts, sweep = past.starts(problem, candidates, at.shift), self.alone
        if space != (TARGET,):
            firsts = past.starts(problem, np.maximum(space, 0), at.shift)
            rows = past.series[firsts[:, None] + at.steps]
            rows[np.equal(space, TARGET)] = past.target
            sweep = Sweep(rows, self.k, self.rng)
        elif at.steps is problem.steps:
            return self._information_at(starts, bar)
        return sweep.estimates(Candidates(past.series, starts, at.steps), bar)

    def _information_at(self, starts: np.ndarray, bar: float) -> np.ndarray:
        """As `_cmi` with no conditions, but nothing is estimated twice."""
        known = self.past.information
        missing = starts[np.isnan(known[starts])]
        if len(missing) and not (known[starts] >= bar).any():
            candidates = Candidates(self.past.series, missing, self.problem.steps)
            found = self.alone.estimates(candidates, bar)
            known[missing[: len(found)]] = found
        return known[starts][~np.isnan(known[starts])]


def search(
    problem: Problem,
    alpha: float,
    rng: np.random.Generator,
    exact_steps: int = EXACT_STEPS,
    k: int = NEIGHBOURS,
    past: Past | None = None,
) -> list[Link]:
    """`exact_steps` is the paper's m: later steps use LA-CMI. With none of those it is NGC.
    The problem's own `m` and `k` come first. A control may be given the `past` of its search."""
    past = past or Past(problem, rng)
    scorer = _Published(problem, past, alpha, rng, problem.m or exact_steps, problem.k or k)
    grow(scorer, LONGEST)
    return weigh(problem, scorer, scorer.p_values)
