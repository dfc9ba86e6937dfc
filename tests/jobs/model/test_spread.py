import numpy as np
import pyarrow as pa
import pytest

from benchmarks.analysis import estimated_and_injected
from rngc_configs.method import Method
from rngc_io.flights.schema import FLIGHTS
from rngc_jobs.simulate.flights import System
from tests.jobs import planted

HOURS = 720
CHAIN = {("A", "B"): (2,), ("B", "C"): (2,)}


def hourly(route, arrived_late, left_late=0):
    """A flight each hour that leaves 55 minutes after one middle of an hour and lands at the next
    but one. So the lag between its origin's arrivals and its own is two hours."""
    landing = np.datetime64("2024-04-01T00:30") + 60 * np.arange(HOURS)
    columns = {"origin": [route[0]] * HOURS, "destination": [route[1]] * HOURS}
    for end, due, late in (
        ("departure", landing - 65, left_late),
        ("arrival", landing, arrived_late),
    ):
        columns[f"scheduled_{end}"] = due.astype("M8[us]")
        columns[f"actual_{end}"] = due + np.int64(late * 60e6).astype("m8[us]")
    columns["status"] = ["arrived"] * HOURS
    nothing = {name: [None] * HOURS for name in FLIGHTS.names}
    return pa.table(nothing | columns).cast(FLIGHTS)


def estimate(flights, links=CHAIN, **options):
    tables = planted.reduce(pa.concat_tables(flights), "2024-04", links, **options)
    airports = tables["airports"].to_pydict()
    reach = dict(zip(airports["airport"], airports["reach_minutes"], strict=True))
    return tables["edges"]["effect"].to_pylist(), [reach.get(code) for code in "ABC"]


def noise(seed, size=3):
    return np.random.default_rng(seed).normal(0, size, HOURS)


@pytest.mark.parametrize("routes", [("XA", "AB", "BC"), ("XA", "XB", "XC")])
def test_a_chain_passes_on_the_product_of_its_effects(routes):
    a = noise(0, 30)
    b = 0.6 * np.roll(a, 2) + noise(1)
    c = 0.5 * np.roll(b, 2) + noise(2)
    effect, reach = estimate(map(hourly, routes, (a, b, c)))
    assert effect == pytest.approx([0.6, 0.5], abs=0.02)
    assert reach == pytest.approx(10 * HOURS * np.array([0.6 + 0.6 * 0.5, 0.5, 0]), rel=0.06)


def test_a_route_into_a_busy_airport_moves_only_its_own_flights():
    a = noise(0, 30)
    others = [hourly("XB", noise(seed)) for seed in range(2, 5)]
    flights = [hourly("XA", a), hourly("AB", 0.8 * np.roll(a, 2) + noise(1)), *others]
    effect, reach = estimate(flights, {("A", "B"): (2,)})
    assert effect == pytest.approx([0.8 / 4], abs=0.01)
    assert reach[0] == pytest.approx(10 * HOURS * 0.8, rel=0.03)


def test_lags_that_take_turns_across_gaps_do_not_add_up_to_double():
    a = noise(0, 30)
    inbound = hourly("XA", a).take(np.arange(0, HOURS, 2))
    latest = np.roll(np.repeat(a[::2], 2), 1)
    effect, _ = estimate([inbound, hourly("XB", 0.5 * latest + noise(1))], {("A", "B"): (1, 2)})
    assert effect == pytest.approx([0.5], abs=0.02)


def test_shared_weather_has_an_effect_but_next_to_no_reach():
    weather = np.convolve(noise(0, 10), np.ones(8), "same")
    flights = [hourly("XA", weather + noise(1, 10)), hourly("XB", weather + noise(2, 10))]
    effect, reach = estimate(flights, {("A", "B"): (1,)})
    assert effect[0] > 0.3
    assert reach[0] < 0.1 * 10 * HOURS


def test_a_loop_that_loses_nothing_stays_finite():
    delay = np.tile(noise(0, 30)[:2], HOURS // 2) + np.repeat(noise(1)[:30].cumsum() * 9, 24)
    flights = [hourly("AB", delay + noise(2)), hourly("BA", delay + noise(3))]
    _, reach = estimate(flights, {("A", "B"): (2,), ("B", "A"): (2,)})
    assert 0 < reach[0] <= 12 * 10 * HOURS


def test_with_departures_as_sources_a_path_goes_on_through_the_turn():
    leaving_a = noise(0, 30)
    b = 0.9 * leaving_a + noise(1)
    leaving_b = 0.5 * np.roll(b, 2) + noise(2)
    flights = [
        hourly("XA", noise(3)),
        hourly("AB", b, leaving_a),
        hourly("BC", 0.8 * leaving_b + noise(4), leaving_b),
    ]
    links = {("A", "B"): (1,), ("B", "C"): (1,)}
    effect, reach = estimate(flights, links, method=Method(source="departure", random_networks=2))
    assert effect == pytest.approx([0.9, 0.8], abs=0.03)
    assert reach == pytest.approx(10 * HOURS * np.array([0.9 + 0.9 * 0.5 * 0.8, 0.8, 0]), rel=0.1)


@pytest.mark.parametrize("column", ["reach_minutes", "effect"])
def test_estimates_agree_with_really_injecting_the_delay(column):
    estimated, injected = estimated_and_injected(System(), seed=0)[column]
    assert np.corrcoef(estimated, injected)[0, 1] > 0.7
    assert 0.6 < estimated.sum() / injected.sum() < 1.6
