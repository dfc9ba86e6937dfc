"""The published tables as data frames, for the report and the commands that ask questions."""

import difflib
from collections.abc import Collection
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rngc_io import tables
from rngc_io.errors import InputError
from rngc_io.months import parse_month
from rngc_io.output.schemas import ALL
from rngc_io.storage import Url, absolute, is_local, locate, reaching, write
from rngc_jobs.results.history import with_history

# Without these, a count with a null would turn into a float.
_NULLABLE = {pa.int64(): pd.Int64Dtype()}
_AIRPORT_COLUMNS = ("airport", "source", "target")


@dataclass(frozen=True)
class Network:
    """One stratum in one month."""

    run: tables.Run
    metrics: dict[str, Any]
    airports: pd.DataFrame  # the largest reach first
    links: pd.DataFrame  # the strongest first, with the columns of `with_history`
    gone: pd.DataFrame  # the previous month's links that were not found again


@dataclass(frozen=True)
class Published:
    """Every month of an output folder."""

    runs: dict[str, tables.Run]
    metrics: pd.DataFrame
    airports: pd.DataFrame
    links: pd.DataFrame

    def month(self, month: str | None) -> str:
        """`month` if it is published; the latest for None."""
        return choose_month(month, self.runs)

    def strata(self, month: str) -> list[str]:
        """The whole system, then the airlines from the largest down."""
        rows = self.metrics[self.metrics["month"] == month]
        names = rows.sort_values(["flights", "stratum"], ascending=[False, True])["stratum"]
        return sorted(names, key=lambda name: name != ALL)

    def network(self, month: str | None, airline: str = ALL) -> Network:
        month = self.month(month)
        stratum = choose(airline, self.strata(month), f"airline in {month}")
        metrics, airports, links = (
            frame[(frame["month"] == month) & (frame["stratum"] == stratum)]
            for frame in (self.metrics, self.airports, self.links)
        )
        gone = links["change"] == "gone"
        return Network(self.runs[month], records(metrics)[0], airports, links[~gone], links[gone])


def load(out: Url) -> Published:
    runs = require_runs(out)
    metrics, airports, edges = (
        frame(out, table, runs) for table in ("metrics", "airports", "edges")
    )
    return Published(runs, metrics, by_reach(airports), with_history(edges, metrics))


def require_runs(out: Url) -> dict[str, tables.Run]:
    if not (runs := tables.runs(out)):
        raise InputError(f"{absolute(out)} has no published months. Fill it with `rngc run` first.")
    return runs


def read(
    out: Url,
    table: str,
    runs: dict[str, tables.Run],
    stratum: str | None = None,
    airport: str | None = None,
) -> pa.Table:
    """The rows that these very runs published, so that all that is shown belongs together: all of
    them, or those of `stratum`, or those that name `airport`."""
    parts = []
    for month, run in runs.items():
        rows = tables.read_month(out, table, month, run, stratum).drop_columns("run_id")
        if airport is not None:
            ends = (rows[name] for name in _AIRPORT_COLUMNS if name in rows.column_names)
            rows = rows.filter(reduce(pc.or_, (pc.equal(end, airport) for end in ends)))
        parts.append(rows.append_column("month", pa.repeat(month, len(rows))))
    return pa.concat_tables(parts)


def frame(
    out: Url, table: str, runs: dict[str, tables.Run], *selection: str | None
) -> pd.DataFrame:
    """What `read` gives, for pandas."""
    rows = read(out, table, runs, *selection)
    return rows.to_pandas(types_mapper=_NULLABLE.get, date_as_object=False)


def by_reach(airports: pd.DataFrame) -> pd.DataFrame:
    ranking = ["reach_minutes", "flights", "airport"]
    return airports.sort_values(ranking, ascending=[False, False, True])


def lack_of_minutes(out: Url, month: str, run: tables.Run) -> str | None:
    """What to tell the user of a month from before the tables of minutes."""
    if tables.computed_with(run, "route_days"):
        return None
    return (
        f"{month} was published by an earlier rngc, and lacks the tables of minutes. To add them, "
        f"run `rngc run FLIGHTS --out {absolute(out)} --month {month} --force`."
    )


def save(to: Url, content: bytes) -> str:
    """Write a file on disk or S3, whole or not at all, and return its full name."""
    fs, path = locate(to)
    with reaching(to):
        # Writing replaces the name, which must not be a device's or a link's own.
        if is_local(fs) and fs.exists(path) and not fs.isfile(path):
            raise InputError(f"{absolute(to)} is no ordinary file. Give --to the name of one.")
        write(fs, Path(path).resolve().as_posix() if is_local(fs) else path, content)
    return absolute(to)


def choose_month(typed: str | None, months: Collection[str]) -> str:
    """The published month that a user means; the latest for None."""
    month = max(months) if typed is None else parse_month(typed)
    if month not in months:
        raise InputError(f"No month {month} is published. There are: {', '.join(months)}.")
    return month


def choose(typed: str, names: list[str], kind: str) -> str:
    """The name that a user means, in any letter case."""
    by_upper = {name.upper(): name for name in reversed(names)}
    if typed in names:
        return typed
    if (wanted := typed.strip().upper()) in by_upper:
        return by_upper[wanted]
    close = [by_upper[name] for name in difflib.get_close_matches(wanted, by_upper)]
    cure = f"Did you mean {' or '.join(close)}?" if close else f"Try {', '.join(names[:25])}."
    raise InputError(f"{typed} is no {kind}. {cure}")


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows of plain Python values, with None for null."""
    return pa.Table.from_pandas(frame, preserve_index=False).to_pylist()
