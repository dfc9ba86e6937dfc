"""Taking each series' trend, level shifts and rhythms out of its scores."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from rngc.patterns.choice import EXACT, extended, joined
from rngc.patterns.drift import drifts
from rngc.patterns.dynamics import self_made
from rngc.patterns.fit import Fit, Pattern, without_outliers
from rngc.patterns.proposals import rhythm
from rngc.patterns.size import drifts_in_size, steadied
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
    steady: bool = False,
) -> Scores:
    """The scores, with those of `series` that hold a pattern replaced by scores of the rest.

    `calendar` has labels of the steps that may set a rhythm, such as their day of the month.
    `earlier` has the rhythms that were taken out of some series before. The scores are `steady`
    if the drift of their rhythm has been taken out already.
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
    may_drift = not steady and scores.places is None
    if may_drift and (less := _less_drift(scores, fits, shared, max_lag)):
        cleared = without_patterns(less, series, calendar, max_lag, rng, steady=True)
        return replace(cleared, fitted=less.fitted + cleared.fitted)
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


def _less_drift(
    scores: Scores, fits: dict[int, Fit], shared: Sequence[Pattern], max_lag: int
) -> Scores | None:
    """Scores of the values less their rhythm, if its size drifts in a way no pattern follows."""
    if not (scores.period or any(pattern.is_rhythm for pattern in shared)):
        return None
    fits, parts = dict(fits), {}
    for row, fit in fits.items():
        values = additive_scale(scores.raw[row, fit.steps])
        # A series with a given period has a rhythm, and so a part in all that is shared.
        fits[row] = fit = joined(replace(fit, joint=bool(scores.period)), values, shared)
        if any(pattern.is_rhythm for pattern in fit.patterns) and not _has_common_value(values):
            rest = fit.robust_residual(values)
            clipped, wild = without_outliers(rest), _is_wild(values)
            usual = values[~wild]
            if clipped.std() > EXACT * usual.std():
                kept = np.where(wild, np.nan, values - usual.mean())
                rows = kept, clipped, fit.rhythm(values - rest + clipped)
                parts[row] = [_on_axis(fit, each / usual.std())[:, 0] for each in rows]
    if len(parts) < 2:
        return None
    values, rests, rhythms = np.swapaxes(list(parts.values()), 0, 1)
    if not drifts_in_size(rests, rhythms := np.nan_to_num(rhythms)):
        return None
    if not scores.period and self_made(scores, fits, max_lag) & parts.keys():
        return None
    if not (steady := steadied(values, rhythms)):
        return None
    raw, fitted = scores.raw.copy(), scores.fitted.copy()
    raw[list(parts)], fitted[list(parts)] = steady
    return replace(score(raw.T, scores.period), original=scores.original, fitted=fitted)


def _is_wild(values: np.ndarray) -> np.ndarray:
    """Which values lie far beyond even the peaks of a rhythm. They would throw the filter off."""
    low, high = np.quantile(values, [0.01, 0.99])
    return (values < 2 * low - high) | (values > 2 * high - low)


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
    if _has_common_value(values):  # Gaussian scores, with ties in random order
        levels = np.unique(values, return_inverse=True)[1]
        return ndtri(ranks(levels + rng.random(len(values))))
    return additive_scale(values)


def _has_common_value(values: np.ndarray) -> bool:
    return np.unique(values, return_counts=True)[1].max() > COMMON_VALUE * len(values)


def additive_scale(values: np.ndarray) -> np.ndarray:
    """The values, or their logarithms. They may have gaps."""
    known = values[~np.isnan(values)]
    if known.min() > 0:  # Box and Cox's likelihood tells whether changes grow with the level.
        logs = np.log(known)
        if np.diff(logs).std() * np.exp(logs.mean()) < CLEARLY_LESS * np.diff(known).std():
            return np.log(values)
    return values
