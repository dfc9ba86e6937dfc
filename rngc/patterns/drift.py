"""The drift of a shared rhythm, as far as neither a pattern nor the filter in `size` takes it out.

The drift is a hidden driver, and any series' past tells a little of where it stands. The pooled
past of all series tells more than any one of them, so given that, none is taken for a source.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rngc.estimators.gaussian import basis, t_statistics
from rngc.patterns.choice import ORDER

CLEAR_T = 3  # The best term reaches this by chance in about one series of twenty.
LEAST_MOVED = 0.25  # of the series with a rhythm
SPANS = (1, 3, 9, 27)  # steps over which the past is averaged. A fainter drift needs a longer one.
STEADYING = 0.01  # of the rhythm's mean square. Where it crosses zero, it says nothing of its size.
FACTORS = 3  # a level, and two for a rhythm that peaks at another time in each series
ROUNDS = 8  # of the factor analysis. The weights need not be exact.
LEAST_NOISE = 0.005  # of a series' variance, so that no series makes up a factor alone


@dataclass(frozen=True)
class Drift:
    """What the table's past says about the rhythm that is left in one series."""

    rhythm: np.ndarray  # that was taken out of the series
    lately: np.ndarray  # rows: by how much all rhythms have lately been larger, or higher
    factors: np.ndarray  # rows: what the series have in common at each step

    def terms(self, steps: np.ndarray, max_lag: int) -> np.ndarray:
        """Rows that may predict the series at `steps`, from the table's values before them."""
        shapes = np.array([np.ones(len(steps)), self.rhythm[steps], self.rhythm[steps - 1]])
        swings = (shapes[:, None] * self.lately[:, steps - 1]).reshape(-1, len(steps))
        terms = np.vstack([swings, *(self.factors[:, steps - lag - 1] for lag in range(max_lag))])
        return terms / np.maximum(terms.std(axis=1, keepdims=True), 1e-30)


def drifts(rests: np.ndarray, rhythms: dict[int, np.ndarray]) -> dict[int, Drift]:
    """For each series with a rhythm, if they drift together. All are in the same units."""
    rhythms = {series: rhythm for series, rhythm in rhythms.items() if rests[series].any()}
    if len(rhythms) < 2:
        return {}
    shapes, rests = np.array(list(rhythms.values())), rests[list(rhythms)].astype(float)
    weights, noise = _factor_analysis(rests)
    trusted = shapes / noise[:, None]
    sums = pd.DataFrame(
        {
            "size": np.sum(trusted * rests, axis=0),
            "weight": np.sum(trusted * shapes, axis=0),
            "level": trusted.std(axis=1) @ rests,
        }
    )
    averages = []
    for span in SPANS:
        size, weight, level = sums.ewm(alpha=1 / span).mean().to_numpy().T
        averages += [size / (weight + STEADYING * weight.mean() + 1e-30), level]
    lately, factors = np.array(averages), weights @ rests
    found = {series: Drift(rhythm, lately, factors) for series, rhythm in rhythms.items()}
    # A drift moves many series. If the pool foretells only one, that one follows many sources.
    moved = sum(_foretold(*each) > CLEAR_T for each in zip(rests, found.values(), strict=True))
    return found if moved >= max(2, LEAST_MOVED * len(found)) else {}


def _foretold(rest: np.ndarray, drift: Drift) -> float:
    """Student's t for the term that adds most to the series' own past."""
    steps = np.arange(ORDER, len(rest))
    own = basis(np.array([rest[steps - lag - 1] for lag in range(ORDER)]))
    return np.abs(t_statistics(drift.terms(steps, 1), rest[steps], own)[0]).max()


def _factor_analysis(rests: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The series' weights in each factor, and the variance that each series has to itself."""
    covariance = np.cov(rests)
    variances = np.diag(covariance) + 1e-30
    # More factors than this could not be told from links between the series.
    count = min(FACTORS, (len(rests) - 1) // 2)
    noise, fitted = variances / 2, max(count, 1)
    for _ in range(ROUNDS):
        sizes, axes = np.linalg.eigh(covariance / np.sqrt(np.outer(noise, noise)))
        common = noise * (axes[:, -fitted:] ** 2 @ np.maximum(sizes[-fitted:] - 1, 0))
        noise = np.maximum(variances - common, LEAST_NOISE * variances)
    return axes.T[len(rests) - count :] / np.sqrt(noise), noise
