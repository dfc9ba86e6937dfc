"""Outputs that releases 0.1.0 and 0.2.0 wrote from the flights of `made_up`."""

import re
import shutil
from itertools import count
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rngc_io import tables
from rngc_io.lock import lock
from rngc_io.output import migrate, publish
from rngc_io.output.schemas import FORMAT_VERSION, SCHEMAS
from rngc_jobs.pipeline.ingest import ingest
from rngc_jobs.pipeline.run import run
from rngc_jobs.pipeline.status import status
from tests.io.test_publish import DyingLease, Killed
from tests.parts.flights import QUICK, flights, snapshot, write

ROOT = Path(__file__).parents[3]
PARTS = ROOT / "tests" / "parts"
MARCH, APRIL, MAY = "2006-03", "2006-04", "2006-05"


def made_up(month, days):
    return flights(month, days, airlines={"AA": 4, "WN": 3})


@pytest.fixture(params=["format_1", "format_2"])
def released(request):
    return PARTS / request.param / "out"


@pytest.fixture
def out(released, tmp_path):
    return shutil.copytree(released, tmp_path / "out")


def assert_released_rows_are_kept(released, out):
    for path in released.glob("*/month=*/*.parquet"):
        table, month = path.parts[-3], path.parts[-2].removeprefix("month=")
        then = pq.ParquetFile(path).read()
        now = tables.read_table(out, table, [month])
        kept = [name for name in then.column_names if name not in ("run_id", "format_version")]
        assert now.select(kept).equals(then.select(kept))
        for added in set(SCHEMAS[table].names) - set(then.column_names):
            assert now[added].null_count == len(now)


def test_reading_opens_an_earlier_format_as_it_is(released, out):
    before = snapshot(out)
    assert_released_rows_are_kept(released, out)
    for table, schema in SCHEMAS.items():
        read = tables.read_table(out, table)
        assert read.column_names == [*schema.names, "month"]
        had = tables.computed_with(tables.runs(out)[MARCH], table)
        assert had == bool(len(read)) == (released / table).exists()
    for month in status(out).months:
        assert month.state == "done"
        assert any("published" in reason for reason in month.out_of_date)
    assert snapshot(out) == before


def test_old_stores_gain_a_month_and_answer_every_query_in_the_manual(
    released, out, tmp_path, client
):
    lake = shutil.copytree(PARTS / "format_1" / "lake", tmp_path / "lake")
    ingest([str(write(tmp_path / "may.parquet", made_up(MAY, 31)))], lake, QUICK, client=client)
    states = {each.month: each.state for each in run(lake, out, QUICK, client=client)}
    assert states == {MARCH: "out of date", APRIL: "out of date", MAY: "published"}
    assert_released_rows_are_kept(released, out)
    assert {month.state for month in status(out).months} == {"done"}

    for table, schema in SCHEMAS.items():
        expected, glob = tables.read_table(out, table), f"{out}/{table}/*/*.parquet"
        for frame in (
            duckdb.read_parquet(glob, hive_partitioning=True).to_arrow_table(),
            pd.read_parquet(out / table),
            pl.read_parquet(glob, hive_partitioning=True),
        ):
            assert frame.shape == (len(expected), len(schema) + 1)
    assert pd.read_parquet(out / "edges").astype({"month": str})["month"].max() == MAY

    manual = (ROOT / "docs" / "tables.md").read_text()
    views, *queries = re.findall(r"```sql\n(.*?)```", manual, re.DOTALL)
    with duckdb.connect() as db:
        db.execute(views.replace("'out/", f"'{out}/"))
        assert queries and all(db.sql(query).to_arrow_table() for query in queries)

    run(lake, out, QUICK, client=client, months=[MARCH, APRIL], force=True)
    published = tables.runs(out)
    assert [published[month]["rows_used"] for month in (MARCH, APRIL)] == [7 * 24 * 12, 7 * 24 * 8]
    assert not any(month.out_of_date for month in status(out).months)


def test_columns_that_a_release_did_not_read_are_no_change_to_its_months(out, tmp_path, client):
    def march(taxi_minutes):
        flights = made_up(MARCH, 12)
        taxi = pa.repeat(taxi_minutes, len(flights))
        return write(tmp_path / f"{taxi_minutes}.parquet", flights.append_column("TaxiOut", taxi))

    def state(file, **options):
        return run(file, out, QUICK, client=client, **options)[0].state

    assert state(march(10)) == "out of date"
    assert state(march(10), force=True) == "published"
    assert state(march(12), dry_run=True) == "planned"


def test_a_kill_at_any_step_of_the_migration_loses_nothing(released, tmp_path):
    for steps in count(0, 7):
        out = shutil.copytree(released, tmp_path / str(steps))
        try:
            migrate.migrate(out, DyingLease(steps))
            break
        except Killed:
            assert all(len(list(folder.iterdir())) <= 1 for folder in out.glob("*/month=*"))
        with lock(out) as lease:
            publish.recover(out, lease)
            migrate.migrate(out, lease)
        assert_released_rows_are_kept(released, out)
        assert {run["format_version"] for run in tables.runs(out).values()} == {FORMAT_VERSION}
    assert steps > len(SCHEMAS)


def test_a_month_that_had_lost_a_file_is_still_damaged_after_the_migration(out):
    shutil.rmtree(out / "edges" / f"month={MARCH}")
    with lock(out) as lease:
        migrate.migrate(out, lease)
    assert tables.damaged(out, tables.runs(out)) == {MARCH}
