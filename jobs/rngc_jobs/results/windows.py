"""One calendar month out of a window of several.

Windows overlap, and their sums cannot be taken apart. So a month's own rows of `flights` are added
up again, once, by airline and brand. Every stratum's rows are sums of those.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rngc_io.errors import InputError
from rngc_io.output.schemas import ON_TIME_MINUTES, TEXT
from rngc_io.tables import Where, computed_with, schema_of
from rngc_jobs.results import chains
from rngc_jobs.results.clocks import local_minutes, time_zones
from rngc_jobs.results.days import SUMS, span
from rngc_jobs.results.grouping import groups, is_among, kept, summed
from rngc_jobs.results.output import Output

NETWORKS = ("edges", "metrics")  # These belong to the whole window.
OWNER = ["airline", "brand"]
KEYS = {
    "routes": ["source", "target"],
    "route_days": ["source", "target", "date"],
    "days": ["airport", "date"],
    "delays": ["airport", "hour"],
    "spread": ["born_at", "airport", "legs"],
    "turns": ["airport", "hour"],
}
RESTS_ON = {"spread": "born_minutes", "turns": "reach_minutes"}  # Without it, a table has no rows.
PARTS = [f"{part}_minutes" for part in ("carried", "ground", "air", "held", "taxi")]
ARRIVAL = [*OWNER, "target", "flight_date", "arrival_delay"]
ACCOUNT = [*ARRIVAL, "source", "date", "status", *PARTS]
EVERY_SUM = [*SUMS, "net_minutes"]  # In those, an early arrival counts.
TURN_COLUMNS = [
    *(*ARRIVAL, *chains.COLUMNS),
    *("source", "scheduled_departure", "slack_minutes", "carried_minutes"),
]


def within(dates: pa.ChunkedArray, month: str) -> np.ndarray:
    days, (first, last) = dates.cast(pa.int32()).to_numpy(), np.array(span(month)).astype(np.int32)
    return (days >= first) & (days <= last)


def own_rows(
    output: Output,
    table: str,
    published: str,
    month: str,
    strata: Mapping[str, Where],
    columns: Sequence[str] | None,
    where: Where,
    coded: bool,
) -> pa.Table:
    """As `Output.read`, for `month` alone. `strata` has each one's members."""
    schema, run = schema_of(table, columns, coded), output.runs[published]
    chosen = {"stratum": list(strata), **where}
    if not strata or not computed_with(run, table):
        return schema.empty_table()
    if not computed_with(run, "flights"):
        return _by_date(output.read(table, published, None, chosen, coded), table, month, schema)
    if table == "delays":
        sums = _by_hour(output, published, month, where.get("airport"))
    elif table == "turns":
        sums = output.read("flights", published, TURN_COLUMNS, coded=True)
    elif table == "route_days":
        flights = output.read("flights", published, ACCOUNT, where, coded=True)
        sums = _by_route_and_day(flights, month)
    else:
        recounted = _recounted(output, published, month)
        sums = kept(recounted["days" if table == "airports" else table], where)
    # The window's own rows tell which figures are withheld from a stratum.
    small = "airports" if table in RESTS_ON or table == "airports" else "routes"
    stored = output.read(small, published, where={"stratum": list(strata)}, coded=True)
    parts = [schema.empty_table()]
    for name, members in strata.items():
        theirs = kept(stored, {"stratum": [name]})
        withheld = {n for n in theirs.column_names if theirs[n].null_count == len(theirs)}
        if RESTS_ON.get(table) in withheld:
            continue
        if table == "airports":
            spread = kept(recounted["spread"], members)
            ours = _airports(kept(theirs, where), kept(sums, members), spread)
        elif table == "turns":
            ours = kept(_turns(sums, month, members, theirs), where)
        else:
            ours = _added_up(kept(sums, members), KEYS[table], schema.names)
        own = {n: ours[n] for n in ours.column_names if n not in withheld}
        own["stratum"] = pa.repeat(pa.scalar(name, TEXT), len(ours))
        filled = [own.get(field.name, pa.nulls(len(ours), field.type)) for field in schema]
        parts.append(pa.table(filled, schema=schema))
    return pa.concat_tables(parts)


def _by_date(stored: pa.Table, table: str, month: str, schema: pa.Schema) -> pa.Table:
    """Without flights to count, the date of arrival is the nearest thing to a flight's month."""
    if "date" in stored.column_names:
        return stored.filter(within(stored["date"], month)).select(schema.names)
    raise InputError(
        f"This output holds windows of several months, whose `{table}` cannot be divided into "
        "months. Name one published month, which stands for its window."
    )


def _recounted(output: Output, published: str, month: str) -> dict[str, pa.Table]:
    """The sums that are small enough to keep, and of which one question needs several."""
    if (published, month) not in output.recounted:
        flights = output.read("flights", published, ACCOUNT + chains.COLUMNS, coded=True)
        inside = within(flights["flight_date"], month)
        spread = pa.concat_tables(_traced(flights, inside)).combine_chunks()
        arrivals = _by_route_and_day(flights, month)
        arrivals = arrivals.append_column("airport", arrivals["target"])
        sums = {t: _added_up(arrivals, OWNER + KEYS[t], EVERY_SUM) for t in ("routes", "days")}
        output.recounted[published, month] = sums | {"spread": spread}
    return output.recounted[published, month]


def _by_route_and_day(flights: pa.Table, month: str) -> pa.Table:
    """Batch by batch, which stay in the processor's cache. So a key may come twice."""
    batches = [pa.table(batch) for batch in flights.select(ACCOUNT).to_batches()] or [flights]
    own = (rows.filter(within(rows["flight_date"], month)) for rows in batches)
    return pa.concat_tables(map(_account, own)).combine_chunks()


def _account(flights: pa.Table) -> pa.Table:
    delay = flights["arrival_delay"].to_numpy()
    values = _lateness(delay) | {
        "flights": None,
        "on_time": delay < ON_TIME_MINUTES,
        **{status: is_among(flights["status"], status) for status in ("cancelled", "diverted")},
        **{name: flights[name].to_numpy() for name in PARTS},
    }
    return summed(flights.select(OWNER + KEYS["route_days"]), values)


def _by_hour(
    output: Output, published: str, month: str, airports: Collection[str] | None
) -> pa.Table:
    where = {"target": airports} if airports else None
    flights = output.read("flights", published, [*ARRIVAL, "scheduled_arrival"], where, coded=True)
    arrived = flights["arrival_delay"].is_valid().to_numpy()
    own = flights.filter(within(flights["flight_date"], month) & arrived)
    keys = own.select([*OWNER, "target"]).rename_columns([*OWNER, "airport"])
    keys = keys.append_column("hour", pc.floor_temporal(own["scheduled_arrival"], unit="hour"))
    return summed(keys, _lateness(own["arrival_delay"].to_numpy()) | {"flights": None})


def _lateness(delay: np.ndarray) -> dict[str, np.ndarray | None]:
    arrived = ~np.isnan(delay)
    net = np.where(arrived, delay, 0)
    return {"arrived": arrived, "delay_minutes": net.clip(0), "net_minutes": net}


def _added_up(sums: pa.Table, by: Sequence[str], columns: Sequence[str]) -> pa.Table:
    wanted = {*columns, *(["net_minutes", "arrived"] if "mean_delay" in columns else [])}
    names = wanted.intersection(EVERY_SUM, sums.column_names)
    rows = summed(sums.select(by), {name: sums[name].to_numpy() for name in names})
    if "mean_delay" not in columns:
        return rows
    arrived = pc.if_else(pc.greater(rows["arrived"], 0), rows["arrived"], None)
    return rows.append_column("mean_delay", pc.divide(rows["net_minutes"], arrived))


def _traced(flights: pa.Table, inside: np.ndarray) -> Iterator[pa.Table]:
    """The lateness of the flights `inside`, by where it was born: first at origins, and then at
    destinations. Every minute of a flight's lateness has an equal part in what the next carried."""
    is_late = flights["arrival_delay"].to_numpy() > 0  # Only these pass anything on.
    flights = flights.drop_columns(["flight_date", "date", "status"]).filter(is_late)
    flights = flights.combine_chunks()
    carried, late = flights["carried_minutes"].to_numpy(), flights["arrival_delay"].to_numpy()
    inbound, (landed,) = chains.inbound_rows(flights), inside[is_late].nonzero()
    passes, steps = (
        (carried > 0) & (inbound != chains.NONE),
        [(landed, landed, np.ones(len(landed)))],
    )
    while (further := passes[steps[-1][1]]).any():
        landed, reached, share = (values[further] for values in steps[-1])
        steps.append((landed, inbound[reached], share * carried[reached] / late[inbound[reached]]))
    legs = np.repeat(np.arange(len(steps)), [len(share) for _, _, share in steps])
    landed, born_on, share = map(np.concatenate, zip(*steps, strict=True))
    for end, born in zip(("source", "target"), chains.born_at_ends(flights), strict=True):
        minutes = born[born_on] * share
        (some,) = (minutes > 0).nonzero()
        keys = flights.select([*OWNER, "target"]).take(landed[some]).columns
        keys = [*keys, flights[end].take(born_on[some]), legs[some]]
        names = [*OWNER, "airport", "born_at", "legs"]
        yield summed(pa.table(keys, names), {"delay_minutes": minutes[some]})


def _turns(flights: pa.Table, month: str, members: Where, airports: pa.Table) -> pa.Table:
    """From `TURN_COLUMNS`. What a turn saves depends on whose flights follow it."""
    from rngc.replay import Chains  # Numba is slow to import, and no other table needs it.

    flights = kept(flights, members).combine_chunks()
    delay, carried = flights["arrival_delay"].to_numpy(), flights["carried_minutes"].to_numpy()
    slack = flights["slack_minutes"].to_numpy()
    turned = within(flights["flight_date"], month) & ~np.isnan(delay + slack)
    turns, zones = flights.filter(turned), time_zones(airports)
    minute = local_minutes(
        turns["scheduled_departure"].to_numpy(), turns["source"].to_pandas(), zones
    )
    keys = pa.table({"airport": turns["source"], "hour": minute // 60})
    rows = summed(keys, {"turns": None, "carried_minutes": carried[turned]})
    group = np.full(len(flights), len(rows))  # Those of other months make one more.
    group[turned] = groups(keys, KEYS["turns"])[0]
    flown = Chains.of(chains.inbound_rows(flights), slack, carried, delay)
    saved = 0 - flown.with_more_slack(chains.BUFFER_MINUTES, group, len(rows) + 1)
    return rows.append_column("saved_minutes", pa.array(saved[:-1]))


def _airports(stored: pa.Table, arrivals: pa.Table, spread: pa.Table) -> pa.Table:
    """The window's rows with the month's own sums."""
    counts, legs = (
        ["flights", "cancelled", "delay_minutes", "mean_delay"],
        spread["legs"].to_numpy(),
    )
    minutes = spread["delay_minutes"].to_numpy()
    caused = {"born_minutes": minutes * (legs == 0), "knock_on_minutes": minutes * (legs > 0)}
    columns = {name: stored[name] for name in stored.column_names if name != "reach_minutes"}
    for names, sums in (
        (counts, _added_up(arrivals, ["airport"], counts)),
        (caused, summed(spread.select(["born_at"]), caused)),
    ):
        rows = sums.take(pc.index_in(stored["airport"].cast(TEXT), sums[0].cast(TEXT)))
        columns |= {n: rows[n] if n == "mean_delay" else rows[n].fill_null(0) for n in names}
    return pa.table(columns)
