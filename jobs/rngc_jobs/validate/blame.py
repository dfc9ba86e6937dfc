"""Whether one real month's delay is charged to the airport that caused it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rngc.replay import chain_order
from rngc_io.output.schemas import ON_TIME_MINUTES
from rngc_jobs.model.legs import UNKNOWN, Legs, hour_of_day
from rngc_jobs.model.minutes.flights import flight_rows
from rngc_jobs.model.minutes.parts import Minutes, account_for
from rngc_jobs.model.month import Month
from rngc_jobs.simulate.altered import usual_slack
from rngc_jobs.simulate.flying import carry

BUSIEST = 50
AFTERNOON = range(13, 19)  # local hours
AFTERNOONS = 3  # of each airport
INJECTED_MINUTES = 30, 90  # Each flight gets a delay between these.
RULES = "ours", "naive"  # The naive rule charges ground minutes to the origin.


def busiest(legs: Legs) -> np.ndarray:
    return np.argsort(-np.bincount(legs.destination), kind="stable")[:BUSIEST]


def injected(month: Month, rng: np.random.Generator) -> pd.DataFrame:
    """By kind and airport, for each rule: the share of the added lateness that is born there.

    A hold delays every flight that is bound for the airport, and a stop every flight that leaves
    it. Airports that take their turns on different days are tried in one month.
    """
    legs, before = month.legs, account_for(month.legs, month.stays)
    if "born_minutes" in before.support.verdict.withheld:
        return pd.DataFrame()
    days, airports, rows = np.unique(legs.day), busiest(legs), {}
    at_once = max(len(days) // AFTERNOONS, 1)
    kinds = {"hold": (legs.destination, legs.arrival), "stop": (legs.origin, legs.departure)}
    for kind, (end, minute) in kinds.items():
        in_afternoon = np.isin(hour_of_day(month.clocks.local(end, minute)), AFTERNOON)
        for start in range(0, len(airports), at_once):
            tried, airport_of_day = (
                airports[start : start + at_once],
                np.full(days[-1] + 1, UNKNOWN),
            )
            chosen = rng.permutation(days)[: AFTERNOONS * len(tried)]
            airport_of_day[chosen] = np.resize(tried, len(chosen))
            struck = airport_of_day[legs.day]
            added = rng.uniform(*INJECTED_MINUTES, len(legs)) * (in_afternoon & (end == struck))
            delayed = _delayed(legs, before.rotations.inbound, added)
            after, delay = account_for(delayed, month.stays), delayed.arrival_delay
            lateness = np.nan_to_num(delay.clip(0) - (delay - added).clip(0))
            for airport in tried:
                flights = np.flatnonzero(struck == airport)
                more = _born(legs, after, flights, airport) - _born(legs, before, flights, airport)
                rows[kind, legs.airports[airport]] = more / (lateness[flights].sum() or np.nan)
    return pd.DataFrame(rows, RULES).T


def held_and_reported(month: Month, flights: pa.Table) -> pd.DataFrame:
    """By destination: the air traffic delay that was reported and must
    have been spent on the ground, and the held minutes of the flights that have reports. Naively,
    all of their ground minutes are held."""
    legs = month.legs
    pieces = flight_rows(month, account_for(legs, month.stays), flights)
    judged = pc.field("reported_nas_minutes").is_valid() & pc.field("held_minutes").is_valid()
    judged &= pc.field("arrival_delay") >= ON_TIME_MINUTES
    rows = pa.concat_tables(piece.filter(judged) for piece in pieces).to_pandas()
    on_ground = (rows["reported_nas_minutes"] - rows["air_minutes"]).clip(0)
    columns = {
        "reported": np.minimum(on_ground, rows["departure_delay"].clip(0)),
        "ours": rows["held_minutes"],
        "naive": rows["ground_minutes"],
    }
    totals = pd.DataFrame(columns).groupby(rows["target"]).sum()
    return totals.reindex(np.array(legs.airports)[busiest(legs)]).dropna()


def _delayed(legs: Legs, inbound: np.ndarray, added: np.ndarray) -> Legs:
    """With `added` at the gate, and passed on along the rotations beyond each turn's slack."""
    excess = legs.arrival_delay[inbound] - usual_slack(legs, inbound)
    more = added + carry(chain_order(inbound), inbound, (-excess).clip(0), added * legs.arrived)
    return replace(
        legs,
        departure_delay=legs.departure_delay + more.astype(np.float32),
        arrival_delay=legs.arrival_delay + more.astype(np.float32),
    )


def _born(legs: Legs, minutes: Minutes, rows: np.ndarray, airport: int) -> np.ndarray:
    """The minutes of these flights that are born at the airport, by each rule."""
    ground, air = minutes.ground[rows], minutes.air[rows]
    leaves, arrives = legs.origin[rows] == airport, legs.destination[rows] == airport
    naive = ground @ leaves + air @ arrives
    moved = minutes.held[rows] - minutes.taxi[rows]
    return np.array([naive + moved @ arrives - moved @ leaves, naive])
