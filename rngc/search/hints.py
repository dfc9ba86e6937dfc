"""Quick signs that a target's errors hold more than a linear model can explain."""

import numpy as np
from scipy.special import chdtri

from rngc.search.kernels import BIN_EDGES, binned_variance

HINT_RATE = 0.02  # of targets that are searched for curves by chance, which costs only time
# Of the errors' variance. The nonlinear model must explain 4% more to be taken, and bins see at
# least a quarter of a smooth curve.
LEAST_SHARE = 0.01
LEAST_LEFT = 0.4  # of a hint. Shared volatility leaves a tenth or two, and a curve most of it.
WINDOW = 15  # steps: enough to measure a spread, and shorter than most spells of volatility


def hint(x: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """A χ² score, for each row of `x`, of its effect on the errors' level or spread."""
    parts = [part - part.mean() for part in (errors, np.abs(errors))]
    scaled = [(part / max(part.std(), 1e-30)).astype(np.float32) for part in parts]
    return np.maximum(*(binned_variance(x, part) for part in scaled))


def is_hinted(x: np.ndarray, errors: np.ndarray) -> bool:
    """Whether the errors show structure in any candidate, beyond chance and large enough to matter.

    Series that turn volatile together show in each other's spread, though no model of the level
    gains from that. So a hint must last when each error is measured against those around it.
    """
    limit = max(chdtri(len(BIN_EDGES), HINT_RATE / (2 * len(x))), LEAST_SHARE * len(errors))
    plain = hint(x, errors)
    if not (hinted := np.flatnonzero(plain > limit)).size:
        return False
    usual = np.convolve(np.pad(np.abs(errors), WINDOW // 2, "reflect"), np.ones(WINDOW), "valid")
    return (hint(x[hinted], errors / np.maximum(usual, 1e-30)) > LEAST_LEFT * plain[hinted]).any()
