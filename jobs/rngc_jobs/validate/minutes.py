"""Tests of the model of a turn on one real month."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from rngc.seeding import generator
from rngc_io.output.schemas import ALL, ON_TIME_MINUTES
from rngc_jobs.model.geography import Clocks
from rngc_jobs.model.legs import hour_of_day, read_legs
from rngc_jobs.model.minutes.parts import account_for
from rngc_jobs.model.minutes.sums import WHAT_IF_MINUTES, Sums
from rngc_jobs.simulate.altered import flown_again
from rngc_jobs.simulate.flying import World, by_route, without_tails
from rngc_jobs.validate.months import RealMonth, with_whole_system

BUSIEST = 30
HOURS_TRIED = (9, 14, 19)  # local; each needs the month flown once for each airport
AIRCRAFT = {"tails": lambda flights: flights, "guessed": without_tails}


def carried_and_reported(flights: pa.Table, reported: pd.Series) -> pd.DataFrame:
    """By stratum and route: the reported minutes, and the carried ones with and without tails."""
    columns = {"reported": reported}
    for name, seen in AIRCRAFT.items():
        legs = read_legs(seen(flights))
        # Airlines give causes only for arrivals that are not on time.
        carried = account_for(legs).carried * (legs.arrival_delay >= ON_TIME_MINUTES)
        columns[name] = with_whole_system(by_route(legs, carried))
    return pd.DataFrame(columns).fillna(0)


def estimated_and_injected(month: RealMonth, flights: pa.Table) -> dict[str, pd.DataFrame]:
    """`reach_minutes` and `saved_minutes` at the busiest airports of the timetable flown again,
    beside what follows when the delay or the slack is really added. Empty without tails."""
    if flights["tail"].null_count == len(flights):
        return {}
    world = flown_again(flights, 0, generator(month.settings.seed, month.name, "again"))
    if not world.carried.any():
        return {}
    legs, logs = world.legs, world.flights()
    clocks = month.built(logs).clocks
    busiest = np.argsort(-np.bincount(legs.destination))[:BUSIEST]
    codes = np.array(legs.airports)[busiest]
    reach = pd.DataFrame({"injected": [injected_reach(world, a) for a in busiest]}, codes)
    saved = pd.DataFrame(
        {"injected": _injected_savings(world, busiest, clocks)},
        pd.MultiIndex.from_product([codes, HOURS_TRIED]),
    )
    for name, seen in AIRCRAFT.items():
        flown = month.built(seen(logs))
        sums = Sums.of(flown, account_for(flown.legs, flown.stays), flown.strata[ALL])
        reach[name] = sums.totals().airports["reach_minutes"][busiest]
        turns = pa.table(sums.tables()["turns"]).to_pandas().set_index(["airport", "hour"])
        saved[name] = turns["saved_minutes"].reindex(saved.index, fill_value=0)
    return {"reach_minutes": reach, "saved_minutes": saved}


def injected_reach(world: World, airport: int) -> float:
    """The lateness that aircraft bring to later flights when an airport's arrivals are delayed."""
    added = WHAT_IF_MINUTES * (world.legs.destination == airport)
    delayed = replace(world, en_route=world.en_route + added)
    return _lateness(delayed.delay) - _lateness(world.delay + added)


def _injected_savings(world: World, airports: np.ndarray, clocks: Clocks) -> list[float]:
    """The lateness that more slack saves, at each airport and each of HOURS_TRIED."""
    legs, before = world.legs, _lateness(world.delay)
    hour, savings = hour_of_day(clocks.local(legs.origin, legs.departure)), []
    for airport in airports:
        for tried in HOURS_TRIED:
            added = WHAT_IF_MINUTES * ((legs.origin == airport) & (hour == tried))
            padded = replace(world, slack=world.slack + added)
            savings.append(before - _lateness(padded.delay))
    return savings


def _lateness(delay: np.ndarray) -> float:
    return float(np.fmax(delay, 0).sum())
