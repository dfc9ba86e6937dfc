"""A month of flights in which aircraft carry delay from leg to leg.

Delay is born in three ways: on the ground before a departure, in the air, and in the weather
that holds an airport's arrivals. It travels in one way only: a late aircraft that uses up its
turn buffer leaves late. The night clears it.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from rngc.seeding import generator
from rngc_io.flights.schema import FLIGHTS
from rngc_jobs.simulate.schedule import Schedule, System, build_schedule, nearest

__all__ = ["Injection", "System", "routes", "simulate"]

MINUTES_PER_DAY = 1440
PROBE_MINUTES = 30  # injected to find the true links
MEASURABLE_MINUTES = 2  # of the probe, on a route's average flight
STORM_AIRPORTS = 10


@dataclass(frozen=True)
class Injection:
    """Extra delay for every arrival at one airport."""

    airport: str
    minutes: float


@dataclass(frozen=True)
class _Month:
    """The chance events of a month. Arrays are legs × days, in minutes."""

    schedule: Schedule
    start: np.datetime64
    departure: np.ndarray  # scheduled, after `start`
    arrival: np.ndarray
    on_ground: np.ndarray
    en_route: np.ndarray
    cancelled: np.ndarray


def simulate(system: System, month: str, seed: int, inject: Injection | None = None) -> pa.Table:
    """Flight logs in the lake's schema. An injection changes no random draw."""
    drawn = _draw(system, month, seed)
    schedule, days = drawn.schedule, drawn.departure.shape[1]
    held, late = _fly(drawn, inject)

    def daily(values: np.ndarray) -> pa.Array:
        return pa.array(values).take(np.repeat(np.arange(len(values)), days))

    def times(minutes: np.ndarray, gaps: np.ndarray | None = None) -> pa.Array:
        instants = (drawn.start + minutes.round().astype("m8[m]")).astype("M8[us]")
        return pa.array(instants.ravel(), mask=None if gaps is None else gaps.ravel())

    dates = drawn.start.astype("M8[D]") + np.arange(days)
    columns = {
        "airline": daily(np.char.mod("S%d", schedule.airline + 1)),
        "origin": daily(schedule.codes[schedule.origin]),
        "destination": daily(schedule.codes[schedule.destination]),
        "flight_number": daily((np.arange(len(schedule.leg)) + 1).astype(str)),
        "tail": daily(np.char.mod("SIM%04d", schedule.aircraft)),
        "flight_date": pa.array(np.tile(dates, len(schedule.leg))),
        "scheduled_departure": times(drawn.departure),
        "actual_departure": times(drawn.departure + held, drawn.cancelled),
        "scheduled_arrival": times(drawn.arrival),
        "actual_arrival": times(drawn.arrival + late, drawn.cancelled),
        "status": pa.array(["arrived", "cancelled"]).take(drawn.cancelled.ravel().astype(int)),
    }
    return pa.table(columns).select(FLIGHTS.names).cast(FLIGHTS)


def routes(system: System, month: str, seed: int) -> dict[tuple[str, str], bool]:
    """Every route, and whether it is a true link: whether delay injected into the arrivals at
    its origin measurably arrives over it."""
    drawn = _draw(system, month, seed)
    schedule = drawn.schedule
    _, undisturbed = _fly(drawn, None)
    carries = {}
    for origin, code in enumerate(schedule.codes.tolist()):
        _, late = _fly(drawn, Injection(code, PROBE_MINUTES))
        leaving = schedule.origin == origin
        for destination in np.unique(schedule.destination[leaving]):
            legs = leaving & (schedule.destination == destination)
            arrived = (late - undisturbed)[legs].mean()
            carries[code, str(schedule.codes[destination])] = bool(arrived > MEASURABLE_MINUTES)
    return carries


def _draw(system: System, month: str, seed: int) -> _Month:
    """The sizes are set so that a flight's delay is spread as in a US month."""
    schedule, rng = build_schedule(system, seed), generator(seed, month)
    first, after = (np.datetime64(month) + np.arange(2)).astype("M8[D]")
    days = int((after - first).astype(int))
    departure = schedule.departure_minute[:, None] + np.arange(days) * MINUTES_PER_DAY
    arrival = departure + schedule.block_minutes[:, None]
    shape = departure.shape
    on_ground = rng.exponential(40, shape) * (rng.random(shape) < 0.17) + rng.normal(-2, 3, shape)
    weather = _weather(schedule, (days + 3) * 24, system.storms, rng)
    holding = weather[arrival // 60 + 24, schedule.destination[:, None]]
    en_route = rng.normal(-4, 10, shape) + holding * rng.gamma(4, 1 / 4, shape)
    cancelled = rng.random(shape) < 0.01 + holding / 1000
    return _Month(
        schedule, first.astype("M8[m]"), departure, arrival, on_ground, en_route, cancelled
    )


def _weather(schedule: Schedule, hours: int, storms: int, rng: np.random.Generator) -> np.ndarray:
    """The minutes for which arrivals are held: hours × airports."""
    airports = len(schedule.codes)
    spells = [rng.integers(airports, size=1) for _ in range(airports * hours // 100)]
    centres = rng.integers(airports, size=storms)
    spells += [nearest(schedule.positions, centre)[:STORM_AIRPORTS] for centre in centres]
    minutes = np.zeros((hours, airports))
    for hit in spells:
        length = rng.integers(3, 10)
        onset = rng.integers(hours - length)
        peak = rng.exponential(40) if len(hit) == 1 else rng.uniform(40, 90)
        swell = np.sin(np.pi * (np.arange(length) + 0.5) / length)
        minutes[onset : onset + length, hit] += peak * swell[:, None]
    return minutes


def _fly(drawn: _Month, inject: Injection | None) -> tuple[np.ndarray, np.ndarray]:
    """Departure and arrival delays. A spare aircraft takes over after a cancellation."""
    schedule = drawn.schedule
    held, late = drawn.on_ground.copy(), drawn.en_route.copy()
    if inject:
        hit = (schedule.codes[schedule.destination] == inject.airport)[:, None]
        late += inject.minutes * hit
    for leg in range(schedule.leg.max() + 1):
        rows = np.flatnonzero(schedule.leg == leg)
        if leg:
            carried = np.maximum(late[rows - 1] - schedule.buffer_minutes[rows, None], 0)
            held[rows] += carried * ~drawn.cancelled[rows - 1]
        late[rows] += held[rows]
    return held, late
