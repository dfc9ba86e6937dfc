"""Real months, altered so that some of their links are known to be false."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from rngc_io.output.publish import with_column
from rngc_jobs.model.legs import HOURS_PER_DAY, MINUTES_PER_DAY, UNKNOWN, Legs, read_legs
from rngc_jobs.model.links.inputs import LEAST_SHIFT_DAYS
from rngc_jobs.model.minutes.rotations import find_rotations
from rngc_jobs.model.stations import Board
from rngc_jobs.model.tails import follow_tails
from rngc_jobs.model.turns import LONGEST_TURN_MINUTES, Stays
from rngc_jobs.simulate.flying import World, tail_numbers

Route = tuple[str, str]

# The time that every turn needs when a month is flown again. The model of a turn learns its own.
TURN_MINUTES = 35
TURN_SPREAD_MINUTES = 10  # Varied turns differ by up to this for the airline, and again by airport.
FAIR_SIZE = 0.0005  # of a month's arrivals, which in the US is about ten a day


def flown_again(
    flights: pa.Table, cut_share: float, rng: np.random.Generator, varied_turns: bool = False
) -> World:
    """The real timetable and rotations, with the delay that was born on other days.

    Each destination takes its delay from a number of days away that is its own, so airports share
    no weather. On a random `cut_share` of the routes, aircraft bring no delay. A month with no
    tails is flown with guessed rotations, which makes it an easier test. With `varied_turns`, the
    time that a turn needs is drawn for each airline and airport, whatever the timetable plans.
    """
    legs = read_legs(flights)
    aircraft, inbound, *_ = tails = follow_tails(legs)
    if (aircraft == UNKNOWN).all():
        inbound = find_rotations(legs, Stays.of(legs), tails).inbound
    turned = inbound != UNKNOWN
    slack = usual_slack(legs, inbound)
    late = legs.arrival_delay.astype(float)
    brought = np.where(turned, np.minimum(late[inbound] - slack, late).clip(0), 0)
    on_ground = np.where(np.isnan(legs.departure_delay), late, legs.departure_delay) - brought
    donor = _days_away(legs, rng)
    _, route = np.unique(legs.route, return_inverse=True)
    cut = (rng.random(route.max() + 1) < cut_share)[route]
    if varied_turns:
        shape = len(legs.airlines), len(legs.airports)
        by_airline, by_station = (rng.uniform(-1, 1, size) for size in ((shape[0], 1), shape))
        turns = TURN_MINUTES + TURN_SPREAD_MINUTES * (by_airline + by_station)
        slack = usual_slack(legs, inbound, turns[legs.airline, legs.origin].round())
    slack[cut] = np.inf
    en_route = np.where(legs.arrived, (late - brought - on_ground)[donor], np.nan)
    return World(flights, legs, inbound, slack, np.nan_to_num(on_ground[donor]), en_route)


def usual_slack(
    legs: Legs, inbound: np.ndarray, turn_minutes: np.ndarray | int = TURN_MINUTES
) -> np.ndarray:
    return (legs.departure - legs.arrival[inbound] - turn_minutes).clip(0).astype(float)


def with_phantom_routes(
    flights: pa.Table, kilometres: np.ndarray, rng: np.random.Generator
) -> tuple[pa.Table, set[Route]]:
    """The same arrivals, with a random half of the routes said to start at another airport: the
    nearest of a fair size that has no flights to the target. Also those phantom routes.

    Their flights are given the tails of aircraft that stood at that airport, while any are left.
    """
    legs = read_legs(flights)
    count = len(legs.airports)
    fair = np.bincount(legs.destination, minlength=count) >= FAIR_SIZE * len(legs)
    routes, route = np.unique(legs.route, return_inverse=True)
    targets, origins = np.divmod(routes, count)
    taken = np.eye(count, dtype=bool)
    taken[targets, origins] = True
    phantoms = set()
    for index in rng.permutation(len(routes))[: len(routes) // 2]:
        away = np.where(fair & ~taken[targets[index]], kilometres[origins[index]], np.inf)
        if np.isfinite(away.min()):
            origins[index] = away.argmin()
            taken[targets[index], origins[index]] = True
            phantoms.add((legs.airports[origins[index]], legs.airports[targets[index]]))
    relabelled = pa.array(legs.airports).take(origins[route][np.argsort(legs.row)])
    altered = with_column(flights, "origin", relabelled)
    if (legs.tail != UNKNOWN).any():
        tails = tail_numbers(_rejoined(replace(legs, origin=origins[route])))
        names = pa.array(tails[np.argsort(legs.row)]).cast(pa.string())
        altered = with_column(altered, "tail", names)
    return altered, phantoms


def _rejoined(legs: Legs) -> np.ndarray:
    """Each flight's inbound flight, when the flights have other origins than their tails say. One
    that has lost its aircraft takes the latest of its airline's that are ready and not needed."""
    inbound = follow_tails(legs).inbound
    free = np.setdiff1d(np.flatnonzero(legs.arrived), inbound)
    arrivals = Board.of(legs.station(legs.destination), legs.arrival, free)
    station = legs.station(legs.origin)
    wanting = np.flatnonzero((inbound == UNKNOWN) & ~legs.cancelled)
    wanting = Board.of(station, legs.departure, wanting).rows
    first, end = (
        arrivals.until(station[wanting], legs.departure[wanting] - minutes).tolist()
        for minutes in (LONGEST_TURN_MINUTES, TURN_MINUTES)
    )
    standing: list[int] = []
    for flight, earliest, landed, ready in zip(wanting, first, [0, *end], end, strict=False):
        standing += range(landed, ready)
        if standing and standing[-1] >= earliest:
            inbound[flight] = arrivals.rows[standing.pop()]
    return inbound


def _days_away(legs: Legs, rng: np.random.Generator) -> np.ndarray:
    """For each flight, the arrived flight of its route that is nearest to the same time on
    another day. The month is read as a circle."""
    whole_days = legs.hours // HOURS_PER_DAY - 1  # The last UTC day is only begun.
    days = max(whole_days, 2 * LEAST_SHIFT_DAYS + 1)
    shift_days = rng.integers(LEAST_SHIFT_DAYS, days - LEAST_SHIFT_DAYS + 1, len(legs.airports))
    wanted = legs.arrival + shift_days[legs.destination] * MINUTES_PER_DAY
    wanted %= days * MINUTES_PER_DAY
    donors = Board.of(legs.route, legs.arrival, np.flatnonzero(legs.arrived))
    return donors.nearest(legs.route, wanted)[0]
