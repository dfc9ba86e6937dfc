"""The scheduled flights that start the worst chains, each with its aircraft's worst day."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from rngc_io.output.schemas import ALL
from rngc_jobs.report.hours import local_times
from rngc_jobs.results import chains, starters
from rngc_jobs.results.aircraft import with_guesses
from rngc_jobs.results.grouping import is_among, key_of
from rngc_jobs.results.published import frame
from rngc_jobs.results.scope import Piece, Scope

MOST_FLIGHTS = {"system": 50, "other": 10}
FLIGHT = list(starters.FLIGHT)
RANKED = [
    *(*FLIGHT, "flights", "chains", "legs", "knock_on_minutes", "steady_minutes"),
    *("worst_date", "worst_tail"),
]
TIMES = ["scheduled_departure", "scheduled_arrival"]
OUTCOME = ["status", "guessed", "departure_delay", "arrival_delay"]
MINUTES = ["carried_minutes", "knock_on_minutes"]


class Chains(NamedTuple):
    """What is kept of a month's flights."""

    starts: pa.Table  # as `starters.ranking` adds them up
    legs: pa.Table  # of each `day` of an aircraft that is some flight's worst


def flight_tables(scopes: Sequence[Scope], zones: Mapping[str, str]) -> dict[str, pd.DataFrame]:
    """`flights` has the top of the ranking for each `period` and stratum, and `legs` the `timeline`
    of each. Flights are ranked by calendar months, also in an output of windows."""
    periods = [each.over(each.output, each.period) for each in scopes if each.has("flights")]
    if not periods:
        return {}
    pieces = tuple(dict.fromkeys(piece for period in periods for piece in period.pieces))
    every = replace(periods[0], pieces=pieces)
    months = dict(zip(pieces, every.each(lambda piece: _chains(every, piece)), strict=True))
    tops = {each.period: _worst(each, [months[p] for p in each.pieces]) for each in periods}
    rows = pd.concat(tops, names=["period"]).reset_index("period")
    if rows.empty:
        return {}
    rows["timeline"] = rows.groupby([*FLIGHT, "worst_date"], dropna=False).ngroup()
    return {"flights": rows, "legs": _timelines(rows, months.values(), zones)}


def _chains(scope: Scope, piece: Piece) -> Chains:
    flights = scope.flights_of(piece, [*starters.COLUMNS, "brand", *TIMES, *OUTCOME])
    flights = flights.unify_dictionaries().combine_chunks()
    by = [*FLIGHT, "brand"]
    day = _aircraft_days(flights)
    group, knock_on = pd.factorize(key_of(flights, by))[0], flights["knock_on_minutes"].to_numpy()
    most = np.zeros(len(flights))
    np.fmax.at(most, group, knock_on)
    is_worst = (knock_on > 0) & (knock_on == most[group])
    legs = flights.select([*FLIGHT, "flight_date", *TIMES, *OUTCOME, *MINUTES])
    legs = legs.append_column("day", pa.array(day)).append_column("is_worst", pa.array(is_worst))
    legs = legs.filter(pd.Index(day).isin(day[is_worst]))
    return Chains(starters.starts(flights, by), legs)


def _aircraft_days(flights: pa.Table) -> np.ndarray:
    """A number for each flight, which is equal for those of one aircraft and date."""
    date, inbound = flights["flight_date"].cast(pa.int32()).to_numpy(), chains.inbound_rows(flights)
    inbound = np.where(date[inbound] == date, inbound, chains.NONE)
    aircraft, untailed = key_of(flights, ["tail"]), flights["tail"].is_null().to_numpy()
    # Only flights with no tail, and their neighbours, have anything to guess.
    near = untailed | untailed[inbound] & (inbound != chains.NONE)
    near[inbound[untailed & (inbound != chains.NONE)]] = True
    before = chains.inbound_rows(flights.select(chains.COLUMNS).filter(near))
    before[inbound[near] == chains.NONE] = chains.NONE
    tails = with_guesses(pd.Series(aircraft[near]).mask(untailed[near]), before).astype(float)
    # An aircraft with no tail at all goes by the row of its first flight.
    first = pd.Series(-1 - near.nonzero()[0]).where(before == chains.NONE)
    aircraft[near] = with_guesses(tails.fillna(first), before).astype(float)
    return aircraft << 32 | date


def _worst(period: Scope, months: Sequence[Chains]) -> pd.DataFrame:
    """The top of each stratum's ranking in one period."""
    verdicts = (row for row in period.every_metrics if row["carried_withheld"])
    unfollowed = {row["stratum"] for row in verdicts}

    def ranked(starts: Iterable[pa.Table]) -> pd.DataFrame:
        rows = starters.ranking(starts)[RANKED]
        rows = rows[~rows["airline"].isin(unfollowed)]
        return rows.groupby("airline", dropna=False).head(max(MOST_FLIGHTS.values()))

    every = ranked(month.starts for month in months)
    tops = {}
    for stratum in period.strata:
        members, rows = period.members(period.narrowed(stratum).month, stratum), every
        if brands := members.get("brand"):
            rows = ranked(m.starts.filter(is_among(m.starts["brand"], *brands)) for m in months)
        elif members:
            rows = every[every["airline"].isin(members["airline"])]
        most = MOST_FLIGHTS["system" if stratum == ALL else "other"]
        tops[stratum] = rows[: 0 if stratum in unfollowed else most]
    return pd.concat(tops, names=["stratum"]).reset_index("stratum")


def _timelines(
    flights: pd.DataFrame, months: Iterable[Chains], zones: Mapping[str, str]
) -> pd.DataFrame:
    """The legs of each flight's worst day, under its `timeline`. That flight is `ranked`."""
    wanted = flights[[*FLIGHT, "worst_date", "timeline"]].drop_duplicates("timeline")
    wanted = wanted.rename(columns={"worst_date": "flight_date"})
    legs = pa.concat_tables(month.legs for month in months)
    own = frame(legs.filter(legs["is_worst"])).astype(dict.fromkeys(FLIGHT, "str"))
    own = own.merge(wanted.astype({"flight_date": own["flight_date"].dtype}))
    own = own.sort_values("knock_on_minutes").drop_duplicates("timeline", keep="last")
    own = own[["day", "timeline"]].assign(start=own["scheduled_departure"])
    rows = frame(legs.filter(np.isin(legs["day"].to_numpy(), own["day"]))).merge(own)
    return _on_clocks(rows.assign(ranked=rows["scheduled_departure"] == rows["start"]), zones)


def _on_clocks(legs: pd.DataFrame, zones: Mapping[str, str]) -> pd.DataFrame:
    """The scheduled times as minutes of the local day, `leaves` and `lands`, and the minutes
    `on_ground` before the flight and `under_way` on it."""
    legs = legs.sort_values(["timeline", *TIMES], ignore_index=True)
    departure, arrival = (legs[name] for name in TIMES)
    minute = pd.Timedelta(minutes=1)

    def clock(times: pd.Series, end: str) -> np.ndarray:
        return local_times(times, legs[end], zones).astype(np.int64) % (24 * 60)

    return legs[["timeline", "ranked", *FLIGHT, *OUTCOME, *MINUTES]].assign(
        leaves=clock(departure, "source"),
        lands=clock(arrival, "target"),
        on_ground=(departure - arrival.groupby(legs["timeline"]).shift()) / minute,
        under_way=(arrival - departure) / minute,
    )
