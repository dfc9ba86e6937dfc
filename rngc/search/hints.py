"""Quick signs that a target's errors hold more than a linear model can explain."""

import numpy as np
from scipy.special import chdtri

from rngc.search.kernels import BIN_EDGES, binned_variance

HINT_RATE = 0.02  # of targets that are searched for curves by chance, which costs only time
# Of the errors' variance. The nonlinear model must explain 4% more to be taken, and bins see at
# least a quarter of a smooth curve.
LEAST_SHARE = 0.01
FACTORS = 4  # hints that are tried in products. Each costs a pass over all candidates.
LEAST_LEFT = 0.4  # of a hint. Shared volatility leaves a tenth or two, and a curve most of it.
WINDOW = 15  # steps: enough to measure a spread, and shorter than most spells of volatility


def hint(x: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """A χ² score, for each row of `x`, of its effect on the errors' level or spread."""
    return np.maximum(_binned(x, errors), _binned(x, np.abs(errors)))


def is_hinted(x: np.ndarray, errors: np.ndarray) -> bool:
    """Whether the errors show structure in any candidate, beyond chance and large enough to matter.

    Series that turn volatile together show in each other's spread, though no model of the level
    gains from that. So a hint must last when each error is measured against those around it.
    """
    plain = hint(x, errors)
    hinted = np.flatnonzero(plain > chdtri(len(BIN_EDGES), HINT_RATE / (2 * len(x))))
    if not len(hinted):
        return False
    usual = np.convolve(np.pad(np.abs(errors), WINDOW // 2, "reflect"), np.ones(WINDOW), "valid")
    lasting = hint(x[hinted], errors / np.maximum(usual, 1e-30)) > LEAST_LEFT * plain[hinted]
    strongest = hinted[lasting][np.argsort(-plain[hinted[lasting]])[:FACTORS]]
    return lasting.any() and _largest_share(x, strongest, errors) > LEAST_SHARE


def _largest_share(x: np.ndarray, factors: np.ndarray, errors: np.ndarray) -> float:
    """Of the errors' variance, that a curve in one candidate or a product of two explains."""
    products = (x @ (x[factors] * errors.astype(x.dtype)).T) ** 2
    products /= np.maximum(x**2 @ x[factors].T ** 2, 1e-30) * errors.var()
    return max(products.max(), _binned(x, errors).max()) / len(errors)


def _binned(x: np.ndarray, values: np.ndarray) -> np.ndarray:
    scaled = (values - values.mean()) / max(values.std(), 1e-30)
    return binned_variance(x, scaled.astype(np.float32))
