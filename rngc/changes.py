"""Series that wander, as prices do, and whose changes from step to step are searched as well.

One lag of such a series says nothing of its last change, so a search of levels never finds it.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from rngc.estimators.gaussian import basis, residual
from rngc.patterns.removal import additive_scale
from rngc.scores import Scores, score
from rngc.search.problem import Problem

# A series is slow if its changes have less than this share of its variance. That is a memory of
# 0.95, or in a short series one that Dickey and Fuller's test cannot tell from 1.
LONG_SHARE, SHORT_SHARE, UNIT_ROOT_STEPS = 0.1, 0.5, 60
LEAST_KNOWN = 0.5  # of a series' values must follow another, as each change needs two
HORIZON = 10  # steps over which changes are summed
# The variance of those sums, over that of independent changes. Below lies a memory of 0.9 or less,
# and above lies a smooth course.
WALK_RATIOS = (0.7, 3)
ROWS = ("raw", "gaussian", "smooth", "fitted")

Clearing = Callable[[Scores, np.ndarray], Scores]  # takes the patterns out of the given series


def with_changes(given: Scores, series: np.ndarray, cleared: Clearing, max_lag: int) -> Scores:
    """The cleared scores, with a further row for the changes of each series that wanders."""
    levels = cleared(given, series)
    if not len(series):
        return levels
    if given.places is None:  # A drifting rhythm may be gone from the values themselves.
        given = replace(given, raw=levels.raw)
    values = np.array([additive_scale(row) for row in given.raw[series]])
    differences = _differences(values, given)
    changes = replace(score(differences.T, given.period), places=given.places)
    counts = np.sum(~changes.gaps, axis=1)
    usable = counts >= LEAST_KNOWN * np.sum(~given.gaps[series], axis=1)
    usable &= [
        not Problem(changes, changes, row, series[:0], max_lag).skip_reason
        for row in range(len(series))
    ]
    walks = _is_slow(values, given) & _sums_freely(changes)
    slow = _is_slow(np.where(levels.gaps, np.nan, levels.smooth)[series], given)
    if not len(tried := np.flatnonzero(usable & (walks | slow) & changes.informative)):
        return levels
    changes = cleared(changes, tried)
    walks &= usable & changes.informative & (changes.fitted <= levels.runs)
    count = len(given.raw)
    rows: dict[str, Any] = {
        name: np.concatenate([getattr(each, name) for each in (levels, changes)]) for name in ROWS
    }
    drifts = levels.drifts | {count + row: drift for row, drift in changes.drifts.items()}
    # A random walk has no pattern but its slope. Anything else that was fitted to it has read its
    # later steps, and would tell the future of each series that moves with it.
    for row in np.flatnonzero(walks & (levels.fitted[series] > 1)):
        plain = score(_less_slope(values[row])[:, None], given.period)
        for name in ROWS:
            rows[name][series[row]] = getattr(plain, name)[0]
        drifts.pop(series[row], None)
    return replace(
        levels,
        **rows,
        original=np.append(levels.original, count + changes.original),
        drifts=drifts,
        changes={
            series[row]: count + row
            for row in tried.tolist()
            if (walks | slow)[row] and changes.informative[row]
        },
    )


def _differences(levels: np.ndarray, scores: Scores) -> np.ndarray:
    return np.where(scores.steps_before == 0, np.nan, np.diff(levels, prepend=np.nan))


def _is_slow(levels: np.ndarray, scores: Scores) -> np.ndarray:
    changes = _differences(levels, scores)
    share = np.clip(UNIT_ROOT_STEPS * scores.runs / levels.shape[1], LONG_SHARE, SHORT_SHARE)
    counts = np.sum(~np.isnan(changes), axis=1)
    return np.nansum(changes**2, axis=1) < share * counts * np.nanvar(levels, axis=1)


def _sums_freely(changes: Scores) -> np.ndarray:
    """Lo and MacKinlay's variance ratio, on ranks."""
    sums = changes.gaussian.cumsum(axis=1)
    summed = (sums[:, HORIZON:] - sums[:, :-HORIZON]).var(axis=1)
    least, most = np.outer(WALK_RATIOS, HORIZON * changes.gaussian.var(axis=1))
    return (least < summed) & (summed < most)


def _less_slope(values: np.ndarray) -> np.ndarray:
    steps, rest = np.flatnonzero(~np.isnan(values)), values.copy()
    rest[steps] = residual(values[steps], basis(steps[None] / len(values)))
    return rest
