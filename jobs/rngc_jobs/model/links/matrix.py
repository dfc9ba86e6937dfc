"""The hourly delay matrices of a stratum."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rngc.scores import Scores, score
from rngc.search.embedding import Link
from rngc_configs.method import Method
from rngc_jobs.model.legs import HOURS_PER_DAY, UNKNOWN, Legs
from rngc_jobs.model.links.damping import Hourly, damped
from rngc_jobs.model.strata import Stratum

OWN_LAGS = (1, 2)  # hours; older ones change an effect by little


@dataclass(frozen=True)
class Matrices:
    """Of one stratum in one month. Each matrix is nodes × hours."""

    stratum: Stratum
    nodes: np.ndarray  # the airports with enough observed hours, as `Legs` numbers them
    node_of: np.ndarray  # by airport: its place among the nodes, or UNKNOWN
    arrival_hours: np.ndarray  # by node
    arrival_days: np.ndarray  # by node: the dates of the flights that arrived there
    delay: np.ndarray  # equation 11: the mean arrival delay in minutes; NaN is a gap
    source_delay: np.ndarray  # what other airports see: `delay`, or the mean departure delay

    @cached_property
    def source_damped(self) -> np.ndarray:
        """Hours × nodes: `source_delay`, damped and beyond what is usual at that hour of the day.
        A gap is 0."""
        return np.ascontiguousarray(_beyond_usual(damped(self.source_delay)).T)

    @cached_property
    def source_spread(self) -> np.ndarray:
        """The root mean square of each node's `source_damped`."""
        return np.sqrt((self.source_damped**2).mean(axis=0))

    @cached_property
    def scores(self) -> tuple[Scores, Scores]:
        """Of `delay` and `source_delay`, for the presets that read hourly means alone."""
        targets = score(self.delay.T, HOURS_PER_DAY)
        same = self.source_delay is self.delay
        return targets, targets if same else score(self.source_delay.T, HOURS_PER_DAY)

    def hourly_effects(self, node: int, links: Sequence[Link]) -> tuple[float, ...]:
        """For links between nodes: the minutes of the target's hourly delay for each minute at the
        source, by least squares on all of their lags and the target's own past."""
        terms = [(link.source, lag) for link in links for lag in link.lags]
        own = _beyond_usual(self.delay[[node]])[0]
        causes = [np.roll(_beyond_usual(self.source_delay[[s]])[0], lag) for s, lag in terms]
        design = np.array([*causes, *(np.roll(own, lag) for lag in OWN_LAGS)], float)
        hours = ~np.isnan(self.delay[node])
        slopes = np.linalg.lstsq(design[:, hours].T, own[hours])[0]
        # Lags that stand in for each other across the source's gaps would add up to double, so each
        # counts for the share of the target's hours that have an observed hour behind them.
        behind = [np.roll(~np.isnan(self.source_delay[s]), lag)[hours].mean() for s, lag in terms]
        parts = iter(slopes[: len(terms)] * behind)
        return tuple(float(sum(next(parts) for _ in link.lags)) for link in links)


def build_matrices(legs: Legs, stratum: Stratum, method: Method) -> Matrices:
    """`legs` holds the flights of every airline."""
    legs = legs[stratum.rows(legs)]
    airports = airports_of(legs)
    arrivals = sources = hourly_delay(legs, airports)
    if method.source == "departure":
        sources = hourly_delay(legs, airports, departures=True)
    arrival_hours, source_hours = (np.count_nonzero(h.flights, axis=1) for h in (arrivals, sources))
    kept = np.maximum(arrival_hours, source_hours) >= method.min_hours
    delay = mean_delay(arrivals[kept])
    source_delay = delay if sources is arrivals else mean_delay(sources[kept])
    nodes, node_of = airports[kept], np.full(len(legs.airports), UNKNOWN)
    node_of[nodes] = np.arange(len(nodes))
    flown = np.zeros((len(legs.airports), legs.day.max(initial=0) + 1), bool)
    flown[legs.destination[legs.arrived], legs.day[legs.arrived]] = True
    days = np.count_nonzero(flown[nodes], axis=1)
    return Matrices(stratum, nodes, node_of, arrival_hours[kept], days, delay, source_delay)


def airports_of(legs: Legs) -> np.ndarray:
    """Every origin and destination."""
    return np.flatnonzero(np.bincount(np.concatenate([legs.origin, legs.destination])))


def hourly_delay(legs: Legs, airports: np.ndarray, departures: bool = False) -> Hourly:
    """The minutes of delay at each of `airports`, by scheduled hour."""
    delay, airport, minute = (
        (legs.departure_delay, legs.origin, legs.departure)
        if departures
        else (legs.arrival_delay, legs.destination, legs.arrival)
    )
    place = np.zeros(len(legs.airports), np.int16)
    place[airports] = np.arange(len(airports))
    known = ~np.isnan(delay) & (minute >= 0) & (minute < legs.hours * 60)
    shape = len(airports), legs.hours
    return Hourly.of(delay[known], place[airport[known]], minute[known], shape)


def mean_delay(hourly: Hourly) -> np.ndarray:
    return hourly.total / np.where(hourly.flights > 0, hourly.flights, np.nan)


def _beyond_usual(means: np.ndarray) -> np.ndarray:
    observed = (~np.isnan(means)).astype(np.float32)
    return Hourly(np.nan_to_num(means), observed).without_rhythm().total
