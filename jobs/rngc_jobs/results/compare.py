"""What changed between two periods, for the system, its airports and its routes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
from threadpoolctl import threadpool_limits

from rngc_io.errors import InputError
from rngc_io.months import listed
from rngc_io.output.schemas import ALL
from rngc_jobs.results.changes import ERROR_RATE, LEVELS, judge, judge_alone
from rngc_jobs.results.days import PARTS, Daily, daily, day_places, group_numbers
from rngc_jobs.results.output import Output, Source
from rngc_jobs.results.published import Row, records
from rngc_jobs.results.scope import Answer, Scope, label

SIDES = ("before", "after")
COUNTS = ("flights", "arrived", "cancelled")
COLUMNS = ["source", "target", "date", *COUNTS, "on_time", "delay_minutes", *PARTS]
SHARES = ("on_time_share", "cancelled_share")


def compare(
    source: Source, before: str, after: str, *, airline: str = ALL, airport: str | None = None
) -> Answer:
    """Of all flights, or of the arrivals at one airport, which is then judged by itself."""
    output = Output.of(source)
    scopes = [Scope.over(output, period).narrowed(airline) for period in (before, after)]
    first, second = scopes
    if shared := set(first.asked).intersection(second.asked):
        raise InputError(f"Both periods hold {listed(shared)}. Name two different ones.")
    for scope in scopes:
        scope.require("route_days")
    code = None if airport is None else second.choose_airport(airport)
    rows, months = [_route_days(scope, code) for scope in scopes], [s.months for s in scopes]
    with threadpool_limits(1, "blas"):  # The matrices are so small that threads only wait.
        found = changes_between(rows, months, one_airport=bool(code))
        shares = {name: _judged_share(rows, months, name) for name in SHARES}
    return {
        "before": first.period,
        "after": second.period,
        **{key: second.about()[key] for key in ("stratum", "kind", "airline_name")},
        "airport": code,
        "error_rate": ERROR_RATE,
        "warnings": second.warnings(first),
        "system": records(found["system"])[0],
        **shares,
        "airports": found["airports"].rename(columns={"target": "airport"}),
        "routes": found["routes"],
    }


def changes_between(
    route_days: Sequence[pd.DataFrame], months: Sequence[Sequence[str]], one_airport: bool = False
) -> dict[str, pd.DataFrame]:
    """From one stratum's rows of two periods, the rows of each level. The real changes come first,
    and then the largest `extra_minutes`: the change, over all arrivals of the second period."""
    places, named = zip(*(group_numbers(r, LEVELS["routes"]) for r in route_days), strict=True)
    both = pd.concat([names.astype(str) for names in named])
    route, routes = group_numbers(both, LEVELS["routes"])
    days, totals = [], {}
    for n, (side, own) in enumerate(zip(SIDES, np.split(route, [len(named[0])]), strict=True)):
        rows, place = route_days[n], own[places[n]]
        days.append(daily(rows, place, len(routes), day_places(rows, months[n])))
        for name in (*COUNTS, *PARTS):
            totals[name, side] = np.bincount(place, rows[name].to_numpy(float), len(routes))
    keys, pairs = {}, {}
    for level, by in LEVELS.items():
        group, names = group_numbers(routes, by)
        keys[level] = names.assign(**_figures(totals, group))
        pairs[level] = days[0].added_up(group), days[1].added_up(group)
    judged = judge(pairs)
    if one_airport:
        judged["airports"] = judged["system"]
    return {level: _ranked(keys[level].join(rows)) for level, rows in judged.items()}


def share_by_day(rows: pd.DataFrame, months: Sequence[str], share: str) -> Daily:
    """The flights that were cancelled, or that were not on time, in the form that is judged: as if
    each of them were 100 minutes late, so that minutes per flight are per cent."""
    bad = rows["cancelled"] if share == "cancelled_share" else rows["flights"] - rows["on_time"]
    day = day_places(rows, months)
    sums = (np.bincount(day, each.to_numpy(float))[None] for each in (100 * bad, rows["flights"]))
    return Daily(*sums)


def _judged_share(
    route_days: Sequence[pd.DataFrame], months: Sequence[Sequence[str]], share: str
) -> Row | None:
    """None if a month of an earlier release lacks the count."""
    before, after = (share_by_day(*each, share) for each in zip(route_days, months, strict=True))
    if np.isnan(before.minutes.sum() + after.minutes.sum()):
        return None
    row = judge_alone((before, after))
    figures = row.drop(columns="real") / 100
    if share == "on_time_share":
        figures = (-figures).rename(columns={"low": "high", "high": "low"})
        figures[list(SIDES)] += 1
    return records(figures.join(row["real"]))[0]


def _route_days(scope: Scope, code: str | None) -> pd.DataFrame:
    where = {"target": [code]} if code else None
    parts = scope.each(lambda piece: scope.rows_of(piece, "route_days", COLUMNS, where, coded=True))
    if not (rows := pa.concat_tables(parts)):
        place = f" to {code}" if code else ""
        raise InputError(
            f"There is nothing to compare: {label(scope.about())} has no flights{place}."
        )
    return rows.to_pandas(date_as_object=False, use_threads=False, split_blocks=True)


def _figures(
    by_route: dict[tuple[str, str], np.ndarray], group: np.ndarray
) -> dict[str, np.ndarray]:
    """Of each group and period: the counts, and the three parts in minutes per flight."""
    totals = {key: np.bincount(group, values) for key, values in by_route.items()}
    figures: dict[str, np.ndarray] = {}
    for side in SIDES:
        arrived = np.where(totals["arrived", side] > 0, totals["arrived", side], np.nan)
        figures |= {f"{name}_{side}": totals[name, side].astype(int) for name in COUNTS}
        figures |= {part.replace("minutes", side): totals[part, side] / arrived for part in PARTS}
    return figures


def _ranked(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.assign(extra_minutes=rows["change"] * rows["arrived_after"])
    return rows.sort_values(["real", "extra_minutes"], ascending=False, key=abs, ignore_index=True)
