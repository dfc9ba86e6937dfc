"""Each route into one airport, judged on its own flights."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rngc.estimators.grouped import Fits, fit_groups
from rngc_io.output.schemas import ALL
from rngc_jobs.model.conditions import Conditions, TargetConditions
from rngc_jobs.model.inbound import Candidate, Inbound
from rngc_jobs.model.lateness import lateness
from rngc_jobs.model.legs import MINUTES_PER_DAY, UNKNOWN, Legs, hour_of_day, run_numbers, runs


@dataclass(frozen=True)
class Arrivals:
    """The flights that arrived at one target, and all that is known of them but their sources."""

    target: int
    legs: Legs
    slot: np.ndarray  # equal for an airline's flights on one route at one hour of the day
    day: np.ndarray
    lateness: np.ndarray  # what is to be explained
    conditions: TargetConditions

    @classmethod
    def of(cls, target: int, legs: Legs, conditions: Conditions) -> "Arrivals":
        # Days begin when the fewest flights are due, so that no busy evening is split in two.
        night = 60 * _quietest_hour(legs.arrival)
        return cls(
            target,
            legs,
            slot=run_numbers(legs.origin, legs.airline, hour_of_day(legs.departure)),
            day=(legs.arrival - night) // MINUTES_PER_DAY + 1,
            lateness=lateness(legs.arrival_delay),
            conditions=conditions.at_target(target, legs),
        )


@dataclass(frozen=True)
class Routes:
    """The routes of one stratum into the target, with the fit of each."""

    starts: np.ndarray  # the first row of each in `Arrivals`
    ends: np.ndarray
    source: np.ndarray
    fits: Fits

    @cached_property
    def flights(self) -> np.ndarray:
        return self.ends - self.starts

    @cached_property
    def rows(self) -> np.ndarray:
        """Those of all of the stratum's flights."""
        flights = self.flights
        return np.repeat(self.ends - flights.cumsum(), flights) + np.arange(flights.sum())


@dataclass(frozen=True)
class Evidence:
    """The target's flights set against their sources: the real ones, those of other days in the
    control, or those of phantom origins. One regression a route serves every stratum."""

    arrivals: Arrivals
    candidate: Candidate
    variables: np.ndarray  # the conditions, the candidate and the lateness
    shift_hours: int  # by which the sources are moved later

    @classmethod
    def of(
        cls,
        arrivals: Arrivals,
        inbound: Inbound,
        max_lag: int,
        shift_hours: int = 0,
        origin: np.ndarray | None = None,
    ) -> "Evidence":
        legs = arrivals.legs
        origin = legs.origin if origin is None else origin
        moved = (legs.arrival - 60 * shift_hours) % (60 * legs.hours) - legs.arrival
        times = {"departure": legs.departure + moved, "arrival": legs.arrival + moved}
        seen = replace(legs, origin=np.where(origin == UNKNOWN, legs.origin, origin), **times)
        candidate = inbound.candidate(seen, arrivals.slot, max_lag)
        given = arrivals.conditions.of_routes(seen.origin, seen.departure // 60)
        value = candidate.value * (origin != UNKNOWN)
        variables = np.vstack([given, value, arrivals.lateness], dtype=np.float32)
        return cls(arrivals, candidate, variables, shift_hours)

    def routes(self, stratum: str) -> Routes:
        legs = self.arrivals.legs
        starts, fits = self._by_route if stratum == ALL else self._by_route_and_airline
        kept = np.arange(len(starts) - 1)
        if stratum != ALL:
            kept = kept[legs.airline[starts[:-1]] == legs.airline_of(stratum)]
        fits = Fits(fits.slope[kept], fits.p_value[kept], fits.information[kept], fits.errors)
        return Routes(starts[kept], starts[kept + 1], legs.origin[starts[kept]], fits)

    @cached_property
    def _by_route(self) -> tuple[np.ndarray, Fits]:
        return self._fit(runs(self.arrivals.legs.origin))

    @cached_property
    def _by_route_and_airline(self) -> tuple[np.ndarray, Fits]:
        return self._fit(runs(self.arrivals.legs.origin, self.arrivals.legs.airline))

    def _fit(self, starts: np.ndarray) -> tuple[np.ndarray, Fits]:
        return starts, fit_groups(self.variables, starts, self.arrivals.slot, self.arrivals.day)


def _quietest_hour(minutes: np.ndarray) -> int:
    """The middle of the five hours of the day with the fewest flights."""
    flights = np.bincount(hour_of_day(minutes), minlength=24)
    return int(np.convolve(np.tile(flights, 3), np.ones(5), "same")[24:48].argmin())
