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
from rngc_jobs.simulate.flying import without_tails
from rngc_jobs.validate import blame, chains, changes, minutes
from rngc_jobs.validate.advice import Airlines, advice_tables
from rngc_jobs.validate.link_tables import TestedLinks, link_tables
from rngc_jobs.validate.months import RealMonth, real_months
from rngc_jobs.validate.scoring import UNKNOWN, rank_correlation, shown, table_of

if TYPE_CHECKING:
    from distributed import Client

RANKED_AIRPORTS = 50


@dataclass(frozen=True)
class Examined:
    """All that the tests found in one month."""

    links: TestedLinks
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
    route_days = tables["route_days"].query("stratum == @ALL")
    built, rng = month.built(flights), generator(month.settings.seed, month.name, "minutes")
    return Examined(
        TestedLinks.of(month, tables),
        tables["airports"].query("stratum == @ALL").set_index("airport"),
        None if reported is None else minutes.carried_and_reported(flights, reported),
        minutes.estimated_and_injected(month, flights),
        blame.injected(built, rng),
        blame.held_and_reported(built, flights),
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
    yield from link_tables({month: found.links for month, found in examined.items()})
    yield from _minute_tables(examined)
    yield from _blame_tables(examined)
    yield _changes(examined)
    paired = [m for m in months if {shifted(m.name, -1), shifted(m.name, 1)} & examined.keys()]
    airlines = client.gather(client.map(Airlines.of, paired, pure=False))
    yield from advice_tables(dict(zip((month.name for month in paired), airlines, strict=True)))


def _changes(examined: dict[str, Examined]) -> str:
    months, rows = {month: found.route_days for month, found in examined.items()}, []
    for month, found in examined.items():
        shares = found.false_alarms | changes.power(months, month)
        rows.append({"month": month} | {name: shown(shares[name], ".0%") for name in shares})
    return table_of("Changes that `compare` calls real", rows)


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
        yield table_of("Minutes, with tails and with guessed aircraft", rows)
    if carried:
        by_airline = pd.concat(carried).drop(ALL, level="stratum").groupby("stratum")
        rows = [{"airline": code} | _agreement(frame, "reported") for code, frame in by_airline]
        yield table_of("Carried minutes against reported ones, by airline", rows)
    rows = []
    for month, found in examined.items():
        if later := _following(examined, month):
            reach = found.airports.nlargest(RANKED_AIRPORTS, "flights")["reach_minutes"]
            correlation = rank_correlation(reach, later.airports["reach_minutes"])
            rows.append({"month": month, "rank correlation": shown(correlation, ".3f")})
    if rows:
        yield table_of(
            f"`reach_minutes` of the {RANKED_AIRPORTS} busiest airports, a month on", rows
        )


def _blame_tables(examined: dict[str, Examined]) -> Iterator[str]:
    shares, held, gaps = [], [], []
    for month, found in examined.items():
        for kind, rows in found.blamed.groupby(level=0):
            ours = rows["ours"]
            figures = {"mean": ours.mean(), "least": ours.min(), "most": ours.max()}
            figures["naive: mean"] = rows["naive"].mean()
            cells = {name: shown(share, ".0%") for name, share in figures.items()}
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
            yield table_of(title, table)


def _agreement(frame: pd.DataFrame, truth: str) -> dict[str, str]:
    cells, total = {}, frame[truth].sum()
    for name in frame.columns.drop(truth):
        varies = total and frame[name].nunique() > 1
        cells[f"{name}: ratio"] = shown(frame[name].sum() / (total or np.nan), ".2f")
        cells[f"{name}: r"] = f"{frame[name].corr(frame[truth]):.3f}" if varies else UNKNOWN
    return cells


def _following(examined: dict[str, Examined], month: str) -> Examined | None:
    return examined.get(shifted(month, 1))
