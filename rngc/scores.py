"""Series on the common scales that the search works in."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import ndtri

from rngc.patterns.drift import Drift

CLIP = 4  # standard deviations: past all that a Gaussian series of the usual length reaches
BIN_EDGES = (-1.6, -0.7, -1e-9, 1e-9, 0.7, 1.6)  # of Gaussian scores; the middle bin holds gaps


@dataclass(frozen=True)
class Scores:
    """Each array is series × steps. A gap is 0, the neutral value, in both scales."""

    raw: np.ndarray  # as given, with NaN for a gap
    gaussian: np.ndarray  # Gaussian scores of the ranks, within each phase of the period
    smooth: np.ndarray  # standardised without ranking, which would roughen a smooth dynamic
    original: np.ndarray  # for each series, the first one of which it is a duplicate, or itself
    period: int | None
    fitted: np.ndarray  # for each series, the size of the patterns taken out of it
    places: np.ndarray | None = None  # in a panel, how many steps of its run come before each step
    changes: dict[int, int] = field(default_factory=dict)  # the row for each series that wanders
    drifts: dict[int, Drift] = field(default_factory=dict)  # of the series that share a rhythm

    @cached_property
    def gaps(self) -> np.ndarray:
        return np.isnan(self.raw)

    @cached_property
    def steps_before(self) -> np.ndarray:
        """For each step, the largest lag that stays within its run."""
        return np.arange(self.raw.shape[1]) if self.places is None else self.places

    @property
    def runs(self) -> int:
        return int(np.sum(self.steps_before == 0))

    @cached_property
    def has_gaps(self) -> bool:
        return bool(self.gaps.any())

    @cached_property
    def informative(self) -> np.ndarray:
        """Which series may be sources: those that vary and repeat no earlier one."""
        return self.gaussian.any(axis=1) & (self.original == np.arange(len(self.original)))

    @cached_property
    def below_edges(self) -> np.ndarray:
        """Series × BIN_EDGES × steps: 1 where the Gaussian score lies below the edge, else 0."""
        edges = np.array(BIN_EDGES, np.float32)[:, None]
        return (self.gaussian[:, None] < edges).astype(np.float32)


def score(series: np.ndarray, period: int | None) -> Scores:
    """Scale the columns of `series`. Ranking within a phase takes out a shared rhythm."""
    raw = np.ascontiguousarray(series.T, float)
    count, length = raw.shape
    phases = min(period or 1, length)
    whole_periods = np.pad(raw, ((0, 0), (0, -length % phases)), constant_values=np.nan)
    by_phase = whole_periods.reshape(count, -1, phases).mT
    gaussian = ndtri(ranks(by_phase)).mT.reshape(count, -1)[:, :length].astype(np.float32, "C")
    # All series that only rise, as meters do, have the same ranks. Their values tell them apart.
    keys = np.where(_is_monotone(by_phase)[:, None], raw, gaussian)
    first: dict[bytes, int] = {}
    original = np.array([first.setdefault(key.tobytes(), i) for i, key in enumerate(keys)])
    smooth = gaussian if period else _standardised(raw)
    return Scores(raw, gaussian, smooth, original, period, np.zeros(count, int))


def lagged(
    series: np.ndarray, steps: np.ndarray, sources: np.ndarray, lags: np.ndarray
) -> np.ndarray:
    """A row for each of `sources`: that series, its lag before each of the ascending `steps`.
    The series are read as circles."""
    length = series.shape[1]
    twice = np.concatenate([series, series], axis=1, dtype=np.float32)
    windows = sliding_window_view(twice, length, axis=1)
    rows = windows[sources, -lags % length, steps[0] : steps[-1] + 1]
    return rows if rows.shape[1] == len(steps) else rows.take(steps - steps[0], axis=1)


def ranks(values: np.ndarray) -> np.ndarray:
    """Each value's place in its row, between 0 and 1. Ties share theirs, and NaN gets ½."""
    # pandas is loaded anyway, while SciPy's `rankdata` takes half a second to import.
    columns = pd.DataFrame(values.reshape(-1, values.shape[-1]).T)
    places = columns.rank().to_numpy().T.reshape(values.shape)
    known = ~np.isnan(values)
    return np.where(known, places / (known.sum(-1, keepdims=True) + 1), 0.5)


def _is_monotone(by_phase: np.ndarray) -> np.ndarray:
    """Which series never fall, or never rise, within a phase."""
    falls = (by_phase < np.fmax.accumulate(by_phase, axis=2)).any(axis=(1, 2))
    rises = (by_phase > np.fmin.accumulate(by_phase, axis=2)).any(axis=(1, 2))
    return np.logical_not(falls & rises)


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
