"""The levels and patterns that each run of a panel has to itself."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rngc.patterns.fit import less_levels, without_outliers
from rngc.patterns.removal import additive, without_patterns
from rngc.scores import Scores, score

SHORTEST_RUN = 48  # steps. In fewer, a pattern cannot be told from a series' own swings.
# How much more the runs' means must vary than their halves do. Short of this, taking the means out
# would tie a run's steps together more than leaving them in does.
OWN_LEVELS = 2


def without_run_patterns(
    scores: Scores,
    series: np.ndarray,
    calendar: Sequence[np.ndarray],
    max_lag: int,
    rng: np.random.Generator,
) -> Scores:
    """`without_patterns` for a panel: first those of each run, then those that the runs share."""
    if scores.places is None or not len(series):
        return without_patterns(scores, series, calendar, max_lag, rng)
    runs = np.cumsum(scores.places == 0) - 1
    cleared, fitted = np.full(scores.raw.shape, np.nan), np.zeros(len(scores.raw), int)
    rhythms: dict[int, np.ndarray] = {}
    spans = np.split(np.arange(len(runs)), np.flatnonzero(np.diff(runs)) + 1)
    for steps in spans if max(map(len, spans)) >= SHORTEST_RUN else ():
        run = score(scores.raw[:, steps].T, None)
        enough = np.sum(~run.gaps, axis=1) >= max(SHORTEST_RUN, 5 * max_lag)
        labels, searched = [each[steps] for each in calendar], enough & run.informative
        run = without_patterns(run, series[searched[series]], labels, max_lag, rng)
        cleared[:, steps] = np.where(run.gaps, np.nan, run.smooth)
        fitted += run.fitted
        for row, drift in run.drifts.items():
            rhythms.setdefault(row, np.zeros(len(runs)))[steps] = drift.rhythm

    values = np.where(fitted[:, None] > 0, cleared, scores.raw)
    known = {row: ~scores.gaps[row] for row in series}
    levelled = {row: additive(values[row, steps], rng) for row, steps in known.items()}
    if any(_has_own_levels(levelled[row], runs[steps]) for row, steps in known.items()):
        for row, steps in known.items():
            varies = np.diff(values[row, steps])[np.diff(runs[steps]) == 0].any()
            values[row, steps] = less_levels(levelled[row], runs[steps]) if varies else 0
            fitted[row] += len(spans)
    joined = replace(score(values.T, scores.period), places=scores.places)
    joined = without_patterns(joined, series, [*calendar, scores.places], max_lag, rng, rhythms)
    return replace(joined, original=scores.original, fitted=fitted + joined.fitted)


def _has_own_levels(values: np.ndarray, runs: np.ndarray) -> bool:
    values, counts = without_outliers(values), np.bincount(runs)
    early = np.arange(len(runs)) - (counts.cumsum() - counts)[runs] < counts[runs] / 2
    between = np.sum((values - values.mean() - less_levels(values, runs)) ** 2)
    halves = np.sum((less_levels(values, runs) - less_levels(values, 2 * runs + early)) ** 2)
    return between * len(counts) > OWN_LEVELS * halves * max(len(counts) - 1, 1)
