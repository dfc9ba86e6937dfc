"""Three tests of one real month's links, with its tails or without.

Each test gives counts by rule and stratum, which can be added up over airlines and months. The
rules are the search, and the naive one that names as many of the busiest routes.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa

from rngc.seeding import generator
from rngc_io.airports import describe
from rngc_io.output.schemas import ALL
from rngc_jobs.model.geography import distances_km
from rngc_jobs.model.legs import UNKNOWN, Legs, read_legs
from rngc_jobs.model.links.aircraft import scheduled_turns
from rngc_jobs.model.links.search import FEWEST_ROUTE_FLIGHTS
from rngc_jobs.model.tails import follow_tails
from rngc_jobs.simulate.altered import flown_again, with_phantom_routes
from rngc_jobs.simulate.flying import World, by_route, without_tails
from rngc_jobs.validate.months import ROUTE, RealMonth, with_whole_system

SEARCH, NAIVE = "search", "naive"
TOP_ROUTES, TOP_AIRPORTS = 100, 10
CUT_SHARE = 0.5
TRAFFIC_CLASSES = 10

Tables = dict[str, pd.DataFrame]


def named_links(tables: Tables) -> dict[str, pd.MultiIndex]:
    """By rule."""
    edges, routes = tables["edges"], tables["routes"]
    place = routes.groupby("stratum")["arrived"].rank(method="first", ascending=False)
    busiest = routes[place <= routes["stratum"].map(edges["stratum"].value_counts())]
    return {SEARCH: edges.set_index(ROUTE).index, NAIVE: busiest.set_index(ROUTE).index}


def as_flown(tables: Tables, reported: pd.Series | None) -> pd.DataFrame:
    """How much of the delay the links hold, beside the checks that every run makes."""
    metrics = tables["metrics"].set_index("stratum")
    metrics["phantom_links"] = metrics["phantom_rate"] * metrics["phantom_routes"]
    hubs = tables["airports"].query("stratum == @ALL").nlargest(TOP_AIRPORTS, "flights")["airport"]

    def count(links: pd.MultiIndex) -> pd.DataFrame:
        counts = metrics[["links"]].copy()
        targets = links.to_frame(index=False).query("stratum == @ALL")["target"]
        counts.loc[ALL, "hub_sources"] = targets.value_counts().reindex(hubs, fill_value=0).min()
        if reported is None:
            return counts
        is_system = reported.index.get_level_values("stratum") == ALL
        top = reported.groupby(is_system, group_keys=False).nlargest(TOP_ROUTES)
        counts["top_linked"] = _held(top.clip(upper=1), links)["linked"]
        held = _held(reported, links).add_prefix("reported_")
        return counts.join([held, at_equal_traffic(reported, _tested(tables), links)])

    checks = pd.concat({SEARCH: metrics.drop(columns="links")}, names=["rule"])
    return _by_rule(tables, count).join(checks)


def at_equal_traffic(minutes: pd.Series, flights: pd.Series, links: pd.MultiIndex) -> pd.DataFrame:
    """By stratum, the two sides of Mantel and Haenszel's ratio: the minutes of a flight on a link
    to those of a flight on another route, within classes of routes with about as many flights."""
    minutes, linked = minutes.reindex(flights.index, fill_value=0), flights.index.isin(links)
    size = np.ceil(flights.groupby("stratum").rank(pct=True) * TRAFFIC_CLASSES)
    both = pd.DataFrame({"minutes": minutes, "flights": flights})
    ours, others = (
        both.mul(on, axis=0).groupby(["stratum", size]).sum() for on in (linked, ~linked)
    )
    sides = {
        "equal_linked": ours["minutes"] * others["flights"],
        "equal_others": others["minutes"] * ours["flights"],
    }
    weighted = pd.DataFrame(sides).div(ours["flights"] + others["flights"], axis=0)
    return weighted.groupby("stratum").sum()


def timetable_flown_again(month: RealMonth, flights: pa.Table, tails: bool) -> pd.DataFrame | None:
    """A link is false if its route is cut or does not exist. A search that sees the tails meets
    turns whose length differs by airline and airport. None if no aircraft carries delay."""
    rng = generator(month.settings.seed, month.name, "again")
    world = flown_again(flights, CUT_SHARE, rng, varied_turns=tails)
    carried = with_whole_system(world.carried_by_route())
    if not carried.any():
        return None
    tables = month.tables(world.flights() if tails else without_tails(world.flights()))
    uncut = with_whole_system(by_route(world.legs, np.isfinite(world.slack).astype(int)))

    def count(links: pd.MultiIndex) -> pd.DataFrame:
        right = uncut.reindex(links, fill_value=0) > 0  # An airline must fly the route itself.
        return _held(carried, links).join(right.groupby("stratum").agg(links="size", right="sum"))

    intervals = pd.concat({SEARCH: _intervals(tables["edges"], world)}, names=["rule"])
    return _by_rule(tables, count).join(intervals).add_prefix("again_")


def injected_shares(world: World) -> pd.Series:
    """By stratum and route: how much later its flights arrive if each aircraft comes in a minute
    later than it did."""
    late = np.where(world.inbound == UNKNOWN, np.nan, world.delay[world.inbound])
    return _mean_by_route(world.legs, np.fmax(late + 1 - world.slack, 0) - world.carried)


def phantom_routes(month: RealMonth, flights: pa.Table, tails: bool) -> pd.DataFrame:
    """Half of the routes are relabelled, and the links among both halves are counted.

    With tails, only routes count whose flights mostly have a known aircraft. Few false origins have
    enough to spare, and the other phantoms would fail the test too easily.
    """
    airports = describe(read_legs(flights).airports, month.settings.input)
    rng = generator(month.settings.seed, month.name, "phantoms")
    seen = flights if tails else without_tails(flights)
    altered, phantoms = with_phantom_routes(seen, distances_km(airports.values()), rng)
    tables = month.tables(altered)
    tested = _tested(tables).index
    if tails:
        legs = read_legs(altered)
        known = np.zeros(len(legs))
        known[scheduled_turns(legs, follow_tails(legs).aircraft)[1]] = 1
        tested = tested[_mean_by_route(legs, known)[tested] > 0.5]
    is_phantom = tested.droplevel("stratum").isin(phantoms)

    def count(links: pd.MultiIndex) -> pd.DataFrame:
        linked = pd.Series(tested.isin(links), tested)
        halves = (
            linked[half].groupby("stratum").agg(routes="size", links="sum").add_prefix(name)
            for name, half in (("relabelled_", is_phantom), ("real_", ~is_phantom))
        )
        return pd.concat(halves, axis=1)

    return _by_rule(tables, count)


def all_counts(month: RealMonth, tables: Tables, tails: bool) -> pd.DataFrame:
    """Of the three tests. `tables` are those of the month as it was flown."""
    flights = month.flights()
    counts = (
        as_flown(tables, month.reported_minutes()),
        timetable_flown_again(month, flights, tails),
        phantom_routes(month, flights, tails),
    )
    return pd.concat(counts, axis=1)


def _by_rule(tables: Tables, count: Callable[[pd.MultiIndex], pd.DataFrame]) -> pd.DataFrame:
    counts = {rule: count(links) for rule, links in named_links(tables).items()}
    return pd.concat(counts, names=["rule", "stratum"])


def _tested(tables: Tables) -> pd.Series:
    """The flights of each route that has enough of them, and joins two airports of the search."""
    nodes = tables["airports"].query("analysed").set_index(["stratum", "airport"]).index
    flights = tables["routes"].set_index(ROUTE)["arrived"]
    source, target = (flights.index.droplevel(end).isin(nodes) for end in ("target", "source"))
    return flights[source & target & (flights >= FEWEST_ROUTE_FLIGHTS)]


def _intervals(edges: pd.DataFrame, world: World) -> pd.DataFrame:
    """By stratum: the intervals of `passed_on`, their widths, and those that hold the truth."""
    edges = edges.set_index(ROUTE).dropna(subset="passed_on")
    low, high = edges["passed_on_low"], edges["passed_on_high"]
    covered = injected_shares(world).reindex(edges.index).between(low, high)
    figures = pd.DataFrame({"intervals": 1, "widths": high - low, "covered": covered})
    return figures.groupby("stratum").sum()


def _mean_by_route(legs: Legs, values: np.ndarray) -> pd.Series:
    """By stratum and route, over the flights that arrived."""
    total, flights = (
        with_whole_system(by_route(legs, np.where(legs.arrived, each, 0.0))) for each in (values, 1)
    )
    return total / flights


def _held(minutes: pd.Series, links: pd.MultiIndex) -> pd.DataFrame:
    """By stratum: the minutes of all routes, and of those that are links."""
    linked = minutes * minutes.index.isin(links)
    return pd.DataFrame({"all": minutes, "linked": linked}).groupby("stratum").sum()
