"""The tables of all strata, added up over a period. Each month's are read once for all periods."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd
from pandas.api.types import union_categoricals

from rngc_io.tables import computed_with
from rngc_jobs.report.hours import hourly_tables
from rngc_jobs.results import days
from rngc_jobs.results.published import frame
from rngc_jobs.results.scope import Piece, Scope
from rngc_jobs.results.spreaders import landings

STATION = ["stratum", "airport"]
ROUTE = ["stratum", "source", "target"]
LANDING = ["stratum", "born_at", "airport"]
DAY_SUMS = [*days.ACCOUNT, "on_time", "held_minutes"]
ROUTE_SUMS = ["flights", "arrived", "cancelled", "delay_minutes", "carried_minutes"]
AIRPORT_SUMS = [
    *("flights", "cancelled", "delay_minutes"),
    *("reach_minutes", "born_minutes", "knock_on_minutes"),
]
SEARCHED = ["analysed", "skip_reason", "in_degree", "out_degree", "community"]


@dataclass(frozen=True)
class Part:
    """The rows that one piece of a period supplies. No flight is in two parts of a period."""

    scope: Scope
    piece: Piece
    zones: Mapping[str, str]

    @property
    def month(self) -> str:
        return self.piece.only or self.piece.month

    @cached_property
    def airports(self) -> pd.DataFrame:
        return self._read("airports", [*STATION, *AIRPORT_SUMS, *SEARCHED])

    @cached_property
    def routes(self) -> pd.DataFrame:
        return self._read("routes", [*ROUTE, *ROUTE_SUMS])

    @cached_property
    def days(self) -> pd.DataFrame:
        return self._read("days", [*STATION, "date", *DAY_SUMS])

    @cached_property
    def stratum_days(self) -> pd.DataFrame:
        return added_up([self.days], ["stratum", "date"], DAY_SUMS)

    @cached_property
    def arrivals(self) -> pd.DataFrame:
        return added_up([self.days], STATION, DAY_SUMS)

    @cached_property
    def hourly(self) -> dict[str, pd.DataFrame]:
        columns = [*STATION, "hour", "flights", "delay_minutes"]
        return hourly_tables(self._read("delays", columns), self.zones)

    @cached_property
    def landings(self) -> pd.DataFrame:
        return landings(self._read("spread", [*LANDING, "legs", "delay_minutes"]), LANDING)

    @cached_property
    def turns(self) -> pd.DataFrame:
        return self._read("turns").assign(month=self.month)

    def _read(self, table: str, columns: Sequence[str] | None = None) -> pd.DataFrame:
        run = self.scope.output.runs[self.piece.month]
        strata = {"stratum": run["strata"] if computed_with(run, table) else []}
        return frame(self.scope.rows_of(self.piece, table, columns, strata, coded=True))


def stacked(parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The rows of all parts. Their keys stay coded, which `pd.concat` alone would undo."""
    parts = [part for part in parts if len(part)] or parts[:1]
    if len(parts) == 1:
        return parts[0]
    coded = {
        name: union_categoricals([part[name] for part in parts])
        for name in parts[0].columns.intersection([*ROUTE, *LANDING])
    }
    rest = [name for name in parts[0] if name not in coded]
    return pd.concat([part[rest] for part in parts], ignore_index=True).assign(**coded)


def added_up(parts: Sequence[pd.DataFrame], by: list[str], columns: list[str]) -> pd.DataFrame:
    """A figure that a stratum lacks in any part is null in all of its rows."""
    rows = stacked(parts)
    sums = days.added_up(rows.astype(dict.fromkeys(columns, float)), by, columns)
    lacking = sums[columns].isna()
    if "stratum" in by and lacking.any(axis=None):
        sums[columns] = sums[columns].mask(lacking.groupby(sums["stratum"]).transform("any"))
    return sums
