"""One small regression for each group of rows, such as the flights of each route into an airport.

The variables are rows of one array: first the conditions, then the candidate, then the target.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from rngc.jit import summing_kernel

LEAST_FREEDOM = 5  # With fewer degrees of freedom, a fit says nothing.
EXPLAINED = 1e-8  # A variable with less than this share of its sum of squares left adds nothing.
STEPS = 8  # towards a robust slope; each leaves about a fifth of the way
_SLOPE, _PLAIN_T, _CLUSTERED_T, _SKEW, _FREEDOM, _CLUSTERS, _CORRELATION = range(7)


class Fits(NamedTuple):
    """By group. A group whose candidate does not vary has a slope of 0 and a p-value of 1."""

    slope: np.ndarray
    p_value: np.ndarray  # one-sided, for a positive slope
    information: np.ndarray  # I(target; candidate | conditions) on the group's rows, in nats
    errors: np.ndarray  # by row
    news: np.ndarray  # by row: the part of the candidate that the conditions do not explain


def fit_groups(
    variables: np.ndarray, starts: np.ndarray, cell: np.ndarray, cluster: np.ndarray
) -> Fits:
    """Regress the target on the candidate and the conditions, on the rows between each two
    `starts`, with a constant for each run of rows that have the same `cell`.

    The p-value is the larger of two. One is the t-test's, corrected for skew, since two variables
    that are mostly 0 and sometimes large meet by chance more often than normal ones. The other
    lets the rows of a `cluster`, such as a day, depend on each other in any way. It is an
    approximation, which is somewhat too small where 30 clusters hold nearly all of the variance.
    """
    figures = np.zeros((7, len(starts) - 1))
    errors, news = np.zeros((2, variables.shape[1]), np.float32)
    _fit(variables, starts, cell, cluster, figures, errors, news)
    skew = np.maximum(figures[_SKEW], 1e-6)
    # Wilson and Hilferty's cube root makes a skewed statistic nearly symmetric.
    symmetric = 6 / skew * (np.cbrt(1 + skew * figures[_PLAIN_T] / 2) - 1) + skew / 6
    p_value = np.maximum(
        stdtr(np.maximum(figures[_FREEDOM], 1), -symmetric),
        stdtr(np.maximum(figures[_CLUSTERS] - 1, 1), -figures[_CLUSTERED_T]),
    )
    information = -0.5 * np.log1p(-np.minimum(figures[_CORRELATION] ** 2, 1 - 1e-9))
    p_value = np.where(figures[_FREEDOM] > 0, p_value, 1)
    return Fits(figures[_SLOPE], p_value, information, errors, news)


@summing_kernel
def _fit(
    variables: np.ndarray,
    starts: np.ndarray,
    cell: np.ndarray,
    cluster: np.ndarray,
    figures: np.ndarray,
    errors: np.ndarray,
    news: np.ndarray,
) -> None:
    count = len(variables)
    work, whole = np.empty(variables.shape), np.empty(count)
    sums = np.empty(cluster.max() + 1)
    for group in range(len(starts) - 1):
        first, rows = starts[group], starts[group + 1] - starts[group]
        cells, days = cell[first : first + rows], cluster[first : first + rows]
        freedom, start = rows - 1, 0
        whole[:] = 0
        for end in range(1, rows + 1):  # Take out the mean of each cell.
            if end == rows or cells[end] != cells[start]:
                for v in range(count):
                    values, centred = variables[v, first + start : first + end], work[v, start:end]
                    total = squares = 0.0
                    for i in range(len(values)):
                        total += values[i]
                        squares += values[i] * values[i]
                    for i in range(len(values)):
                        centred[i] = values[i] - total / len(values)
                    whole[v] += squares
                freedom, start = freedom - 1, end
        for v in range(count - 2):  # Take each condition out of the variables after it.
            condition = work[v, :rows]
            squares = _dot(condition, condition)
            if squares > EXPLAINED * whole[v]:
                freedom -= 1
                for later in range(v + 1, count):
                    other = work[later, :rows]
                    slope = _dot(condition, other) / squares
                    for i in range(rows):
                        other[i] -= slope * condition[i]

        x, y = work[count - 2, :rows], work[count - 1, :rows]
        xx, xy, yy = _dot(x, x), _dot(x, y), _dot(y, y)
        varies = xx > EXPLAINED * whole[count - 2] and yy > EXPLAINED * whole[count - 1]
        slope = xy / xx if varies else 0.0
        xxx = yyy = 0.0
        sums[:] = 0
        for i in range(rows):
            errors[first + i] = error = y[i] - slope * x[i]
            news[first + i] = x[i]
            sums[days[i]] += x[i] * error
            xxx += x[i] * x[i] * x[i]
            yyy += y[i] * y[i] * y[i]
        if varies and freedom >= LEAST_FREEDOM:
            least = EXPLAINED * xx * yy  # of a variance, so that a perfect fit stays finite
            figures[_SLOPE, group] = slope
            figures[_PLAIN_T, group] = xy / np.sqrt(max(xx * yy - xy * xy, least) / freedom)
            figures[_CLUSTERED_T, group] = xy / np.sqrt(
                max(_dot(sums, sums), least) * rows / freedom
            )
            figures[_SKEW, group] = xxx * yyy * np.sqrt(rows) / (xx * yy) ** 1.5
            figures[_FREEDOM, group] = freedom
            for total in sums:
                figures[_CLUSTERS, group] += total != 0
            figures[_CORRELATION, group] = xy / np.sqrt(xx * yy)


@summing_kernel
def robust_slopes(
    news: np.ndarray,
    cause: np.ndarray,
    outcome: np.ndarray,
    starts: np.ndarray,
    cluster: np.ndarray,
    limit: float,
) -> np.ndarray:
    """Two rows, by group: the slope of `outcome` on `cause` in their own units, and its standard
    error with clusters. Both are NaN where `cause` does not rise with `news`.

    The slope is the one that leaves errors which `news`, from a fit, cannot predict. So that fit's
    conditions hold here too, although it read other scales. Errors count up to `limit`, as Huber's.
    """
    out, sums = np.full((2, len(starts) - 1), np.nan), np.empty(cluster.max() + 1)
    most = np.float32(limit)
    for group in range(len(starts) - 1):
        rows = slice(starts[group], starts[group + 1])
        z, x, y, days = news[rows], cause[rows], outcome[rows], cluster[rows]
        rise = _dot(z, x)
        if rise <= 0:
            continue
        slope, level, inside = np.float32(1), np.float32(0), np.float32(0)
        for _ in range(STEPS):
            total = predicted = inside = np.float32(0)
            for i in range(len(z)):
                error = y[i] - level - slope * x[i]
                counted = min(max(error, -most), most)
                total += counted
                predicted += z[i] * counted
                inside += np.float32(counted == error)
            slope += np.float32(predicted / rise)
            level += total / np.float32(len(z))
        sums[:] = 0
        for i in range(len(z)):
            sums[days[i]] += z[i] * min(max(y[i] - level - slope * x[i], -most), most)
        out[0, group], out[1, group] = slope, np.sqrt(_dot(sums, sums)) / rise * len(z) / inside
    return out


@summing_kernel
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total
