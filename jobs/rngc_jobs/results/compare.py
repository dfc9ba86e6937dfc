"""What changed between two months, for the system, its airports and its routes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rngc_io.errors import InputError
from rngc_jobs.results.changes import ERROR_RATE, LEVELS, judge
from rngc_jobs.results.days import PARTS, daily, dates_of, day_numbers, group_numbers, span
from rngc_jobs.results.published import records
from rngc_jobs.results.scope import Answer, Scope

SIDES = ("before", "after")


def compare(before: Scope, after: Scope) -> Answer:
    if before.month == after.month:
        raise InputError(f"Both months are {after.month}. Name two different ones.")
    for scope in (before, after):
        scope.require_minutes()
    months = before.month, after.month
    found = changes_between([_own_days(before), _own_days(after)], months)
    airports = found["airports"].rename(columns={"target": "airport"})
    return {
        **dict(zip(SIDES, months, strict=True)),
        "stratum": after.stratum,
        "error_rate": ERROR_RATE,
        "warnings": after.warnings(before),
        "system": records(found["system"])[0],
        "airports": records(airports),
        "routes": records(found["routes"]),
    }


def changes_between(
    route_days: Sequence[pd.DataFrame], months: Sequence[str]
) -> dict[str, pd.DataFrame]:
    """From one stratum's rows of two months, the rows of each level. The real changes come first,
    and then the largest `extra_minutes`: the change, over all arrivals of the second month."""
    rows = pd.concat(route_days, ignore_index=True)
    days = [day_numbers(*each) for each in zip(route_days, months, strict=True)]
    route, routes = group_numbers(rows, LEVELS["routes"])
    by_month = np.split(route, [len(route_days[0])])
    keys, totals = {}, {}
    for level, by in LEVELS.items():
        group, keys[level] = group_numbers(routes, by)
        count, totals[level] = len(keys[level]), []
        for side, part, of_row, day in zip(SIDES, route_days, by_month, days, strict=True):
            totals[level].append(daily(part, group[of_row], count, day))
            keys[level] = keys[level].join(_totals(part, group[of_row], count, side))
    judged = judge({level: (first, second) for level, (first, second) in totals.items()})
    return {level: _ranked(keys[level].join(judged[level])) for level in LEVELS}


def _own_days(scope: Scope) -> pd.DataFrame:
    """Windows overlap, and the same day must not stand on both sides."""
    rows = scope.read("route_days")
    return rows[dates_of(rows) >= span(scope.month)[0]] if scope.window > 1 else rows


def _totals(rows: pd.DataFrame, group: np.ndarray, groups: int, side: str) -> pd.DataFrame:
    def total(name: str) -> np.ndarray:
        return np.bincount(group, rows[name].to_numpy(float), groups)

    columns = {name: total(name).astype(int) for name in ("flights", "arrived", "cancelled")}
    arrived = np.where(columns["arrived"] > 0, columns["arrived"], np.nan)
    columns |= {part.removesuffix("_minutes"): total(part) / arrived for part in PARTS}
    return pd.DataFrame(columns).add_suffix(f"_{side}")


def _ranked(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.assign(extra_minutes=rows["change"] * rows["arrived_after"])
    return rows.sort_values(["real", "extra_minutes"], ascending=False, key=abs, ignore_index=True)
