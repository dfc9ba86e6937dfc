"""A month of made-up flights in which aircraft carry delay from leg to leg.

Delay is born in three ways: on the ground before a departure, in the air, and in the weather
that holds an airport's arrivals.
"""

import numpy as np
import pyarrow as pa

from rngc.seeding import generator
from rngc_io.flights.schema import completed
from rngc_io.months import days_in
from rngc_jobs.model.legs import MINUTES_PER_DAY, UNKNOWN, read_legs, runs
from rngc_jobs.simulate.flying import World, tail_numbers
from rngc_jobs.simulate.schedule import (
    LONG_TURN_MINUTES,
    SHORTEST_TURN_MINUTES,
    Schedule,
    System,
    build_schedule,
)

__all__ = ["System", "routes", "simulate", "world"]

# A route is a true link if at least this share of its flights leave late because of their aircraft.
CARRYING_SHARE = 0.02
SWAP_CHANCE = 0.5  # for two aircraft that could fly each other's next leg, as at real hubs
STORM_AIRPORTS = 10


def simulate(system: System, month: str, seed: int) -> pa.Table:
    """Flight logs in the lake's schema."""
    return world(system, month, seed).flights()


def routes(made: World) -> dict[tuple[str, str], bool]:
    """Every route, and whether it is a true link."""
    legs, carried = made.legs, made.carried
    starts = runs(legs.route)
    share = np.add.reduceat(carried > 0, starts[:-1]) / np.diff(starts)
    return {
        (legs.airports[legs.origin[row]], legs.airports[legs.destination[row]]): bool(true)
        for row, true in zip(starts, share >= CARRYING_SHARE, strict=False)
    }


def world(system: System, month: str, seed: int) -> World:
    """Arrays here are legs × days. Their sizes spread a flight's delay as in a US month."""
    schedule, rng, days = build_schedule(system, seed), generator(seed, month), days_in(month)
    departure = schedule.departure_minute[:, None] + np.arange(days) * MINUTES_PER_DAY
    arrival = departure + schedule.block_minutes[:, None]
    shape = departure.shape
    on_ground = rng.exponential(40, shape) * (rng.random(shape) < 0.22) + rng.normal(-2, 3, shape)
    weather = _weather(schedule, (days + 3) * 24, system.storms, rng)
    holding = weather[arrival // 60 + 24, schedule.destination[:, None]]
    en_route = rng.normal(-4, 10, shape) + holding * rng.gamma(4, 1 / 4, shape)
    cancelled = rng.random(shape) < 0.01 + holding / 1000  # A spare aircraft flies the next leg.
    inbound = _inbound(schedule, days, rng).ravel()
    slack = departure.ravel() - arrival.ravel()[inbound] - SHORTEST_TURN_MINUTES

    timetable = _timetable(schedule, month, departure, arrival, cancelled, tail_numbers(inbound))
    legs = read_legs(timetable)
    place = np.append(np.argsort(legs.row), UNKNOWN)
    columns = slack.astype(float), on_ground, np.where(cancelled, np.nan, en_route)
    return World(timetable, legs, place[inbound[legs.row]], *(c.ravel()[legs.row] for c in columns))


def _inbound(schedule: Schedule, days: int, rng: np.random.Generator) -> np.ndarray:
    """Legs × days: the flight on which each aircraft came in, as an index into that shape."""
    flight = np.arange(len(schedule.origin) * days).reshape(-1, days)
    inbound, starts = np.roll(flight, 1, axis=0), runs(schedule.aircraft)
    inbound[starts[:-1]] = flight[starts[1:] - 1] - 1  # the evening before
    inbound[starts[:-1], 0] = UNKNOWN

    leaves = schedule.departure_minute
    came = np.roll(leaves + schedule.block_minutes, 1)
    tight = leaves - came < LONG_TURN_MINUTES[0]
    tight[starts[:-1]] = False
    station = schedule.airline * len(schedule.codes) + schedule.origin
    turns = np.flatnonzero(tight)[np.lexsort([leaves[tight], station[tight]])]
    first, second = turns[: len(turns) // 2 * 2].reshape(-1, 2).T
    either = station[first] == station[second]
    either &= leaves[first] - came[second] >= SHORTEST_TURN_MINUTES
    swapped = either[:, None] & (rng.random((len(first), days)) < SWAP_CHANCE)
    ours, theirs = inbound[first], inbound[second]
    inbound[first], inbound[second] = np.where(swapped, [theirs, ours], [ours, theirs])
    return inbound


def _weather(schedule: Schedule, hours: int, storms: int, rng: np.random.Generator) -> np.ndarray:
    """The minutes for which arrivals are held: hours × airports."""
    airports = len(schedule.codes)
    spells = [rng.integers(airports, size=1) for _ in range(airports * hours // 100)]
    centres = rng.integers(airports, size=storms)
    spells += [np.argsort(schedule.kilometres[centre])[:STORM_AIRPORTS] for centre in centres]
    minutes = np.zeros((hours, airports))
    for hit in spells:
        length = rng.integers(3, 10)
        onset = rng.integers(hours - length)
        peak = rng.exponential(40) if len(hit) == 1 else rng.uniform(40, 90)
        swell = np.sin(np.pi * (np.arange(length) + 0.5) / length)
        minutes[onset : onset + length, hit] += peak * swell[:, None]
    return minutes


def _timetable(
    schedule: Schedule,
    month: str,
    departure: np.ndarray,
    arrival: np.ndarray,
    cancelled: np.ndarray,
    tail: np.ndarray,
) -> pa.Table:
    """The flights as if each were on time."""
    (legs, days), start = departure.shape, np.datetime64(month, "D")

    def daily(values: np.ndarray) -> pa.Array:
        return pa.array(values).take(np.repeat(np.arange(legs), days))

    columns = {
        "airline": daily(np.char.mod("S%d", schedule.airline + 1)),
        "origin": daily(schedule.codes[schedule.origin]),
        "destination": daily(schedule.codes[schedule.destination]),
        "flight_number": daily((np.arange(legs) + 1).astype(str)),
        "tail": pa.array(np.char.mod("SIM%04d", np.arange(tail.max() + 1))).take(tail),
        "flight_date": np.tile(start + np.arange(days), legs),
        "status": pa.array(["arrived", "cancelled"]).take(cancelled.ravel().astype(int)),
    }
    for event, minutes in (("departure", departure), ("arrival", arrival)):
        instants = (start + minutes.ravel().astype("m8[m]")).astype("M8[us]")
        columns |= {f"scheduled_{event}": instants, f"actual_{event}": instants}
    return completed(pa.table(columns))
