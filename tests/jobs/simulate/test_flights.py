import numpy as np
import pytest

from rngc_jobs.simulate.flights import Injection, System, routes, simulate

MONTH = "2024-05"


def flights(**options):
    table = simulate(System(), MONTH, 0, **options).to_pandas()
    late = table["actual_arrival"] - table["scheduled_arrival"]
    return table.assign(late=late.dt.total_seconds() / 60)


def test_an_aircraft_leaves_from_where_it_landed_and_only_after_it_did():
    table = flights().sort_values("scheduled_departure")
    before = table.groupby(["tail", "flight_date"]).shift().dropna(subset="origin")
    after = table.loc[before.index]
    assert (before["destination"] == after["origin"]).all()
    assert not (before["actual_arrival"] > after["actual_departure"]).any()


def test_delay_is_spread_as_in_a_us_month():
    table = flights()
    assert table["late"].std() == pytest.approx(33, abs=5)
    assert (table["late"] > 15).mean() == pytest.approx(0.2, abs=0.03)
    assert (table["status"] == "cancelled").mean() == pytest.approx(0.015, abs=0.01)


def test_true_links_are_the_routes_over_which_injected_delay_arrives():
    carries, plain = routes(System(), MONTH, 0), flights()
    added = flights(inject=Injection("ORD", 30))["late"] - plain["late"]
    arrived = added[plain["origin"] == "ORD"].groupby(plain["destination"]).mean()
    assert (arrived > 2).to_dict() == {b: true for (a, b), true in carries.items() if a == "ORD"}
    assert 0.3 < np.mean(list(carries.values())) <= 0.5
