"""Months that arrive one by one are each computed once, and read as one table."""

import json
import os

import duckdb
import pandas as pd
import polars as pl

from rngc_io import tables
from rngc_io.output.schemas import SCHEMAS
from tests.parts.processes import rngc


def arrive_one_by_one(files, folder, env=None):
    """Run a night after each of `files`, which are named for their months. Gives the row counts."""
    inbox, out = folder / "inbox", folder / "year"
    inbox.mkdir()
    computed, run_ids = [], {}
    for file in [*files, None]:  # On the last night nothing arrives.
        if file:
            os.symlink(file.resolve(), inbox / file.name)  # noqa: PTH211
        result = rngc("run", inbox, "--out", out, "--log-format", "json", env=env)
        assert result.returncode == 0, result.stderr
        lines = map(json.loads, result.stderr.splitlines())
        computed.append([line["month"] for line in lines if line.get("event") == "computing"])
        for month, run in tables.runs(out).items():
            assert run_ids.setdefault(month, run["run_id"]) == run["run_id"]
    assert computed == [*([file.stem] for file in files), []]
    return {table: _rows_that_all_engines_read(out, table) for table in SCHEMAS}


def _rows_that_all_engines_read(out, table):
    glob = f"{out}/{table}/*/*.parquet"
    ours = tables.read_table(out, table)
    frames = [
        duckdb.read_parquet(glob, hive_partitioning=True).df(),
        pd.read_parquet(out / table),
        pl.read_parquet(glob, hive_partitioning=True),
    ]
    for frame in frames:
        assert set(frame.columns) == set(ours.column_names)
        assert sorted(frame["month"].to_list()) == ours["month"].to_pylist()
    return len(ours)
