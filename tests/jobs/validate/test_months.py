import pyarrow as pa
import pyarrow.compute as pc
import pytest

from rngc_configs.settings import Settings
from rngc_io.errors import InputError
from rngc_io.flights.discover import discover
from rngc_jobs.validate.months import real_months
from tests.parts.flights import flights, write


def months_in(folder, airlines="all"):
    return real_months(discover([str(folder)]), Settings(airlines=airlines))


def reporting(month, days):
    """Each flight reports one minute of late aircraft."""
    table = flights(month, days)
    return table.append_column("LateAircraftDelay", pa.repeat(1, len(table)))


@pytest.mark.parametrize(
    ("airlines", "strata"),
    [("top2", {"all", "AA", "WN"}), ("5F", {"all", "5F"}), ("none", {"all"})],
)
def test_the_strata_are_those_of_a_run(tmp_path, airlines, strata):
    write(tmp_path / "may.parquet", flights("2006-05", 8))
    (month,) = months_in(tmp_path, airlines)
    assert set(month.tables(month.flights())["metrics"]["stratum"]) == strata


def test_an_airline_that_is_not_there_is_named(tmp_path):
    write(tmp_path / "may.parquet", flights("2006-05", 8))
    with pytest.raises(InputError, match="no airline ZZ"):
        months_in(tmp_path, "ZZ")


def test_stray_and_short_months_are_left_out(tmp_path):
    mistyped = flights("2016-05", 9)
    at_noon = mistyped.filter(pc.equal(pc.hour(mistyped["scheduled_departure"]), 12))
    write(tmp_path / "may.parquet", flights("2006-05"), at_noon)
    write(tmp_path / "june.parquet", flights("2006-06", 3))
    assert [month.name for month in months_in(tmp_path)] == ["2006-05"]


def test_reported_minutes_are_never_counted_twice(tmp_path):
    write(tmp_path / "may.parquet", reporting("2006-05", 8))
    (month,) = months_in(tmp_path)
    assert month.reported_minutes()["all"].sum() == len(reporting("2006-05", 8))
    write(tmp_path / "may-again.parquet", reporting("2006-05", 9))
    (month,) = months_in(tmp_path)
    assert month.reported_minutes()["all"].sum() == len(reporting("2006-05", 9))
