"""Patterns that the series' own dynamics make, and that must therefore stay.

Coupled oscillators fall into rhythms, and change from one regime to another. Their past then
predicts them far better as they are than with the patterns taken out. A pattern from outside
cannot do that: at best, another series tells where the pattern stands.

A source that swings slowly also gives its target what looks like a trend. That stays if the source
has no pattern from outside, and predicts the target at least as well as the trend does.
"""

import numpy as np

from rngc.estimators import surface
from rngc.estimators.gaussian import basis, partial_correlations
from rngc.patterns.fit import Fit
from rngc.scores import Scores, lagged

FAR_BETTER = 0.5  # of the error. A pattern from outside gives about 1, and a chaotic map below 0.1.
MOST_TERMS = 6  # lags in one prediction: two of its own, and two of each of two sources
SHORTLIST = 100  # lags that go most with the series. It bounds the time in a wide table.
LEAST_GAIN = 0.02  # of the error. A term that gains less ends the prediction.
# Of a series' spread. What its patterns leave below this is too small for the surface's ridge to
# fit, and would seem unpredictable. As a source, it is therefore given a spread of 1.
FAINT = 0.02


def self_made(scores: Scores, fits: dict[int, Fit], max_lag: int) -> set[int]:
    """The series that are better predicted as they are, and those that predict them."""
    smooth, series = scores.smooth, np.array(list(fits))
    cleared = smooth.copy()
    for row, fit in fits.items():
        if fit.patterns:
            cleared[row, fit.steps] = fit.residual(smooth[row, fit.steps])
    sources = np.repeat(series, max_lag)
    spread = cleared.std(axis=1, keepdims=True)
    visible = cleared / np.where((spread > 0) & (spread < FAINT), spread, 1)
    past, cleared_past = (_past(values, sources, max_lag) for values in (smooth, visible))
    patterned = {row for row, fit in fits.items() if fit.patterns}
    kept: set[int] = set()
    as_good: dict[int, set[int]] = {}  # the sources that predict a series as well as its patterns
    for row, fit in fits.items():
        steps = fit.steps[scores.steps_before[fit.steps] >= max_lag]
        error, members = _prediction(past, smooth[row, steps], steps)
        error *= 1 - fit.size / len(steps)  # The patterns' own error is that much too small.
        used, y = {row, *sources[members].tolist()}, cleared[row, steps]
        if used & patterned and error < y.std():  # This spares most series a second prediction.
            rival, _ = _prediction(cleared_past, y, steps)
            if error < FAR_BETTER * rival:
                kept |= used
            elif error < rival and used != {row}:
                as_good[row] = used - {row}
    while more := {row for row, used in as_good.items() if used & patterned <= kept} - kept:
        kept |= more
    return kept


def _past(values: np.ndarray, sources: np.ndarray, max_lag: int) -> np.ndarray:
    """Each source at each lag, and then the squares of these."""
    lags = np.arange(len(sources)) % max_lag + 1
    past = lagged(values, np.arange(values.shape[1]), sources, lags)
    return np.vstack([past, past**2])


def _prediction(past: np.ndarray, y: np.ndarray, steps: np.ndarray) -> tuple[float, np.ndarray]:
    """A quick surface, grown greedily: its error at unseen steps, and the lags that it reads."""
    y, count = y.astype(float), len(past) // 2
    lags = np.arange(count)
    if count > SHORTLIST:
        centred = np.zeros(past.shape[1], past.dtype)
        centred[steps] = y - y.mean()
        strength = np.abs(past @ centred).reshape(2, count).max(axis=0)
        lags = np.argpartition(-strength, SHORTLIST)[:SHORTLIST]
    past = past[np.append(lags, lags + count)].take(steps, axis=1)
    members: list[int] = []
    error, terms = y.std(), past[:0]
    while len(members) < MOST_TERMS:
        strength = np.abs(partial_correlations(past, y, basis(terms)))
        member = int(strength.argmax()) % len(lags)
        terms = surface.features(past[[*members, member]])
        if (smaller := surface.unseen_errors(y, terms).std()) > (1 - LEAST_GAIN) * error:
            break
        error, members = smaller, [*members, member]
    return error, lags[members]
