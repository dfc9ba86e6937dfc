"""Each route into one airport, judged on its own flights."""

from dataclasses import dataclass, field, replace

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
from rngc_jobs.model.links.damping import damped
from rngc_jobs.model.links.effects import passed_on
from rngc_jobs.model.links.inbound import Candidate
from rngc_jobs.model.links.sources import Sources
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
    damped: np.ndarray  # the delay on arrival
    known: np.ndarray  # whether the flight's aircraft is
    at_gate: np.ndarray  # whether the flight is judged by its departure
    outcome: np.ndarray  # the damped delay that its route is judged by
    after_gate: np.ndarray  # what the arrival adds to that, beyond the conditions at the target
    conditions: TargetConditions
    route_starts: np.ndarray
    airline_route_starts: np.ndarray

    @classmethod
    def of(cls, target: int, legs: Legs, known: np.ndarray, conditions: Conditions) -> "Arrivals":
        # Days begin when the fewest flights are due, so that no busy evening is split in two.
        night = 60 * quietest_hours(legs.destination * 0, legs.arrival)[0]
        late = damped(legs.arrival_delay)
        # A late aircraft shows most clearly at the gate, but so does the origin's weather. Only a
        # known aircraft can be told from that.
        at_gate = known & ~np.isnan(legs.departure_delay)
        outcome = np.where(at_gate, damped(legs.departure_delay), late)
        slot = run_numbers(legs.origin, legs.airline, hour_of_day(legs.departure))
        day = (legs.arrival - night) // MINUTES_PER_DAY + 1
        given = conditions.at_target(target, legs, late)
        starts, after_gate = runs(legs.origin), late - outcome
        if at_gate.any():
            variables = np.array([*given.at_target, after_gate], np.float32)
            after_gate = fit_groups(variables, starts, slot, day).errors
        return cls(
            target,
            legs,
            slot=slot,
            day=day,
            damped=late,
            known=known,
            at_gate=at_gate,
            outcome=outcome,
            after_gate=after_gate,
            conditions=given,
            route_starts=starts,
            airline_route_starts=runs(legs.origin, legs.airline),
        )

    def among(self, rows: np.ndarray) -> "Arrivals":
        legs = self.legs[rows]
        return replace(
            self,
            legs=legs,
            slot=self.slot[rows],
            day=self.day[rows],
            damped=self.damped[rows],
            known=self.known[rows],
            at_gate=self.at_gate[rows],
            outcome=self.outcome[rows],
            after_gate=self.after_gate[rows],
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
class Regressions:
    """The target's flights set against their sources: the real ones, those of other days in the
    control, or those of phantom origins. One regression a route serves every airline."""

    arrivals: Arrivals
    candidate: Candidate
    variables: np.ndarray  # the conditions, the candidate and the outcome
    shift_hours: int  # by which the sources are moved later
    # By the number of groups, so that one result serves both where one airline flies each route.
    _fits: dict[int, Fits] = field(default_factory=dict)
    _shares: dict[int, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        arrivals: Arrivals,
        sources: Sources,
        shift_hours: int = 0,
        origin: np.ndarray | None = None,
    ) -> "Regressions":
        legs = arrivals.legs
        is_moved = origin is not None or shift_hours != 0
        origin = legs.origin if origin is None else origin
        seen = replace(legs, origin=np.where(origin == UNKNOWN, legs.origin, origin))
        if shift_hours:
            moved = (legs.arrival - 60 * shift_hours) % (60 * legs.hours) - legs.arrival
            seen = replace(seen, departure=legs.departure + moved, arrival=legs.arrival + moved)
        candidate, of_aircraft = sources.candidate(seen, arrivals.slot, is_moved)
        given = arrivals.conditions.of_routes(seen.origin, seen.departure // 60)
        if of_aircraft:
            given += [arrivals.at_gate, *of_aircraft]
        value = candidate.value * (origin != UNKNOWN)
        variables = np.array([*given, value, arrivals.outcome], np.float32)
        return cls(arrivals, candidate, variables, shift_hours)

    def within(self, stratum: Stratum) -> "Regressions":
        """What serves a stratum. Several airlines together need regressions of their own."""
        if stratum.kind in ("system", "airline"):
            return self
        (rows,) = stratum.holds(self.arrivals.legs).nonzero()
        candidate = Candidate(*(values[rows] for values in self.candidate))
        variables = self.variables.take(rows, axis=1)
        return Regressions(self.arrivals.among(rows), candidate, variables, self.shift_hours)

    def fits(self, routes: Routes) -> Fits:
        """Of all groups among which `routes` are."""
        starts, arrivals = self._starts(routes), self.arrivals
        if len(starts) not in self._fits:
            self._fits[len(starts)] = fit_groups(
                self.variables, starts, arrivals.slot, arrivals.day
            )
        return self._fits[len(starts)]

    def passed_on(self, routes: Routes) -> np.ndarray:
        """For each of those groups, the share of a delay that it passes on, and its interval."""
        starts, arrivals = self._starts(routes), self.arrivals
        if len(starts) not in self._shares:
            flights = arrivals.legs.arrival_delay, arrivals.day, arrivals.known, self.candidate
            self._shares[len(starts)] = passed_on(*flights, self.fits(routes), starts)
        return self._shares[len(starts)]

    def _starts(self, routes: Routes) -> np.ndarray:
        arrivals = self.arrivals
        return arrivals.airline_route_starts if routes.by_airline else arrivals.route_starts
