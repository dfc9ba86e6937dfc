"""The daily timetable of a made-up hub-and-spoke system, on real airports."""

from dataclasses import dataclass

import airportsdata
import numpy as np

from rngc.seeding import generator

# Hubs are taken from the front. A larger system draws the rest from all over the world.
US_AIRPORTS = (
    "ORD ATL DEN DFW SFO PHL SEA PHX MSP DTW STL MCI IND CLE MKE CMH OMA BNA CLT MCO TPA MIA RDU "
    "MSY JAX MEM SLC ABQ LAS BOI PDX LAX SAN IAH AUS SAT OKC TUL BOS PIT"
)
MINIMUM_TURN_MINUTES = 35
TIGHT_BUFFER_MINUTES, PADDED_BUFFER_MINUTES = 0, 150
FIRST_MINUTE, LAST_MINUTE = 6 * 60, 20 * 60  # of the hub's day, for setting out on a trip


@dataclass(frozen=True)
class System:
    """Each airline flies round trips from a hub of its own to the airports nearest to it."""

    airports: int = 30
    airlines: int = 6
    flights_per_route: int = 8  # a day
    tight_share: float = 0.45  # of the routes; the others follow a long stay on the ground
    storms: int = 0  # a month; each hits a region's airports at once


@dataclass(frozen=True)
class Schedule:
    """One row for each leg of a day. An aircraft's legs are adjacent and in order."""

    codes: np.ndarray
    positions: np.ndarray  # of the airports, as unit vectors
    airline: np.ndarray
    aircraft: np.ndarray
    leg: np.ndarray  # 0 for an aircraft's first flight of the day
    origin: np.ndarray
    destination: np.ndarray
    departure_minute: np.ndarray  # after midnight UTC
    block_minutes: np.ndarray
    buffer_minutes: np.ndarray  # the lateness that the turn before the leg absorbs


def nearest(positions: np.ndarray, airport: int) -> np.ndarray:
    """All airports by distance from one, which comes first."""
    return np.argsort(-positions @ positions[airport], kind="stable")


def build_schedule(system: System, seed: int) -> Schedule:
    rng = generator(seed, "schedule")
    codes, latitude, longitude = _airports(system.airports, rng)
    positions = np.column_stack(
        [
            np.cos(latitude) * np.cos(longitude),
            np.cos(latitude) * np.sin(longitude),
            np.sin(latitude),
        ]
    )
    spokes = _spokes(positions, system.airlines)
    routes = sorted(
        {r for hub, ends in enumerate(spokes) for s in ends for r in ((hub, s), (s, hub))}
    )
    tight = rng.permutation(len(routes)) < int(system.tight_share * len(routes))
    buffer = dict(
        zip(routes, np.where(tight, TIGHT_BUFFER_MINUTES, PADDED_BUFFER_MINUTES), strict=True)
    )

    legs, aircraft = [], 0
    for hub, ends in enumerate(spokes):
        midnight = int(-np.degrees(longitude[hub]) * 4)
        trips = [s for _ in range(system.flights_per_route) for s in rng.permutation(ends)]
        while trips:
            minute, leg = FIRST_MINUTE + 5 * int(rng.integers(30)), 0
            while trips and minute < LAST_MINUTE:
                spoke = trips.pop()
                kilometres = 6371 * np.arccos(min(positions[hub] @ positions[spoke], 1))
                block = min(30 + int(kilometres / 13), 240)
                for route in ((hub, spoke), (spoke, hub)):
                    minute += (MINIMUM_TURN_MINUTES + buffer[route]) * (leg > 0)
                    legs.append(
                        (hub, aircraft, leg, *route, midnight + minute, block, buffer[route])
                    )
                    minute, leg = minute + block, leg + 1
            aircraft += 1
    return Schedule(codes, positions, *np.array(legs).T)


def _airports(count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Codes, and latitudes and longitudes in radians."""
    known = airportsdata.load("IATA")
    codes = US_AIRPORTS.split()[:count]
    codes += list(rng.permutation(sorted(set(known) - set(codes)))[: count - len(codes)])
    latitude, longitude = np.radians([(known[c]["lat"], known[c]["lon"]) for c in codes]).T
    return np.array(codes), latitude, longitude


def _spokes(positions: np.ndarray, hubs: int) -> list[list[int]]:
    """Each hub's destinations: an equal share of the spokes, and a neighbouring hub and spoke."""
    by_distance = [nearest(positions, hub)[1:].tolist() for hub in range(hubs)]
    free = set(range(hubs, len(positions)))
    spokes: list[list[int]] = [[] for _ in range(hubs)]
    for turn in range(len(free)):
        spoke = next(a for a in by_distance[turn % hubs] if a in free)
        free.remove(spoke)
        spokes[turn % hubs].append(spoke)
    for ends, others in zip(spokes, by_distance, strict=True):
        ends += [a for a in others if a >= hubs and a not in ends][:1]
        ends += [a for a in others if a < hubs][:1]
    return spokes
