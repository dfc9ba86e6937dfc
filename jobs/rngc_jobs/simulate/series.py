"""Time series whose true links are known. A link is (source column, target column)."""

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


def with_gaps(known: Known, share: float, rng: np.random.Generator) -> Known:
    """The same series with a random share of the values missing."""
    gaps = rng.random(known.series.shape) < share
    return Known(np.where(gaps, np.nan, known.series), known.links)


def _remembered(shocks: np.ndarray, memory: float) -> np.ndarray:
    x = shocks.copy()
    for t in range(1, len(x)):
        x[t] += memory * x[t - 1]
    return x
