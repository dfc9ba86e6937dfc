"""What the flights themselves say about airports and routes, with no statistics."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rngc_jobs.model.matrix import MICROSECONDS_PER_MINUTE

QUICK_TURN_MINUTES = 40  # Any longer stay is slack. This best matches what US airlines report.
_AIRPORTS = 2**16  # More than there are; NumPy sorts such short numbers by radix.
_MINUTES_PER_TAIL = 1e9  # More than the span of any month's times.


@dataclass(frozen=True)
class Legs:
    """A stratum's flights as arrays. Times are minutes, and NaN where unknown."""

    origin: np.ndarray  # a column of the matrix
    destination: np.ndarray
    tail: np.ndarray  # a number for each aircraft, or −1
    cancelled: np.ndarray
    departure: np.ndarray  # scheduled
    arrival: np.ndarray  # scheduled
    departure_delay: np.ndarray
    arrival_delay: np.ndarray  # NaN unless the flight arrived

    def on_route(self, origin: int, destination: int) -> np.ndarray:
        """The flights from one airport to another."""
        order, routes = self._by_route
        route = origin * _AIRPORTS + destination
        return order[slice(*np.searchsorted(routes, [route, route + 1]))]

    @cached_property
    def _by_route(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.lexsort([self.destination.astype(np.uint16), self.origin.astype(np.uint16)])
        return order, (self.origin.astype(np.int64) * _AIRPORTS + self.destination)[order]


def read_legs(flights: pa.Table, airports: tuple[str, ...]) -> Legs:
    """From a table in the lake's schema."""

    def position(field: str, values: pa.Array) -> np.ndarray:
        return pc.index_in(flights[field], values, skip_nulls=True).fill_null(-1).to_numpy()

    def minutes(field: str) -> np.ndarray:
        return flights[field].cast(pa.int64()).to_numpy() / MICROSECONDS_PER_MINUTE

    def has_status(status: str) -> np.ndarray:
        return pc.equal(flights["status"], status).to_numpy()

    codes = pa.array(airports, pa.string())
    departure, arrival = minutes("scheduled_departure"), minutes("scheduled_arrival")
    return Legs(
        origin=position("origin", codes),
        destination=position("destination", codes),
        tail=position("tail", pc.unique(flights["tail"])),
        cancelled=has_status("cancelled"),
        departure=departure,
        arrival=arrival,
        departure_delay=minutes("actual_departure") - departure,
        arrival_delay=np.where(has_status("arrived"), minutes("actual_arrival") - arrival, np.nan),
    )


def carried_minutes(legs: Legs) -> np.ndarray:
    """For each flight, the part of its arrival delay that its aircraft brought from its last leg.

    That is the inbound delay which the turn's slack could not absorb, and no more than the flight
    left and arrived late. It is NaN without a tail.
    """
    landed, left = legs.arrival + legs.arrival_delay, legs.departure + legs.departure_delay
    flown = np.flatnonzero((legs.tail >= 0) & ~np.isnan(landed))
    # By tail, then landing. One key sorts four times faster than two.
    order = legs.tail * _MINUTES_PER_TAIL + landed
    flown = flown[np.argsort(order[flown])]
    tied = np.diff(order[flown], prepend=np.nan, append=np.nan) == 0
    flown = flown[~(tied[:-1] | tied[1:])]  # No aircraft lands twice at once.
    inbound, outbound = flown[:-1], flown[1:]
    turned = legs.tail[inbound] == legs.tail[outbound]
    turned &= legs.destination[inbound] == legs.origin[outbound]
    turned &= ~(left[outbound] < landed[inbound])  # A placeholder tail is in two places at once.
    slack = np.maximum(legs.departure[outbound] - legs.arrival[inbound] - QUICK_TURN_MINUTES, 0)
    late = np.fmin(legs.departure_delay, legs.arrival_delay)[outbound]
    carried = np.where(legs.tail >= 0, 0.0, np.nan)
    carried[outbound] = turned * np.minimum(legs.arrival_delay[inbound] - slack, late).clip(0)
    return carried


def airport_columns(legs: Legs, airports: int) -> dict[str, np.ndarray]:
    """Totals over the flights bound for each airport."""

    def total(values: np.ndarray | None) -> np.ndarray:
        return np.bincount(legs.destination, values, minlength=airports)

    arrived = total(~np.isnan(legs.arrival_delay))
    delay = np.nan_to_num(legs.arrival_delay)
    return {
        "flights": total(None),
        "cancelled": total(legs.cancelled),
        "mean_delay": total(delay) / np.where(arrived > 0, arrived, np.nan),
        "delay_minutes": total(delay.clip(0)),
    }


def route_columns(legs: Legs, source: np.ndarray, target: np.ndarray) -> dict[str, list[float]]:
    """Totals over the direct flights of each link."""
    carried = carried_minutes(legs)
    has_tails = not np.isnan(carried).all()

    def total(minutes: np.ndarray) -> float:
        known = not np.isnan(minutes).all() if len(minutes) else has_tails
        return np.nansum(minutes) if known else np.nan

    routes = list(map(legs.on_route, source, target))
    return {
        "flights": [len(route) for route in routes],
        "carried_minutes": [total(carried[route]) for route in routes],
    }
