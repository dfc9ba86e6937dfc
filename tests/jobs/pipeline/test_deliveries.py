"""What `run` publishes from files that overlap, read directly or through a lake."""

import os

import numpy as np
import pyarrow as pa
import pytest

from rngc_configs.settings import Settings
from rngc_io.errors import InputError
from rngc_io.tables import runs
from rngc_jobs.pipeline.ingest import ingest
from rngc_jobs.pipeline.run import run
from tests.parts.flights import QUICK, flights, write

ONE_AIRLINE = {"5F": 3}


@pytest.fixture(params=["files", "lake"])
def night(request, tmp_path, client):
    def night():
        source = tmp_path / "in"
        if request.param == "lake":
            ingest([source], source := tmp_path / "lake")
        outcomes = run(source, tmp_path / "out", QUICK, client=client)
        return {outcome.month: outcome.state for outcome in outcomes}

    return night


def test_stray_rows_wait_until_their_month_has_begun(night, tmp_path):
    april, may, typo = (flights(m, airlines=ONE_AIRLINE) for m in ("2021-04", "2021-05", "2060-04"))
    write(tmp_path / "in/april.parquet", april, may[:3], typo[:1])
    assert night() == {"2021-04": "published", "2021-05": "skipped", "2060-04": "skipped"}
    write(tmp_path / "in/today.parquet", flights("2021-05", days=1, airlines=ONE_AIRLINE))
    assert night() == {"2021-04": "unchanged", "2021-05": "published", "2060-04": "skipped"}


def test_stray_rows_do_not_set_the_window_that_an_error_names(tmp_path, client):
    april, may = (flights(month, airlines=ONE_AIRLINE) for month in ("2021-04", "2021-05"))
    file = write(tmp_path / "april.parquet", april, may[:3])
    with pytest.raises(InputError, match="2021-03 for the window 2021-02 to 2021-04"):
        run(file, tmp_path / "out", Settings(window=3), client=client)


def test_a_first_day_is_no_stray_beside_many_exports_of_the_month_so_far(night, tmp_path):
    for days in range(26, 30):
        write(tmp_path / f"in/{days}.parquet", flights("2021-04", days, airlines=ONE_AIRLINE))
    last = [flights(m, days, airlines=ONE_AIRLINE) for m, days in [("2021-04", 30), ("2021-05", 1)]]
    write(tmp_path / "in/31.parquet", *last)
    assert night() == {"2021-04": "published", "2021-05": "published"}


def test_a_correction_beside_its_original_is_published_and_a_schedule_is_not(night, tmp_path):
    april = flights("2006-04", days=8, airlines=ONE_AIRLINE)
    write(tmp_path / "in/2006-04.parquet", april)
    night()
    other = flights("2006-04", days=8, seed=1, airlines=ONE_AIRLINE)
    write(tmp_path / "in/2006-04 (1).parquet", other)
    assert night() == {"2006-04": "published"}
    unknown = pa.array(np.full(len(april), np.datetime64("NaT", "us")), april.schema[3].type)
    write(tmp_path / "in/plan.parquet", april.set_column(3, "actual_arrival", unknown))
    assert night() == {"2006-04": "unchanged"}
    assert runs(tmp_path / "out")["2006-04"]["rows_used"] == len(april)


def test_a_version_that_only_removes_flights_is_published(night, tmp_path):
    april = flights("2006-04", days=8, airlines=ONE_AIRLINE)
    write(tmp_path / "in/2006-04.parquet", april)
    night()
    write(tmp_path / "in/2006-04.parquet", fewer := april.filter(np.arange(len(april)) % 20 != 7))
    assert night() == {"2006-04": "published"}
    assert runs(tmp_path / "out")["2006-04"]["rows_used"] == len(fewer)


def test_a_time_that_changes_the_winner_is_noticed(tmp_path, client):
    for seed, name in enumerate("ab"):
        april = flights("2006-04", days=8, seed=seed, airlines=ONE_AIRLINE)
        write(tmp_path / f"in/{name}.parquet", april)
    states = []
    for time in (1000, 2000, 2**31):
        os.utime(tmp_path / "in/a.parquet", (time, time))
        states += [
            each.state for each in run(tmp_path / "in", tmp_path / "out", QUICK, client=client)
        ]
    assert states == ["published", "unchanged", "published"]
