"""One calendar month out of a window of several.

Windows overlap, and their sums cannot be taken apart. So a month's sums are made again from its
own rows of `flights`.
"""

import numpy as np
import pandas as pd
import pyarrow as pa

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
    *("status", "arrival_delay", *chains.COLUMNS, *MINUTES),
]


def within(dates: pa.ChunkedArray | pd.Series, month: str) -> np.ndarray:
    days, (first, last) = dates.to_numpy(), span(month)
    return (days >= first) & (days <= last)


def own_rows(
    output: Output, table: str, published: str, month: str, stratum: str, members: Where
) -> pd.DataFrame:
    """A stratum's rows of `table` as they would be for `month` alone."""
    stored = output.read(table, published, where={"stratum": [stratum]})
    stored = stored.to_pandas(date_as_object=False)
    if stored.empty:
        return stored
    if table == "turns" or not computed_with(output.runs[published], "flights"):
        return _by_date(stored, table, month)
    # Lateness may be born on another airline's flight, if two share their aircraft.
    flights = output.read(
        "flights", published, COLUMNS, None if table in ("spread", "airports") else members, True
    )
    rows = flights.to_pandas(date_as_object=False)
    ours = within(rows["flight_date"], month) & matching(rows, members).to_numpy()
    if table == "spread":
        own = _spread(flights, rows, ours)
    elif table == "airports":
        own = _airports(stored, _sums(rows[ours], table), _spread(flights, rows, ours))
    else:
        own = _sums(rows[ours], table)
    withheld = dict.fromkeys(stored.columns[stored.isna().all()])
    own = own.assign(stratum=stratum, **withheld)
    return own.assign(**{name: None for name in SCHEMAS[table].names if name not in own})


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
        hour=flights["scheduled_arrival"].dt.floor("h"),
        flights=1,
        on_time=delay < ON_TIME_MINUTES,
        **{end: flights["status"] == end for end in ("arrived", "cancelled", "diverted")},
    )
    groups = (rows[delay.notna()] if table == "delays" else rows).groupby(KEYS[table])
    sums = groups[["flights", "arrived", "on_time", "cancelled", "diverted", *MINUTES]].sum()
    sums = sums.assign(mean_delay=groups["arrival_delay"].mean()).reset_index()
    return sums.astype({name: str for name in KEYS[table] if name not in ("date", "hour")})


def _spread(flights: pa.Table, rows: pd.DataFrame, ours: np.ndarray) -> pd.DataFrame:
    """Every minute of a flight's lateness has an equal part in what the next flight carried."""
    inbound, every = chains.inbound_rows(flights), np.arange(len(rows))
    carried, late = rows["carried_minutes"].to_numpy(), rows["delay_minutes"].to_numpy()
    born = dict(zip(("source", "target"), chains.born_at_ends(flights), strict=True))
    names = {end: rows[end].to_numpy(object) for end in born}
    share, reached, parts = np.ones(len(rows)), every.copy(), []
    for legs, (landed, earlier) in enumerate([(every, every), *chains.upstream(inbound, carried)]):
        if legs:
            share[landed] *= carried[reached[landed]] / late[earlier]
            reached[landed] = earlier
        for end, minutes in born.items():
            kept = ours[landed] & (minutes[earlier] > 0)
            on, to = earlier[kept], landed[kept]
            part = {"born_at": names[end][on], "airport": names["target"][to], "legs": legs}
            parts.append(pd.DataFrame(part | {"delay_minutes": minutes[on] * share[to]}))
    return pd.concat(parts).groupby(["born_at", "airport", "legs"], as_index=False).sum()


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
