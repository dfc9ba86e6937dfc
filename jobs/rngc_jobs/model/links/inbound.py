"""A route's candidate: the delay that each flight's aircraft is expected to bring from the origin.

This is for flights whose aircraft no tail names. Any spare aircraft of the same airline that was
due shortly before may be the one, so the candidate is a mean over those, by how likely each is.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rngc.jit import inlined, summing_kernel
from rngc_jobs.model.legs import UNKNOWN, Legs
from rngc_jobs.model.links.damping import CEILING_MINUTES, damped
from rngc_jobs.model.stations import Board
from rngc_jobs.model.turns import SAME_NUMBER, Stays

# Delay within a turn's slack counts for this much, since crews and gates pass a little of it on.
WITHIN_SLACK = 0.1
# The chance that a slot's aircraft comes from where it usually does. Rotations repeat on about
# half of the days at a hub, and a lower figure keeps one odd day from undoing what was learned.
REPEATS = 0.4
LEAST_BELIEF, MOST_BELIEF = 0.01, 1000.0  # These let a slot learn anew when the timetable changes.
NEGLIGIBLE = 1e-6  # a total weight that is too small to divide by
NONE_OF_THEM = 0.2  # the weight of an aircraft that has been at the airport for longer
DEPARTURE_WINDOW_MINUTES = 30  # with departures as the source


class _Sources(NamedTuple):
    """The flights whose delay may be passed on, in the order of a Board."""

    minute: np.ndarray
    delay: np.ndarray
    damped: np.ndarray
    other_end: np.ndarray  # for an arrival, the airport that it comes from
    number: np.ndarray
    weight: np.ndarray  # the less, the more other departures could use the aircraft


class _Flights(NamedTuple):
    """The flights to explain, slot by slot, each with its range of sources."""

    slot: np.ndarray
    airline: np.ndarray
    number: np.ndarray
    departure: np.ndarray
    delay: np.ndarray
    first: np.ndarray
    end: np.ndarray


class Candidate(NamedTuple):
    """By flight."""

    value: np.ndarray  # on the scale of `damped`
    brought: np.ndarray  # the minutes beyond the slack
    exposure: np.ndarray  # the minutes more that it would bring if the origin were a minute later
    lag: np.ndarray  # hours from the origin's delay to the flight's arrival; 0 without a source


@dataclass(frozen=True)
class Inbound:
    board: Board
    sources: _Sources
    likelihood: np.ndarray  # airlines × minutes before the departure
    quick_turn: np.ndarray  # by airline; any longer stay is slack
    airports: int

    @classmethod
    def of_arrivals(
        cls, legs: Legs, stays: Stays, guessed: np.ndarray | slice = slice(None)
    ) -> "Inbound":
        """The `guessed` flights vie for the arrivals in `stays`."""
        board, quick, likelihood = stays.arrivals, stays.quick_minutes, stays.likelihood
        sources = _sources(board, legs.arrival, legs.arrival_delay, legs.origin, legs.number)
        inbound = cls(board, sources, likelihood, quick.astype(np.float32), len(legs.airports))
        vying = legs[guessed]
        demand = _demand(inbound._flights(vying, vying.row, np.inf), sources, likelihood)
        return replace(inbound, sources=sources._replace(weight=1 / (demand + NONE_OF_THEM)))

    @classmethod
    def of_departures(cls, legs: Legs) -> "Inbound":
        """The departures just before a flight, its own included, with no slack."""
        known = np.flatnonzero(~np.isnan(legs.departure_delay))
        board = Board.of(legs.station(legs.origin), legs.departure, known)
        columns = legs.departure, legs.departure_delay, legs.destination, legs.number
        likelihood = np.ones((len(legs.airlines), DEPARTURE_WINDOW_MINUTES + 1), np.float32)
        quick = np.full(len(legs.airlines), DEPARTURE_WINDOW_MINUTES, np.float32)
        return cls(board, _sources(board, *columns), likelihood, quick, len(legs.airports))

    def candidate(self, legs: Legs, slot: np.ndarray, max_lag: int) -> Candidate:
        """For flights that arrived. A slot is an airline's flights on a route at one hour.

        `max_lag` counts back from the departure, so that a flight's length does not matter.
        """
        flights = self._flights(legs, slot, max_lag)
        value, brought, exposure, stay = _expect(
            flights, self.sources, self.likelihood, self.quick_turn, self.airports
        )
        lag = legs.arrival // 60 - (legs.departure - stay.round().astype(np.int32)) // 60
        lag = lag.clip(1) * (flights.first < flights.end)
        return Candidate(value, brought, exposure, lag)

    def _flights(self, legs: Legs, slot: np.ndarray, max_lag: float) -> _Flights:
        earliest = legs.departure - int(min(self.likelihood.shape[1] - 1, 60 * max_lag))
        station = legs.station(legs.origin)
        first, end = (self.board.until(station, when) for when in (earliest - 1, legs.departure))
        return _Flights(
            slot, legs.airline, legs.number, legs.departure, legs.arrival_delay, first, end
        )


def _sources(
    board: Board, minute: np.ndarray, delay: np.ndarray, other_end: np.ndarray, number: np.ndarray
) -> _Sources:
    minute, delay, other_end, number = (a[board.rows] for a in (minute, delay, other_end, number))
    return _Sources(minute, delay, damped(delay), other_end, number, np.ones_like(delay))


@inlined
def value_of(brought: np.float32, late: np.float32) -> np.float32:
    """One aircraft's value, from the minutes beyond the slack and its damped delay."""
    ceiling = np.float32(CEILING_MINUTES)
    return brought * ceiling / (brought + ceiling) + np.float32(WITHIN_SLACK) * late


@inlined
def _most_sources(flights: _Flights) -> int:
    most = 0
    for i in range(len(flights.slot)):
        most = max(most, flights.end[i] - flights.first[i])
    return most


@inlined
def _by_timetable(
    flights: _Flights, i: int, sources: _Sources, likelihood: np.ndarray, weights: np.ndarray
) -> None:
    """Fill `weights` with how likely each of a flight's sources is to be its aircraft."""
    first, by_stay = flights.first[i], likelihood[flights.airline[i]]
    departure, number = flights.departure[i], flights.number[i]
    for j in range(flights.end[i] - first):
        source = np.uint64(first + j)
        weights[j] = by_stay[np.uint32(departure - sources.minute[source])] * sources.weight[source]
        if sources.number[source] == number and number != UNKNOWN:
            weights[j] *= SAME_NUMBER


@summing_kernel
def _demand(flights: _Flights, sources: _Sources, likelihood: np.ndarray) -> np.ndarray:
    """For each source, the number of departures that the timetable would give it. An aircraft can
    fly only one, so one that a through flight needs is unlikely to fly another."""
    demand = np.zeros(len(sources.minute), np.float32)
    weights = np.empty(_most_sources(flights), np.float32)
    for i in range(len(flights.slot)):
        _by_timetable(flights, i, sources, likelihood, weights)
        wanted, total = demand[flights.first[i] : flights.end[i]], np.float32(NONE_OF_THEM)
        for j in range(len(wanted)):
            total += weights[j]
        for j in range(len(wanted)):
            wanted[j] += weights[j] / total
    return demand


@summing_kernel
def _expect(
    flights: _Flights,
    sources: _Sources,
    likelihood: np.ndarray,
    quick_turn: np.ndarray,
    airports: int,
) -> np.ndarray:
    """Each flight's value, minutes brought and exposure, and the expected stay of its aircraft.

    A slot learns where its aircraft comes from: after each flight, belief grows in the sources
    whose delay fits that flight's. Only earlier flights count towards a flight's value, so the
    value knows nothing of the delay that it is to explain, and the test stays valid.
    """
    zero, one, repeats = np.float32(0), np.float32(1), np.float32(REPEATS)
    out = np.zeros((4, len(flights.slot)), np.float32)
    belief = np.ones(airports, np.float32)
    most = _most_sources(flights)
    weights, fits = np.empty(most, np.float32), np.empty(most, np.float32)
    for i in range(len(flights.slot)):
        if i and flights.slot[i] != flights.slot[i - 1]:
            belief[:] = 1
        near = slice(flights.first[i], flights.end[i])
        minute, delay, late = sources.minute[near], sources.delay[near], sources.damped[near]
        other_end, quick = sources.other_end[near], quick_turn[flights.airline[i]]
        departure, own_delay = flights.departure[i], flights.delay[i]
        _by_timetable(flights, i, sources, likelihood, weights)
        for j in range(len(minute)):
            weights[j] *= belief[np.uint16(other_end[j])]
        total = value = minutes = exposure = stay = fit = zero
        for j in range(len(minute)):
            gap = np.float32(departure - minute[j])
            slack = max(gap - quick, zero)
            brought = max(delay[j] - slack, zero)  # the threshold
            # The density of the delay that must then have been born on the flight. It peaks at
            # four minutes early, and its late tail is the longer one.
            born = own_delay - brought + np.float32(4)
            density = one / (one + born * born * np.float32(1 / 400 if born < 0 else 1 / 225))
            fits[j] = density * density if born < 0 else density
            total += weights[j]
            value += weights[j] * value_of(brought, late[j])
            minutes += weights[j] * brought
            exposure += weights[j] * np.float32(delay[j] >= slack)
            stay += weights[j] * gap
            fit += weights[j] * fits[j]
        if total > NEGLIGIBLE:
            whole = total + NONE_OF_THEM
            out[0, i], out[1, i], out[2, i] = value / whole, minutes / whole, exposure / whole
            out[3, i] = stay / total
            gain = repeats * total / fit
            for j in range(len(minute)):
                end = np.uint16(other_end[j])
                updated = belief[end] * (one - repeats + gain * fits[j])
                belief[end] = min(max(updated, LEAST_BELIEF), MOST_BELIEF)
    return out
