"""Whether lateness differs between two sets of days by more than days differ anyway.

A change gets one interval, and is real exactly if that leaves out 0. The interval spans two. One
is the 95% interval of the mean, which a few storms may decide. The other is that of the usual day,
from shuffling whole days. Among thousands of rows, hundreds would leave out 0 by chance, so in a
list the second is widened until the false discovery rate holds (Benjamini and Yekutieli, 2005).
"""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np
import pandas as pd

from rngc_jobs.results.days import Daily
from rngc_jobs.results.rates import rate

ERROR_RATE = 0.05
LIST_RATE = 0.01  # Then all rows together, the system too, raise a false alarm within ERROR_RATE.
LEVELS = {"system": [], "airports": ["target"], "routes": ["source", "target"]}
# A level's rows pool their shuffles. This many scores resolve the p-value that one route among
# tens of thousands needs, and take a few hundredths of a second.
SHUFFLED_SCORES, FEWEST_SHUFFLES, MOST_SHUFFLES = 2_000_000, 200, 2000
LEAST_SCORE = 1.9  # standard deviations. A lower score cannot pass, and need not be sorted.

Pair = tuple[Daily, Daily]  # the same rows, before and after


def judge(levels: Mapping[str, Pair]) -> dict[str, pd.DataFrame]:
    """As `judge_alone` for the level `system`. The rows of any other are judged as a list."""
    rates = {name: ERROR_RATE if name == "system" else LIST_RATE for name in levels}
    return {name: _judge(*days, rates[name]) for name, days in levels.items()}


def judge_alone(pair: Pair) -> pd.DataFrame:
    """A row that was chosen beforehand: its minutes per flight `before` and `after`, the `change`,
    the ends `low` and `high` of that change's interval, and whether it is `real`."""
    return _judge(*pair, ERROR_RATE)


def _judge(before: Daily, after: Daily, error_rate: float) -> pd.DataFrame:
    first, second = rate(before), rate(after)
    change, margin = second.value - first.value, np.hypot(first.margin, second.margin)
    low, high, tested = change - margin, change + margin, np.isfinite(margin)
    if tested.any():
        days = Daily(*(np.hstack(both)[tested] for both in zip(before, after, strict=True)))
        is_later = np.arange(days.minutes.shape[1]) >= before.minutes.shape[1]
        lowest, highest = _usual_day(days, is_later, error_rate)
        low[tested], high[tested] = np.fmin(low[tested], lowest), np.fmax(high[tested], highest)
    columns = {"before": first.value, "after": second.value, "change": change}
    return pd.DataFrame(columns | {"low": low, "high": high, "real": (low > 0) | (high < 0)})


def _usual_day(
    days: Daily, is_later: np.ndarray, error_rate: float
) -> tuple[np.ndarray, np.ndarray]:
    """The interval of the change in the usual day's minutes per flight. Days are taken on a log
    scale, on which one storm does not hide a lasting change."""
    flown = days.arrived > 0
    logs = np.log1p(days.minutes / np.maximum(days.arrived, 1))
    sides = flown & ~is_later, flown & is_later
    counts = [side.sum(axis=1) for side in sides]
    means = [logs @ on / count for on, count in zip((~is_later, is_later), counts, strict=True)]
    values = _centred(logs, flown)
    length = np.sqrt(_products(values, values))
    values /= np.where(length > 1e-9, length, np.inf)[:, None]  # Less is only rounding.

    # Shuffling takes days as independent, but a bad day makes the next one likelier to be bad. So
    # the error first grows as it must for an autoregression of order one.
    memory = _memory(_centred(values, sides[0]) + _centred(values, sides[1]))
    weight = np.sqrt(counts[0] * counts[1] / sum(counts))
    correlation = values @ is_later / weight
    noise = correlation**2 + (1 - correlation**2) * (1 + memory) / (1 - memory)
    error = np.sqrt(noise / (sum(counts) - 1))

    critical = critical_score(correlation / error, _shuffled(values, is_later), error_rate)
    shift, margin = means[1] - means[0], critical * error * length / weight
    level = np.exp((means[0] + means[1]) / 2)
    # Two days that lie `shift` apart on the log scale, around `level`, differ by this many minutes.
    return 2 * level * np.sinh((shift - margin) / 2), 2 * level * np.sinh((shift + margin) / 2)


def _products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", first, second)


def _centred(values: np.ndarray, among: np.ndarray) -> np.ndarray:
    return (values - (_products(values, among) / among.sum(axis=1))[:, None]) * among


def _memory(rest: np.ndarray) -> np.ndarray:
    """Each row's correlation of a day with the next. Its own days tell that only roughly, so it
    takes that of all rows, or half the way up to its own, since some have weeks of bad luck."""
    lagged, squares = _products(rest[:, 1:], rest[:, :-1]), _products(rest, rest) + 1e-12
    pooled = lagged.sum() / squares.sum()
    memory = np.maximum(pooled, (pooled + lagged / squares) / 2)
    # Taking out a mean lowers the estimate by (1 + 4ρ) / days, and two were taken out.
    return (memory + 2 * (1 + 4 * memory) / rest.shape[1]).clip(0, 0.9)


def _shuffled(values: np.ndarray, is_later: np.ndarray) -> np.ndarray:
    """The scores when the days are dealt out at random. All rows are dealt the same days, as they
    had the same weather."""
    shuffles = np.clip(SHUFFLED_SCORES // len(values), FEWEST_SHUFFLES, MOST_SHUFFLES)
    return _dealt(tuple(is_later), shuffles) @ values.T.astype(np.float32)


@lru_cache(maxsize=8)
def _dealt(is_later: tuple[bool, ...], shuffles: int) -> np.ndarray:
    """Shuffles × days, scaled so that a standardised row times a shuffle is a score."""
    dealt = np.random.default_rng(0).permuted(np.tile(is_later, (shuffles, 1)), axis=1)
    return (dealt / np.std(is_later, ddof=1)).astype(np.float32)


def critical_score(scores: np.ndarray, shuffled: np.ndarray, error_rate: float) -> float:
    """The size that a score must exceed under Benjamini and Hochberg's rule. SciPy has the rule,
    but importing `scipy.stats` takes as long as importing pandas."""
    sizes = np.abs(shuffled)
    large = np.append(-np.sort(-sizes[sizes >= LEAST_SCORE]), LEAST_SCORE)
    # For each number of discoveries, how many shuffled scores may be as large as the last of them.
    allowed = error_rate * np.arange(1, len(scores) + 1) / len(scores) * (sizes.size + 1) - 1
    limits = large[allowed.astype(int).clip(0, len(large) - 1)] * (1 + 1e-5)  # Ties count.
    (passing,) = (-np.sort(-np.abs(scores)) > limits).nonzero()
    return float(limits[passing.max(initial=0)])
