"""The airports that one airport's delay comes from and goes to: their minutes and their links."""

import pandas as pd

from rngc_jobs.results.days import SUMS, added_up
from rngc_jobs.results.network import ROUTE, period_links
from rngc_jobs.results.scope import Answer, Scope

LINK_COLUMNS = [
    *("lag", "weight", "p_value"),
    *(f"{figure}{end}" for figure in ("effect", "passed_on") for end in ("", "_low", "_high")),
]
HISTORY = ["months_found", "months_published"]
# A link near the threshold comes and goes by chance, so missing it does not show that it ended.
STATES = {"first": "found", "kept": "found again", "new": "new", "gone": "not confirmed"}


def neighbours(scope: Scope, code: str, day: str | None = None) -> Answer:
    """Lists of routes, the most minutes first. A route's `link` is null unless it is one, or was
    one in the previous month."""
    previous = None if day else scope.previous
    links = period_links(scope, code).set_index(ROUTE)
    found = links[links["change"] != "gone"]
    states = links[HISTORY].astype("Int64")
    states["link"] = links["change"].fillna("first").map(STATES)
    flown = _flown(scope, code, day)
    if not scope.has("routes"):  # Then only the links are known.
        # A link's count of flights is one month's.
        flown = (found if len(scope.pieces) == 1 else found[[]]).reindex(columns=SUMS)
    rows = flown.join(states.join(found[LINK_COLUMNS]), how="left" if day else "outer")
    before = _flown(previous, code)["delay_minutes"] if previous else None
    rows = rows.assign(previous_minutes=before).sort_index().reset_index()
    rows = rows.sort_values(["delay_minutes", "weight"], ascending=False, kind="stable")
    # The outer join brings links without flights, and so does a month that has only links.
    direct = rows["flights"].astype(float).fillna(float(not scope.has("routes"))) > 0
    direct &= scope.has("routes") | rows["lag"].notna()
    lists = {
        "sources": direct & (rows["target"] == code),
        "targets": direct & (rows["source"] == code),
        "links_without_flights": ~direct & rows["lag"].notna(),
        "not_confirmed": (rows["link"] == STATES["gone"]) & bool(previous),
    }
    chosen = {name: rows[wanted].reset_index(drop=True) for name, wanted in lists.items()}
    return {"previous_month": previous and previous.month, **chosen}


def _flown(scope: Scope, code: str, day: str | None = None) -> pd.DataFrame:
    rows = scope.read("route_days" if day else "routes", code)
    return added_up(rows[rows["date"] == day] if day else rows, ROUTE).set_index(ROUTE)
