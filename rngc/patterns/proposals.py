"""The patterns that a series may hold, each found by a quick scan of what is left of it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.special import chdtri

from rngc.patterns.fit import Fit, Pattern

TREND_CURVES = (1, 2, 4, 6, 9, 13, 18, 26, 36, 50, 70)  # each about √2 times finer than the last
SHIFTS = (1, 2, 4, 8)  # proposed at once, as one end of a raised stretch explains little alone
CURVES_UNDER_SHIFTS = 6  # Shifts on a bent trend show only when both are fitted at once.
LEAST_FREE = 0.1  # of one step. A shift that adds less to the fit is one that it holds already.
WAVES = (1, 2, 3, 5, 8, 12, 18)  # harmonics of a wave, or ways in which its swing may change
STEPS_PER_CURVE = 8  # A pattern that is any finer would take the series' own course for a trend.
MOST_VALUES = 2**21  # in one proposal's curves, which bounds the memory for a very long series
NOTABLE = 0.01  # What a periodogram shows more often than this by chance is not worth fitting.
NOTABLE_Z = 3.5  # The same for the best of some hundred periods, in standard errors.
FEWEST_REPEATS = 3  # of a rhythm. A slower one is a trend.
PADDING = 4  # The periodogram is this much finer than the series' own frequencies.


@dataclass(frozen=True)
class Proposal:
    """Patterns of growing size, each of which holds the one before."""

    patterns: list[Pattern]
    tries: list[float]  # for each, about how many like it the scan has chosen from
    recurs: bool = False  # whether other series get this very proposal


def propose(fit: Fit, rest: np.ndarray, surprises: np.ndarray) -> Iterator[Proposal]:
    """`rest` is what `fit` leaves, and `surprises` what its own past then leaves of that. A strong
    rhythm shows in the first, and one that lies under slow swings in the second."""
    length = fit.length
    most = min(len(fit.steps) // STEPS_PER_CURVE, len(_slow_curves(length)))
    both = np.zeros((2, length))
    both[:, fit.steps] = [row / np.linalg.norm(row) for row in (rest, surprises)]
    size = PADDING * next_fast_len(length, real=True)
    power = np.abs(rfft(both.astype(np.float32), size)) ** 2  # White noise has a mean of 1.

    # The slowest c frequencies hold about as much as a trend of c curves could explain.
    counts = np.array([count for count in TREND_CURVES if count <= most])
    held = power.cumsum(axis=1)[:, (counts + 1) * PADDING // 2].max(axis=0) * 2 / PADDING
    if (held > chdtri(counts + 1, NOTABLE)).any():
        yield _trends(length, tuple(counts.tolist()))
        for bends in (0, min(CURVES_UNDER_SHIFTS, most)):
            trend = _slow_curves(length)[:bends]
            bent = _bent(fit, bends)
            shifts = _shifts(bent, bent.residual(rest), min(most, SHIFTS[-1]))
            counts = np.array([count for count in SHIFTS if count <= len(shifts)], int)
            # Neighbouring places give nearly the same shift, so there are about 30 distinct ones.
            yield _nested(np.vstack([trend, shifts]), bends + counts, 30.0**counts)

    counts = np.array([2 * count for count in WAVES if 2 * count <= most])
    for frequency in _peaks(power, size, length):
        wave = np.exp(2j * np.pi * frequency * np.arange(length))
        harmonics = np.cumprod(np.broadcast_to(wave, (counts[-1] // 2, length)), axis=0)
        # A swing that changes slowly also makes up for a frequency that is slightly off.
        changing = np.vstack([wave, wave * _slow_curves(length)[: counts[-1] // 2 - 1]])
        # Series that share a rhythm all keep the same part of its drift.
        for waves in (harmonics,) if fit.joint else (harmonics, changing):
            curves = np.stack([waves.real, waves.imag], axis=1).reshape(-1, length)
            yield _nested(curves, counts, length, waves=True)

    covariances = irfft(power[:, :: PADDING // 2])[:, :length]
    for period in _periods(covariances, len(fit.steps)):
        for steps in (period, 7 * period):  # A daily rhythm often differs by the day of the week.
            if steps * FEWEST_REPEATS <= len(fit.steps):
                phases = np.arange(length) % steps
                yield Proposal([Pattern(steps - 1, phases=phases)], [length / FEWEST_REPEATS])


@lru_cache(maxsize=2)
def _trends(length: int, counts: tuple[int, ...]) -> Proposal:
    return replace(_nested(_slow_curves(length), np.array(counts), len(counts)), recurs=True)


@lru_cache(maxsize=2)
def _bent(fit: Fit, bends: int) -> Fit:
    """The fit with the slowest curves added. All series without gaps start from the same fit."""
    return fit.plus(Pattern(bends, _slow_curves(fit.length)[:bends]))


def _nested(
    curves: np.ndarray, counts: np.ndarray, tries: np.ndarray | float, waves: bool = False
) -> Proposal:
    patterns = [Pattern(count, curves[:count], waves=waves) for count in counts.tolist()]
    return Proposal(patterns, np.broadcast_to(tries, len(counts)).tolist())


def rhythm(labels: np.ndarray) -> Pattern:
    """A level for each label."""
    names, phases = np.unique(labels, return_inverse=True)
    return Pattern(len(names) - 1, phases=phases)


@lru_cache(maxsize=2)
def _slow_curves(length: int) -> np.ndarray:
    """A line, a parabola and then ever faster cosines, which alone would be flat at both ends."""
    time = np.linspace(0, 1, length)
    count = np.clip(MOST_VALUES // length, CURVES_UNDER_SHIFTS, TREND_CURVES[-1])
    cosines = np.cos(np.pi * np.arange(3, count + 1)[:, None] * time)
    return np.vstack([2 * time - 1, (2 * time - 1) ** 2, cosines])


def _shifts(fit: Fit, rest: np.ndarray, count: int) -> np.ndarray:
    """The level shifts that explain most, each given the fit's curves and the shifts before it."""
    before = np.arange(1, len(rest) + 1)
    # All is kept as running sums, in which a shift's products with the others are at hand.
    sums, spanned = rest.cumsum(), np.empty((len(fit.span) + count, len(rest)))
    curves = fit.span.cumsum(axis=1, out=spanned[: len(fit.span)])
    free = before - np.einsum("ij,ij->j", curves, curves)  # of each shift's sum of squares
    places = []
    for row in range(len(curves), len(spanned)):
        place = np.argmax(sums**2 / np.maximum(free, LEAST_FREE))
        if free[place] < LEAST_FREE:
            break
        products = np.minimum(before, place + 1) - spanned[:row, place] @ spanned[:row]
        spanned[row] = new = products / np.sqrt(free[place])
        sums -= new * (sums[place] / new[place])
        free -= new**2
        places.append(place)
    return (np.arange(fit.length) > fit.steps[places, None]).astype(float)


def _peaks(power: np.ndarray, size: int, length: int) -> set[float]:
    """The frequency of each periodogram's highest peak, if notable, in cycles per step."""
    slowest = FEWEST_REPEATS * size // length
    frequencies: dict[int, float] = {}
    for row in power:
        top = slowest + int(row[slowest:].argmax())
        left, middle, right = row[[top - 1, top, min(top + 1, size - top - 1)]]
        offset = (right - left) / max(4 * middle - 2 * left - 2 * right, middle * 1e-9, 1e-300)
        if middle > np.log(length / NOTABLE) and not frequencies.keys() & {top - 1, top, top + 1}:
            frequencies[top] = (top + np.clip(offset, -0.5, 0.5)) / size
    return set(frequencies.values())


def _periods(covariances: np.ndarray, known: int) -> set[int]:
    """For each row of autocovariances, the whole period at whose multiples they are largest."""
    periods, lags = _multiples(covariances.shape[1], known // FEWEST_REPEATS)
    pairs = np.maximum(np.bincount(periods, covariances.shape[1] - lags), 1)
    sums = np.array([np.bincount(periods, row[lags]) for row in covariances])
    z_scores = sums * covariances.shape[1] / np.sqrt(pairs)
    return set(z_scores.argmax(axis=1)[z_scores.max(axis=1) > NOTABLE_Z].tolist())


@lru_cache(maxsize=2)
def _multiples(length: int, longest: int) -> tuple[np.ndarray, np.ndarray]:
    """Each period up to `longest`, beside each of its multiples below `length`."""
    counts = (length - 1) // np.arange(2, longest + 1)
    periods = np.repeat(np.arange(2, longest + 1), counts)
    firsts = np.repeat(counts.cumsum() - counts, counts)
    return periods, periods * (np.arange(len(periods)) - firsts + 1)
