"""The paper's baselines that test all of a source's lags at once, with no embedding."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import fdtrc

from rngc.estimators.gaussian import gaussian_cmi
from rngc.search.embedding import Embedding, Link
from rngc.search.problem import Problem
from rngc.search.published import TARGET, Literal
from rngc.search.significance import surrogate_p_value

# Past either of these, a source is tested given the target's past alone.
ROWS_PER_CONDITION, MOST_CONDITIONS = 3, 100


def granger(problem: Problem, alpha: float, rng: np.random.Generator) -> list[Link]:
    """The linear F test."""
    data = Literal(problem, rng)
    x = data.x.astype(float) - 0.5

    def test(lags: Embedding, rest: Embedding) -> tuple[np.ndarray, float]:
        gains = np.array(
            [gaussian_cmi(x[m, None], data.y, x[list(v)])[0] for m, v in _chain(lags, rest)]
        )
        freedom = len(data.y) - len(lags) - len(rest) - 1
        return gains, fdtrc(len(lags), freedom, np.expm1(2 * gains.sum()) * freedom / len(lags))

    return _links(data.problem, test, alpha)


def transfer_entropy(problem: Problem, alpha: float, rng: np.random.Generator) -> list[Link]:
    """Equation 1 with KSG, against surrogates in which the source is shifted."""
    data = Literal(problem, rng)

    def test(lags: Embedding, rest: Embedding) -> tuple[np.ndarray, float]:
        shifts = data.draw_shifts()
        gains = np.array(
            [data.term(data.shifted(m, shifts), TARGET, v) for m, v in _chain(lags, rest)]
        )
        return gains[:, 0], surrogate_p_value(gains[:, 0].sum(), gains[:, 1:].sum(axis=0))

    return _links(data.problem, test, alpha)


def _chain(lags: Embedding, rest: Embedding) -> Iterator[tuple[int, Embedding]]:
    """The chain rule: each lag, given the rest and the lags before it."""
    return ((lag, rest + lags[:i]) for i, lag in enumerate(lags))


def _links(
    problem: Problem,
    test: Callable[[Embedding, Embedding], tuple[np.ndarray, float]],
    alpha: float,
) -> list[Link]:
    max_lag, count = problem.max_lag, len(problem.sources)
    room = min(len(problem.steps) / ROWS_PER_CONDITION, MOST_CONDITIONS)
    conditions = count if count <= room else max_lag
    every_lag, links = tuple(range(1, max_lag + 1)), []
    for first in range(max_lag, count, max_lag):
        lags = tuple(range(first, first + max_lag))
        gains, p_value = test(lags, tuple(c for c in range(conditions) if c not in lags))
        if p_value <= alpha:
            source, lag = int(problem.sources[first]), int(gains.argmax()) + 1
            links.append(Link(source, lag, every_lag, float(gains.sum()), float(p_value)))
    return links
