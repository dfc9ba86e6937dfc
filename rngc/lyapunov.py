"""The largest Lyapunov exponent of one series, and of linear noise that resembles it."""

from math import inf, log, nan

import numpy as np

from rngc.jit import kernel

DIMENSION = 3
HORIZON = 4  # Steps for which neighbours are followed; later their distance saturates.
THEILER = 12  # Points this close in time are neighbours for that reason alone.
MIN_PAIRS = 50
SURROGATES = 10
_ROUNDS = 10


def largest_exponent(series: np.ndarray) -> float:
    """Rosenstein, Collins and De Luca (1993), in nats per step. NaN is a gap.

    It is the slope of the mean log distance between nearest neighbours as time passes, and NaN
    if the series is constant or has too few unbroken stretches.
    """
    span = DIMENSION + HORIZON
    starts = np.arange(len(series) - span + 1)
    stretches = np.asarray(series, float)[starts[:, None] + np.arange(span)]
    whole = np.flatnonzero(~np.isnan(stretches).any(axis=1))
    whole = whole[np.argsort(stretches[whole, 0], kind="stable")]
    divergence = np.zeros(HORIZON + 1)
    pairs = _follow_neighbours(stretches[whole], whole, divergence)
    if pairs < MIN_PAIRS:
        return nan
    # The first step only turns a pair towards the direction that stretches most.
    return float(np.polyfit(np.arange(HORIZON), divergence[1:] / pairs, 1)[0])


def surrogate_exponent(series: np.ndarray, rng: np.random.Generator) -> float:
    """The mean exponent of surrogates. Only an excess or a deficit hints at nonlinearity."""
    if np.isnan(largest_exponent(series)):
        return nan
    return float(np.mean([largest_exponent(s) for s in surrogates(series, SURROGATES, rng)]))


def surrogates(series: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Schreiber and Schmitz (1996): rows with the series' values, gaps and, nearly, spectrum."""
    known = np.flatnonzero(~np.isnan(series))
    bridged = np.interp(np.arange(len(series)), known, series[known])
    amplitudes, values = np.abs(np.fft.rfft(bridged)), np.sort(bridged)
    rows = rng.permuted(np.tile(bridged, (count, 1)), axis=1)
    for _ in range(_ROUNDS):
        spectrum = np.fft.rfft(rows)
        spectrum *= amplitudes / np.maximum(np.abs(spectrum), np.finfo(float).eps)
        shaped = np.fft.irfft(spectrum, len(series))
        np.put_along_axis(rows, np.argsort(shaped), values, axis=1)
    gapped = np.full_like(rows, nan)
    np.put_along_axis(gapped, known[np.argsort(shaped[:, known])], np.sort(series[known]), axis=1)
    return gapped


@kernel
def _follow_neighbours(stretches: np.ndarray, time: np.ndarray, divergence: np.ndarray) -> int:
    """Add up each pair's log distance at each step. Rows are sorted by their first value."""
    pairs = 0
    for i in range(len(time)):
        nearest, least = -1, inf
        for direction in range(-1, 2, 2):
            j = i + direction
            while 0 <= j < len(time) and (stretches[i, 0] - stretches[j, 0]) ** 2 < least:
                distance = _squared_distance(stretches, i, j, np.int64(0))
                if 0 < distance < least and abs(time[i] - time[j]) > THEILER:
                    nearest, least = j, distance
                j += direction
        apart = nearest >= 0
        for step in range(HORIZON + 1):  # Rounded values can meet again, and log 0 has no mean.
            apart = apart and _squared_distance(stretches, i, nearest, step) > 0
        if apart:
            pairs += 1
            for step in range(HORIZON + 1):
                divergence[step] += log(_squared_distance(stretches, i, nearest, step)) / 2
    return pairs


@kernel
def _squared_distance(stretches: np.ndarray, i: int, j: int, step: int) -> float:
    total = 0.0
    for k in range(step, step + DIMENSION):
        total += (stretches[i, k] - stretches[j, k]) ** 2
    return total
