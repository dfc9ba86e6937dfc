"""The paper's linear baseline: Granger's F test of all of a source's lags at once."""

import numpy as np
from scipy.special import fdtrc

from rngc.estimators.gaussian import gaussian_cmi
from rngc.search.embedding import Link
from rngc.search.problem import Problem

# Past either of these the regression would fit noise or be slow, and a source is tested given the
# target's past alone.
ROWS_PER_CONDITION, MOST_CONDITIONS = 3, 100


def search(problem: Problem, alpha: float, rng: np.random.Generator) -> list[Link]:
    """Each p-value is multiplied by the number of sources (Bonferroni). A gap is zero."""
    past = np.nan_to_num(problem.values(problem.targets.raw, problem.drivers.raw)).astype(float)
    x, y = _standardised(past), _standardised(problem.targets.raw[problem.target, problem.steps])
    max_lag, links = problem.max_lag, []
    everything = len(x) <= min(len(y) / ROWS_PER_CONDITION, MOST_CONDITIONS)
    for first in range(max_lag, len(x), max_lag):
        lags = np.arange(first, first + max_lag)
        given = np.delete(x, lags, axis=0) if everything else x[:max_lag]
        # The chain rule: each lag, given the conditions and the lags before it.
        gains = [gaussian_cmi(x[[c]], y, np.vstack([given, x[first:c]]))[0] for c in lags]
        freedom = len(y) - max_lag - len(given) - 1
        alone = fdtrc(max_lag, freedom, np.expm1(2 * sum(gains)) * freedom / max_lag)
        if (p_value := float(alone * (len(x) // max_lag - 1))) <= alpha:
            source, lag = int(problem.sources[first]), int(np.argmax(gains)) + 1
            links.append(Link(source, lag, tuple(range(1, max_lag + 1)), sum(gains), p_value))
    return links


def _standardised(rows: np.ndarray) -> np.ndarray:
    centred = rows - rows.mean(axis=-1, keepdims=True)
    return centred / np.maximum(centred.std(axis=-1, keepdims=True), 1e-300)
