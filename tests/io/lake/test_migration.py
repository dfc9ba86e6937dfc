"""Lakes of format 1, as releases 0.1.0 and 0.2.0 wrote them."""

import itertools
import shutil
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pytest

from rngc_io import storage
from rngc_io.errors import InputError
from rngc_io.flights.fingerprints import fingerprint
from rngc_io.flights.schema import FLIGHTS
from rngc_jobs.pipeline.ingest import ingest
from tests.io.flights.deliveries import changed, deliver, flights_of, timetable
from tests.io.flights.files import read_months
from tests.io.lake.released import APRIL, DELIVERIES, FIXES, MARCH
from tests.jobs.pipeline.test_ingest import Killed
from tests.parts.flights import flights, snapshot, write

PARTS = Path(__file__).parents[2] / "parts"
RELEASES = {"0.1.0": PARTS / "format_1/lake", "0.2.0": PARTS / "format_2/lake"}


def summary(lake):
    return {m: (fingerprint(each.coded), each.account) for m, each in read_months(lake).items()}


@pytest.fixture
def may(tmp_path):
    return deliver(tmp_path / "may.csv", timetable(month=5))


@pytest.mark.parametrize("release", RELEASES)
def test_reading_leaves_it_and_an_ingest_migrates_every_month(release, tmp_path, may):
    lake = shutil.copytree(RELEASES[release], tmp_path / "lake")
    files, before = snapshot(lake), summary(lake)
    assert snapshot(lake) == files
    ingest([may], lake)
    ingest([deliver(tmp_path / "fix.csv", changed(timetable([1], month=5), tail="X"))], lake)
    assert {month: summary(lake)[month] for month in before} == before
    rows = sum(account.rows_used for _, account in summary(lake).values())
    for frame in (
        duckdb.read_parquet(f"{lake}/*/*.parquet", hive_partitioning=True).to_arrow_table(),
        pd.read_parquet(lake),
        pl.read_parquet(f"{lake}/*/*.parquet", hive_partitioning=True),
        pl.read_parquet(lake),
    ):
        assert frame.shape == (rows, len(FLIGHTS) + 1)


def test_a_kill_at_any_step_of_the_migration_loses_nothing(tmp_path, may):
    before, move = summary(RELEASES["0.2.0"]), storage.move
    for step in range(4):
        lake = shutil.copytree(RELEASES["0.2.0"], tmp_path / str(step))

        def dying(*arguments, steps=itertools.count(-step)):  # noqa: B008
            if "/lock/" not in str(arguments) and not next(steps):
                raise Killed
            move(*arguments)

        with pytest.MonkeyPatch.context() as patch, pytest.raises(Killed):
            patch.setattr(storage, "move", dying)
            ingest([may], lake)
        assert summary(lake) == before
        ingest([may], lake)
        assert summary(lake) == before | summary(may)


def test_a_damaged_month_is_named_and_holds_up_no_other(tmp_path, may):
    lake = shutil.copytree(RELEASES["0.2.0"], tmp_path / "lake")
    (march,) = lake.glob("month=2017-03/*")
    march.write_bytes(b"PAR1" + bytes(40) + march.read_bytes()[44:])
    with pytest.raises(InputError, match=r"month=2017-03.*damaged"):
        ingest([may], lake)
    assert pl.read_parquet(f"{lake}/month=2017-0[45]/*.parquet").shape == (480, len(FLIGHTS))


def test_ingesting_the_files_again_brings_back_what_was_lost(tmp_path):
    lake = shutil.copytree(RELEASES["0.2.0"], tmp_path / "lake")
    assert len(read_months(lake)["2017-03"].table) == len(MARCH) - 2
    for name, rows, _ in reversed(DELIVERIES[:3]):  # Copied anew, they keep their old ages.
        ingest([deliver(tmp_path / name, rows)], lake)
    right = [deliver(tmp_path / f"{at}.csv", rows) for at, rows in enumerate([MARCH, FIXES, APRIL])]
    assert flights_of(read_months(lake)) == flights_of(read_months(*right))


def test_ingesting_a_file_again_fills_the_new_columns(tmp_path):
    lake = shutil.copytree(RELEASES["0.2.0"], tmp_path / "lake")
    file = deliver(tmp_path / "today.csv", changed(APRIL[96:], brand="ZZ"))
    assert [month.state for month in ingest([file], lake)] == ["updated"]
    april = read_months(lake)["2017-04"]
    assert april.table["brand"].to_pylist() == [None] * 96 + ["ZZ"] * 144
    assert april.account.rows_read == 288


def test_the_files_of_a_lake_of_the_first_release_change_nothing(tmp_path):
    lake = shutil.copytree(RELEASES["0.1.0"], tmp_path / "lake")
    file = write(tmp_path / "april.parquet", flights("2006-04", 8, airlines={"AA": 4, "WN": 3}))
    assert [month.state for month in ingest([file], lake)] == ["unchanged"]
    assert summary(lake) == summary(RELEASES["0.1.0"])
