"""Time series whose true links are known. A link is (source column, target column)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

BURN_IN = 500


@dataclass(frozen=True)
class Known:
    series: np.ndarray
    links: frozenset[tuple[int, int]]


def henon(maps: int, n: int, rng: np.random.Generator, coupling: float = 0.9) -> Known:
    """Equation 10: a chain of Hénon maps, in which both neighbours drive each inner one."""
    x = np.zeros((n + BURN_IN, maps))
    x[:2] = rng.uniform(0, 0.5, (2, maps))
    for t in range(2, len(x)):
        drive = x[t - 1].copy()
        drive[1:-1] = coupling / 2 * (drive[:-2] + drive[2:]) + (1 - coupling) * drive[1:-1]
        x[t] = 1.4 - drive**2 + 0.3 * x[t - 2]
        if np.abs(x[t]).max() > 10:  # This start lay outside the attractor's basin.
            return henon(maps, n, rng, coupling)
    links = {(i + side, i) for i in range(1, maps - 1) for side in (-1, 1)}
    return Known(x[BURN_IN:], frozenset(links))


def linear(columns: int, n: int, rng: np.random.Generator) -> Known:
    """A sparse vector autoregression with unit noise, and couplings of either sign."""
    return _autoregression(columns, n, rng, squares=False)


def squares(columns: int, n: int, rng: np.random.Generator) -> Known:
    """The same with each source squared, so that it is uncorrelated with its target."""
    return _autoregression(columns, n, rng, squares=True)


def _autoregression(columns: int, n: int, rng: np.random.Generator, squares: bool) -> Known:
    """As many links as columns, at lags 1 to 3, running from earlier columns to later ones."""
    pairs = np.transpose(np.triu_indices(columns, 1))
    pairs = pairs[np.sort(rng.choice(len(pairs), columns, replace=False))]
    x = rng.normal(size=(n + BURN_IN, columns))
    for target in range(columns):
        for source in pairs[pairs[:, 1] == target, 0]:
            drive = np.roll(x[:, source] / x[:, source].std(), rng.integers(1, 4))
            drive = drive**2 - 1 if squares else drive
            x[:, target] += rng.choice([-1, 1]) * rng.uniform(0.3, 0.6) * drive
        x[:, target] = _remembered(x[:, target], 0.4)
    return Known(x[BURN_IN:], frozenset(map(tuple, pairs.tolist())))


def independent(
    columns: int,
    n: int,
    rng: np.random.Generator,
    memory: float = 0.0,
    heavy_tails: bool = False,
    period: int | None = None,
) -> Known:
    """Unlinked series. With a `period` they share a rhythm in both level and spread."""
    shape = (n + BURN_IN, columns)
    x = _remembered(rng.standard_t(2, shape) if heavy_tails else rng.normal(size=shape), memory)
    if period:
        phase = np.sin(2 * np.pi * np.arange(len(x)) / period)[:, None]
        x = x * (1 + 0.5 * phase) + 3 * phase
    return Known(x[BURN_IN:], frozenset())


def returns(columns: int, n: int, rng: np.random.Generator) -> Known:
    """A linear autoregression on top of one market factor, whose volatility clusters (GARCH)."""
    known, factor, variance = linear(columns, n, rng), rng.normal(size=n), 1.0
    for t in range(n):
        factor[t] *= np.sqrt(variance)
        variance = 0.02 + 0.1 * factor[t] ** 2 + 0.88 * variance
    return Known(known.series + np.outer(factor, rng.uniform(1, 3, columns)), known.links)


def with_pattern(known: Known, kind: str, rng: np.random.Generator) -> Known:
    """The same series on top of one pattern of PATTERNS, whose spread is between a fifth of
    theirs and twenty times it."""
    n, columns = known.series.shape
    pattern = PATTERNS[kind](np.arange(n), rng)
    strength = np.exp(rng.uniform(np.log(0.2), np.log(20))) * rng.uniform(0.5, 1.5, columns)
    added = np.outer(pattern / pattern.std(), strength * known.series.std(axis=0))
    return Known(known.series + added, known.links)


def _curve(t: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return np.polynomial.Chebyshev(rng.normal(size=5), [0, len(t)])(t) + np.exp(4 * t / len(t)) / 10


def _level_shifts(t: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    places = rng.integers(len(t) // 20, len(t) - len(t) // 20, rng.integers(1, 5))
    return rng.normal(size=len(places)) @ (t >= places[:, None])


def _rhythm(t: np.ndarray, rng: np.random.Generator, period: float) -> np.ndarray:
    """A peak of any width in each period."""
    return np.exp(rng.uniform(0.1, 5) * (np.cos(2 * np.pi * (t / period + rng.random())) - 1))


PATTERNS: dict[str, Callable[[np.ndarray, np.random.Generator], np.ndarray]] = {
    "a straight trend": lambda t, rng: t,
    "a curved trend": _curve,
    "one to four level shifts": _level_shifts,
    "a daily rhythm, by the hour": lambda t, rng: _rhythm(t, rng, 24),
    "the same, weaker at weekends": lambda t, rng: _rhythm(t, rng, 24) * (1 + (t % 168 < 120)),
    "a weekly rhythm, by the day": lambda t, rng: rng.normal(size=7)[t % 7],
    "a yearly rhythm, by the week": lambda t, rng: _rhythm(t, rng, 365.25 / 7),
    "seasons that grow with a trend": lambda t, rng: (1 + _rhythm(t, rng, 12)) * (len(t) + 3 * t),
    "a curve, shifts and a rhythm": lambda t, rng: (
        _curve(t, rng) + _level_shifts(t, rng) + 3 * _rhythm(t, rng, 24)
    ),
}


def with_drifting_rhythm(known: Known, rng: np.random.Generator, own_peaks: bool = False) -> Known:
    """The same series under one daily rhythm, whose size wanders by two fifths with a memory of a
    week. With `own_peaks`, it peaks at another hour in each series."""
    n, columns = known.series.shape
    size = _remembered(rng.normal(size=n + BURN_IN), 1 - 1 / 168)[BURN_IN:]
    size = 1 + 0.4 * (size - size.mean()) / size.std()
    rhythm = _rhythm(np.arange(n)[:, None] + own_peaks * rng.uniform(0, 24, columns), rng, 24)
    strength = np.exp(rng.uniform(np.log(0.2), np.log(20))) * rng.uniform(0.5, 1.5, columns)
    added = size[:, None] * rhythm / rhythm.std() * strength * known.series.std(axis=0)
    return Known(known.series + added, known.links)


def as_prices(known: Known, rng: np.random.Generator) -> Known:
    """Prices, to the cent, whose returns are the series, at one to two percent a step."""
    returns = known.series / known.series.std(axis=0) * rng.uniform(0.01, 0.02)
    return Known(np.round(100 * np.exp(returns.cumsum(axis=0)), 2), known.links)


def with_lines(known: Known, rng: np.random.Generator) -> Known:
    """Every other series is measured only each second to sixth step, and joined by lines."""
    series, steps = known.series.copy(), np.arange(len(known.series))
    for column in series.T[1::2]:
        measured = steps[:: rng.integers(2, 7)]
        column[:] = np.interp(steps, measured, column[measured]).round(3)
    return Known(series, known.links)


def as_panel(known: Known, rng: np.random.Generator, runs: int) -> Known:
    """Runs × steps × series. The runs are in random order, and each has a level of its own that
    all its series share."""
    n, columns = known.series.shape
    panel = rng.permutation(known.series[: n - n % runs].reshape(runs, -1, columns))
    return Known(panel + rng.normal(0, 2, (runs, 1, 1)), known.links)


def with_gaps(known: Known, share: float, rng: np.random.Generator) -> Known:
    """The same series with a random share of the values missing."""
    gaps = rng.random(known.series.shape) < share
    return Known(np.where(gaps, np.nan, known.series), known.links)


def _remembered(shocks: np.ndarray, memory: float) -> np.ndarray:
    """An autoregression of order 1, down the rows."""
    x = shocks.copy()
    for t in range(1, len(x)):
        x[t] += memory * x[t - 1]
    return x
