"""What changed between two months, for the system, its airports and its routes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from rngc_io.errors import InputError
from rngc_jobs.results.changes import ERROR_RATE, LEVELS, judge
from rngc_jobs.results.days import PARTS, daily, dates_of, day_numbers, group_numbers, span
from rngc_jobs.results.published import records
from rngc_jobs.results.scope import Answer, Scope, label

SIDES = ("before", "after")
COUNTS = ("flights", "arrived", "cancelled")


def compare(before: Scope, after: Scope) -> Answer:
    if before.month == after.month:
        raise InputError(f"Both months are {after.month}. Name two different ones.")
    for scope in (before, after):
        scope.require("route_days")
    months = before.month, after.month
    with threadpool_limits(1, "blas"):  # The matrices are so small that threads only wait.
        found = changes_between([_last_month(before), _last_month(after)], months)
    airports = found["airports"].rename(columns={"target": "airport"})
    return {
        **dict(zip(SIDES, months, strict=True)),
        **{key: after.about()[key] for key in ("stratum", "kind", "airline_name")},
        "error_rate": ERROR_RATE,
        "warnings": after.warnings(before),
        "system": records(found["system"])[0],
        "airports": airports,
        "routes": found["routes"],
    }


def changes_between(
    route_days: Sequence[pd.DataFrame], months: Sequence[str]
) -> dict[str, pd.DataFrame]:
    """From one stratum's rows of two months, the rows of each level. The real changes come first,
    and then the largest `extra_minutes`: the change, over all arrivals of the second month."""
    ends = pd.concat([rows[LEVELS["routes"]] for rows in route_days])
    route, routes = group_numbers(ends, LEVELS["routes"])
    days, totals = [], {}
    places = np.split(route, [len(route_days[0])])
    for side, rows, month, place in zip(SIDES, route_days, months, places, strict=True):
        days.append(daily(rows, place, len(routes), day_numbers(rows, month)))
        for name in (*COUNTS, *PARTS):
            totals[name, side] = np.bincount(place, rows[name].to_numpy(float), len(routes))
    keys, pairs = {}, {}
    for level, by in LEVELS.items():
        group, names = group_numbers(routes, by)
        keys[level] = names.assign(**_figures(totals, group))
        pairs[level] = days[0].added_up(group), days[1].added_up(group)
    return {level: _ranked(keys[level].join(rows)) for level, rows in judge(pairs).items()}


def _last_month(scope: Scope) -> pd.DataFrame:
    """Windows overlap, and the same day must not stand on both sides."""
    rows = scope.read("route_days")
    if scope.window > 1:
        rows = rows[dates_of(rows) >= span(scope.month)[0]]
    if rows.empty:
        raise InputError(
            f"There is nothing to compare: {label(scope.about())} has no flights in its last month."
        )
    return rows


def _figures(
    by_route: dict[tuple[str, str], np.ndarray], group: np.ndarray
) -> dict[str, np.ndarray]:
    """Of each group and month: the counts, and the three parts in minutes per flight."""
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
