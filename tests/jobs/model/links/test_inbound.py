import numpy as np
import pytest

from rngc_jobs.model.legs import hour_of_day, read_legs, run_numbers
from rngc_jobs.model.links import inbound
from rngc_jobs.model.links.damping import CEILING_MINUTES, damped
from rngc_jobs.model.turns import Stays
from rngc_jobs.simulate.flights import System, world


@pytest.fixture(scope="module")
def made():
    return world(System(), "2024-05", 0)


def candidate(legs, flights):
    slot = run_numbers(flights.route, flights.airline, hour_of_day(flights.departure))
    return inbound.Inbound.of_arrivals(legs, Stays.of(legs)).candidate(flights, slot, 24), slot


def test_the_first_flight_of_a_slot_has_the_weighted_mean_of_what_aircraft_could_bring(made):
    legs = read_legs(made.flights())
    flights, table = legs[legs.arrived], inbound.Inbound.of_arrivals(legs, Stays.of(legs))
    found, slot = candidate(legs, flights)
    free = table.sources.weight[np.argsort(table.board.rows)]
    for i in np.unique(slot, return_index=True)[1][::7]:
        airline, stay = flights.airline[i], flights.departure[i] - flights.arrival
        near = (flights.destination == flights.origin[i]) & (flights.airline == airline)
        near &= (stay >= 0) & (stay <= 240)
        delay, weight = flights.arrival_delay[near], table.likelihood[airline, stay[near]]
        weight = weight * free[near]
        brought = (delay - (stay[near] - table.quick_turn[airline]).clip(0)).clip(0)
        passed = brought / (1 + brought / CEILING_MINUTES) + inbound.WITHIN_SLACK * damped(delay)
        expected = weight @ passed / (weight.sum() + inbound.NONE_OF_THEM)
        assert found.value[i] == pytest.approx(expected, abs=1e-4)


def test_a_flights_candidate_knows_nothing_of_its_own_or_later_delay(made):
    legs = read_legs(made.flights())
    flights = legs[legs.arrived]
    before, _ = candidate(legs, flights)
    second_half = flights.departure > 15 * 1440
    flights.arrival_delay[second_half] += 60
    after, slot = candidate(legs, flights)
    first_changed = second_half & ~(np.roll(second_half, 1) & (np.roll(slot, 1) == slot))
    same = ~second_half | first_changed
    np.testing.assert_array_equal(after.value[same], before.value[same])
    assert (after.value != before.value).any()


def test_a_hubs_slots_learn_where_their_aircraft_come_from(made):
    legs = read_legs(made.flights())
    assert (legs.row == made.legs.row).all()
    value, carried = candidate(legs, legs[legs.arrived])[0].value, made.carried[legs.arrived]
    legs = legs[legs.arrived]
    at_hub = np.isin(legs.origin, [legs.airports.index(code) for code in ("ORD", "ATL", "DEN")])
    at_hub &= made.slack[~np.isnan(made.delay)] < 60
    early, late = (
        at_hub & days for days in (legs.departure < 4 * 1440, legs.departure > 20 * 1440)
    )
    fits = [np.corrcoef(value[days], damped(carried[days]))[0, 1] for days in (early, late)]
    assert fits[1] > fits[0] + 0.05
