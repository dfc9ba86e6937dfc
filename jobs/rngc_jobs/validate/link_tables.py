"""The accuracy tables of real months' links."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rngc_io.months import shifted
from rngc_io.output.schemas import ALL
from rngc_jobs.validate import links
from rngc_jobs.validate.months import ROUTE, RealMonth
from rngc_jobs.validate.scoring import rank_correlation, shown, table_of

FEWEST_AIRLINE_LINKS = 5  # for an airline to have a row, or a part in a correlation


@dataclass(frozen=True)
class TestedLinks:
    """All that the tests of links found in one month."""

    counts: pd.DataFrame  # by stratum
    links: pd.MultiIndex
    airports: pd.DataFrame  # of the whole system

    @classmethod
    def of(cls, month: RealMonth, tables: links.Tables) -> "TestedLinks":
        """`tables` are those of the month without its tails."""
        flights = month.flights()
        counts = links.as_flown(tables, month.reported_minutes()).join(
            [links.timetable_flown_again(month, flights), links.phantom_routes(month, flights)]
        )
        edges = pd.MultiIndex.from_frame(tables["edges"][ROUTE])
        return cls(counts, edges, tables["airports"].query("stratum == @ALL"))


def link_tables(examined: dict[str, TestedLinks]) -> Iterator[str]:
    for month, found in examined.items():
        if later := examined.get(shifted(month, 1)):
            returned = pd.Series(found.links.isin(later.links), found.links).groupby("stratum")
            found.counts[["followed", "returned"]] = returned.agg(["size", "sum"])
    counts = pd.concat({month: found.counts for month, found in examined.items()}, names=["month"])
    counts = counts.select_dtypes("number")
    is_system = counts.index.get_level_values("stratum") == ALL
    scopes = {
        "the whole system": counts[is_system].droplevel("stratum"),
        "single airlines, added up": counts[~is_system].groupby("month").sum(min_count=1),
        "single airlines, over all months": counts[~is_system]
        .groupby("stratum")
        .sum(min_count=1)
        .query("links >= @FEWEST_AIRLINE_LINKS")
        .drop(columns="top_linked", errors="ignore"),
    }
    for scope, rows in scopes.items():
        cells = [{rows.index.name: name} | link_cells(row) for name, row in rows.iterrows()]
        if cells:
            yield table_of(f"Links of {scope}", cells)
    yield _findings(examined)


def link_cells(row: pd.Series) -> dict[str, str]:
    """One row of a table of links, from the counts that the tests in `links` give."""

    def count(name: str) -> float:
        return row.get(name, np.nan)

    def share(part: str, whole: str) -> float:
        return count(part) / (count(whole) or np.nan)

    relabelled, real = (share(f"{k}_links", f"{k}_routes") for k in ("relabelled", "real"))
    return {
        "links": shown(count("links"), ",.0f"),
        "reported minutes": shown(share("reported_linked", "reported_all")),
        "top 100": shown(count("top_linked"), ".0f"),
        "hubs' sources": shown(count("hub_sources"), ".0f"),
        "next month": shown(share("returned", "followed")),
        "precision": shown(share("again_right", "again_links"), ".3f"),
        "carried minutes": shown(share("again_linked", "again_all")),
        "phantoms": shown(relabelled / (real or np.nan)),
        "`phantom_rate`": shown(share("phantom_links", "phantom_routes")),
        "control": shown(share("control_targets", "nodes")),
    }


def _findings(examined: dict[str, TestedLinks]) -> str:
    """How size goes with what airports and airlines pass on. The paper finds that it goes against
    an airport's out-degree, with an airline's links, and against an airline's efficiency."""
    rows = []
    for month, found in examined.items():
        nodes = found.airports.query("analysed")
        airlines = found.counts.drop(ALL).query("links >= @FEWEST_AIRLINE_LINKS")
        pairs = {
            "airport: out-degree": (nodes, nodes["out_degree"] - nodes["control_out_degree"]),
            "airport: reach for each flight": (nodes, nodes["reach_minutes"] / nodes["flights"]),
            "airline: links": (airlines, airlines["links"] - airlines["control_links"]),
            "airline: efficiency": (airlines, airlines["efficiency"]),
            "airline: efficiency over random": (
                airlines,
                airlines["efficiency"] - airlines["efficiency_random"],
            ),
        }
        cells = {
            name: shown(rank_correlation(table["flights"], figure), "+.2f")
            for name, (table, figure) in pairs.items()
        }
        rows.append({"month": month} | cells)
    return table_of("Rank correlation with the number of flights", rows)
