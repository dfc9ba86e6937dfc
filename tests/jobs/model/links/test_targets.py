from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from rngc_configs.inputs import InputSettings
from rngc_configs.method import Method
from rngc_configs.settings import Settings
from rngc_io.output.publish import with_column
from rngc_jobs.model.legs import read_legs
from rngc_jobs.model.links.matrix import build_matrices
from rngc_jobs.model.steps import compute_month
from rngc_jobs.model.strata import Stratum
from rngc_jobs.simulate.flights import System, routes, simulate, world
from rngc_jobs.simulate.flying import without_tails
from rngc_jobs.validate.links import injected_shares
from rngc_jobs.validate.months import ROUTE
from rngc_jobs.validate.scoring import Tally

MONTH = "2024-05"
with_and_without_tails = pytest.mark.parametrize("seen", [pa.table, without_tails])


def search(flights, strata=("all",), **settings):
    method = Method(random_networks=2, **settings)
    tables = compute_month(flights, MONTH, strata, method, InputSettings())
    return {name: table.to_pandas() for name, table in tables.items()}


def pairs(edges):
    return set(zip(edges["source"], edges["target"], strict=True))


@pytest.fixture(scope="module")
def made():
    return world(System(), MONTH, 0)


@pytest.fixture(scope="module")
def found(made):
    return search(made.flights())


def test_the_matrix_is_the_mean_delay_by_airport_and_scheduled_hour(made):
    legs = read_legs(made.flights())
    stratum = build_matrices(legs, Stratum.named("S2", {}), Method())
    table = made.flights().to_pandas().query("airline == 'S2'")
    late = (table["actual_arrival"] - table["scheduled_arrival"]).dt.total_seconds() / 60
    expected = late.groupby([table["scheduled_arrival"].dt.floor("h"), table["destination"]]).mean()
    hours = pd.date_range(legs.start, periods=legs.hours, freq="h", tz="UTC")
    expected = expected.unstack().reindex(hours)[[legs.airports[node] for node in stratum.nodes]]
    np.testing.assert_allclose(stratum.delay.T, expected, rtol=1e-6)
    assert (hours[0].hour, hours[-1].hour) == (0, 23)


@pytest.mark.parametrize(
    ("storms", "seen"), [(0, without_tails), (10, without_tails), (10, pa.table)]
)
def test_the_links_are_the_routes_that_carry_delay(storms, seen):
    total = Tally()
    for seed in range(3):
        made = world(System(storms=storms), MONTH, seed)
        true = {route for route, carries in routes(made).items() if carries}
        total += Tally.of(pairs(search(seen(made.flights()))["edges"]), true)
    assert total.precision >= 0.95 and total.recall >= 0.7


def test_a_hub_has_most_of_its_true_sources(made, found):
    true = {
        source for (source, target), carries in routes(made).items() if carries and target == "ORD"
    }
    assert (
        len(true & set(found["edges"].query("target == 'ORD'")["source"])) >= 0.8 * len(true) > 12
    )


@with_and_without_tails
def test_storms_alone_make_next_to_no_links_and_few_phantoms(seen):
    stormy = world(System(storms=30), MONTH, 0)
    (metrics,) = search(seen(replace(stormy, slack=stormy.slack + np.inf).flights()))[
        "metrics"
    ].iloc
    assert metrics["links"] <= 0.02 * metrics["tested_routes"]
    assert metrics["phantom_routes"] > 100 and metrics["phantom_rate"] <= 0.05


@with_and_without_tails
def test_the_control_links_few_targets(seen):
    flights = simulate(System(airports=200, airlines=12, storms=10), MONTH, 1)
    (metrics,) = search(seen(flights))["metrics"].iloc
    assert metrics["control_targets"] <= 0.05 * metrics["nodes"] < metrics["links"]


def test_the_search_is_blind_to_which_strata_are_asked_for(made, found):
    other = search(made.flights(), ["S3", "all"])["edges"].query("stratum == 'all'")
    pd.testing.assert_frame_equal(other.reset_index(drop=True), found["edges"])


def test_effect_is_what_really_follows_when_the_source_is_later(made, found):
    legs, injected = made.legs, []
    for link in found["edges"].itertuples():
        source, target = (legs.airports.index(code) for code in (link.source, link.target))
        later = replace(made, en_route=made.en_route + (legs.destination == source))
        added = (later.delay - made.delay)[legs.destination == target]
        injected.append(np.nanmean(added))
    effect = found["edges"]["effect"]
    assert effect.min() > 0
    assert np.corrcoef(effect, injected)[0, 1] > 0.8
    assert 0.7 < effect.sum() / sum(injected) < 1.4


@with_and_without_tails
def test_intervals_hold_the_share_that_routes_really_pass_on(made, seen):
    edges = search(seen(made.flights()), ["all", "S1"])["edges"].set_index(ROUTE)
    true, low, high = (
        injected_shares(made)[edges.index],
        edges["passed_on_low"],
        edges["passed_on_high"],
    )
    assert true.between(low, high).mean() >= 0.9
    assert (high - low).median() < (0.5 if seen is without_tails else 0.25)
    diluted = edges["effect"] / edges["passed_on"]
    assert diluted.between(0, 1).all()
    for end in ("low", "high"):
        np.testing.assert_allclose(edges[f"effect_{end}"], diluted * edges[f"passed_on_{end}"])


def test_tails_tell_a_late_aircraft_from_a_stop_at_its_airport(made):
    """No aircraft brings delay, but in some hours an airport holds all that comes and goes."""
    legs, rng = made.legs, np.random.default_rng(0)
    spells = (len(legs.airports), legs.hours // 6 + 1)
    stops = rng.exponential(40, spells) * (rng.random(spells) < 0.05)
    stopped = replace(
        made,
        slack=made.slack + np.inf,
        on_ground=made.on_ground + stops[legs.origin, legs.departure // 360],
        en_route=made.en_route + stops[legs.destination, legs.arrival // 360],
    ).flights()
    known, guessed = (len(search(each)["edges"]) for each in (stopped, without_tails(stopped)))
    assert known < guessed / 3


@pytest.mark.parametrize("fault", ["blank", "wrong"])
def test_faulty_tails_do_no_worse_than_none(made, fault):
    flights, rng = made.flights(), np.random.default_rng(0)
    tails = flights["tail"].to_numpy()
    others = None if fault == "blank" else rng.permutation(tails)
    faulty = with_column(
        flights, "tail", pa.array(np.where(rng.random(len(tails)) < 0.2, others, tails))
    )
    true = {route for route, carries in routes(made).items() if carries}
    some, none = (
        Tally.of(pairs(search(f)["edges"]), true) for f in (faulty, without_tails(flights))
    )
    assert some.precision >= 0.95 and some.recall >= none.recall


def test_routes_is_the_default_under_its_own_name():
    assert Settings(preset="routes").deciding() == Settings().deciding()
    with pytest.raises(ValueError, match="that on flights is routes"):
        Method(preset="surface")


def test_lags_follow_the_timetable(made, found):
    assert all(link.lag in link.lags for link in found["edges"].itertuples())
    block = pd.Series(made.legs.arrival - made.legs.departure).groupby(made.legs.route).first()
    ends = (np.searchsorted(made.legs.airports, found["edges"][e]) for e in ("source", "target"))
    hours = block[made.legs.route_number(*ends)].to_numpy() / 60
    assert (found["edges"]["lag"] - hours).median() == pytest.approx(1, abs=0.5)


def test_long_flights_are_linked_as_short_ones_are(made, found):
    """Each flight to ORD takes a day longer."""
    flights = made.flights().to_pandas()
    longer = flights["destination"] == "ORD"
    for column in ("scheduled_arrival", "actual_arrival"):
        flights.loc[longer, column] += pd.Timedelta(days=1)
    edges = search(pa.Table.from_pandas(flights, made.flights().schema))["edges"]
    into_hub, before = (each.query("target == 'ORD'") for each in (edges, found["edges"]))
    assert len(pairs(into_hub) & pairs(before)) >= 0.9 * len(before) > 10
    assert into_hub["lag"].min() > 24


def test_delay_that_travels_without_a_flight_is_a_link_without_flights(made):
    """Here each arrival at ORD makes those at TUS later three hours on, though nothing flies."""
    legs = made.legs
    source, target = (legs.airports.index(code) for code in ("ORD", "TUS"))
    assert not routes(made).get(("ORD", "TUS"))
    hourly = pd.Series(made.delay.clip(0, 90))[legs.destination == source]
    hourly = hourly.groupby(legs.arrival[legs.destination == source] // 60).mean()
    added = hourly.reindex(legs.arrival // 60 - 3).fillna(0).to_numpy() * (
        legs.destination == target
    )
    flights = replace(made, en_route=made.en_route + 4 * added).flights()
    flights = flights.filter((pc.field("origin") != "ORD") | (pc.field("destination") != "TUS"))
    off_route = search(flights)["edges"].query("flights == 0")
    assert off_route[["source", "target", "lag"]].to_numpy().tolist() == [["ORD", "TUS", 3]]
    (link,) = off_route.itertuples()
    assert 0 < link.effect_low < link.effect < link.effect_high and np.isnan(link.passed_on)


def test_departure_delay_shows_what_is_born_on_the_ground():
    padded = world(System(tight_share=0), MONTH, 0)
    found = pairs(search(padded.flights(), source="departure")["edges"])
    assert found <= set(routes(padded)) and len(found) >= 0.9 * len(routes(padded))


@pytest.mark.parametrize("stray_days", [[], [25]])
def test_a_few_days_are_skipped_with_a_reason_however_far_apart(made, stray_days):
    flights = made.flights().filter(
        np.isin(np.arange(len(made.legs)) % 31, [0, 1, 2, 3, *stray_days])
    )
    tables = search(flights, min_hours=40)
    reasons = tables["airports"].set_index("airport")["skip_reason"]
    assert reasons["ORD"] == f"too short: {4 + len(stray_days)} days, 7 needed"
    assert tables["edges"].empty


def test_a_group_is_searched_as_the_airlines_that_it_holds(made):
    groups = {"One": ["S2"], "Each": list(made.legs.airlines), "Two": ["S1", "S2"]}
    edges = search(made.flights(), ["all", "S1", "S2", *groups], groups=groups)["edges"]
    of = {
        name: rows.drop(columns="stratum").reset_index(drop=True)
        for name, rows in edges.groupby("stratum")
    }
    pd.testing.assert_frame_equal(of["One"], of["S2"])
    pd.testing.assert_frame_equal(of["Each"], of["all"])
    own = pairs(of["S1"]) | pairs(of["S2"])
    assert len(pairs(of["Two"]) & own) >= 0.9 * len(own) > 10


@pytest.mark.parametrize("preset", ["paper", "ngc", "te", "gc"])
def test_each_baseline_runs_on_flights(preset):
    flights = simulate(System(3, 1, 12, tight_share=1), MONTH, 0)
    tables = search(flights, preset=preset, max_lag=3)
    assert pairs(tables["edges"]) and all(a != b for a, b in pairs(tables["edges"]))
    assert (
        tables["edges"]["effect"].notna().all() and tables["metrics"]["phantom_rate"].isna().all()
    )
    assert tables["edges"][["effect_low", "passed_on"]].isna().all(axis=None)


def test_an_airport_with_departures_only_is_a_source_of_departure_delay(made):
    tables = search(made.flights().filter(pc.field("origin") == "ORD"), source="departure")
    assert set(tables["edges"]["source"]) >= {"ORD"}
    reasons = tables["airports"].set_index("airport")["skip_reason"]
    assert reasons["ORD"] == "arrivals in fewer than 60 hours"


def test_flights_back_to_their_own_airport_are_no_route_to_test(made, found):
    flights = made.flights()
    circuits = flights.filter(pc.field("destination") == "ORD")
    place = circuits.schema.get_field_index("origin")
    circuits = circuits.set_column(place, flights.field(place), circuits["destination"])
    metrics = search(pa.concat_tables([flights, circuits]))["metrics"]
    assert metrics["tested_routes"][0] == found["metrics"]["tested_routes"][0]


def test_known_aircraft_are_judged_on_arrival_where_departures_are_unknown(made):
    flights = made.flights()
    blank = pa.nulls(len(flights), flights["actual_departure"].type)
    edges = search(with_column(flights, "actual_departure", blank))["edges"]
    tally = Tally.of(pairs(edges), {route for route, carries in routes(made).items() if carries})
    carried = made.carried_by_route().groupby(level=[1, 2]).sum()
    assert (carried.reindex(list(pairs(edges))) > 0).mean() >= 0.97 and tally.recall >= 0.9


def test_a_lone_aircraft_needs_no_others_beside_it():
    made = world(System(2, 1, 4, tight_share=1), MONTH, 0)
    flights = made.flights().filter(pc.field("tail") == "SIM0000")
    edges = search(flights, min_hours=40)["edges"]
    assert len(edges) and (edges["passed_on_low"] < edges["passed_on_high"]).all()
