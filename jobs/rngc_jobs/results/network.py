"""The airports and links of a period. Each month has a network of its own, so a period's links
are those that any of its months found, and it has no figures of shape."""

import pandas as pd

from rngc_jobs.results.days import added_up
from rngc_jobs.results.history import links_of
from rngc_jobs.results.noise import noise_warning
from rngc_jobs.results.published import Row
from rngc_jobs.results.scope import Scope
from rngc_jobs.results.spreaders import by_spread

ROUTE = ["source", "target"]
SUMMED = [
    "flights",
    "cancelled",
    *(f"{n}_minutes" for n in ("delay", "born", "knock_on", "reach")),
]
FACTS = ["stratum", "name", "city", "latitude", "longitude", "time_zone"]
COUNTED = ["links", "control_links", "tested_routes", "phantom_routes"]


def airports_of(scope: Scope) -> pd.DataFrame:
    """One row of `airports` for each, those that spread the most delay first."""
    rows = scope.read("airports")
    if len(scope.pieces) == 1:
        return by_spread(rows)
    months = rows.groupby("airport")
    own = added_up(rows, ["airport"], SUMMED).set_index("airport").join(months[FACTS].last())
    own["analysed"] = months["analysed"].any()
    own["skip_reason"] = months["skip_reason"].last().where(~own["analysed"])
    own["mean_delay"] = _mean_delay(scope, rows)
    edges = scope.read("edges", columns=ROUTE).drop_duplicates(ROUTE)
    is_node = months["out_degree"].count() > 0
    for name, end in (("in_degree", "target"), ("out_degree", "source")):
        degree = edges[end].value_counts().reindex(own.index, fill_value=0)
        own[name] = degree.astype("Int64").where(is_node)
    return by_spread(own.reset_index().assign(month=scope.period).reindex(columns=rows.columns))


def _mean_delay(scope: Scope, airports: pd.DataFrame) -> pd.Series | float:
    if not scope.has("days"):
        return float("nan")
    days = scope.read("days", columns=["airport", "arrived"])
    rows = airports.merge(added_up(days, ["month", "airport"], ["arrived"]))
    rows["total"] = rows["mean_delay"] * rows["arrived"]
    sums = rows.groupby("airport")[["total", "arrived"]].sum().astype(float)
    return sums["total"] / sums["arrived"]


def period_links(scope: Scope, airport: str | None = None) -> pd.DataFrame:
    """Rows of `links_of`, one for each link. Over several months that is its last, with no
    `change`, and none is gone."""
    links = links_of(scope, airport)
    if len(scope.pieces) == 1:
        return links
    found = links[links["change"] != "gone"]
    last = found[found["month"] == found.groupby(ROUTE)["month"].transform("max")]
    return last.assign(change=None, previous_month=None)


def trust(scope: Scope) -> Row:
    """Figures of `metrics`. The counts of links and routes are added up over the months."""
    rows = scope.metrics()

    def total(values: list) -> float | None:
        return None if None in values else sum(values)

    sums = {name: total([row[name] for row in rows]) for name in COUNTED}
    phantoms = sum(r["phantom_rate"] * r["phantom_routes"] for r in rows if r["phantom_rate"])
    return sums | {
        "nodes": max(row["nodes"] for row in rows),
        "phantom_rate": phantoms / routes if (routes := sums["phantom_routes"]) else None,
        "tail_share": scope.tail_share(),
    }


def noise_warnings(scope: Scope) -> list[str]:
    counts = trust(scope)
    return [noise] if (noise := noise_warning(counts["links"], counts["control_links"])) else []
