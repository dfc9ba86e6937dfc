"""The published tables as data frames, for the report and the commands that ask questions."""

import difflib
import json
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from rngc_io import tables
from rngc_io.errors import InputError
from rngc_io.storage import Url, absolute, is_local, locate, reaching, write

Row = dict[str, Any]

MOST_NAMED = 30  # in a message that lists what there is
# Without these, a count with a null would turn into a float.
_NULLABLE = {pa.int64(): pd.Int64Dtype()}


def require_runs(out: Url) -> dict[str, tables.Run]:
    if not (runs := tables.runs(out)):
        raise InputError(f"{absolute(out)} has no published months. Fill it with `rngc run` first.")
    return runs


def read(out: Url, table: str, runs: dict[str, tables.Run]) -> pd.DataFrame:
    """The rows of `table` that these very runs published, with their `month`."""
    parts = ((month, tables.read_month(out, table, month, run)) for month, run in runs.items())
    return frame(pa.concat_tables(with_month(rows, month) for month, rows in parts))


def with_month(rows: pa.Table, month: str) -> pa.Table:
    """With `month` in the place of `run_id`."""
    rows = rows.select([name for name in rows.column_names if name != "run_id"])
    return rows.append_column("month", pa.repeat(month, len(rows)))


def frame(rows: pa.Table) -> pd.DataFrame:
    return rows.to_pandas(types_mapper=_NULLABLE.get, date_as_object=False, use_threads=False)


def window_length(run: tables.Run) -> int:
    """The number of months whose flights stand behind a published month."""
    return json.loads(run["settings"])["window"]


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
    guess = f" Did you mean {' or '.join(close)}?" if close else ""
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    there = f"There are: {', '.join(names[:MOST_NAMED])}{more}." if names else "There is none."
    raise InputError(f"{typed.strip() or 'An empty name'} is no {kind}.{guess} {there}")


def choose_airport(typed: str, codes: list[str], kind: str) -> str:
    """As `choose`, and also by the ICAO code, which the user's flights may have had."""
    if (code := typed.strip().upper()) not in codes:
        from rngc_configs.inputs import InputSettings
        from rngc_io.airports import describe

        if (known := describe([code], InputSettings())[code].code) in codes:
            return known
    return choose(typed, codes, kind)


def records(frame: pd.DataFrame) -> list[Row]:
    """Rows of plain Python values, with None for null."""
    return pa.Table.from_pandas(frame, preserve_index=False).to_pylist()
