"""A smooth regression surface, judged by its errors on points that it has not seen."""

from functools import cache

import numpy as np

KNOTS = np.linspace(-2, 2, 5)[:, None, None]  # one for each standard deviation that holds data
BUMP_WIDTH = 0.7  # Neighbouring bumps overlap, so that their sum is smooth.
BUMP_HEIGHT = 0.3  # Under the ridge, a low bump is fitted only where the polynomial falls short.
RIDGE = 0.1  # a tenth of one point's weight: it only steadies terms that are nearly collinear
CONSTANT = 100.0  # so large that the ridge leaves the mean alone


def features(variables: np.ndarray) -> np.ndarray:
    """The rows themselves, their products in pairs, and local bumps of each."""
    first, second = _pairs(len(variables))
    bumps = np.exp(((variables - KNOTS) / BUMP_WIDTH) ** 2 / -2)
    return np.vstack([variables, variables[first] * variables[second], *(BUMP_HEIGHT * bumps)])


def unseen_errors(y: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """The leave-one-out errors of a ridge regression of `y` on the rows of `terms`."""
    terms = np.vstack([np.full(len(y), CONSTANT), terms])
    influence = np.linalg.inv(terms @ terms.T + RIDGE * np.eye(len(terms))) @ terms
    leverage = np.einsum("ij,ij->j", influence, terms)
    return (y - (influence @ y) @ terms) / (1 - leverage)


@cache
def _pairs(count: int) -> tuple[np.ndarray, ...]:
    return np.triu_indices(count)
