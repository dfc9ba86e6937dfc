"""The accuracy tables of real months' links."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from rngc_io.months import shifted
from rngc_io.output.schemas import ALL
from rngc_jobs.validate import links
from rngc_jobs.validate.months import RealMonth
from rngc_jobs.validate.scoring import rank_correlation, shown, table_of

FEWEST_AIRLINE_LINKS = 5  # for an airline to have a row, or a part in a correlation


class Trial(NamedTuple):
    """Of one month, with its tails or without."""

    counts: pd.DataFrame  # by rule and stratum
    links: dict[str, pd.MultiIndex]  # by rule


@dataclass(frozen=True)
class TestedLinks:
    """All that the tests of links found in one month."""

    trials: dict[bool, Trial]  # by whether the search saw the tails
    airports: pd.DataFrame  # of the whole system, without tails

    @classmethod
    def of(cls, month: RealMonth, tables: links.Tables) -> "TestedLinks":
        """`tables` are those of the month without its tails."""
        flights, seen = month.flights(), {False: tables}
        if flights["tail"].null_count < len(flights):
            seen[True] = month.tables(flights)
        trials = {
            tails: Trial(links.all_counts(month, each, tails), links.named_links(each))
            for tails, each in seen.items()
        }
        return cls(trials, tables["airports"].query("stratum == @ALL"))


def link_tables(examined: dict[str, TestedLinks]) -> Iterator[str]:
    for tails, seen in ((True, "with tails"), (False, "without tails")):
        trials = {
            month: each.trials[tails] for month, each in examined.items() if tails in each.trials
        }
        if trials:
            yield from _by_scope(trials, seen)
    yield _findings(examined)


def _by_scope(trials: dict[str, Trial], seen: str) -> Iterator[str]:
    by_month = {
        month: pd.concat([trial.counts, _returned(trial, trials.get(shifted(month, 1)))], axis=1)
        for month, trial in trials.items()
    }
    counts = pd.concat(by_month, names=["month"]).select_dtypes("number")
    is_system = counts.index.get_level_values("stratum") == ALL
    scopes = {
        "the whole system": counts[is_system].droplevel("stratum"),
        "single airlines, added up": counts[~is_system].groupby(["month", "rule"]).sum(min_count=1),
        "single airlines, over all months": counts[~is_system]
        .groupby(["stratum", "rule"])
        .sum(min_count=1)
        .query("links >= @FEWEST_AIRLINE_LINKS")
        .drop(columns="top_linked", errors="ignore"),
    }
    for scope, rows in scopes.items():
        cells = [
            {rows.index.names[0]: name, "rule": rule} | link_cells(row)
            for (name, rule), row in rows.sort_index(ascending=[True, False]).iterrows()
        ]
        if cells:
            yield table_of(f"Links of {scope}, {seen}", cells)


def _returned(trial: Trial, later: Trial | None) -> pd.DataFrame | None:
    """By rule and stratum: the links, and those that are named again a month later."""
    if later is None:
        return None
    again = {
        rule: pd.Series(ours.isin(later.links[rule]), ours) for rule, ours in trial.links.items()
    }
    by_stratum = pd.concat(again, names=["rule"]).groupby(["rule", "stratum"])
    return by_stratum.agg(followed="size", returned="sum")


def link_cells(row: pd.Series) -> dict[str, str]:
    """One row of a table of links, from the counts that the tests in `links` give."""

    def count(name: str) -> float:
        return row.get(name, np.nan)

    def share(part: str, whole: str) -> float:
        return count(part) / (count(whole) or np.nan)

    relabelled, real = (share(f"{k}_links", f"{k}_routes") for k in ("relabelled", "real"))
    return {
        "links": shown(count("links"), ",.0f"),
        "precision": shown(share("again_right", "again_links"), ".3f"),
        "at equal traffic": shown(share("equal_linked", "equal_others"), ".2f"),
        "carried minutes": shown(share("again_linked", "again_all")),
        "reported minutes": shown(share("reported_linked", "reported_all")),
        "top 100": shown(count("top_linked"), ".0f"),
        "hubs' sources": shown(count("hub_sources"), ".0f"),
        "next month": shown(share("returned", "followed")),
        "phantoms": shown(relabelled / (real or np.nan)),
        "`phantom_rate`": shown(share("phantom_links", "phantom_routes")),
        "control": shown(share("control_targets", "nodes")),
        "covered": shown(share("again_covered", "again_intervals")),
        "width": shown(share("again_widths", "again_intervals"), ".2f"),
    }


def _findings(examined: dict[str, TestedLinks]) -> str:
    """How size goes with what airports and airlines pass on. The paper finds that it goes against
    an airport's out-degree, with an airline's links, and against an airline's efficiency."""
    rows = []
    for month, found in examined.items():
        nodes = found.airports.query("analysed")
        airlines = found.trials[False].counts.loc[links.SEARCH].drop(ALL)
        airlines = airlines.query("links >= @FEWEST_AIRLINE_LINKS")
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
