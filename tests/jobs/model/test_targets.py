from datetime import timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from rngc_configs.method import Method
from rngc_jobs.model.matrix import build_stratum
from rngc_jobs.model.targets import search_target
from rngc_jobs.simulate.flights import System, routes, simulate
from rngc_jobs.validate.scoring import Tally

MONTH = "2024-05"


def search(flights, **settings):
    method = Method(**settings)
    stratum = build_stratum(flights, MONTH, "all", method)
    results = [search_target(stratum, node, method) for node in stratum.nodes]
    codes = stratum.airports
    return {(codes[link.source], codes[r.target]) for r in results for link in r.links}, results


def test_the_matrix_is_the_mean_delay_by_airport_and_scheduled_hour():
    flights = simulate(System(), MONTH, 0)
    stratum = build_stratum(flights, MONTH, "S2", Method())
    table = flights.to_pandas().query("airline == 'S2'")
    late = (table["actual_arrival"] - table["scheduled_arrival"]).dt.total_seconds() / 60
    expected = late.groupby([table["scheduled_arrival"].dt.floor("h"), table["destination"]]).mean()
    hours = pd.date_range(stratum.start, periods=len(stratum.delay), freq="h", tz="UTC")
    expected = expected.unstack().reindex(hours)[list(stratum.airports)]
    np.testing.assert_allclose(stratum.delay, expected)
    assert (hours[0].hour, hours[-1].hour) == (0, 23)


@pytest.mark.parametrize("storms", [0, 10])
def test_the_links_are_the_routes_that_carry_delay(storms):
    system, total = System(storms=storms), Tally()
    for seed in range(5):
        true = {route for route, carries in routes(system, MONTH, seed).items() if carries}
        total += Tally.of(search(simulate(system, MONTH, seed))[0], true)
    assert total.precision >= 0.95 and total.recall >= 0.8


def test_storms_alone_make_no_network():
    flights = simulate(System(tight_share=0, storms=10), MONTH, 0)
    assert len(search(flights)[0]) <= 3


def test_departure_delay_shows_what_is_born_on_the_ground():
    flights = simulate(System(tight_share=0), MONTH, 0)
    found, every_route = search(flights, source="departure")[0], routes(System(), MONTH, 0)
    assert len(found & set(every_route)) >= 0.5 * len(every_route)


def test_airports_shifted_by_days_lose_their_links():
    flights = simulate(System(airports=120, airlines=24), MONTH, 0)
    table = flights.to_pandas()
    days = table["destination"].factorize()[0] * 7 % 31
    moved = (table["flight_date"].map(lambda date: date.day - 1) + days) // 31 * -31 + days
    for column in table.filter(regex="_departure|_arrival"):
        table[column] += moved * timedelta(days=1)
    found, results = search(pa.Table.from_pandas(table, flights.schema))
    apart = dict(zip(table["destination"], days, strict=True))
    assert len({b for a, b in found if apart[a] != apart[b]}) <= 0.05 * len(results)


def test_a_few_days_are_skipped_with_a_reason():
    flights = simulate(System(), MONTH, 0)
    _, results = search(flights.filter(np.arange(len(flights)) % 31 < 4), min_hours=40)
    assert {result.skip_reason.split(":")[0] for result in results} == {"too short"}


@pytest.mark.parametrize("preset", ["paper", "ngc", "te", "gc"])
def test_each_baseline_runs_on_flights(preset):
    found, _ = search(simulate(System(3, 1, tight_share=1), MONTH, 0), preset=preset, max_lag=3)
    assert found and all(source != target for source, target in found)


def test_an_airport_with_departures_only_is_a_source_of_departure_delay():
    flights = simulate(System(), MONTH, 0).filter(pc.field("origin") == "ORD")
    found, results = search(flights, source="departure")
    assert {source for source, _ in found} >= {"ORD"}
    assert [result.skip_reason for result in results if result.skip_reason] == [
        "arrivals in fewer than 60 hours"
    ]
