"""The daily timetable of a made-up hub-and-spoke system, on real airports."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import airportsdata
import numpy as np

from rngc.seeding import generator
from rngc_io.airports import Airport
from rngc_jobs.model.geography import distances_km

# Hubs are taken from the front. A larger system draws the rest from all over the world.
US_AIRPORTS = (
    "ORD ATL DEN DFW SFO PHL SEA PHX MSP DTW STL MCI IND CLE MKE CMH OMA BNA CLT MCO TPA MIA RDU "
    "MSY JAX MEM SLC ABQ LAS BOI PDX LAX SAN IAH AUS SAT OKC TUL BOS PIT BUF BWI CHS BHM LIT DSM "
    "FAR RAP BIL GEG RNO SMF TUS ELP ICT SDF RIC ALB GRR MSN"
)
SHORTEST_TURN_MINUTES = 25  # Every turn needs this long, and the rest of it is slack.
MEAN_SLACK_MINUTES = (5, 60)  # the range over the routes with tight turns
LONG_TURN_MINUTES = (180, 300)  # of the other routes
LONGEST_BLOCK_MINUTES = 200
FIRST_MINUTE, LAST_MINUTE = 6 * 60, 24 * 60  # of the hub's day


@dataclass(frozen=True)
class System:
    """Two airlines share each hub, and each flies round trips from it to its own choice of the
    nearer airports. Half of the aircraft spend the night at a spoke."""

    airports: int = 60
    airlines: int = 6
    flights_per_route: int = 3  # a day, by each airline
    tight_share: float = 0.5  # of the routes; the others follow a stay of three hours or more
    storms: int = 0  # a month; each hits a region's airports at once
    spokes: int = 32  # of each airline, at least


class Schedule(NamedTuple):
    """One row for each leg of a day. An aircraft's legs are adjacent and in order."""

    codes: np.ndarray
    kilometres: np.ndarray  # airports × airports
    airline: np.ndarray
    aircraft: np.ndarray
    origin: np.ndarray
    destination: np.ndarray
    departure_minute: np.ndarray  # after midnight UTC
    block_minutes: np.ndarray


def hub_count(system: System) -> int:
    return (system.airlines + 1) // 2


def build_schedule(system: System, seed: int) -> Schedule:
    rng = generator(seed, "schedule")
    airports = _airports(system.airports, rng)
    kilometres = distances_km(airports)
    block = np.minimum(30 + kilometres // 13, LONGEST_BLOCK_MINUTES).astype(int)
    tight = rng.random(kilometres.shape) < system.tight_share
    least, most = np.log(MEAN_SLACK_MINUTES)
    mean_slack = np.exp(rng.uniform(least, most, kilometres.shape))

    def turn_before(route: tuple[int, int]) -> int:
        if tight[route]:
            return SHORTEST_TURN_MINUTES + int(rng.exponential(mean_slack[route]))
        return int(rng.integers(*LONG_TURN_MINUTES))

    def one_aircraft(hub: int, trips: list[int]) -> Iterator[tuple[int, int, int]]:
        """Its legs with their local minutes, for as many of `trips` as fit into its day."""
        night = [trips.pop()] if rng.random() < 0.5 else []
        morning, evening = [(s, hub) for s in night], [(hub, s) for s in night]
        routes, turns = morning + evening, [turn_before(route) for route in morning + evening]
        minute = FIRST_MINUTE + 5 * int(rng.integers(36))
        while trips:
            trip = [(hub, trips[-1]), (trips[-1], hub)]
            more_turns, place = [turn_before(route) for route in trip], len(routes) - len(evening)
            busy = sum(block[route] for route in routes + trip) + sum(turns[1:] + more_turns)
            if routes and minute + busy > LAST_MINUTE:
                break
            routes[place:place], turns[place:place] = trip, more_turns
            trips.pop()
        for route, turn in zip(routes, [*turns[1:], 0], strict=True):
            yield *route, minute
            minute += block[route] + turn

    legs, aircraft = [], 0
    for airline in range(system.airlines):
        hub = airline % hub_count(system)
        midnight = int(-4 * (airports[hub].longitude or 0))
        spokes = _spokes(system, kilometres, hub, rng)
        trips = [int(s) for _ in range(system.flights_per_route) for s in rng.permutation(spokes)]
        while trips:
            for origin, destination, minute in one_aircraft(hub, trips):
                times = midnight + minute, block[origin, destination]
                legs.append((airline, aircraft, origin, destination, *times))
            aircraft += 1
    return Schedule(np.array([each.code for each in airports]), kilometres, *np.array(legs).T)


def _airports(count: int, rng: np.random.Generator) -> list[Airport]:
    known = airportsdata.load("IATA")
    codes = US_AIRPORTS.split()[:count]
    codes += rng.permutation(sorted(set(known) - set(codes)))[: count - len(codes)].tolist()
    return [Airport(c, latitude=known[c]["lat"], longitude=known[c]["lon"]) for c in codes]


def _spokes(
    system: System, kilometres: np.ndarray, hub: int, rng: np.random.Generator
) -> np.ndarray:
    """The airports whose nearest hub this is, and then others at random, the near ones first."""
    own = kilometres[: hub_count(system)].argmin(axis=0) == hub
    order = np.argsort(
        np.where(own, 0, kilometres[hub] * rng.uniform(1, 2, len(own))), kind="stable"
    )
    return order[order != hub][: max(system.spokes, own.sum() - 1)]
