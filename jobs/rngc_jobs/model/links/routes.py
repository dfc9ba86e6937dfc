"""Each route into one airport, judged on its own flights."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rngc.estimators.grouped import Fits, fit_groups
from rngc_jobs.model.legs import (
    MINUTES_PER_DAY,
    UNKNOWN,
    Legs,
    hour_of_day,
    quietest_hours,
    run_numbers,
    runs,
)
from rngc_jobs.model.links.conditions import Conditions, TargetConditions
from rngc_jobs.model.links.inbound import Candidate, Inbound
from rngc_jobs.model.links.lateness import lateness
from rngc_jobs.model.strata import Stratum


@dataclass(frozen=True)
class Routes:
    """The routes of one stratum into the target."""

    by_airline: bool  # whether they are among the groups of one airline and route
    group: np.ndarray  # the place of each among those groups
    source: np.ndarray
    starts: np.ndarray  # its first row in `Arrivals`
    flights: np.ndarray
    rows: np.ndarray  # of all of the stratum's flights
    hour: np.ndarray  # in which each of those was due


@dataclass(frozen=True)
class Arrivals:
    """The flights that arrived at one target, and all that is known of them but their sources."""

    target: int
    legs: Legs
    slot: np.ndarray  # equal for an airline's flights on one route at one hour of the day
    day: np.ndarray
    lateness: np.ndarray  # what is to be explained
    conditions: TargetConditions
    route_starts: np.ndarray
    airline_route_starts: np.ndarray

    @classmethod
    def of(cls, target: int, legs: Legs, conditions: Conditions) -> "Arrivals":
        # Days begin when the fewest flights are due, so that no busy evening is split in two.
        night = 60 * quietest_hours(legs.destination * 0, legs.arrival)[0]
        late = lateness(legs.arrival_delay)
        return cls(
            target,
            legs,
            slot=run_numbers(legs.origin, legs.airline, hour_of_day(legs.departure)),
            day=(legs.arrival - night) // MINUTES_PER_DAY + 1,
            lateness=late,
            conditions=conditions.at_target(target, legs, late),
            route_starts=runs(legs.origin),
            airline_route_starts=runs(legs.origin, legs.airline),
        )

    def among(self, rows: np.ndarray) -> "Arrivals":
        legs = self.legs[rows]
        return replace(
            self,
            legs=legs,
            slot=self.slot[rows],
            day=self.day[rows],
            lateness=self.lateness[rows],
            route_starts=runs(legs.origin),
            airline_route_starts=runs(legs.origin, legs.airline),
        )

    def routes(self, stratum: Stratum) -> Routes:
        """Of one airline, or else of all these flights."""
        legs, by_airline = self.legs, stratum.kind == "airline"
        bounds = self.airline_route_starts if by_airline else self.route_starts
        ours = stratum.holds(legs)
        (group,), (rows,) = ours[bounds[:-1]].nonzero(), ours.nonzero()
        starts, hour = bounds[group], legs.arrival[rows] // 60
        flights = bounds[group + 1] - starts
        return Routes(by_airline, group, legs.origin[starts], starts, flights, rows, hour)


@dataclass(frozen=True)
class Evidence:
    """The target's flights set against their sources: the real ones, those of other days in the
    control, or those of phantom origins. One regression a route serves every airline."""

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
        seen = replace(legs, origin=np.where(origin == UNKNOWN, legs.origin, origin))
        if shift_hours:
            moved = (legs.arrival - 60 * shift_hours) % (60 * legs.hours) - legs.arrival
            seen = replace(seen, departure=legs.departure + moved, arrival=legs.arrival + moved)
        candidate = inbound.candidate(seen, arrivals.slot, max_lag)
        given = arrivals.conditions.of_routes(seen.origin, seen.departure // 60)
        value = candidate.value * (origin != UNKNOWN)
        variables = np.array([*given, value, arrivals.lateness], np.float32)
        return cls(arrivals, candidate, variables, shift_hours)

    def within(self, stratum: Stratum) -> "Evidence":
        """What serves a stratum. Several airlines together need regressions of their own."""
        if stratum.kind in ("system", "airline"):
            return self
        (rows,) = stratum.holds(self.arrivals.legs).nonzero()
        candidate = Candidate(*(values[rows] for values in self.candidate))
        variables = self.variables.take(rows, axis=1)
        return Evidence(self.arrivals.among(rows), candidate, variables, self.shift_hours)

    def fits(self, routes: Routes) -> Fits:
        """Of all groups among which `routes` are."""
        return self._by_airline_and_route if routes.by_airline else self._by_route

    @cached_property
    def _by_route(self) -> Fits:
        return self._fit(self.arrivals.route_starts)

    @cached_property
    def _by_airline_and_route(self) -> Fits:
        if len(self.arrivals.airline_route_starts) == len(self.arrivals.route_starts):
            return self._by_route  # One airline flies each route.
        return self._fit(self.arrivals.airline_route_starts)

    def _fit(self, starts: np.ndarray) -> Fits:
        return fit_groups(self.variables, starts, self.arrivals.slot, self.arrivals.day)
