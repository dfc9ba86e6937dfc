"""Series that wander, as prices do, and whose changes from step to step are searched as well.

One lag of such a series says nothing of its last change, so a search of levels never finds it.
"""

from dataclasses import replace

import numpy as np

from rngc.patterns.removal import additive_scale
from rngc.scores import Scores, score

# A series wanders if its changes have less than this share of its variance. That is a memory of
# 0.95, or in a short series one that Dickey and Fuller's test cannot tell from 1.
LONG_SHARE, SHORT_SHARE = 0.1, 0.5
STEPS_PER_RUN, STEPS_PER_CURVE = 60, 20  # What is fitted to a random walk makes it seem to return.
LEAST_KNOWN = 0.5  # of a series' values must follow another, as each change needs two


def wandering(cleared: Scores, series: np.ndarray) -> np.ndarray:
    """Those of `series` that return to no usual level, once their patterns are out."""
    levels = np.where(cleared.gaps, np.nan, cleared.smooth)[series]
    changes, runs = _differences(levels, cleared), np.sum(cleared.steps_before == 0)
    allowed = STEPS_PER_RUN * runs + STEPS_PER_CURVE * cleared.fitted[series]
    share = np.clip(allowed / levels.shape[1], LONG_SHARE, SHORT_SHARE)
    counts, known = (np.sum(~np.isnan(each), axis=1) for each in (changes, levels))
    slow = np.nansum(changes**2, axis=1) < share * counts * np.nanvar(levels, axis=1)
    return series[slow & (counts >= LEAST_KNOWN * known)]


def changes_of(scores: Scores, series: np.ndarray) -> Scores:
    """A row for each of `series`: its changes, which are relative if they grow with its level."""
    levels = np.array([additive_scale(values) for values in scores.raw[series]])
    return replace(score(_differences(levels, scores).T, scores.period), places=scores.places)


def with_changes(levels: Scores, changes: Scores, rows: dict[int, int]) -> Scores:
    """Both in one table. `rows` has the row of `changes` for each series that is to use one."""
    count = len(levels.raw)
    stacked = {
        name: np.concatenate([getattr(levels, name), getattr(changes, name)])
        for name in ("raw", "gaussian", "smooth", "fitted")
    }
    return replace(
        levels,
        **stacked,
        original=np.append(levels.original, count + changes.original),
        drifts=levels.drifts | {count + row: drift for row, drift in changes.drifts.items()},
        changes={series: count + row for series, row in rows.items()},
    )


def _differences(levels: np.ndarray, scores: Scores) -> np.ndarray:
    return np.where(scores.steps_before == 0, np.nan, np.diff(levels, prepend=np.nan))
