"""Members of an embedding that only fill in for another condition's missing values."""

from collections.abc import Callable, Sequence

import numpy as np

from rngc.search.embedding import Embedding, without
from rngc.search.problem import Problem

STAND_IN_P_VALUE = 0.01  # No candidate is tested above this at the default α.
FEWEST_COMPLETE_ROWS, LEAST_COMPLETE_SHARE = 30, 1 / 3  # Fewer would fail true links as well.

TestOnRows = Callable[[int, Embedding, np.ndarray], float]


def stands_in(problem: Problem, p_value: TestOnRows, member: int, embedding: Embedding) -> bool:
    """Whether a member is needless at the steps at which the other conditions are known."""
    if member < problem.max_lag:
        return False
    rest = without(embedding, member)
    # The member's own gaps come first, or regular gaps could leave only steps at which it has one.
    own = _complete_rows(problem, [member])
    rows = _complete_rows(problem, [member, *rest, *range(problem.max_lag)])
    return (rows != own).any() and p_value(member, rest, rows) > STAND_IN_P_VALUE


def _complete_rows(problem: Problem, conditions: Sequence[int]) -> np.ndarray:
    """The steps without a gap in as many of the conditions as leave enough, the first first."""
    rows = np.ones(len(problem.steps), bool)
    if not problem.targets.has_gaps:
        return rows
    needed = max(FEWEST_COMPLETE_ROWS, LEAST_COMPLETE_SHARE * len(rows))
    for condition in conditions:
        (values,) = problem.values(problem.targets.raw, problem.drivers.raw, np.array([condition]))
        if (fewer := rows & ~np.isnan(values)).sum() >= needed:
            rows = fewer
    return rows
