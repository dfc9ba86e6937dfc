"""Taking each series' trend, level shifts and rhythms out of its scores."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from rngc.patterns.choice import extended
from rngc.patterns.drift import drifts
from rngc.patterns.dynamics import self_made
from rngc.patterns.fit import Fit, Pattern
from rngc.patterns.proposals import rhythm
from rngc.scores import Scores, ranks, score
from rngc.seeding import generator

COMPONENTS = 2  # A rhythm that peaks at another time in each series takes two.
BLUR = 0.5  # of a component's spread: about the noise of one series under a clear rhythm
COMMON_VALUE = 0.1  # of the steps. Less a pattern, a value that is more common would tell the time.
CLEARLY_LESS = 0.9  # A nearer call keeps the values as they are, and their links linear.


def without_patterns(
    scores: Scores,
    series: np.ndarray,
    calendar: Sequence[np.ndarray],
    max_lag: int,
    rng: np.random.Generator,
    earlier: Mapping[int, np.ndarray] | None = None,
) -> Scores:
    """The scores, with those of `series` that hold a pattern replaced by scores of the rest.

    `calendar` has labels of the steps that may set a rhythm, such as their day of the month.
    `earlier` has the rhythms that were taken out of some series before.
    """
    if not len(series):
        return scores
    length = scores.raw.shape[1]
    given = (rhythm(np.arange(length) % scores.period),) if scores.period else ()
    rhythms = [pattern for pattern in map(rhythm, calendar) if pattern.size]
    gaussian, smooth = scores.gaussian.copy(), scores.smooth.copy()
    whole = Fit(np.arange(length), length, given)
    steps = {row: np.flatnonzero(~scores.gaps[row]) for row in series}
    # Series without gaps share one fit, and with it the work on the trends that are tried.
    fits = {
        row: whole if len(known) == length else Fit(known, length, given)
        for row, known in steps.items()
    }

    levels = np.array([additive_scale(values) for values in scores.raw[series]])
    shared = _shared(score(levels.T, scores.period).smooth, whole, rhythms)
    taken = dict(earlier or {})
    for row, fit in fits.items():
        values = additive(scores.raw[row, fit.steps], rng)
        fits[row], rest = extended(fit, values, rhythms, shared)
        if fits[row] is not fit:
            scored = score(_on_axis(fit, rest), scores.period)
            gaussian[row], smooth[row] = scored.gaussian[0], scored.smooth[0]
        if rest.any() and any(pattern.is_rhythm for pattern in fits[row].patterns):
            swing = _on_axis(fit, fits[row].rhythm(values) / rest.std())
            taken[row] = taken.get(row, 0) + np.nan_to_num(swing[:, 0])

    # Ranks bring a pattern in the spread of skewed values back as one in their level.
    shared = _shared(gaussian[series], whole, rhythms)
    fitted = np.zeros(len(gaussian), int)
    for row, fit in fits.items():
        if shared or fit.patterns != given:
            fit, rest = extended(fit, gaussian[row, fit.steps].astype(float), rhythms, shared)
            fits[row] = fit
        if fit.patterns != given:
            gaussian[row, fit.steps], fitted[row] = rest, fit.size
            smooth[row, fit.steps] = fit.residual(smooth[row, fit.steps])
    if fitted.any() and not scores.period:
        kept = list(self_made(scores, fits, max_lag))
        gaussian[kept], smooth[kept], fitted[kept] = scores.gaussian[kept], scores.smooth[kept], 0
        taken = {row: taken[row] for row in taken if row not in kept}
    return replace(
        scores, gaussian=gaussian, smooth=smooth, fitted=fitted, drifts=drifts(gaussian, taken)
    )


def _on_axis(fit: Fit, values: np.ndarray) -> np.ndarray:
    column = np.full((fit.length, 1), np.nan)
    column[fit.steps, 0] = values
    return column


def _shared(scores: np.ndarray, fit: Fit, calendar: Sequence[Pattern]) -> list[Pattern]:
    """The patterns of the leading principal components, which pool what is faint in each series."""
    given = len(fit.patterns)
    components = np.linalg.svd(scores, full_matrices=False)[2][:COMPONENTS].astype(float)
    # A strong rhythm is so clear in a component that its own past predicts it, unless blurred.
    blur = generator(0, "blur").normal(0, BLUR * components[0].std(), fit.length)
    blurred, _ = extended(fit, components[0] + blur, calendar, ())
    if any(pattern.is_rhythm for pattern in blurred.patterns[given:]):
        fit = blurred
    for component in components:
        fit, _ = extended(fit, component, calendar, ())
    return list(fit.patterns[given:])


def additive(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The values on a scale on which a pattern can be subtracted."""
    _, levels, counts = np.unique(values, return_inverse=True, return_counts=True)
    if counts.max() > COMMON_VALUE * len(values):  # Gaussian scores, with ties in random order
        return ndtri(ranks(levels + rng.random(len(values))))
    return additive_scale(values)


def additive_scale(values: np.ndarray) -> np.ndarray:
    """The values, or their logarithms. They may have gaps."""
    known = values[~np.isnan(values)]
    if known.min() > 0:  # Box and Cox's likelihood tells whether changes grow with the level.
        logs = np.log(known)
        if np.diff(logs).std() * np.exp(logs.mean()) < CLEARLY_LESS * np.diff(known).std():
            return np.log(values)
    return values
