"""Putting a month into the tables so that readers and kills do no harm.

All of its files are first staged outside the tables, `runs` last. From then on the month only moves
forward: if this process dies, the next writer finishes the swap from the staged files.
"""

import uuid
from collections.abc import Mapping
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
from fsspec import AbstractFileSystem

from rngc_io.lock import Lease
from rngc_io.output.schemas import RESULT_TABLES, SCHEMAS, conform
from rngc_io.storage import Url, files_under, locate, move, reaching, remove_folder, write
from rngc_io.tables import parse_run, table_path

# No name in these ends in .parquet, so not even a glob over the whole output meets them.
STAGING = "_rngc/publishing/staging"
RECOVERY = "_rngc/publishing/recovery"


def new_run_id() -> str:
    """A name that sorts by time and is never used again, so that no path gets new content."""
    return f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{uuid.uuid4().hex[:8]}"


def encode(tables: Mapping[str, pa.Table], run_id: str) -> dict[str, bytes]:
    """The Parquet files of a newly computed month. Its row of `runs` names the other tables."""
    computed = pa.array([[name for name in RESULT_TABLES if name in tables]])
    tables = {**tables, "runs": with_column(tables["runs"], "tables", computed)}
    return {name: to_parquet(rows, name, run_id) for name, rows in tables.items()}


def to_parquet(rows: pa.Table, table: str, run_id: str) -> bytes:
    """One file of a month, with exactly the declared schema of its table."""
    rows = with_column(rows, "run_id", pa.repeat(run_id, len(rows)))
    sink = pa.BufferOutputStream()
    pq.write_table(conform(rows, table), sink)
    return sink.getvalue().to_pybytes()


def with_column(rows: pa.Table, name: str, values: pa.Array) -> pa.Table:
    """The rows with this column added or replaced."""
    return pa.table(dict(zip(rows.column_names, rows.columns, strict=True)) | {name: values})


def publish(out: Url, month: str, run_id: str, files: Mapping[str, bytes], lease: Lease) -> None:
    """Make `files` the month's only files, in place of any that it had."""
    fs, root = locate(out)
    with reaching(out):
        for table in filter(files.__contains__, SCHEMAS):
            lease.check()
            write(fs, f"{root}/{STAGING}/{month}/{run_id}/{table}", files[table])
        _swap(fs, root, month, run_id, lease)


def interrupted(out: Url) -> dict[str, str]:
    """The months that are wholly staged and not yet wholly swapped in, with their run ids."""
    fs, root = locate(out)
    staged = (path.split("/")[-3:] for path in sorted(files_under(fs, f"{root}/{STAGING}")))
    return {month: run_id for month, run_id, table in staged if table == "runs"}


def recover(out: Url, lease: Lease) -> list[str]:
    """Finish what a dead writer had wholly staged, drop the rest, and name the months finished."""
    fs, root = locate(out)
    with reaching(out):
        months = interrupted(out)
        for month, run_id in months.items():
            path = f"{root}/{STAGING}/{month}/{run_id}/runs"
            parse_run(fs.cat_file(path), path)  # A newer version's files are not ours to move.
            _swap(fs, root, month, run_id, lease)
        for folder in (STAGING, RECOVERY):
            remove_folder(fs, f"{root}/{folder}")
    return list(months)


def _swap(fs: AbstractFileSystem, root: str, month: str, run_id: str, lease: Lease) -> None:
    """Safe to repeat from any point."""
    stage, recovery = f"{root}/{STAGING}/{month}", f"{root}/{RECOVERY}/{month}"

    def withdraw(table: str) -> None:
        new = table_path(root, table, month, run_id)
        for old in files_under(fs, new.rpartition("/")[0]):
            if old != new and old.endswith(".parquet"):
                lease.check()
                move(fs, old, f"{recovery}/{table}/{old.rpartition('/')[2]}.old")

    def add(table: str) -> None:
        if fs.exists(staged := f"{stage}/{run_id}/{table}"):
            lease.check()
            move(fs, staged, table_path(root, table, month, run_id))

    withdraw("runs")  # A `runs` row is there only while all of its tables are.
    for table in RESULT_TABLES:
        withdraw(table)
        add(table)
    add("runs")
    remove_folder(fs, recovery)
    remove_folder(fs, stage)
