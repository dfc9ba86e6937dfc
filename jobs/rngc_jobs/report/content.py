"""What the page is told: a block for each month that it holds, and one for what spans them."""

import json
from functools import cached_property
from typing import Any

import pandas as pd

from rngc_io.tables import Run, computed_with
from rngc_jobs.report import trends
from rngc_jobs.report.geography import graph_layout
from rngc_jobs.report.hours import hourly_tables
from rngc_jobs.report.packing import pack
from rngc_jobs.report.places import places_of
from rngc_jobs.results.buffers import BUFFER_MINUTES, FEWEST_TURNS, rank_buffers
from rngc_jobs.results.days import CANCELLED_MINUTES, PARTS, worst_days
from rngc_jobs.results.formats import NOT_PLAIN_TEXT, NOT_XML
from rngc_jobs.results.noise import NOISY_SHARE
from rngc_jobs.results.published import Published, read

MONTHS_IN_FULL = 12
STATION = ["stratum", "airport"]
ROUTE = ["stratum", "source", "target"]
# fmt: off
RUN_COLUMNS = ["rows_read", "rows_used", "rows_dropped", "days", "complete", "version"]
AIRPORT_COLUMNS = [
    *STATION, "flights", "cancelled", "delay_minutes", "analysed", "skip_reason",
    "in_degree", "out_degree", "community", "reach_minutes", "born_minutes", "knock_on_minutes",
]
ROUTE_COLUMNS = [*ROUTE, "flights", "cancelled", "delay_minutes", "carried_minutes"]
LINK_COLUMNS = [
    *ROUTE, "lag", "weight", "p_value", "effect", "flights", "carried_minutes", "change",
    "months_found", "months_published",
]
DAY_COLUMNS = ["date", "arrived", "cancelled", "diverted", "delay_minutes", "missed_minutes"]
# fmt: on
# The page explains these rules, or applies them to what it saves.
RULES = {
    "bufferMinutes": BUFFER_MINUTES,
    "fewestTurns": FEWEST_TURNS,
    "cancelledMinutes": CANCELLED_MINUTES,
    "noisyShare": NOISY_SHARE,
    "notPlainText": NOT_PLAIN_TEXT.pattern,
    "notXml": NOT_XML.pattern,
}


def window(months: list[str], month: str) -> list[str]:
    """The months that the page holds in full: a year of them, ending at `month` if it can."""
    first = max(months.index(month) + 1 - MONTHS_IN_FULL, 0)
    return months[first : first + MONTHS_IN_FULL]


def blocks(out: str, published: Published, opening: str) -> dict[str, str]:
    """The packed blocks by name, for a page that opens on the month `opening`."""
    held = window(list(published.runs), opening)
    airports, links = (
        frame[frame["month"].isin(held)] for frame in (published.airports, published.links)
    )
    places = places_of(airports)
    packed, totals, rates = {}, [], []
    for name in published.runs:
        month = _Month(out, published, name)
        totals.append(month.totals().assign(month=name))
        if name in held:
            packed[name] = pack({"strata": published.strata(name)}, month.tables(places))
            rates.append(month.airport_rates().assign(month=name))
    facts = {
        "opening": opening,
        "months": held,
        "runs": {name: _run_facts(run) for name, run in published.runs.items()},
        "layout": graph_layout(airports, links),
        "rules": RULES,
    }
    metrics = published.metrics
    for more in (pd.concat(totals), _changes(published.links)):
        metrics = metrics.merge(more, "left", ["month", "stratum"])
    tables = {"metrics": _whole(metrics), "places": places, "rates": pd.concat(rates).round(1)}
    return {"overview": pack(facts, tables), **packed}


class _Month:
    """One month's larger tables, which are read when their turn comes and then let go."""

    def __init__(self, out: str, published: Published, name: str) -> None:
        self.out, self.name, self.run = out, name, published.runs[name]
        self.window = json.loads(self.run["settings"])["window"]
        self.airports, self.links = (
            frame[frame["month"] == name] for frame in (published.airports, published.links)
        )
        self.days = self._read("days")

    @cached_property
    def delays(self) -> pd.DataFrame:
        return self._read("delays")

    def totals(self) -> pd.DataFrame:
        if not computed_with(self.run, "days"):
            return trends.without_days(self.delays, self.airports, ["stratum"])
        return trends.totals(self.days, self.name, self.window)

    def airport_rates(self) -> pd.DataFrame:
        if not computed_with(self.run, "days"):
            return trends.without_days(self.delays, self.airports, STATION)[[*STATION, "late"]]
        return trends.rates(self.days, self.name, self.window, STATION)

    def tables(self, places: pd.DataFrame) -> dict[str, pd.DataFrame]:
        parts = self.days.groupby(STATION, observed=True)[PARTS].sum()
        zones = places.set_index("airport")["time_zone"].dropna().to_dict()
        routes = self._read("routes")[ROUTE_COLUMNS]
        buffers = rank_buffers(self._read("turns"))
        tables = {
            "airports": self.airports[AIRPORT_COLUMNS].join(parts, on=STATION),
            "links": self.links[LINK_COLUMNS].sort_values(ROUTE),
            "routes": routes.sort_values(ROUTE),
            "days": self._days(["stratum"]),
            "airportDays": self._days(STATION).sort_values([*STATION, "date"]),
            "buffers": buffers[[*STATION, "hour", "turns", "saved_minutes", "saved_per_minute"]],
        }
        whole = {name: _whole(frame) for name, frame in tables.items()}
        return whole | hourly_tables(self.delays, zones)

    def _days(self, by: list[str]) -> pd.DataFrame:
        """What a day lost beyond its lateness is mostly 0, so it packs better than the total."""
        days = worst_days(self.days, self.name, self.window, by)
        days["missed_minutes"] = days["lost_minutes"] - days["delay_minutes"]
        return days[[*by, *DAY_COLUMNS]]

    def _read(self, table: str) -> pd.DataFrame:
        rows = read(self.out, table, {self.name: self.run}).drop_columns("month")
        return rows.to_pandas(strings_to_categorical=True, date_as_object=False)


def _run_facts(run: Run) -> dict[str, Any]:
    facts = {"settings": json.loads(run["settings"]), "hasMinutes": computed_with(run, "routes")}
    return facts | {key: run[key] for key in RUN_COLUMNS}


def _changes(links: pd.DataFrame) -> pd.DataFrame:
    """How many links are new and how many were not found again, by month and stratum."""
    flags = {change: links["change"] == change for change in ("new", "gone")}
    return links.assign(**flags).groupby(["month", "stratum"])[list(flags)].sum().reset_index()


def _whole(frame: pd.DataFrame) -> pd.DataFrame:
    """With whole minutes, since the page shows no fraction of a total."""
    return frame.round({name: 0 for name in frame if name.endswith("_minutes")})
