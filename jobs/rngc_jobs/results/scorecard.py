"""How each airline did: punctuality as BTS counts it, and how its lateness grows."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

import numpy as np
import pandas as pd
import pyarrow as pa

from rngc_io.months import days_in
from rngc_io.output.schemas import ALL, BRAND, FLIGHTS, ON_TIME_MINUTES
from rngc_io.output.withheld import FIGURES
from rngc_jobs.results import chains
from rngc_jobs.results.grouping import groups, is_among, run_starts
from rngc_jobs.results.output import Source, matching
from rngc_jobs.results.published import records
from rngc_jobs.results.scope import Answer, Piece, Scope, groups_of

CAUSES = [name for name in FLIGHTS.names if name.startswith("reported_")]
COUNTS = [
    "flights",
    "arrived",
    "on_time",
    "cancelled",
    "diverted",
    "departures",
    "first_departures",
]
MINUTES = ["carried_minutes", "knock_on_minutes"]
COLUMNS = [
    *("airline", "brand", "tail", "flight_date", "status", "departure_delay", "arrival_delay"),
    *(*chains.COLUMNS, *MINUTES, *CAUSES),
]
BATCH_ROWS = 65_536
# The sums that each reason in `metrics` makes unknown.
WITHHELD = {
    "carried_withheld": [*MINUTES, "first_departures", "first_on_time"],
    "split_withheld": ["departed_on_time", "first_on_time"],
}


def airlines(
    source: Source, *, month: str | None = None, airport: str | None = None, airline: str = ALL
) -> Answer:
    """The scorecard of a period: of all flights, or of those at one airport."""
    scope = Scope.of_flights(source, month, airline)
    code = None if airport is None else scope.choose_airport(airport)
    columns = [*COLUMNS, "source", "target"] if code else COLUMNS

    def count(piece: Piece) -> pd.DataFrame:
        flights = scope.flights_of(piece, columns, {"source|target": [code]} if code else None)
        return tally(flights, airport=code).assign(month=piece.month)

    tallies = pd.concat(scope.each(count), ignore_index=True)
    rows = scorecard(tallies, scope.every_metrics, "airline")
    rows = _ranked(rows, sum(map(days_in, scope.months)))
    rows.insert(1, "name", [scope.name_of(each) for each in rows["airline"]])
    strata = _strata(scope, tallies, [scope.stratum, *_groups_and_brands(scope)])
    is_total = strata["stratum"] == scope.stratum
    return scope.about() | {
        "airport": code,
        "tail_share": scope.tail_share(),
        "warnings": scope.warnings(),
        "total": next(iter(records(strata[is_total])), None),
        "airlines": rows,
        "groups": strata[~is_total].reset_index(drop=True),
    }


def tally(
    flights: pa.Table, by: Sequence[str] = ("airline", "brand"), airport: str | None = None
) -> pd.DataFrame:
    """Sums over one month's `COLUMNS`, which add up over months. At an airport they are those of
    its arrivals, but the sums of departures are those of the flights that leave it."""
    flights = flights.append_column("first", pa.array(_is_first(flights)))
    # A batch stays in the processor's cache. Flights stand in order of airline, so adding up each
    # run of equal keys leaves few rows.
    keys, sums = [], []
    for batch in flights.to_batches(BATCH_ROWS) or [pa.RecordBatch.from_pylist([], flights.schema)]:
        rows = pa.table(batch)
        starts = run_starts(rows, by)
        keys.append(rows.select(by).take(starts))
        sums.append({name: np.add.reduceat(each, starts) for name, each in _summed(rows, airport)})
    group, names = groups(pa.concat_tables(keys), by)
    totals = {
        name: np.bincount(group, np.concatenate([each[name] for each in sums]), len(names))
        for name in sums[0]
    }
    return pd.DataFrame({name: names[name].cast(pa.string()).to_pandas() for name in by} | totals)


def _summed(flights: pa.Table, airport: str | None) -> Iterator[tuple[str, np.ndarray]]:
    arrival, departure = (flights[f"{end}_delay"].to_numpy() for end in ("arrival", "departure"))
    cancelled, every = is_among(flights["status"], "cancelled"), np.ones(len(flights), bool)
    left_on_time = (departure < ON_TIME_MINUTES) & ~cancelled
    first = flights["first"].to_numpy() & ~cancelled
    arriving = {
        "flights": every,
        "arrived": ~np.isnan(arrival),
        "on_time": arrival < ON_TIME_MINUTES,
        "cancelled": cancelled,
        "diverted": is_among(flights["status"], "diverted"),
        "delay_minutes": np.fmax(arrival, 0),
        **{name: flights[name].to_numpy() for name in MINUTES},
        **{name: flights[name].fill_null(0).to_numpy() for name in CAUSES},
    }
    leaving = {
        "departures": every,
        "departed_on_time": left_on_time,
        "first_departures": first,
        "first_on_time": first & left_on_time,
    }
    for end, columns in (("target", arriving), ("source", leaving)):
        here = is_among(flights[end], airport) if airport else None
        for name, values in columns.items():
            yield name, values if here is None else values * here


def _is_first(flights: pa.Table) -> np.ndarray:
    """Whether a flight begins its aircraft's day. No aircraft is guessed over a night, so without
    a tail that is a flight for which none came in."""
    inbound = chains.inbound_rows(flights)
    date = flights["flight_date"].cast(pa.int32()).to_numpy()
    return np.where(inbound == chains.NONE, flights["tail"].is_null(), date[inbound] < date)


def scorecard(tallies: pd.DataFrame, metrics: Sequence[dict], by: str) -> pd.DataFrame:
    """A row of figures for each value of the column `by`, which names strata. `tallies` and the
    rows of `metrics` have a `month`. What any month withholds is null, and the row says why."""
    verdicts = pd.DataFrame(metrics, columns=["month", "stratum", *FIGURES], dtype="str")
    own = tallies[["month", by]].merge(verdicts.rename(columns={"stratum": by}), "left")
    system = tallies[["month"]].merge(verdicts[verdicts["stratum"] == ALL], "left")
    reasons = own[list(FIGURES)].fillna(system[list(FIGURES)]).set_axis(tallies.index)
    known = tallies.select_dtypes("number").astype(float)
    for reason, names in WITHHELD.items():
        known.loc[reasons[reason].notna(), names] = np.nan
    sums = known.groupby(tallies[by], dropna=False).sum(skipna=False)
    rows = _figures(sums).join(reasons.groupby(tallies[by], dropna=False).last())
    return rows.reset_index()


def _figures(sums: pd.DataFrame) -> pd.DataFrame:
    of = {str(name): column.to_numpy() for name, column in sums.items()}

    def share(part: str, whole: np.ndarray) -> np.ndarray:
        return of[part] / np.where(whole > 0, whole, np.nan)

    born = of["delay_minutes"] - of["carried_minutes"]
    reported = np.sum([of[name] for name in CAUSES], axis=0)
    figures = {
        **{name: pd.array(of[name], "Int64") for name in COUNTS},
        **{name: of[name] for name in ("delay_minutes", *MINUTES)},
        "on_time_share": share("on_time", of["flights"]),
        "departure_on_time_share": share("departed_on_time", of["departures"]),
        "first_on_time_share": share("first_on_time", of["first_departures"]),
        "cancelled_share": share("cancelled", of["flights"]),
        "minutes_per_flight": share("delay_minutes", of["arrived"]),
        "carried_share": share("carried_minutes", of["delay_minutes"]),
        "multiplier": 1 + share("knock_on_minutes", born),
        **{name.replace("minutes", "share"): share(name, reported) for name in CAUSES},
    }
    return pd.DataFrame(figures, sums.index)


def _ranked(rows: pd.DataFrame, days: int) -> pd.DataFrame:
    """With less than a flight a day, luck would put an airline on top. Those come last."""
    share = rows["on_time_share"].where((rows["flights"] >= days) & rows["airline"].notna())
    rows = rows.assign(rank=share.rank(method="min", ascending=False).astype("Int64"))
    order = ["rank", "flights", "airline"]
    return rows.sort_values(order, ascending=[True, False, True], ignore_index=True)


def _groups_and_brands(scope: Scope) -> list[str]:
    named = {name for run in scope.runs.values() for name in groups_of(run)}
    several = (name for name in scope.strata if name in named or name.startswith(BRAND))
    return list(several) if scope.stratum == ALL else []


def _strata(scope: Scope, tallies: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Rows of the scorecard for strata that may overlap."""
    parts = [tallies[:0].assign(stratum="")]
    for name in names:
        # A group's members may change with the settings.
        for members, months in groupby(scope.runs, partial(scope.members, stratum=name)):
            ours = matching(tallies, {**members, "month": list(months)})
            parts.append(tallies[ours].assign(stratum=name))
    rows = scorecard(pd.concat(parts, ignore_index=True), scope.every_metrics, "stratum")
    return rows.sort_values("on_time_share", ascending=False, ignore_index=True)
