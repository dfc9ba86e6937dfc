"""One calendar month out of a window of several.

Windows overlap, and their sums cannot be taken apart. So a month's sums are made again from its
own rows of `flights`.
"""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import union_categoricals

from rngc_io.errors import InputError
from rngc_io.output.schemas import ON_TIME_MINUTES, SCHEMAS
from rngc_io.tables import Where, computed_with
from rngc_jobs.results import chains
from rngc_jobs.results.days import span
from rngc_jobs.results.output import Output, matching

NETWORKS = ("edges", "metrics")  # These belong to the whole window.
KEYS = {
    "routes": ["source", "target"],
    "route_days": ["source", "target", "date"],
    "days": ["airport", "date"],
    "delays": ["airport", "hour"],
    "airports": ["airport"],
}
MINUTES = [f"{part}_minutes" for part in ("delay", "carried", "ground", "air", "held", "taxi")]
COLUMNS = [
    *("airline", "brand", "source", "target", "date", "flight_date", "scheduled_arrival"),
    *("status", "arrival_delay", *MINUTES),
]


def within(dates: pa.ChunkedArray | pd.Series, month: str) -> np.ndarray:
    days, (first, last) = dates.to_numpy(), span(month)
    return (days >= first) & (days <= last)


def own_rows(
    output: Output,
    table: str,
    published: str,
    month: str,
    strata: Mapping[str, Where],
    airports: Collection[str] = (),
) -> pd.DataFrame:
    """The rows of `table` as they would be for `month` alone. `strata` has each one's members.
    Given `airports`, only the rows that name one of them are sure to be right."""
    stored = output.read(table, published, where={"stratum": list(strata)})
    stored = stored.to_pandas(date_as_object=False)
    if stored.empty:
        return stored
    if table == "turns" or not computed_with(output.runs[published], "flights"):
        return _by_date(stored, table, month)
    if follows := table in ("spread", "airports"):
        flights = output.read("flights", published, COLUMNS + chains.COLUMNS, coded=True)
    else:
        where = {"source|target": airports} if airports else None
        flights = output.read("flights", published, COLUMNS, where, coded=True)
    inside = within(flights["flight_date"], month)
    rows = flights.filter(inside).to_pandas(date_as_object=False)
    traced = _traced(flights, inside) if follows else None
    parts = []
    for stratum, theirs in stored.groupby("stratum", sort=False):
        ours = matching(rows, strata[stratum]).to_numpy()
        if traced is None:
            own = _sums(rows[ours], table)
        else:
            own = _spread(traced[ours[traced["row"]]])
            own = own if table == "spread" else _airports(theirs, _sums(rows[ours], table), own)
        withheld = dict.fromkeys(theirs.columns[theirs.isna().all()])
        lacking = {name: None for name in SCHEMAS[table].names if name not in own}
        parts.append(own.assign(**withheld | lacking | {"stratum": stratum}))
    return pd.concat(parts, ignore_index=True)


def _by_date(stored: pd.DataFrame, table: str, month: str) -> pd.DataFrame:
    """Without flights to count, the date of arrival is the nearest thing to a flight's month."""
    if "date" in stored:
        return stored[within(stored["date"], month)]
    raise InputError(
        f"This output holds windows of several months, whose `{table}` cannot be divided into "
        "months. Name one published month, which stands for its window."
    )


def _sums(flights: pd.DataFrame, table: str) -> pd.DataFrame:
    delay = flights["arrival_delay"]
    rows = flights.assign(
        airport=flights["target"],
        hour=flights["scheduled_arrival"].dt.floor("h") if table == "delays" else None,
        flights=1,
        on_time=delay < ON_TIME_MINUTES,
        **{end: flights["status"] == end for end in ("arrived", "cancelled", "diverted")},
    )
    groups = (rows[delay.notna()] if table == "delays" else rows).groupby(KEYS[table])
    sums = groups[["flights", "arrived", "on_time", "cancelled", "diverted", *MINUTES]].sum()
    sums = sums.assign(mean_delay=groups["arrival_delay"].mean()).reset_index()
    return sums.astype({name: str for name in KEYS[table] if name not in ("date", "hour")})


def _traced(flights: pa.Table, inside: np.ndarray) -> pd.DataFrame:
    """The lateness of each flight `inside`, which `row` numbers, by where it was born. Every minute
    of a flight's lateness has an equal part in what the next flight carried."""
    carried, late = (flights[f"{part}_minutes"].to_numpy() for part in ("carried", "delay"))
    ends = union_categoricals([flights[end].to_pandas() for end in ("source", "target")])
    every, number = np.arange(len(flights)), np.cumsum(inside) - 1
    share, reached = np.ones(len(every)), every.copy()
    born, parts = chains.born_at_ends(flights), []
    steps = [(every, every), *chains.upstream(chains.inbound_rows(flights), carried)]
    for legs, (landed, earlier) in enumerate(steps):
        if legs:
            share[landed] *= carried[reached[landed]] / late[earlier]
            reached[landed] = earlier
        for start, minutes in zip((0, len(every)), born, strict=True):
            kept = inside[landed] & (minutes[earlier] > 0)
            on, to = earlier[kept], landed[kept]
            part = {"born_at": ends[start + on], "airport": ends[len(every) + to], "legs": legs}
            part |= {"row": number[to], "delay_minutes": minutes[on] * share[to]}
            parts.append(pd.DataFrame(part))
    return pd.concat(parts, ignore_index=True)


def _spread(traced: pd.DataFrame) -> pd.DataFrame:
    sums = traced.groupby(["born_at", "airport", "legs"], as_index=False)["delay_minutes"].sum()
    return sums.astype({"born_at": str, "airport": str})


def _airports(stored: pd.DataFrame, sums: pd.DataFrame, spread: pd.DataFrame) -> pd.DataFrame:
    def caused(rows: pd.DataFrame) -> pd.Series:
        return codes.map(rows.groupby("born_at")["delay_minutes"].sum()).fillna(0)

    codes, sums = stored["airport"], sums.set_index("airport")
    return stored.assign(
        **{n: codes.map(sums[n]).fillna(0) for n in ("flights", "cancelled", "delay_minutes")},
        mean_delay=codes.map(sums["mean_delay"]),
        born_minutes=caused(spread[spread["legs"] == 0]),
        knock_on_minutes=caused(spread[spread["legs"] > 0]),
        reach_minutes=None,
    )
