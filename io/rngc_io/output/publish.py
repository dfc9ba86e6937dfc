"""Putting a month into the tables so that readers and kills do no harm.

All of its files are first staged outside the tables, `runs` last. From then on the month only moves
forward: if this process dies, the next writer finishes the swap from the staged files.
"""

import re
import uuid
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq

from rngc_io.errors import InputError
from rngc_io.lock import Lease
from rngc_io.output.schemas import GROUP_ROWS, RESULT_TABLES, SCHEMAS, conform
from rngc_io.storage import (
    Url,
    absolute,
    exists,
    files_under,
    locate,
    move,
    reaching,
    remove_folder,
    write,
)
from rngc_io.tables import parse_run, table_files, table_path

# No name in these ends in .parquet, so not even a glob over the whole output meets them.
STAGING = "_rngc/publishing/staging"
RECOVERY = "_rngc/publishing/recovery"
FORMAT_1_CHECKPOINTS = "_rngc/partial"  # A killed run of release 0.1.0 may have left these.
BEGUN, REMOVAL = "begun", "removal"  # empty files that are staged like a table's
# A dictionary gains nothing for these columns. Storing the steps of the first halves `flights`.
STEADY = ("flight_id", "inbound_id", "scheduled_departure", "scheduled_arrival")
DISTINCT = ("held_minutes", "knock_on_minutes")

_MONTH_FOLDER = rf"({'|'.join(SCHEMAS)})/month=[^/]*"
_OUR_FILE = re.compile(rf"{_MONTH_FOLDER}/\d{{8}}T\d{{6}}Z-[0-9a-f]{{8}}\.parquet")
_IN_A_GLOB = re.compile(rf"{_MONTH_FOLDER}/(.*/)?[^/._][^/]*\.parquet")


def new_run_id() -> str:
    """A name that sorts by time and is never used again, so that no path gets new content."""
    return f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{uuid.uuid4().hex[:8]}"


def encode(tables: Mapping[str, pa.Table], run_id: str) -> dict[str, bytes]:
    return {name: to_parquet([rows], name, run_id) for name, rows in tables.items()}


def to_parquet(pieces: Iterable[pa.Table], table: str, run_id: str) -> bytes:
    """One file of a month, with exactly the declared schema of its table."""
    sink = pa.BufferOutputStream()
    steady = {name: "DELTA_BINARY_PACKED" for name in SCHEMAS[table].names if name in STEADY}
    repeating = [name for name in SCHEMAS[table].names if name not in STEADY + DISTINCT]
    with pq.ParquetWriter(
        sink, SCHEMAS[table], use_dictionary=repeating, column_encoding=steady
    ) as writer:
        for rows in pieces:
            rows = with_column(rows, "run_id", pa.repeat(run_id, len(rows)))
            writer.write_table(conform(rows, table), GROUP_ROWS)
    return sink.getvalue().to_pybytes()


def with_column(rows: pa.Table, name: str, values: pa.Array) -> pa.Table:
    """The rows with this column added or replaced."""
    return pa.table(dict(zip(rows.column_names, rows.columns, strict=True)) | {name: values})


def is_ours(out: Url, url: str) -> bool:
    """Whether `url` is a file that rngc published to the tables in `out`."""
    root, _, tail = absolute(url).partition(f"{absolute(out).rstrip('/')}/")
    return not root and _OUR_FILE.fullmatch(tail) is not None


def require_only_ours(out: Url) -> None:
    """Refuse a folder in which readers would take someone else's file for a part of our tables."""
    fs, root = locate(out)
    with reaching(out):
        paths = [path for table in SCHEMAS for path in files_under(fs, f"{root}/{table}")]
    for path in sorted(paths):
        tail = path.removeprefix(f"{root}/")
        if _IN_A_GLOB.fullmatch(tail) and not _OUR_FILE.fullmatch(tail):
            raise InputError(
                f"{absolute(out)}/{tail} was not written by rngc, and lies among its tables. "
                "Move that file away, or name another output folder."
            )


def months_with_files(out: Url) -> set[str]:
    fs, root = locate(out)
    with reaching(out):
        return {month for table in SCHEMAS for month in table_files(fs, root, table).values()}


def begin(out: Url, month: str, run_id: str, lease: Lease) -> None:
    """Leave a mark that the month is being computed, which publishing it takes away."""
    _stage(out, month, run_id, {BEGUN: b""}, lease)


def publish(out: Url, month: str, run_id: str, files: Mapping[str, bytes], lease: Lease) -> None:
    """Make `files` the month's only files, in place of any that it had."""
    _stage(out, month, run_id, {table: files[table] for table in SCHEMAS if table in files}, lease)
    _swap(out, month, run_id, lease)


def remove(out: Url, month: str, lease: Lease) -> None:
    """Take a month out of every table, as a swap in which nothing comes in."""
    _stage(out, month, run_id := new_run_id(), {REMOVAL: b""}, lease)
    _swap(out, month, run_id, lease)


def begun(out: Url) -> set[str]:
    """The months that a run is working on, or was when it ended."""
    return {month for month, _, _ in _staged(out)}


def interrupted(out: Url) -> dict[str, str]:
    """The months that are wholly staged and not yet wholly swapped in, with their run ids."""
    return {month: run_id for month, run_id, name in _staged(out) if name in ("runs", REMOVAL)}


def recover(out: Url, lease: Lease) -> list[str]:
    """Finish what a dead writer had wholly staged, drop the rest, and name the months finished."""
    fs, root = locate(out)
    with reaching(out):
        months = interrupted(out)
        for month, run_id in months.items():
            if exists(fs, path := f"{root}/{STAGING}/{month}/{run_id}/runs"):
                parse_run(fs.cat_file(path), path)  # A newer version's files are not ours to move.
            _swap(out, month, run_id, lease)
        for folder in (STAGING, RECOVERY, FORMAT_1_CHECKPOINTS):
            remove_folder(fs, f"{root}/{folder}")
    return list(months)


def _stage(out: Url, month: str, run_id: str, files: Mapping[str, bytes], lease: Lease) -> None:
    fs, root = locate(out)
    with reaching(out):
        for name, content in files.items():
            lease.check()
            write(fs, f"{root}/{STAGING}/{month}/{run_id}/{name}", content)


def _staged(out: Url) -> list[list[str]]:
    """The month, run id and name of each staged file."""
    fs, root = locate(out)
    with reaching(out):
        paths = sorted(files_under(fs, folder := f"{root}/{STAGING}/"))
    return [parts for path in paths if len(parts := path.removeprefix(folder).split("/")) == 3]


def _swap(out: Url, month: str, run_id: str, lease: Lease) -> None:
    """Safe to repeat from any point."""
    fs, root = locate(out)
    stage, recovery = f"{root}/{STAGING}/{month}", f"{root}/{RECOVERY}/{month}"

    def withdraw(table: str) -> None:
        new = table_path(root, table, month, run_id)
        for old in files_under(fs, new.rpartition("/")[0]):
            if old != new and _OUR_FILE.fullmatch(old.removeprefix(f"{root}/")):
                lease.check()
                move(fs, old, f"{recovery}/{table}/{old.rpartition('/')[2]}.old")

    def add(table: str) -> None:
        if (path := f"{stage}/{run_id}/{table}") in staged:
            lease.check()
            move(fs, path, table_path(root, table, month, run_id))

    with reaching(out):
        staged = files_under(fs, stage)
        withdraw("runs")  # A `runs` row is there only while all of its tables are.
        for table in RESULT_TABLES:
            withdraw(table)
            add(table)
        add("runs")
        remove_folder(fs, recovery)
        remove_folder(fs, stage)
