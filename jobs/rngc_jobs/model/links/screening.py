"""The quick look at sources that have no route to the target, which spares most of them a fit."""

import numpy as np

from rngc.jit import inlined, summing_kernel
from rngc_jobs.model.links.matrix import Matrices

# A source without a route needs a t of about 6 to pass. Those with less than this in the screening
# are not fitted at all, and of the others only the best few.
SCREENING_Z, MOST_SCREENED = 3.5, 6


def screen(
    errors: np.ndarray, hourly: Matrices, eligible: np.ndarray, max_lag: int, shift_hours: int
) -> list[tuple[int, int]]:
    """The eligible nodes and their lags that go best with what the routes leave unexplained.

    `errors` is the sum of that in each hour, and the sources are moved later by `shift_hours`.
    """
    z = np.zeros((max_lag, len(eligible)), np.float32)
    if not _score(errors, hourly.source_damped, hourly.source_spread, eligible, shift_hours, z):
        return []
    lag, node = np.nonzero(z > SCREENING_Z)
    best = np.argsort(-z[lag, node], kind="stable")[:MOST_SCREENED]
    return list(zip(node[best].tolist(), (lag[best] + 1).tolist(), strict=True))


@summing_kernel
def _score(
    errors: np.ndarray,
    late: np.ndarray,
    spread: np.ndarray,
    eligible: np.ndarray,
    shift_hours: int,
    z: np.ndarray,
) -> bool:
    """Fill `z` by lag and node, with 0 for the hopeless. Returns whether any is high enough."""
    (hours, nodes), squares, any_passes = late.shape, 0.0, False
    for hour in range(hours):
        error = np.float32(errors[hour])
        if error != 0:  # Most airlines have no arrival in most hours.
            squares += errors[hour] ** 2
            for lag in range(len(z)):
                earlier = np.uint64(_hour_before(hour, shift_hours + lag + 1, hours))
                for node in range(nodes):
                    z[lag, node] += error * late[earlier, node]
    for lag in range(len(z)):
        for node in range(nodes):
            total, z[lag, node] = z[lag, node], 0
            if eligible[node] and total > SCREENING_Z * spread[node] * np.sqrt(squares):
                # Sources and targets have rough hours together by chance, which that z cannot see.
                variance = 0.0
                for hour in range(hours):
                    earlier = np.uint64(_hour_before(hour, shift_hours + lag + 1, hours))
                    variance += (errors[hour] * late[earlier, node]) ** 2
                z[lag, node] = total / np.sqrt(variance)
                any_passes |= z[lag, node] > SCREENING_Z
    return any_passes


@inlined
def _hour_before(hour: int, back: int, hours: int) -> int:
    """The month's end comes before its start."""
    while hour < back:
        hour += hours
    return hour - back
