"""Links in minutes: each link's effect, and each airport's reach over all paths.

A cell is one airport in one hour. Delay moves from cell to cell in hops, so a path ends where the
timetable does, as at night.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rngc_jobs.model.matrix import HOURS_PER_DAY, Stratum
from rngc_jobs.model.targets import TargetResult
from rngc_jobs.model.traffic import Legs

INJECTED_MINUTES = 10
OWN_LAGS = (1, 2)
TURN_MINUTES = 55  # The usual time from an aircraft's arrival to its next departure.
FEWEST_ROUTE_FLIGHTS = 20
LONGEST_PATH = 12  # links; more than an aircraft flies in a day


@dataclass(frozen=True)
class Spread:
    effect: np.ndarray  # by link, in the order of the results
    reach_minutes: np.ndarray  # by column of the matrix


class _Hops(NamedTuple):
    """A minute more in the cell `start` makes the cell `end` later by `gain` minutes."""

    start: np.ndarray
    end: np.ndarray
    gain: np.ndarray


@dataclass(frozen=True)
class _Series:
    """Hourly delays, airports × hours, so that a cell is an index into the flattened arrays."""

    usual: np.ndarray  # the airport's mean at that hour of the day
    excess: np.ndarray  # minutes above it; a gap is the neutral 0
    observed: np.ndarray

    @classmethod
    def of(cls, delay: np.ndarray) -> "_Series":
        days = np.ascontiguousarray(delay.T).reshape(delay.shape[1], -1, HOURS_PER_DAY)
        observed = ~np.isnan(days)
        values = np.where(observed, days, 0)
        mean = values.sum(1, keepdims=True) / np.maximum(observed.sum(1, keepdims=True), 1)
        usual = mean * observed
        return cls(*(a.reshape(delay.T.shape) for a in (usual, values - usual, observed)))

    def cells(self, airport: int, hours: np.ndarray) -> np.ndarray:
        return airport * self.excess.shape[1] + hours


@dataclass(frozen=True)
class _Month:
    arrivals: _Series
    sources: _Series
    flights: np.ndarray  # arrivals in each cell
    legs: Legs
    start: int  # the first hour, in the minutes of `legs`
    by_departure: bool  # whether `sources` is departure delay


def estimate_spread(
    stratum: Stratum, results: Sequence[TargetResult], legs: Legs, by_departure: bool
) -> Spread:
    """Fit every link in minutes, then follow ten minutes from each airport along the links."""
    arrivals = _Series.of(stratum.delay)
    month = _Month(
        arrivals,
        _Series.of(stratum.source_delay) if by_departure else arrivals,
        np.ascontiguousarray(stratum.flights.T),
        legs,
        int(stratum.start.astype("M8[m]").astype(int)),
        by_departure,
    )
    effect: list[float] = []
    hops: list[_Hops] = []
    turns: list[_Hops] = []
    for result in (result for result in results if result.links):
        effect += _effects(month, result)
        for link in result.links:
            ends = link.source, result.target
            hops += _on_route(month, *ends) or _at_lags(month, *ends, link.lags)
        if by_departure:
            turns.append(_turn(month, result.target))
    return Spread(np.array(effect, float), INJECTED_MINUTES * _follow(hops, turns, month.flights))


def _effects(month: _Month, result: TargetResult) -> list[float]:
    """The target's hourly delay on all of its links' lags at once, given its own past.

    A lag counts for the share of the target's arrivals that have a source hour behind them at it.
    Lags that stand in for each other across the source's gaps would else add up to double.
    """
    own, flights = month.arrivals.excess[result.target], month.flights[result.target]
    terms = [(link.source, lag) for link in result.links for lag in link.lags]
    causes = [_lagged(month.sources.excess[source], lag) for source, lag in terms]
    slopes = _slopes(own, causes + [_lagged(own, lag) for lag in OWN_LAGS], flights)
    behind = [_lagged(month.sources.observed[source], lag) @ flights for source, lag in terms]
    parts = iter(slopes[: len(terms)] * behind / flights.sum())
    return [sum(next(parts) for _ in link.lags) for link in result.links]


def _on_route(month: _Month, source: int, target: int) -> list[_Hops]:
    """A link with direct flights moves just those: each by the source's delay before it left.

    Fitted flight by flight, one route stands out even among a hub's thousands of arrivals.
    """
    legs, arrivals = month.legs, month.arrivals
    route = legs.on_route(source, target)
    route = route[~np.isnan(legs.arrival_delay[route])]
    if len(route) < FEWEST_ROUTE_FLIGHTS:
        return []
    # In one order whatever that of the input, so that sums round alike.
    route = route[
        np.lexsort([a[route] for a in (legs.arrival_delay, legs.arrival, legs.departure)])
    ]
    hour = ((legs.arrival[route] - month.start) // 60).astype(int)
    leaves = legs.departure[route] - month.start
    reached = leaves // 60 * 60 + 30 if month.by_departure else leaves - TURN_MINUTES
    cells, share = _cells_around(month.sources, source, reached)
    causes = [(share * month.sources.excess.take(cells)).sum(axis=0)]
    causes += [_lagged(arrivals.excess[target], lag)[hour] for lag in OWN_LAGS]
    late = legs.arrival_delay[route] - arrivals.usual[target, hour]
    gain = _slopes(late, causes)[0].clip(0, 1) * share / month.flights[target, hour]
    return [_Hops(cells[side], arrivals.cells(target, hour), gain[side]) for side in (0, 1)]


def _cells_around(
    series: _Series, airport: int, minutes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The two hours around each instant (2 × instants), and their shares. A gap has none."""
    position = minutes / 60 - 0.5
    hours = np.floor(position).astype(int) + np.arange(2)[:, None]
    known = hours.clip(0, series.excess.shape[1] - 1)
    share = (1 - np.abs(position - hours)) * series.observed[airport, known] * (known == hours)
    return series.cells(airport, known), share / np.maximum(share.sum(axis=0), 1e-9)


def _at_lags(month: _Month, source: int, target: int, lags: tuple[int, ...]) -> Iterator[_Hops]:
    """A link that no route carries moves all of the target's arrivals.

    Most such links join neighbours under one sky, and no added delay would travel along them.
    Shared weather looks alike forwards and backwards in time, so only the excess forwards counts.
    And it passes on no more minutes than it was given: else a small airport that feels a hub's
    weather first would be blamed for the delay of every flight into the hub.
    """
    sources, flights, own = month.sources, month.flights, month.arrivals.excess[target]
    causes = [np.roll(sources.excess[source], sign * lag) for sign in (1, -1) for lag in lags]
    before, after = _slopes(own, causes, flights[target]).reshape(2, -1)
    slopes = before - after.clip(0)
    most = min(1, max(flights[source].sum(), 1) / flights[target].sum())
    gains = slopes.clip(0) * slopes.sum().clip(0, most) / max(slopes.clip(0).sum(), 1e-9)
    for lag, gain in zip(lags, gains, strict=True):
        hours = np.flatnonzero(_lagged(sources.observed[source], lag) * flights[target])
        ends = sources.cells(source, hours - lag), sources.cells(target, hours)
        yield _Hops(*ends, np.full(len(hours), gain))


def _turn(month: _Month, airport: int) -> _Hops:
    """Where departures are the sources, a path goes on through the next hour's departures."""
    arrivals, departures = month.arrivals, month.sources
    observed = departures.observed[airport]
    slope = _slopes(departures.excess[airport], [_lagged(arrivals.excess[airport], 1)], observed)
    later = arrivals.cells(airport, np.flatnonzero(observed[1:]) + 1)
    return _Hops(later - 1, later, np.full(len(later), slope[0].clip(0, 1)))


def _follow(links: list[_Hops], turns: list[_Hops], flights: np.ndarray) -> np.ndarray:
    """For each airport, the flight-minutes that follow one more minute in each of its cells."""
    if not links:
        return np.zeros(len(flights))

    def joined(parts: list[_Hops]) -> _Hops:
        return _Hops(*map(np.concatenate, zip(*parts, strict=True)))

    def back(hops: _Hops, worth: np.ndarray) -> np.ndarray:
        return np.bincount(hops.start, hops.gain * worth[hops.end], minlength=flights.size)

    link, turn = joined(links), joined(turns) if turns else None
    direct = downstream = back(link, flights.ravel())
    for _ in range(LONGEST_PATH - 1):
        downstream = direct + back(link, back(turn, downstream) if turn else downstream)
    return downstream.reshape(flights.shape).sum(axis=1)


def _lagged(series: np.ndarray, lag: int) -> np.ndarray:
    return np.concatenate([np.zeros(lag), series])[: len(series)]


def _slopes(
    series: np.ndarray, causes: list[np.ndarray], weight: np.ndarray | float = 1.0
) -> np.ndarray:
    """Weighted least squares with a constant."""
    design = np.array([*causes, np.ones(len(series))])
    weighted = design * weight
    return np.linalg.lstsq(weighted @ design.T, weighted @ series)[0][:-1]
