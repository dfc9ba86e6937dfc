"""Three tests of one real month's links. The search sees no tails in any of them.

Each test gives counts by stratum, which can be added up over airlines and months.
"""

import numpy as np
import pandas as pd
import pyarrow as pa

from rngc.seeding import generator
from rngc_io.airports import describe
from rngc_io.output.schemas import ALL
from rngc_jobs.model.geography import distances_km
from rngc_jobs.model.legs import read_legs
from rngc_jobs.model.links.search import FEWEST_ROUTE_FLIGHTS
from rngc_jobs.simulate.altered import flown_again, with_phantom_routes
from rngc_jobs.simulate.flying import without_tails
from rngc_jobs.validate.months import ROUTE, RealMonth, with_whole_system

TOP_ROUTES, TOP_AIRPORTS = 100, 10
CUT_SHARE = 0.5

Tables = dict[str, pd.DataFrame]


def as_flown(tables: Tables, reported: pd.Series | None) -> pd.DataFrame:
    """How much of the delay the links hold, beside the checks that every run makes."""
    counts = tables["metrics"].set_index("stratum")
    counts["phantom_links"] = counts["phantom_rate"] * counts["phantom_routes"]
    airports = tables["airports"].query("stratum == @ALL")
    counts.loc[ALL, "hub_sources"] = airports.nlargest(TOP_AIRPORTS, "flights")["in_degree"].min()
    if reported is not None:
        counts = counts.join(_held(reported, tables["edges"]).add_prefix("reported_"))
        is_system = reported.index.get_level_values("stratum") == ALL
        top = reported.groupby(is_system, group_keys=False).nlargest(TOP_ROUTES)
        counts["top_linked"] = _held(top.clip(upper=1), tables["edges"])["linked"]
    return counts


def timetable_flown_again(month: RealMonth, flights: pa.Table) -> pd.DataFrame:
    """A link is false if its route is cut or does not exist."""
    world = flown_again(flights, CUT_SHARE, generator(month.settings.seed, month.name, "again"))
    carried = with_whole_system(world.carried_by_route())
    if not carried.any():
        return pd.DataFrame()
    edges = month.tables(without_tails(world.flights()))["edges"]
    legs, codes = world.legs, np.array(world.legs.airports, object)
    uncut = np.isfinite(world.slack)
    true = pd.MultiIndex.from_arrays([codes[legs.origin[uncut]], codes[legs.destination[uncut]]])
    on_true_route = pd.MultiIndex.from_frame(edges[["source", "target"]]).isin(true)
    right = on_true_route & (edges["flights"] > 0)  # An airline must fly the route itself.
    counts = right.groupby(edges["stratum"]).agg(links="size", right="sum")
    return _held(carried, edges).join(counts).add_prefix("again_")


def phantom_routes(month: RealMonth, flights: pa.Table) -> pd.DataFrame:
    """Half of the routes are relabelled, and the links among both halves are counted."""
    airports = describe(read_legs(flights).airports, month.settings.input)
    rng = generator(month.settings.seed, month.name, "phantoms")
    altered, phantoms = with_phantom_routes(flights, distances_km(airports.values()), rng)
    tables = month.tables(without_tails(altered))
    nodes = tables["airports"].query("analysed").set_index(["stratum", "airport"]).index
    routes = tables["routes"].set_index(ROUTE)
    ends = routes.index.droplevel("source"), routes.index.droplevel("target")
    tested = ends[0].isin(nodes) & ends[1].isin(nodes)
    linked = routes["linked"][tested & (routes["arrived"] >= FEWEST_ROUTE_FLIGHTS)]
    is_phantom = linked.index.droplevel("stratum").isin(phantoms)
    halves = (
        half.groupby("stratum").agg(routes="size", links="sum").add_prefix(name)
        for name, half in (("relabelled_", linked[is_phantom]), ("real_", linked[~is_phantom]))
    )
    return pd.concat(halves, axis=1)


def _held(minutes: pd.Series, edges: pd.DataFrame) -> pd.DataFrame:
    """By stratum: the minutes of all routes, and of those that are links."""
    linked = minutes.index.isin(pd.MultiIndex.from_frame(edges[ROUTE]))
    return pd.DataFrame({"all": minutes, "linked": minutes * linked}).groupby("stratum").sum()
