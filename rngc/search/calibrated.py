"""The search `surface`, which is the default for series: both estimators under one error rate."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from rngc.estimators.gaussian import basis, residual
from rngc.search.embedding import Embedding, Link, Scorer, grow, prune, weigh
from rngc.search.hints import is_hinted
from rngc.search.linear import ROWS_PER_MEMBER, Linear
from rngc.search.nonlinear import Nonlinear
from rngc.search.problem import Problem
from rngc.search.stand_ins import stands_in

LINEAR_SHARE = 0.9  # of α. Curves that matter are strong, and need little of it.
LONGEST_NONLINEAR = 10  # The surface has a term for each pair of members, and by then over 100.
NONLINEAR_MARGIN = 0.02  # nats. On a tie the linear embedding wins, as its tests are the sharper.


def search(problem: Problem, alpha: float, rng: np.random.Generator) -> list[Link]:
    """Search with the Gaussian estimator. If what it leaves unexplained has structure, search
    with KSG as well, and take that embedding if it predicts unseen steps clearly better."""
    longest = len(problem.steps) // ROWS_PER_MEMBER
    linear = Linear(problem, alpha * LINEAR_SHARE, rng)
    members = prune(problem, linear, grow(linear, longest), linear.alpha, _needless(linear))
    span = basis(linear.conditions(tuple(members)))
    if is_hinted(problem, linear.x, residual(linear.y, span)):
        nonlinear = Nonlinear(problem, linear.x, linear.background, rng)
        grown = grow(nonlinear, min(longest, LONGEST_NONLINEAR))
        rivals = prune(problem, nonlinear, grown, alpha * (1 - LINEAR_SHARE), _needless(nonlinear))
        plane, surface = nonlinear.linear_errors(tuple(members)), nonlinear.errors(tuple(rivals))
        if plane.std() > np.exp(NONLINEAR_MARGIN) * surface.std():
            return _links(problem, nonlinear, rivals, 1 - LINEAR_SHARE)
    return _links(problem, linear, members, LINEAR_SHARE)


def _needless(tester: Linear | Nonlinear) -> Callable[[int, Embedding], bool]:
    return partial(stands_in, tester.problem, tester.p_value)


def _links(problem: Problem, scorer: Scorer, members: dict[int, float], share: float) -> list[Link]:
    """With p-values in terms of the whole of α, of which this search had only a `share`."""
    return [replace(link, p_value=link.p_value / share) for link in weigh(problem, scorer, members)]
