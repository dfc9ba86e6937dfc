"""Links in minutes: each link's effect, and each airport's reach over all paths."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rngc.jit import kernel
from rngc_jobs.pipeline.matrix import HOURS_PER_DAY, Stratum
from rngc_jobs.pipeline.targets import TargetResult

INJECTED_MINUTES = 10
OWN_LAGS = (1, 2)
TURN_HOURS = 1


@dataclass(frozen=True)
class Spread:
    effect: np.ndarray  # by link, in the order of the results
    reach_minutes: np.ndarray  # by column of the matrix


def estimate_spread(stratum: Stratum, results: Sequence[TargetResult]) -> Spread:
    """Fit each target on its links together, then follow ten minutes through the fitted lags."""
    delay = _anomaly(stratum.delay)
    by_departure = not np.array_equal(stratum.source_delay, stratum.delay, equal_nan=True)
    source_delay = _anomaly(stratum.source_delay) if by_departure else delay
    width = len(stratum.airports)
    # With departures as sources, they are series of their own, after the arrivals.
    first_source = width if by_departure else 0
    effect: list[float] = []
    ends: list[tuple[int, int, int]] = []
    slopes: list[float] = []
    for result in (result for result in results if result.links):
        target = result.target
        terms = [(link.source, lag) for link in result.links for lag in link.lags]
        causes = [_lagged(source_delay[:, source], lag) for source, lag in terms]
        fitted = _slopes(delay[:, target], causes, stratum.flights[:, target])
        firsts = np.cumsum([0] + [len(link.lags) for link in result.links[:-1]])
        effect.extend(np.add.reduceat(fitted, firsts))
        ends += [(first_source + source, target, lag) for source, lag in terms]
        slopes.extend(_passable(fitted))
        if by_departure:
            turn = [_lagged(delay[:, target], TURN_HOURS)]
            departures = ~np.isnan(stratum.source_delay[:, target])
            ends.append((target, width + target, TURN_HOURS))
            slopes.extend(_passable(_slopes(source_delay[:, target], turn, departures)))

    flights, observed = stratum.flights, ~np.isnan(stratum.delay)
    if by_departure:
        flights = np.hstack([flights, np.zeros_like(flights)])
        observed = np.hstack([observed, ~np.isnan(stratum.source_delay)])
    downstream = downstream_minutes(ends, slopes, flights, observed)
    return Spread(np.array(effect, float), INJECTED_MINUTES * downstream[first_source:])


def downstream_minutes(
    ends: list[tuple[int, int, int]], slopes: list[float], flights: np.ndarray, observed: np.ndarray
) -> np.ndarray:
    """For each series, the flight-minutes that follow one more minute in its every observed hour.

    `ends` holds the source, target and lag of each slope. The matrices are hours × series.
    """
    downstream = np.zeros(flights.shape)
    paths = np.array(ends, np.int64).reshape(-1, 3)
    matrices = np.ascontiguousarray(flights, float), np.ascontiguousarray(observed)
    _follow(paths, np.array(slopes, float), *matrices, downstream)
    return downstream.sum(axis=0)


def _anomaly(delay: np.ndarray) -> np.ndarray:
    """Minutes above the airport's mean at that hour of the day. A gap is the neutral 0."""
    days = delay.reshape(len(delay) // HOURS_PER_DAY, HOURS_PER_DAY, delay.shape[1])
    observed = ~np.isnan(days)
    values = np.where(observed, days, 0)
    usual = values.sum(axis=0) / np.maximum(observed.sum(axis=0), 1)
    return ((values - usual) * observed).reshape(delay.shape)


def _lagged(series: np.ndarray, lag: int) -> np.ndarray:
    return np.concatenate([np.zeros(lag), series])[: len(series)]


def _slopes(series: np.ndarray, causes: list[np.ndarray], weight: np.ndarray) -> np.ndarray:
    """Weighted least squares on the causes, given the series' own recent past."""
    design = np.array(causes + [_lagged(series, lag) for lag in OWN_LAGS])
    weighted = design * weight
    return np.linalg.lstsq(weighted @ design.T, weighted @ series)[0][: len(causes)]


def _passable(slopes: np.ndarray) -> np.ndarray:
    """A minute more at every source makes at most a minute here, so no loop can explode."""
    return slopes / max(1.0, np.abs(slopes).sum())


@kernel
def _follow(
    paths: np.ndarray,
    slopes: np.ndarray,
    flights: np.ndarray,
    observed: np.ndarray,
    downstream: np.ndarray,
) -> None:
    """The flight-minutes that follow one minute in each hour and series, from the last hour back.

    Delay passes only between hours that have flights, so a night ends a path.
    """
    for hour in range(len(flights) - 1, -1, -1):
        for i in range(len(paths)):
            source, target, later = paths[i, 0], paths[i, 1], hour + paths[i, 2]
            if later < len(flights) and observed[hour, source] and observed[later, target]:
                worth = flights[later, target] + downstream[later, target]
                downstream[hour, source] += slopes[i] * worth
