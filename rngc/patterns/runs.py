"""The levels and patterns that each run of a panel has to itself."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rngc.patterns.choice import extended
from rngc.patterns.fit import Fit, less_levels, without_outliers
from rngc.patterns.proposals import rhythm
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
    """`without_patterns` for a panel as well.

    What all runs share goes first, or it would be taken out of only those that show it clearly.
    Then go each run's own patterns, and last those that are too faint to show in one run.
    """
    if scores.places is None or not len(series):
        return without_patterns(scores, series, calendar, max_lag, rng)
    runs, labels = np.cumsum(scores.places == 0) - 1, [*calendar, scores.places]
    values, fitted, rhythms = _less_shared(scores, series, runs, labels, rng)

    cleared, own = np.full(values.shape, np.nan), np.zeros(len(values), int)
    spans = np.split(np.arange(len(runs)), np.flatnonzero(np.diff(runs)) + 1)
    for steps in spans if max(map(len, spans)) >= SHORTEST_RUN else ():
        run = score(values[:, steps].T, None)
        searched = run.informative & (np.sum(~run.gaps, axis=1) >= max(SHORTEST_RUN, 5 * max_lag))
        of_run = [each[steps] for each in calendar]
        run = without_patterns(run, series[searched[series]], of_run, max_lag, rng)
        cleared[:, steps], own = np.where(run.gaps, np.nan, run.smooth), own + run.fitted
        for row, drift in run.drifts.items():
            rhythms.setdefault(row, np.zeros(len(runs)))[steps] += drift.rhythm

    values = np.where(own[:, None] > 0, cleared, values)
    joined = replace(score(values.T, scores.period), places=scores.places)
    joined = without_patterns(joined, series, labels, max_lag, rng, rhythms)
    return replace(joined, original=scores.original, fitted=fitted + own + joined.fitted)


def _less_shared(
    scores: Scores,
    series: np.ndarray,
    runs: np.ndarray,
    labels: Sequence[np.ndarray],
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, dict[int, np.ndarray]]:
    """The values less the runs' levels and the rhythms of `labels`; the size of those patterns;
    and the rhythms themselves."""
    known = {row: np.flatnonzero(~scores.gaps[row]) for row in series}
    scaled = {row: additive(scores.raw[row, steps], rng) for row, steps in known.items()}
    differ = any(_has_own_levels(scaled[row], runs[steps]) for row, steps in known.items())
    levels = (rhythm(runs),) if differ else ()
    given = (rhythm(np.arange(len(runs)) % scores.period),) if scores.period else ()
    offered = [pattern for pattern in map(rhythm, labels) if pattern.size]
    values, fitted, rhythms = scores.raw.copy(), np.zeros(len(scores.raw), int), {}
    for row, steps in known.items():
        start = Fit(steps, len(runs), (*levels, *given))
        fit, rest = extended(start, scaled[row], offered, (), scan=False)
        if not np.diff(values[row, steps])[np.diff(runs[steps]) == 0].any():
            values[row, steps] = 0  # a trait of the run, such as a patient's age
        elif fit.patterns:
            values[row, steps], fitted[row] = rest, fit.size
            if len(fit.patterns) > len(levels) and rest.any():
                swing = Fit(steps, len(runs), levels).residual(scaled[row]) - rest
                rhythms[row] = np.bincount(steps, swing / rest.std(), len(runs))
    return values, fitted, rhythms


def _has_own_levels(values: np.ndarray, runs: np.ndarray) -> bool:
    values, counts = without_outliers(values), np.bincount(runs)
    early = np.arange(len(runs)) - (counts.cumsum() - counts)[runs] < counts[runs] / 2
    between = np.sum((values - values.mean() - less_levels(values, runs)) ** 2)
    halves = np.sum((less_levels(values, runs) - less_levels(values, 2 * runs + early)) ** 2)
    return between * len(counts) > OWN_LEVELS * halves * max(len(counts) - 1, 1)
