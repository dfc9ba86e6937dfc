"""Quick signs that a target's errors hold more than a linear model can explain."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import chdtri

from rngc.scores import BIN_EDGES
from rngc.search.problem import Problem

HINT_RATE = 0.02  # of targets that are searched for curves by chance, which costs only time
# Of the errors' variance. The nonlinear model must explain 4% more to be taken, and bins see at
# least a quarter of a smooth curve.
LEAST_SHARE = 0.01
FACTORS = 4  # hints that are tried in products. Each costs a pass over all candidates.
LEAST_LEFT = 0.4  # of a hint. Shared volatility leaves a tenth or two, and a curve most of it.
WINDOW = 15  # steps: enough to measure a spread, and shorter than most spells of volatility


def hint(problem: Problem, errors: np.ndarray) -> np.ndarray:
    """A χ² score, for each candidate, of its effect on the errors' level or spread."""
    return binned_variance(problem, errors, np.abs(errors)).max(axis=0)


def is_hinted(problem: Problem, x: np.ndarray, errors: np.ndarray) -> bool:
    """Whether the errors show structure in any candidate, beyond chance and large enough to matter.

    Series that turn volatile together show in each other's spread, though no model of the level
    gains from that. So a hint must last when each error is measured against those around it.
    `x` has a row for each candidate.
    """
    level, spread = binned_variance(problem, errors, np.abs(errors))
    plain = np.maximum(level, spread)
    hinted = np.flatnonzero(plain > chdtri(len(BIN_EDGES), HINT_RATE / (2 * len(x))))
    if not len(hinted):
        return False
    usual = np.convolve(np.pad(np.abs(errors), WINDOW // 2, "reflect"), np.ones(WINDOW), "valid")
    relative = hint(problem, errors / np.maximum(usual, 1e-30))
    lasting = hinted[relative[hinted] > LEAST_LEFT * plain[hinted]]
    if not len(lasting):
        return False
    strongest = lasting[np.argsort(-plain[lasting])[:FACTORS]]
    return max(level.max(), _best_product(x, strongest, errors)) / len(errors) > LEAST_SHARE


def binned_variance(problem: Problem, *variables: np.ndarray) -> np.ndarray:
    """Variables × candidates: the sum of squares of a standardised variable that the bins of a
    candidate explain.

    Lagging a source is the same as moving the variable the other way. So the bins of each series
    serve all lags and all targets, and the sums within them are one matrix product.
    """
    length, max_lag = problem.targets.raw.shape[1], problem.max_lag
    rows = np.zeros((len(variables) + 1, length + max_lag), np.float32)
    for row, values in zip(rows, variables, strict=False):
        row[problem.steps] = (values - values.mean()) / max(values.std(), 1e-30)
    rows[-1, problem.steps] = 1  # The sums of this row count the steps.
    moved = sliding_window_view(rows, length, axis=1)[:, 1:].reshape(-1, length)
    below = problem.drivers.below_edges.reshape(-1, length) @ np.roll(moved, -problem.shift, 1).T
    below = below.reshape(-1, len(BIN_EDGES), len(moved))[problem.rows[::max_lag]]
    below[0] = problem.targets.below_edges[problem.target] @ moved.T
    everything = np.broadcast_to(moved.sum(axis=1), (len(below), 1, len(moved)))
    within = np.diff(below, axis=1, prepend=0.0, append=everything)
    within = within.reshape(len(below), -1, len(rows), max_lag)  # sources, bins, rows and lags
    sums, counts = within[:, :, :-1], within[:, :, -1:]
    explained = (sums**2 / np.maximum(counts, 1)).sum(axis=1)
    return explained.swapaxes(0, 1).reshape(len(variables), -1)


def _best_product(x: np.ndarray, factors: np.ndarray, errors: np.ndarray) -> float:
    """The largest χ² score of a product of one of the `factors` with any candidate."""
    products = (x @ (x[factors] * errors.astype(x.dtype)).T) ** 2
    return (products / (np.maximum(x**2 @ x[factors].T ** 2, 1e-30) * errors.var())).max()
