"""Values that were never measured, but filled in on a straight line between two that were.

Such a value holds part of the next measurement, so its series would seem to lead its own sources.
"""

import numpy as np

FINEST = 1e-3  # of the usual change in a step. It covers rounding to some digits, and to float32.
STRAIGHT, NEARLY_STRAIGHT = 1.5, 4.5  # units of rounding. Rounding bends a line by at most one.
# In measured values, nearly straight steps are twice as common as straight ones. Lines are taken
# as filled in if their steps are this many times as common, and this many more.
TIMES, MORE = 2, 10


def interpolated(values: np.ndarray) -> np.ndarray:
    """Which of one series' values lie inside straight lines that chance cannot explain.

    >>> measured = np.random.default_rng(0).normal(size=30)
    >>> interpolated(np.interp(np.arange(88), np.arange(0, 88, 3), measured))[:7].astype(int)
    array([0, 1, 1, 0, 1, 1, 0])
    """
    distinct, changes = np.unique(values[~np.isnan(values)]), np.abs(np.diff(values))
    if len(distinct) < 3 or np.isnan(changes).all():
        return np.zeros(len(values), bool)
    rounding = max(np.quantile(np.diff(distinct), 0.1), FINEST * np.nanmean(changes))
    bends = np.pad(np.abs(np.diff(values, 2)) / rounding, 1, constant_values=np.inf)
    before, after = _ends(bends < STRAIGHT)
    inside, rise = after - before - 1, values[after] - values[before]
    slope = rise / np.maximum(after - before, 1)
    # A level stretch is as often a true value, such as no rain. A whole series is a counter.
    lines = (inside > 0) & (np.abs(rise) > STRAIGHT * rounding) & (inside < len(values) - 2)
    # Smooth and coarsely rounded values bend as little, but stray from the line or rise slowly.
    astray = np.abs(values - values[before] - slope * (np.arange(len(values)) - before)) > (
        STRAIGHT * rounding
    )
    clear = lines & ~np.isin(before, before[astray]) & (np.abs(slope) > STRAIGHT * rounding)
    first, last = _ends((bends < NEARLY_STRAIGHT) & (np.append(changes, 0) > STRAIGHT * rounding))
    rivals = np.where(clear, 0, last - first - 1)
    # Short lines come about by chance where long ones do not.
    for shortest in 2 ** np.arange(int(inside[clear].max(initial=0)).bit_length()):
        if np.sum(clear & (inside >= shortest)) > TIMES * np.sum(rivals >= shortest) + MORE:
            return lines & (inside >= shortest)
    return np.zeros(len(values), bool)


def _ends(marked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each step, the nearest unmarked step at or before it, and the same after it."""
    steps = np.arange(len(marked))
    before = np.maximum.accumulate(np.where(marked, 0, steps))
    return before, np.minimum.accumulate(np.where(marked, steps[-1], steps)[::-1])[::-1]
