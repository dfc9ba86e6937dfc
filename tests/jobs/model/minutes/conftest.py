import pytest

from rngc_configs.settings import Settings
from rngc_io.flights.discover import discover
from rngc_jobs.simulate.flights import System, world
from rngc_jobs.validate.months import real_months


@pytest.fixture(scope="session")
def made():
    return world(System(), "2024-05", 0)


@pytest.fixture(scope="session")
def real_month(shared):
    (month,) = real_months(discover([str(shared / "data/us/2006-05.parquet")]), Settings())
    flights = month.flights()
    return month.built(flights), flights
