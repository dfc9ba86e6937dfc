"""The loops that build and screen candidates."""

import numpy as np
from numba import uintp

from rngc.jit import kernel, summing_kernel

BIN_EDGES = (-1.6, -0.7, -1e-9, 1e-9, 0.7, 1.6)  # of Gaussian scores; the middle bin holds gaps


@kernel
def lagged(
    series: np.ndarray, steps: np.ndarray, sources: np.ndarray, lags: np.ndarray, out: np.ndarray
) -> None:
    """out[c] = the series `sources[c]`, `lags[c]` before each of `steps`, read as a circle."""
    length = series.shape[1]
    twice = np.empty(2 * length, series.dtype)
    for c in range(len(sources)):
        if c == 0 or sources[c] != sources[c - 1]:
            source = series[sources[c]]
            for i in range(length):
                twice[i] = twice[uintp(length + i)] = source[i]
        row, back = out[c], length - lags[c] % length
        for i in range(len(steps)):
            row[i] = twice[uintp(steps[i] + back)]


@summing_kernel
def binned_variance(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For each row of `x`, the sum of squares of a centred `y` that bins of it explain."""
    explained = np.zeros(len(x))
    for c in range(len(x)):
        row, before_sum, before_count = x[c], np.float32(0), np.float32(0)
        for edge in BIN_EDGES:
            limit, total, count = np.float32(edge), np.float32(0), np.float32(0)
            for i in range(len(y)):
                below = np.float32(row[i] < limit)
                total += below * y[i]
                count += below
            explained[c] += (total - before_sum) ** 2 / max(float(count - before_count), 1)
            before_sum, before_count = total, count
        explained[c] += before_sum**2 / max(len(y) - float(before_count), 1)
    return explained
