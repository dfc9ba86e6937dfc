import shutil

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rngc_io.errors import InputError
from rngc_io.months import listed, parse_period, period_name
from rngc_jobs.results.airline_names import airline_name
from rngc_jobs.results.explain import explain
from rngc_jobs.results.scope import Scope
from rngc_jobs.results.windows import KEYS
from tests.jobs import planted


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("windows")
    for months in (("2024-04", "2024-05"), ("2024-05", "2024-06")):
        flights = pa.concat_tables(planted.simulated(month)[0] for month in months)
        planted.publish(folder, flights, months[-1], {}, window=2)
    return folder


@pytest.mark.parametrize(
    "typed, name, count",
    [
        ("2008-3", "2008-03", 1),
        ("2008-01..2008-03", "2008-Q1", 3),
        (" 2008q4", "2008-Q4", 3),
        ("2008", "2008", 12),
        ("2007-Q4..2008-Q1", "2007-10..2008-03", 6),
    ],
)
def test_a_period_has_its_months(typed, name, count):
    assert (period_name(parse_period(typed)), len(parse_period(typed))) == (name, count)


@pytest.mark.parametrize("typed", ["2008-Q5", "2008-13", "08", "2008-03..2008-01", "2008..", ""])
def test_a_bad_period_is_refused_with_the_months_that_there_are(out, typed):
    with pytest.raises(InputError, match=r"Write 2008-03.* There are: 2024-04, 2024-05, 2024-06"):
        Scope.of(out, typed)


def test_a_period_says_which_months_it_lacks(out):
    (warning,) = Scope.of(out, "2024", "S1").warnings()
    assert "lacks 2024-01, 2024-02, 2024-03, 2024-06..2024-12" in warning
    assert listed(["2023-12", "2024-01", "2024-02", "2024-03"]) == "2023-12..2024-03"


def test_windows_count_no_flight_twice(out, windows):
    columns = ["flight_number", "scheduled_departure", "delay_minutes"]
    plain, windowed = (
        Scope.of_flights(each, "2024-Q2", "s1").flights(columns)[columns].astype(str)
        for each in (out, windows)
    )
    assert sorted(plain.to_numpy().tolist()) == sorted(windowed.to_numpy().tolist()) != []


@pytest.mark.parametrize(
    "table, keys",
    [
        ("route_days", "source target date"),
        ("routes", "source target"),
        ("days", "airport date"),
        ("delays", "airport hour"),
        ("spread", "born_at airport legs"),
        ("airports", "airport"),
        ("turns", "airport hour"),
    ],
)
def test_the_months_of_a_window_add_up_to_its_tables(windows, table, keys):
    whole, parts = (
        Scope.of(windows, period, "S1").read(table) for period in ("2024-05", "2024-04..2024-05")
    )
    assert set(parts["month"]) == {"2024-04", "2024-05"}
    summed = whole.filter(regex="^(?!reach).*_minutes|flights|cancelled|on_time|turns").columns
    whole, parts = (rows.groupby(keys.split())[summed].sum() for rows in (whole, parts))
    pd.testing.assert_frame_equal(whole, parts)


def test_a_window_is_cut_alike_however_its_file_is_divided(windows, tmp_path):
    divided = shutil.copytree(windows, tmp_path / "divided")
    for path in divided.glob("flights/*/*.parquet"):
        rows = pq.ParquetFile(path).read().sort_by("flight_date")
        pq.write_table(rows, path, row_group_size=len(rows) // 5)
    for table in ("routes", "spread", "turns"):
        scopes = (Scope.of(each, "2024-05..2024-06") for each in (windows, divided))
        first, second = (scope.read(table).groupby(KEYS[table]).sum(True) for scope in scopes)
        pd.testing.assert_frame_equal(first, second)


def test_an_airport_is_explained_alike_from_windows_and_from_months(out, windows):
    plain, windowed = (explain(each, "MCI", month="2024-04..2024-05") for each in (out, windows))
    for name in ("sources", "targets", "days", "airlines"):
        counts = ["flights", "on_time", "cancelled", "delay_minutes"]
        pd.testing.assert_frame_equal(plain[name][counts], windowed[name][counts])
    pd.testing.assert_frame_equal(plain["hours"], windowed["hours"])


def test_a_code_has_the_name_of_its_time_unless_the_user_gives_one():
    assert [airline_name("OH", month) for month in ("2008-01", "2019-01")] == [
        "Comair",
        "PSA Airlines",
    ]
    assert airline_name("TW", "2023-01") is None
    assert airline_name("UA", "2006-05", [{"airline_names": [("UA", "Us")]}]) == "Us"
