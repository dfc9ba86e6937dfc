"""The test of a winner against the best candidate of each surrogate."""

from collections.abc import Iterable

import numpy as np
from scipy.special import stdtr

FEWEST_MAXIMA = 5  # Their spread is then known to within about a third.
CLEAR = 0.02  # of α. Stopping at a p-value below this adds no more than that to the error rate.
CAUTION = 2  # Where the maxima are too few for ranks to decide, the fitted tail is up to this thin.


def maximum_p_value(observed: float, maxima: Iterable[float], count: int, alpha: float) -> float:
    """The rank of `observed` among `count` maxima, or beyond them all, the tail of a fitted law.

    Each maximum costs a pass over all candidates, so no more are drawn once it is clear on which
    side of `alpha` the p-value lies.
    """
    drawn: list[float] = []
    reached = 0
    for maximum in maxima:
        drawn.append(maximum)
        reached += maximum >= observed
        if reached and (1 + reached) / (1 + count) > alpha:
            return 1.0
        if not reached and len(drawn) >= FEWEST_MAXIMA and _tail(observed, drawn) < CLEAR * alpha:
            break
    rank = (1 + reached) / (1 + count)
    if reached or len(drawn) < 2:
        return rank
    return min(rank, _tail(observed, drawn) * (1 if rank <= alpha else CAUTION))


def _tail(observed: float, maxima: list[float]) -> float:
    """By Gumbel's law of maxima, or by Student's where their small number makes that the wider."""
    spread = np.std(maxima, ddof=1) * np.sqrt(1 + 1 / len(maxima))
    z = (observed - np.mean(maxima)) / max(spread, 1e-12)
    gumbel = -np.expm1(-np.exp(-z * np.pi / np.sqrt(6) - np.euler_gamma))
    return float(max(gumbel, stdtr(len(maxima) - 1, -z)))
