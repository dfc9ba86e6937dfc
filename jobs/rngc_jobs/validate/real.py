"""The accuracy tables of real months."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rngc.seeding import generator
from rngc_configs.settings import Settings
from rngc_io.errors import InputError
from rngc_io.flights.discover import discover
from rngc_io.months import shifted
from rngc_io.output.schemas import ALL
from rngc_jobs.model.minutes.flights import flight_table
from rngc_jobs.model.minutes.parts import account_for
from rngc_jobs.simulate.flying import without_tails
from rngc_jobs.validate import blame, chains, changes, links, minutes
from rngc_jobs.validate.months import ROUTE, RealMonth, real_months
from rngc_jobs.validate.scoring import markdown

if TYPE_CHECKING:
    from distributed import Client

FEWEST_AIRLINE_LINKS = 5  # for an airline to have a row, or a part in a correlation
RANKED_AIRPORTS = 50
UNKNOWN = "n/a"


@dataclass(frozen=True)
class Examined:
    """All that the tests found in one month."""

    counts: pd.DataFrame  # by stratum
    links: pd.MultiIndex
    airports: pd.DataFrame  # of the whole system
    carried: pd.DataFrame | None
    injected: dict[str, pd.DataFrame]
    blamed: pd.DataFrame
    held: pd.DataFrame
    gaps: dict[str, float]
    route_days: pd.DataFrame  # of the whole system
    false_alarms: dict[str, float]


def examine(month: RealMonth) -> Examined:
    """The task of one month."""
    flights, reported = month.flights(), month.reported_minutes()
    tables = month.tables(without_tails(flights))
    counts = links.as_flown(tables, reported).join(
        [links.timetable_flown_again(month, flights), links.phantom_routes(month, flights)]
    )
    route_days = tables["route_days"].query("stratum == @ALL")
    built, rng = month.built(flights), generator(month.settings.seed, month.name, "minutes")
    by_flight = flight_table(built, account_for(built.legs, built.stays), flights).to_pandas()
    return Examined(
        counts,
        pd.MultiIndex.from_frame(tables["edges"][ROUTE]),
        tables["airports"].query("stratum == @ALL").set_index("airport"),
        None if reported is None else minutes.carried_and_reported(flights, reported),
        minutes.estimated_and_injected(month, flights),
        blame.injected(built, rng),
        blame.held_and_reported(built.legs, by_flight),
        chains.kept_shares(built.legs, rng),
        route_days,
        changes.false_alarms(route_days, month.name),
    )


def real_tables(client: "Client", settings: Settings, inputs: Sequence[str]) -> Iterator[str]:
    months = real_months(discover(inputs), settings)
    if not months:
        raise InputError("The input holds no month with flights on seven days or more.")
    results = client.gather(client.map(examine, months, pure=False))
    examined = dict(zip((month.name for month in months), results, strict=True))
    yield from _link_tables(examined)
    yield _findings(examined)
    yield from _minute_tables(examined)
    yield from _blame_tables(examined)
    yield _changes(examined)


def _changes(examined: dict[str, Examined]) -> str:
    months, rows = {month: found.route_days for month, found in examined.items()}, []
    for month, found in examined.items():
        shares = found.false_alarms | changes.power(months, month)
        rows.append({"month": month} | {name: _shown(shares[name], ".0%") for name in shares})
    return _table("Changes that `compare` calls real", rows)


def _link_tables(examined: dict[str, Examined]) -> Iterator[str]:
    for month, found in examined.items():
        if later := _following(examined, month):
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
            yield _table(f"Links of {scope}", cells)


def link_cells(row: pd.Series) -> dict[str, str]:
    """One row of a table of links, from the counts that the tests in `links` give."""

    def count(name: str) -> float:
        return row.get(name, np.nan)

    def share(part: str, whole: str) -> float:
        return count(part) / (count(whole) or np.nan)

    relabelled, real = (share(f"{k}_links", f"{k}_routes") for k in ("relabelled", "real"))
    return {
        "links": _shown(count("links"), ",.0f"),
        "reported minutes": _shown(share("reported_linked", "reported_all")),
        "top 100": _shown(count("top_linked"), ".0f"),
        "hubs' sources": _shown(count("hub_sources"), ".0f"),
        "next month": _shown(share("returned", "followed")),
        "precision": _shown(share("again_right", "again_links"), ".3f"),
        "carried minutes": _shown(share("again_linked", "again_all")),
        "phantoms": _shown(relabelled / (real or np.nan)),
        "`phantom_rate`": _shown(share("phantom_links", "phantom_routes")),
        "control": _shown(share("control_targets", "nodes")),
    }


def _findings(examined: dict[str, Examined]) -> str:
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
            name: _shown(_rank_correlation(table["flights"], figure), "+.2f")
            for name, (table, figure) in pairs.items()
        }
        rows.append({"month": month} | cells)
    return _table("Rank correlation with the number of flights", rows)


def _minute_tables(examined: dict[str, Examined]) -> Iterator[str]:
    rows, carried = [], {}
    for month, found in examined.items():
        checks = {name: (frame, "injected") for name, frame in found.injected.items()}
        if found.carried is not None:
            carried[month] = found.carried
            checks = {"carried_minutes": (found.carried.loc[ALL], "reported")} | checks
        for name, (frame, truth) in checks.items():
            cells = {"month": month, "column": f"`{name}`", "against": truth}
            rows.append(cells | _agreement(frame, truth))
    if rows:
        yield _table("Minutes, with tails and with guessed aircraft", rows)
    if carried:
        by_airline = pd.concat(carried).drop(ALL, level="stratum").groupby("stratum")
        rows = [{"airline": code} | _agreement(frame, "reported") for code, frame in by_airline]
        yield _table("Carried minutes against reported ones, by airline", rows)
    rows = []
    for month, found in examined.items():
        if later := _following(examined, month):
            reach = found.airports.nlargest(RANKED_AIRPORTS, "flights")["reach_minutes"]
            correlation = _rank_correlation(reach, later.airports["reach_minutes"])
            rows.append({"month": month, "rank correlation": _shown(correlation, ".3f")})
    if rows:
        yield _table(f"`reach_minutes` of the {RANKED_AIRPORTS} busiest airports, a month on", rows)


def _blame_tables(examined: dict[str, Examined]) -> Iterator[str]:
    shares, held, gaps = [], [], []
    for month, found in examined.items():
        for kind, rows in found.blamed.groupby(level=0):
            ours = rows["ours"]
            figures = {"mean": ours.mean(), "least": ours.min(), "most": ours.max()}
            figures["naive: mean"] = rows["naive"].mean()
            cells = {name: _shown(share, ".0%") for name, share in figures.items()}
            shares.append({"month": month, "injected": kind} | cells)
        if len(found.held):
            held.append({"month": month} | _agreement(found.held, "reported"))
        if found.gaps:
            gaps.append({"month": month} | {gap: f"{kept:.2f}" for gap, kept in found.gaps.items()})
    for title, table in {
        f"Injected delay that is born at the right one of {blame.BUSIEST} airports": shares,
        "Held minutes against reported air traffic delay on the ground, by destination": held,
        "Carried minutes with gaps in the data, as a share of those without": gaps,
    }.items():
        if table:
            yield _table(title, table)


def _agreement(frame: pd.DataFrame, truth: str) -> dict[str, str]:
    cells, total = {}, frame[truth].sum()
    for name in frame.columns.drop(truth):
        varies = total and frame[name].nunique() > 1
        cells[f"{name}: ratio"] = _shown(frame[name].sum() / (total or np.nan), ".2f")
        cells[f"{name}: r"] = f"{frame[name].corr(frame[truth]):.3f}" if varies else UNKNOWN
    return cells


def _following(examined: dict[str, Examined], month: str) -> Examined | None:
    return examined.get(shifted(month, 1))


def _rank_correlation(first: pd.Series, second: pd.Series) -> float:
    return first.corr(second, "spearman") if min(first.nunique(), second.nunique()) > 2 else np.nan


def _shown(value: float, form: str = ".1%") -> str:
    return UNKNOWN if pd.isna(value) else format(value, form)


def _table(title: str, rows: list[dict[str, str]]) -> str:
    """Without the columns that no row knows."""
    header = [name for name in rows[0] if any(row[name] != UNKNOWN for row in rows)]
    return markdown(title, header, [[row[name] for name in header] for row in rows])
