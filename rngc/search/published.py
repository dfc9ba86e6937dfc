"""The paper's search as it is written, with and without its low-dimensional approximation."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from itertools import permutations

import numpy as np

from rngc.estimators.ksg import ksg_cmi
from rngc.search.embedding import Embedding, Link, grow, weigh
from rngc.search.problem import Problem
from rngc.search.significance import surrogate_p_value

# The paper leaves these open. docs/method.md lists each choice.
NEIGHBOURS = 5
SURROGATES = 100
LONGEST = 12

TARGET = -1
Term = Callable[[int, Embedding], np.ndarray]  # I(W; one variable | others), for every W


def la_cmi(term: Term, embedding: Embedding) -> np.ndarray:
    """Equation 7: a stand-in for I(W; target | embedding) with at most one condition a term."""
    v = len(embedding)
    redundancy = sum(term(j, ()) - term(j, (TARGET,)) for j in embedding) / v
    interplay = sum(term(i, (j,)) for i, j in permutations(embedding, 2)) / (v * (v - 1))
    return term(TARGET, ()) - redundancy - interplay


class Literal:
    """KSG on standardised values with gaps as zeros. A winner meets its own surrogates only."""

    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        self.problem, self.rng = replace(problem, every_step=True), rng
        self.x = self._read(None, 0)
        y = np.nan_to_num(problem.targets.raw[problem.target, self.problem.steps])
        self.y = self._scaled(y[None])[0]

    def term(self, x: np.ndarray, other: int, given: Embedding) -> np.ndarray:
        """I(W; other | given) for each row W of `x`."""
        rows = np.array([self.y if v == TARGET else self.x[v] for v in (other, *given)])
        return ksg_cmi(x, rows[0], rows[1:], NEIGHBOURS, self.rng)

    def information(self, candidate: int, given: Embedding) -> float:
        return self.term(self.x[candidate, None], TARGET, given)[0]

    def shifted(self, candidate: int, shifts: np.ndarray) -> np.ndarray:
        return self._read(np.full(len(shifts), candidate), shifts)

    def draw_shifts(self) -> np.ndarray:
        """None, and then those of the surrogates: any that is well beyond the largest lag."""
        length, least = self.problem.targets.raw.shape[1], 2 * self.problem.max_lag
        return np.append(0, self.rng.integers(least, length - least, SURROGATES))

    def _read(self, candidates: np.ndarray | None, shifts: np.ndarray | int) -> np.ndarray:
        problem = self.problem
        values = problem.values(problem.targets.raw, problem.drivers.raw, candidates, shifts)
        return self._scaled(np.nan_to_num(values))

    @staticmethod
    def _scaled(rows: np.ndarray) -> np.ndarray:
        """Twenty standard deviations span the estimator's range."""
        spread = np.maximum(rows.std(axis=1, keepdims=True), 1e-30)
        return np.clip((rows - rows.mean(axis=1, keepdims=True)) / (20 * spread) + 0.5, 0, 1)


class _Published(Literal):
    def __init__(
        self, problem: Problem, alpha: float, rng: np.random.Generator, exact_steps: int
    ) -> None:
        super().__init__(problem, rng)
        self.alpha, self.exact_steps = alpha, exact_steps
        self.kept = cache(partial(self.term, self.x))
        self.p_values: dict[int, float] = {}

    def winner(self, embedding: Embedding) -> int | None:
        exact = len(embedding) < self.exact_steps
        scores = self.kept(TARGET, embedding) if exact else la_cmi(self.kept, embedding)
        winner = int(np.where(np.isin(range(len(scores)), embedding), -np.inf, scores).argmax())
        tested = self.term(self.shifted(winner, self.draw_shifts()), TARGET, embedding)
        p_value = surrogate_p_value(tested[0], tested[1:])
        if p_value > self.alpha or winner in embedding:
            return None
        self.p_values[winner] = p_value
        return winner


def search(
    problem: Problem, alpha: float, rng: np.random.Generator, exact_steps: int = LONGEST
) -> list[Link]:
    """`exact_steps` is the paper's m: later steps use LA-CMI. With none of those it is NGC."""
    scorer = _Published(problem, alpha, rng, exact_steps)
    grow(scorer, LONGEST)
    return weigh(scorer.problem, scorer, scorer.p_values)
