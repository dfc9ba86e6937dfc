"""Series on the common scales that the search works in."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtri

CLIP = 4  # standard deviations: past all that a Gaussian series of the usual length reaches


@dataclass(frozen=True)
class Scores:
    """Each array is series × steps. A gap is 0, the neutral value, in both scales."""

    raw: np.ndarray  # as given, with NaN for a gap
    gaussian: np.ndarray  # Gaussian scores of the ranks, within each phase of the period
    smooth: np.ndarray  # standardised without ranking, which would roughen a smooth dynamic
    original: np.ndarray  # for each series, the first one with the same scores
    period: int | None
    fitted: np.ndarray | None = None  # for each series, the size of the patterns taken out of it

    @cached_property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self.raw).any())

    @cached_property
    def informative(self) -> np.ndarray:
        """Which series may be sources: those that vary and repeat no earlier one."""
        return self.gaussian.any(axis=1) & (self.original == np.arange(len(self.original)))


def score(series: np.ndarray, period: int | None) -> Scores:
    """Scale the columns of `series`. Ranking within a phase takes out a shared rhythm."""
    raw = np.ascontiguousarray(series.T, float)
    gaussian = np.empty(raw.shape, np.float32)
    for phase in range(period or 1):
        gaussian[:, phase::period] = ndtri(ranks(raw[:, phase::period]))
    first: dict[bytes, int] = {}
    original = np.array([first.setdefault(row.tobytes(), i) for i, row in enumerate(gaussian)])
    return Scores(raw, gaussian, gaussian if period else _standardised(raw), original, period)


def ranks(values: np.ndarray) -> np.ndarray:
    """Each value's place in its row, between 0 and 1. Ties share theirs, and NaN gets ½."""
    # pandas is loaded anyway, while SciPy's `rankdata` takes half a second to import.
    places = pd.DataFrame(np.atleast_2d(values).T).rank().to_numpy().T.reshape(values.shape)
    known = ~np.isnan(values)
    return np.where(known, places / (known.sum(-1, keepdims=True) + 1), 0.5)


def _standardised(raw: np.ndarray) -> np.ndarray:
    """By quantiles, and clipped, so that no outlier sets the scale."""
    scaled = np.zeros(raw.shape, np.float32)
    for row, values in zip(scaled, raw, strict=True):
        known = ~np.isnan(values)
        if known.any():
            low, middle, high = np.quantile(values[known], [0.1, 0.5, 0.9])
            spread = (high - low) / (2 * ndtri(0.9)) or values[known].std() or 1
            row[known] = np.clip((values[known] - middle) / spread, -CLIP, CLIP)
    return scaled
