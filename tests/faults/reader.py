"""A data engineer who globs the tables in a loop, with DuckDB and PyArrow, while runs go on."""

import threading
from collections import Counter
from contextlib import contextmanager

import duckdb
import pyarrow as pa
import pyarrow.dataset as ds

from rngc_io.output.schemas import SCHEMAS
from rngc_io.storage import absolute, is_local, locate

# While a month is replaced, a reader may find its file gone. Any other error is a fault.
GONE = ("no such file", "no files found", "filenotfound", "does not exist")


def by_duckdb(out, table):
    fs, _ = locate(out)
    with duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False}) as db:
        if not is_local(fs):
            db.register_filesystem(fs)
        query = "select * from read_parquet(?, hive_partitioning = true)"
        return pa.table(db.sql(query, params=[f"{absolute(out)}/{table}/*/*.parquet"]))


def by_pyarrow(out, table):
    fs, root = locate(out)
    fs = None if is_local(fs) else fs
    return ds.dataset(f"{root}/{table}", filesystem=fs, partitioning="hive").to_table()


def faults_in(rows, table, sizes):
    """Each month must be the work of one run, and as long as in some undisturbed output."""
    if not len(rows):
        return []
    found = Counter(zip(rows["month"].to_pylist(), rows["run_id"].to_pylist(), strict=True))
    doubled = [month for month, runs in Counter(month for month, _ in found).items() if runs > 1]
    cut = [month for (month, _), size in found.items() if size not in sizes[table, month]]
    return [f"{table} has {month} twice" for month in doubled] + [
        f"{table} has a wrong number of rows for {month}" for month in cut
    ]


@contextmanager
def reading(out, sizes, tally):
    """Read until the block ends, count the reads in `tally`, and then fail on any wrong one."""
    faults, done = [], threading.Event()

    def loop():
        while not done.is_set():
            for table in SCHEMAS:
                for read in (by_duckdb, by_pyarrow):
                    try:
                        faults.extend(faults_in(read(out, table), table, sizes))
                        tally[f"whole reads {read.__name__.replace('_', ' ')}"] += 1
                    except Exception as error:
                        if not any(sign in repr(error).lower() for sign in GONE):
                            faults.append(f"{read.__name__} on {table}: {error!r}")
                        tally["reads that found a file gone"] += 1
                    done.wait(0.03)

    thread = threading.Thread(target=loop)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
    assert not faults, faults[:5]
