"""What the page is told: a block for each period that it offers, and one for what spans them."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from operator import attrgetter
from typing import Any

import pandas as pd

from rngc_io.output.schemas import ALL, ON_TIME_MINUTES
from rngc_jobs.report import notes, periods, trends
from rngc_jobs.report.flights import MOST_FLIGHTS, flight_tables
from rngc_jobs.report.geography import graph_layout
from rngc_jobs.report.packing import pack
from rngc_jobs.report.places import places_of
from rngc_jobs.report.sums import Part
from rngc_jobs.report.tables import LEAST_SAVING, Period
from rngc_jobs.results.buffers import BUFFER_MINUTES, FEWEST_TURNS
from rngc_jobs.results.days import CANCELLED_MINUTES
from rngc_jobs.results.formats import NOT_PLAIN_TEXT, NOT_XML
from rngc_jobs.results.history import with_history
from rngc_jobs.results.noise import NOISY_SHARE
from rngc_jobs.results.published import read, require_runs
from rngc_jobs.results.scope import Piece, Scope

# The page explains these rules, or applies them to what it saves.
RULES = {
    "bufferMinutes": BUFFER_MINUTES,
    "fewestTurns": FEWEST_TURNS,
    "leastSaving": LEAST_SAVING,
    "cancelledMinutes": CANCELLED_MINUTES,
    "onTimeMinutes": ON_TIME_MINUTES,
    "mostFlights": MOST_FLIGHTS,
    "noisyShare": NOISY_SHARE,
    "notPlainText": NOT_PLAIN_TEXT.pattern,
    "notXml": NOT_XML.pattern,
}


def blocks(out: str, typed: str | None) -> dict[str, str]:
    """The packed blocks by name, for a page that opens on the period that was typed."""
    output = notes.Shared(out, require_runs(out))
    opening, scopes = periods.offered(output, typed)
    held = {month: run for scope in scopes for month, run in scope.runs.items()}
    metrics, airports = read(out, "metrics", output.runs), read(out, "airports", held)
    links = with_history(read(out, "edges", output.runs), metrics).reset_index(drop=True)
    places = places_of(airports, opening.month)
    zones = places.set_index("airport")["time_zone"].dropna().to_dict()
    part = cache(lambda piece: Part(opening, piece, zones))
    with ThreadPoolExecutor(1) as thread:  # It takes the two largest tables off the main thread.
        for each in [part(Piece(month)) for month in held]:
            thread.submit(attrgetter("hourly"), each)
        flights = thread.submit(flight_tables, scopes, zones)
        packed = _period_blocks(scopes, part, metrics, links)
        # A month that is not held is let go once it has given its points.
        months = (
            part(Piece(m)) if m in held else Part(opening, Piece(m), zones) for m in output.runs
        )
        tables = {
            "trend": trends.trend(
                metrics, pd.concat(map(trends.points, months)), links, output.runs
            ),
            "rates": pd.concat(trends.airport_points(part(Piece(month))) for month in held),
            "places": places,
        }
    strata = airports["stratum"].unique()
    facts = {
        "opening": opening.period,
        "periods": [scope.period for scope in scopes],
        "published": list(output.runs),
        "trendNotices": {name: notes.of_trend(replace(opening, stratum=name)) for name in strata},
        "layout": graph_layout(airports, links[links["month"].isin(held)]),
        "rules": RULES,
    }
    return {"overview": pack(facts, tables), "flights": pack({}, flights.result()), **packed}


def _period_blocks(
    scopes: list[Scope], part: Callable[[Piece], Part], metrics: pd.DataFrame, links: pd.DataFrame
) -> dict[str, str]:
    """Of a previous period that it does not offer, the page gets the routes alone."""
    packed: dict[str, str] = {}
    wanted: dict[str, dict[str, Scope]] = defaultdict(dict)
    for scope in scopes:
        period = Period(scope, list(map(part, scope.pieces)))
        tables = period.tables(metrics, links)
        strata = [scope.narrowed(name) for name in _strata(tables["metrics"])]
        earlier = list(map(periods.previous, strata))
        for each in filter(None, earlier):
            wanted[each.period][each.stratum] = each
        facts = _facts(period) | {"strata": list(map(notes.about, strata, earlier))}
        packed[scope.period] = pack(facts, tables)
    for name in sorted(wanted.keys() - packed.keys()):
        scope = max(wanted[name].values(), key=lambda each: len(each.pieces))
        routes = Period(scope, list(map(part, scope.pieces))).routes()
        packed[name] = pack({}, {"routes": routes[routes["stratum"].isin(wanted[name])]})
    return packed


def _strata(metrics: pd.DataFrame) -> list[str]:
    """The whole system, then the others from the largest down."""
    flights = metrics[["stratum", "flights"]].to_numpy().tolist()
    return [name for name, _ in sorted(flights, key=lambda row: (row[0] != ALL, -row[1], row[0]))]


def _facts(period: Period) -> dict[str, Any]:
    scope = period.scope
    windowed = any(piece.only for piece in scope.pieces)
    dropped: Counter[str] = Counter()
    for run in scope.runs.values():
        dropped.update(dict(run["rows_dropped"]))
    return {
        "isMonth": period.is_month,
        "windowed": windowed,
        "sources": {} if period.is_month else {p.month: p.piece.month for p in period.parts},
        "seams": period.seams(),
        "rowsUsed": sum(run["rows_used"] for run in scope.runs.values()),
        "rowsDropped": (+dropped).most_common(),
        "randomNetworks": json.loads(scope.runs[scope.month]["settings"])["random_networks"],
    }
