"""The published tables as data frames, for the report, `explain` and `export`."""

import difflib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from rngc_io import tables
from rngc_io.errors import InputError, RunError
from rngc_io.output.schemas import ALL
from rngc_io.storage import Url, absolute, is_local, locate, reaching, write
from rngc_jobs.results.history import with_history

# Without these, a count with a null would turn into a float.
_NULLABLE = {pa.int64(): pd.Int64Dtype()}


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
        if month is not None and month not in self.runs:
            raise InputError(f"No month {month} is published. There are: {', '.join(self.runs)}.")
        return month or max(self.runs)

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
    runs = tables.runs(out)
    if not runs:
        raise InputError(f"{absolute(out)} has no published months. Fill it with `rngc run` first.")
    metrics, airports, edges = (
        read(out, table, runs).to_pandas(types_mapper=_NULLABLE.get)
        for table in ("metrics", "airports", "edges")
    )
    ranking = ["reach_minutes", "flights", "airport"]
    airports = airports.sort_values(ranking, ascending=[False, False, True])
    return Published(runs, metrics, airports, with_history(edges, metrics))


def read(out: Url, table: str, runs: dict[str, tables.Run]) -> pa.Table:
    """The rows that these very runs published, so that all that is shown belongs together."""
    rows = tables.read_table(out, table, runs)
    if set(rows["run_id"].unique().to_pylist()) - {run["run_id"] for run in runs.values()}:
        raise RunError(f"A run replaced a month of {absolute(out)} while it was read. Try again.")
    return rows.drop_columns("run_id")


def save(to: Url, content: bytes) -> str:
    """Write a file on disk or S3, whole or not at all, and return its full name."""
    fs, path = locate(to)
    with reaching(to):
        # Writing replaces the name, which must not be a device's or a link's own.
        if is_local(fs) and fs.exists(path) and not fs.isfile(path):
            raise InputError(f"{absolute(to)} is no ordinary file. Give --to the name of one.")
        write(fs, Path(path).resolve().as_posix() if is_local(fs) else path, content)
    return absolute(to)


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
