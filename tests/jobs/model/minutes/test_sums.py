"""The tables of minutes, against SQL over the table `flights`."""

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from rngc_configs.inputs import InputSettings
from rngc_configs.method import Method
from rngc_io.output.publish import with_column
from rngc_jobs.model.steps import compute_month
from tests.jobs import planted

STRATA = {
    "all": "true",
    "S1": "airline = 'S1'",
    "S3": "airline = 'S3'",
    "Both": "airline in ('S2', 'S3')",
    "brand:S1": "brand = 'S1'",
}
PARTS = [f"{part}_minutes" for part in ("delay", "carried", "ground", "air", "held", "taxi")]


@pytest.fixture(scope="module")
def db():
    """S3 flies a part of the fleet of S1, so chains cross from one stratum into another."""
    flights, rng = planted.simulated()[0], np.random.default_rng(0)
    airline = np.array(flights["airline"].to_pylist())
    taxi = rng.integers(5, 40, len(flights)).astype("m8[m]").astype("m8[us]")
    columns = {
        "brand": flights["airline"],
        "airline": np.where((airline == "S1") & (rng.random(len(airline)) < 0.4), "S3", airline),
        "take_off": flights["actual_departure"].to_numpy() + taxi,
    }
    for name, values in columns.items():
        flights = with_column(flights, name, pa.array(values, flights[name].type))
    method = Method(random_networks=2, groups={"Both": ["S2", "S3"]})
    with duckdb.connect() as db:
        for name, table in compute_month(
            flights, "2024-04", STRATA, method, InputSettings()
        ).items():
            db.register(name, table)
        yield db


def assert_same(db, ours, theirs):
    ours, theirs = (db.sql(f"from ({query}) order by all").df() for query in (ours, theirs))
    assert len(ours)
    pd.testing.assert_frame_equal(ours, theirs.set_axis(ours.columns, axis=1), check_dtype=False)


@pytest.mark.parametrize("stratum", STRATA)
def test_routes_and_days_are_sums_over_the_flights(db, stratum):
    for table, key, of_flights in (
        ("routes", "source, target", "source, target"),
        ("days", "airport, date", "target, date"),
        ("route_days", "source, target, date", "source, target, date"),
    ):
        sums = ", ".join(f"sum({part})" for part in PARTS)
        assert_same(
            db,
            f"select {key}, flights, on_time, {', '.join(PARTS)} from {table} "
            f"where stratum = '{stratum}'",
            f"select {of_flights}, count(*), count(*) filter (arrival_delay < 15), {sums} "
            f"from flights where {STRATA[stratum]} group by all",
        )


TRACED = """
with recursive born as (
    select flight_id, source as born_at, ground_minutes - held_minutes + taxi_minutes as minutes
    from flights union all
    select flight_id, target, air_minutes - taxi_minutes + held_minutes from flights
), traced as (
    select flight_id as born_on, flight_id, born_at, 0 as legs, minutes from born where minutes > 0
    union all
    select born_on, later.flight_id, born_at, legs + 1,
           minutes * later.carried_minutes / earlier.delay_minutes
    from traced join flights as earlier using (flight_id)
    join flights as later on later.inbound_id = earlier.flight_id and later.carried_minutes > 0
)
"""


@pytest.mark.parametrize("stratum", STRATA)
def test_spread_is_each_minute_traced_along_its_aircraft(db, stratum):
    assert_same(
        db,
        f"select born_at, airport, legs, delay_minutes from spread where stratum = '{stratum}'",
        f"{TRACED} select born_at, target, legs, sum(minutes) from traced "
        f"join flights using (flight_id) where {STRATA[stratum]} group by all",
    )


def test_a_flights_knock_on_minutes_are_those_traced_from_it(db):
    assert_same(
        db,
        "select flight_id, knock_on_minutes from flights where knock_on_minutes > 0",
        f"{TRACED} select born_on, sum(minutes) from traced where legs > 0 group by all",
    )


@pytest.mark.parametrize(
    "column, by, legs",
    [
        ("delay_minutes", "airport", "true"),
        ("born_minutes", "born_at", "legs = 0"),
        ("knock_on_minutes", "born_at", "legs > 0"),
    ],
)
def test_spread_adds_up_both_ways(db, column, by, legs):
    assert_same(
        db,
        f"select stratum, airport, {column} from airports where {column} > 0",
        f"select stratum, {by}, sum(delay_minutes) from spread where {legs} group by all",
    )


def test_each_flight_has_parts_that_fit_and_an_inbound_flight_that_came_to_its_origin(db):
    wrong = """
        select count(*) from flights as f left join flights as i on i.flight_id = f.inbound_id
        where abs(f.delay_minutes - f.carried_minutes - f.ground_minutes - f.air_minutes) > 1e-9
        or f.held_minutes not between 0 and f.ground_minutes
        or f.taxi_minutes not between 0 and f.air_minutes
        or f.carried_minutes > greatest(i.arrival_delay - f.slack_minutes, 0)
        or i.target != f.source or (i.tail != f.tail) != f.guessed
        or f.slack_minutes != greatest(
            epoch(f.scheduled_departure - i.scheduled_arrival) / 60 - f.needed_minutes, 0)
    """
    assert db.sql(wrong).fetchall() == [(0,)]
    assert db.sql("select count(distinct flight_id) = count(*) from flights").fetchall() == [
        (True,)
    ]
