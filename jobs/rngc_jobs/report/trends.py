"""The points of the page's trends: one for each published month and stratum."""

import pandas as pd

from rngc_io.output.provenance import differences
from rngc_io.tables import Run
from rngc_jobs.report.sums import STATION, Part
from rngc_jobs.results.published import window_length
from rngc_jobs.results.rates import minutes_per_flight

COLUMNS = ["month", "stratum", "flights", "links", "control_links"]


def airport_points(part: Part) -> pd.DataFrame:
    return _rates(part, part.days, STATION).assign(month=part.month)


def points(part: Part) -> pd.DataFrame:
    """By stratum: cancellations, and the rates of all lateness and of the carried."""
    days = part.stratum_days
    carried = _rates(part, days.assign(delay_minutes=days["carried_minutes"]), ["stratum"])
    carried = carried.rename(
        columns={"late": "carried", "low": "carried_low", "high": "carried_high"}
    )
    cancelled = part.airports.groupby("stratum", observed=True, as_index=False)["cancelled"].sum()
    rates = _rates(part, days, ["stratum"]).merge(carried)
    return cancelled.merge(rates, "left").assign(month=part.month)


def trend(
    metrics: pd.DataFrame, points: pd.DataFrame, links: pd.DataFrame, runs: dict[str, Run]
) -> pd.DataFrame:
    """The points with their links, how many of those are `new` and how many are `gone`. A point is
    `parted` from the one before it if the two were not computed alike."""
    keys = ["month", "stratum"]
    flags = {change: links["change"] == change for change in ("new", "gone")}
    changes = links.assign(**flags).groupby(keys, as_index=False)[list(flags)].sum()
    rows = metrics[COLUMNS].merge(points, "left", keys).merge(changes, "left", keys)
    before = rows.groupby("stratum")["month"].shift().fillna(rows["month"])
    pairs = list(zip(before, rows["month"], strict=True))
    unlike = {(a, b): bool(differences(runs[a], runs[b])) for a, b in set(pairs)}
    return rows.assign(parted=[unlike[pair] for pair in pairs])


def _rates(part: Part, days: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The columns `by`, and the lateness per flight with its interval."""
    window = window_length(part.scope.output.runs[part.month])
    rates = minutes_per_flight(days, part.month, window, by)
    return rates.rename(columns={"minutes_per_flight": "late"})
