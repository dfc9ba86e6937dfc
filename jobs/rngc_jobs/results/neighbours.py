"""The airports that one airport's delay comes from and goes to: their minutes and their links."""

import pandas as pd

from rngc_jobs.results.days import ACCOUNT
from rngc_jobs.results.history import links_of
from rngc_jobs.results.published import Row, records
from rngc_jobs.results.scope import Answer, Scope

ROUTE = ["source", "target"]
LINK_COLUMNS = ["lag", "weight", "p_value", "effect"]
# A link near the threshold comes and goes by chance, so missing it does not show that it ended.
STATES = {None: "found", "kept": "found again", "new": "new", "gone": "not confirmed"}

Routes = dict[tuple[str, str], Row]


def neighbours(scope: Scope, code: str, day: str | None = None) -> Answer:
    """Lists of routes, the most minutes first. A route's `link` is None unless it is one, or was
    one in the previous month. A month without `routes` knows only its links."""
    previous = None if day else scope.previous
    flown = _by_route(_flown(scope, code, day))
    before = _by_route(previous.read("routes", code)) if previous else {}
    links = _by_route(links_of(scope, code))
    if day:
        links = {route: link for route, link in links.items() if route in flown}
    rows = [
        _row(route, flown.get(route), before.get(route), links.get(route))
        for route in sorted(flown.keys() | links.keys())
    ]
    rows.sort(key=lambda row: (-(row["delay_minutes"] or 0), -(row["weight"] or 0)))
    direct = [row for row in rows if row["flights"]]
    missed = [row for row in rows if row["link"] == STATES["gone"]]
    return {
        "previous_month": previous and previous.month,
        "sources": [row for row in direct if row["target"] == code],
        "targets": [row for row in direct if row["source"] == code],
        "links_without_flights": [row for row in rows if row["lag"] and not row["flights"]],
        "not_confirmed": [] if day else missed,
    }


def _flown(scope: Scope, code: str, day: str | None) -> pd.DataFrame:
    rows = scope.read("route_days" if day else "routes", code)
    return rows[rows["date"] == day] if day else rows


def _by_route(rows: pd.DataFrame) -> Routes:
    return {(row["source"], row["target"]): row for row in records(rows)}


def _row(route: tuple[str, str], flown: Row | None, before: Row | None, link: Row | None) -> Row:
    found = link if link and link["change"] != "gone" else {}
    return {
        **dict(zip(ROUTE, route, strict=True)),
        **{name: (flown or found).get(name) for name in ACCOUNT},
        "previous_minutes": before and before["delay_minutes"],
        "link": link and STATES[link["change"]],
        **{name: found.get(name) for name in LINK_COLUMNS},
        **{name: link and link[name] for name in ("months_found", "months_published")},
    }
