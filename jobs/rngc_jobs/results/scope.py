"""The period and stratum that a question is about. Only their rows are read."""

import json
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rngc_io import tables
from rngc_io.errors import InputError
from rngc_io.months import listed, parse_period, period_name, window_of
from rngc_io.output.schemas import ALL, BRAND, SCHEMAS
from rngc_jobs.results import caveats, clocks, published, windows
from rngc_jobs.results.airline_names import airline_name
from rngc_jobs.results.output import Output, Source

Answer = dict[str, Any]  # as `--json` prints it, but each list of rows is a DataFrame
T = TypeVar("T")

MONTHS_AT_ONCE = 4  # in memory. A thread holds the columns of one month, or of its window.


class Piece(NamedTuple):
    """The part of a period that one published month supplies."""

    month: str
    only: str | None = None  # the one calendar month that is wanted of its window


@dataclass(frozen=True)
class Scope:
    output: Output
    asked: tuple[str, ...]  # the calendar months of the period, published or not
    pieces: tuple[Piece, ...]  # No flight is in two of them.
    stratum: str = ALL

    @classmethod
    def of(cls, source: Source, period: str | None = None, airline: str = ALL) -> "Scope":
        """For the tables of sums. One published month stands for its whole window, if it has one.
        None is the latest month."""
        scope = cls.over(Output.of(source), period)
        if len(scope.asked) == 1 and scope.month == scope.asked[0]:
            scope = replace(scope, pieces=(Piece(scope.month),))
        return scope.narrowed(airline)

    @classmethod
    def of_flights(cls, source: Source, period: str | None = None, airline: str = ALL) -> "Scope":
        """For the table `flights`: calendar months, and also an airline that has no stratum."""
        scope = cls.over(Output.of(source), period)
        scope.require("flights")
        names = scope.strata
        if airline.strip().upper() not in map(str.upper, names):
            found = scope.each(lambda piece: scope.flights_of(piece, ["airline"])[0].unique())
            flown = {code for codes in found for code in codes.to_pylist() if code}
            names += sorted(flown.difference(names))
        return replace(scope, stratum=published.choose(airline, names, scope._kind))

    @classmethod
    def over(cls, output: Output, period: str | None) -> "Scope":
        """The whole system. A month that is not published may lie in a window that is."""
        holders: dict[str, Piece] = {}
        for month, run in output.runs.items():
            window = window_of(month, published.window_length(run))
            for each in window:
                holders.setdefault(each, Piece(month, each if len(window) > 1 else None))
        try:
            asked = [max(holders)] if period is None else parse_period(str(period))
        except InputError as error:
            raise InputError(f"{error} There are: {listed(holders)}.") from None
        if not (pieces := tuple(holders[month] for month in asked if month in holders)):
            name = f"{'of ' * (len(asked) > 1)}{period_name(asked)}"
            raise InputError(f"No month {name} is published. There are: {listed(holders)}.")
        return cls(output, tuple(asked), pieces)

    def narrowed(self, airline: str) -> "Scope":
        """To the stratum that a user means, and the months that hold it."""
        kind = f"{self._kind} that the run gave tables of its own"
        stratum = published.choose(airline, self.strata, kind)
        pieces = tuple(p for p in self.pieces if stratum in self.runs[p.month]["strata"])
        return replace(self, stratum=stratum, pieces=pieces)

    @property
    def _kind(self) -> str:
        return f"airline in {self.period}"

    @property
    def runs(self) -> dict[str, tables.Run]:
        """The rows of `runs` behind the period."""
        return {piece.month: self.output.runs[piece.month] for piece in self.pieces}

    @property
    def strata(self) -> list[str]:
        return list(dict.fromkeys(name for run in self.runs.values() for name in run["strata"]))

    @property
    def period(self) -> str:
        return period_name(self.asked)

    @property
    def month(self) -> str:
        """The last published month behind the period."""
        return self.pieces[-1].month

    @property
    def window(self) -> int:
        """The number of months that each piece holds."""
        return 1 if self.pieces[-1].only else published.window_length(self.runs[self.month])

    @property
    def months(self) -> list[str]:
        """The calendar months whose flights are counted."""
        return [m for p in self.pieces for m in window_of(p.only or p.month, self.window)]

    @property
    def history(self) -> "Scope":
        """Every published month that holds the stratum."""
        held = [month for month, run in self.output.runs.items() if self.stratum in run["strata"]]
        return replace(self, asked=tuple(held), pieces=tuple(map(Piece, held)))

    @property
    def previous(self) -> "Scope | None":
        """For one published month, the last before it that holds the stratum."""
        earlier = [month for month in self.history.asked if month < self.month]
        if len(self.asked) > 1 or self.pieces[0].only or not earlier:
            return None
        return replace(self, asked=(earlier[-1],), pieces=(Piece(earlier[-1]),))

    def has(self, table: str) -> bool:
        """False if a month of an earlier release lacks the table."""
        return all(tables.computed_with(run, table) for run in self.runs.values())

    def require(self, table: str) -> None:
        if not self.has(table):
            lacking = {m: r for m, r in self.runs.items() if not tables.computed_with(r, table)}
            raise InputError(" ".join(caveats.outdated(self.output, lacking)))

    def each(self, work: Callable[[Piece], T]) -> list[T]:
        """The result for each piece. Arrow and NumPy let several threads work at once."""
        most = MONTHS_AT_ONCE // max(map(published.window_length, self.runs.values()))
        with ThreadPoolExecutor(min(most, pa.cpu_count()) or 1) as threads:
            return list(threads.map(work, self.pieces))

    def flights_of(
        self, piece: Piece, columns: Sequence[str], where: tables.Where | None = None
    ) -> pa.Table:
        """Columns of the stratum's flights in one piece, with text dictionary-encoded."""
        wanted = {**self.members(piece.month), **(where or {})}
        if not piece.only:
            return self.output.read("flights", piece.month, columns, wanted, coded=True)
        with_date = list(dict.fromkeys([*columns, "flight_date"]))
        rows = self.output.read("flights", piece.month, with_date, wanted, coded=True)
        return rows.filter(windows.within(rows["flight_date"], piece.only)).select(columns)

    def flights(self, columns: Sequence[str], where: tables.Where | None = None) -> pd.DataFrame:
        """The same for the whole period, with the `month` in which `flight_id` is unique."""
        parts = self.each(
            lambda piece: published.with_month(self.flights_of(piece, columns, where), piece.month)
        )
        return published.frame(pa.concat_tables(parts))

    def members(self, month: str, stratum: str | None = None) -> tables.Where:
        """What makes a flight of a published month one of this stratum's, or of another's."""
        name = stratum or self.stratum
        if name == ALL:
            return {}
        if name.startswith(BRAND):
            return {"brand": [name.removeprefix(BRAND)]}
        return {"airline": groups_of(self.output.runs[month]).get(name, [name])}

    def rows_of(
        self,
        piece: Piece,
        table: str,
        columns: Sequence[str] | None = None,
        where: tables.Where | None = None,
        coded: bool = False,
    ) -> pa.Table:
        """The stratum's rows of any other table in one piece. `where` may name strata, in place of
        this one, and airports."""
        wanted = {"stratum": [self.stratum], **(where or {})}
        if not piece.only or table in windows.NETWORKS:
            return self.output.read(table, piece.month, columns, wanted, coded)
        strata = {name: self.members(piece.month, name) for name in wanted.pop("stratum")}
        month = piece.month, piece.only
        return windows.own_rows(self.output, table, *month, strata, columns, wanted, coded)

    def read(
        self, table: str, airport: str | None = None, columns: Sequence[str] | None = None
    ) -> pd.DataFrame:
        """The stratum's rows with their `month`: all, or those that name `airport`."""
        ends = {"airport", "source", "target", "born_at"}.intersection(SCHEMAS[table].names)
        where = {"|".join(sorted(ends)): [airport]} if airport else {}
        parts = self.each(
            lambda piece: published.with_month(
                self.rows_of(piece, table, columns, where), piece.only or piece.month
            )
        )
        return published.frame(pa.concat_tables(parts))

    @cached_property
    def every_metrics(self) -> list[published.Row]:
        """The rows of `metrics` of all strata, with their `month`."""
        parts = (published.with_month(self.output.read("metrics", m), m) for m in self.runs)
        return pa.concat_tables(parts).to_pylist()

    def metrics(self) -> list[published.Row]:
        """A row for each published month: the stratum's, or the system's where it has none."""
        rows = {(row["month"], row["stratum"]): row for row in self.every_metrics}
        return [rows.get((month, self.stratum)) or rows[month, ALL] for month in self.runs]

    def tail_share(self) -> float | None:
        """The share of turns that are known and not guessed; None if a month does not tell."""
        rows = self.metrics()
        if any(row["tail_share"] is None for row in rows):
            return None
        return sum(r["tail_share"] * r["flights"] for r in rows) / sum(r["flights"] for r in rows)

    def choose_airport(self, typed: str) -> str:
        """The code that a user means, among the airports of the stratum or else the system."""
        scope = self if self.stratum in self.strata else replace(self, stratum=ALL)
        parts = (scope.rows_of(Piece(m), "airports", ["airport", "flights"]) for m in self.runs)
        rows = pa.concat_tables(parts).sort_by([("flights", "descending")])
        codes = pc.unique(rows["airport"]).to_pylist()
        return published.choose_airport(typed, codes, f"airport in {label(scope.about())}")

    def time_zones(self) -> dict[str, str]:
        """Of all airports of the period."""
        columns, system = ["airport", "time_zone"], {"stratum": [ALL]}
        parts = (self.output.read("airports", month, columns, system) for month in self.runs)
        return clocks.time_zones(pa.concat_tables(parts))

    def name_of(self, code: str | None) -> str | None:
        """An airline's name in this period, if one is known."""
        return airline_name(code, self.month, self.runs.values())

    def about(self) -> Answer:
        """The keys with which every answer begins."""
        name, kind = self.stratum, "airline"
        if name == ALL:
            kind = "system"
        elif name.startswith(BRAND):
            name, kind = name.removeprefix(BRAND), "brand"
        elif any(name in groups_of(run) for run in self.runs.values()):
            kind = "group"
        return {
            "month": self.period,
            "months": self.months,
            "window": self.window,
            "stratum": self.stratum,
            "kind": kind,
            "airline_name": self.name_of(name) if kind in ("airline", "brand") else None,
        }

    def warnings(self, earlier: "Scope | None" = None) -> list[str]:
        """What a reader must know of this period, and of the one that it is set beside."""
        scopes = [earlier, self] if earlier else [self]
        runs = {month: run for scope in scopes for month, run in scope.runs.items()}
        return [
            *(text for scope in scopes for text in scope._gaps()),
            *caveats.of_months(self.output, runs),
            *caveats.of_figures(row for scope in scopes for row in scope.metrics()),
        ]

    def _gaps(self) -> Iterable[str]:
        if missing := set(self.asked).difference(self.months):
            whose = "" if self.stratum == ALL else f" for {self.stratum}"
            yield (
                f"{self.period} lacks {listed(missing)}, of which nothing is published{whose}. "
                f"The figures are those of {listed(self.months)}."
            )


def groups_of(run: tables.Run) -> dict[str, list[str]]:
    return json.loads(run["settings"]).get("groups", {})


def label(about: Answer) -> str:
    """Such as `3 months to 2006-05, airline UA (United Airlines)`."""
    months = f"{about['window']} months to " if about["window"] > 1 else ""
    return f"{months}{about['month']}, {stratum_label(about)}"


def stratum_label(about: Answer) -> str:
    if about["kind"] == "system":
        return "all airlines"
    name = f" ({about['airline_name']})" if about["airline_name"] else ""
    return f"{about['kind']} {about['stratum'].removeprefix(BRAND)}{name}"
