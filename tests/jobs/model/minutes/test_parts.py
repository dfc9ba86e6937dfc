from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rngc_io.flights.schema import FLIGHTS
from rngc_io.output.publish import with_column
from rngc_jobs.model.legs import read_legs
from rngc_jobs.model.minutes.parts import account_for, needed_minutes
from rngc_jobs.model.turns import USUAL_TURN_MINUTES
from rngc_jobs.simulate.flights import System, world
from rngc_jobs.simulate.flying import without_tails
from rngc_jobs.validate.minutes import injected_reach


def leg(route, departure, left_late, arrived_late, tail="N1", status=None):
    """A flight of one hour; times are minutes."""

    def at(*minutes):
        start = datetime(2024, 4, 1, tzinfo=UTC)
        return None if None in minutes else start + timedelta(minutes=sum(minutes))

    return {
        "tail": tail,
        "flight_date": at(0).date(),
        "origin": route[0],
        "destination": route[1],
        "scheduled_departure": at(departure),
        "actual_departure": at(departure, left_late),
        "scheduled_arrival": at(departure, 60),
        "actual_arrival": at(departure, 60, arrived_late),
        "status": status or ("cancelled" if arrived_late is None else "arrived"),
    }


def parts(*rows):
    """Each flight's carried, ground and air minutes, and the minutes that it caused later."""
    legs = read_legs(pa.Table.from_pylist(rows, FLIGHTS))
    found = account_for(legs)
    later = found.spread.knock_on(len(legs))
    return np.array([found.carried, found.ground, found.air, later]).T[np.argsort(legs.row)]


INBOUND = leg("AB", 0, 50, 50)
QUICK = 60 + USUAL_TURN_MINUTES


@pytest.mark.parametrize(
    "outbound, expected",
    [
        pytest.param(leg("BC", QUICK, 70, 70), (50, 20, 0), id="no more than the aircraft brought"),
        pytest.param(leg("BC", QUICK + 20, 70, 70), (30, 40, 0), id="slack absorbs delay"),
        pytest.param(leg("BC", QUICK, 45, 12), (12, 0, 0), id="time made up in the air"),
        pytest.param(leg("BC", QUICK, 35, 90), (35, 0, 55), id="time lost in the air"),
        pytest.param(leg("BC", QUICK, None, 40), (40, 0, 0), id="departure unknown"),
        pytest.param(leg("BC", QUICK, 30, -5), (0, 0, 0), id="early arrival"),
        pytest.param(leg("BC", 900, 70, 70), (0, 70, 0), id="a night on the ground"),
        pytest.param(leg("BC", QUICK, 70, 70, None), (50, 20, 0), id="a blank tail"),
        pytest.param(leg("CA", QUICK, 70, 70), (0, 70, 0), id="a leg is missing"),
        pytest.param(leg("BC", QUICK, None, None), (0, 0, 0), id="cancelled"),
        pytest.param(leg("BC", QUICK, 70, None, status="diverted"), (0, 0, 0), id="diverted"),
        pytest.param(leg("BC", QUICK, 5, 70), (0, 5, 65), id="left before the other landed"),
        pytest.param(leg("BC", 30, 110, 110), (50, 60, 0), id="a swap, due out before it was in"),
    ],
)
def test_lateness_splits_into_three_parts(outbound, expected):
    assert parts(outbound, INBOUND)[0, :3] == pytest.approx(expected)


def test_no_guess_joins_two_aircraft_that_their_tails_tell_apart():
    before, after = leg("CA", -QUICK, 0, 0), leg("CA", 3 * QUICK, 0, 0, "N2")
    assert parts(leg("BC", QUICK, 70, 70, "N2"), INBOUND, before, after)[0, 0] == 0


def test_born_minutes_share_what_they_cause_on_all_later_legs():
    second, third = leg("BC", QUICK, 80, 100), leg("CA", 2 * QUICK + 40, 60, 60)
    assert parts(INBOUND, second, third)[:, 3] == pytest.approx([50 + 30, 30, 0])


def test_a_diverted_aircraft_brings_nothing_from_before_it():
    diverted = leg("BB", QUICK, 50, None, status="diverted")
    assert parts(INBOUND, diverted, leg("BC", QUICK + 30, 70, 70))[2, 0] == 0


def test_a_cancelled_leg_does_not_hide_the_aircrafts_next_one():
    assert parts(INBOUND, leg("BA", 80, None, None), leg("BC", QUICK, 70, 70))[2, 0] == 50


MINUTES = st.none() | st.integers(-30, 300)
LEGS = st.builds(
    leg,
    st.sampled_from(["AB", "BA", "BC", "CB"]),
    st.integers(0, 600),
    MINUTES,
    MINUTES,
    st.sampled_from(["N1", "N2", None]),
)


@given(st.lists(LEGS, min_size=1, max_size=25))
def test_minutes_are_conserved_in_any_flights(rows):
    carried, ground, air, later = found = parts(*rows).T
    late = [(r["actual_arrival"] or r["scheduled_arrival"]) - r["scheduled_arrival"] for r in rows]
    assert carried + ground + air == pytest.approx([max(t.total_seconds() / 60, 0) for t in late])
    assert later.sum() == pytest.approx(carried.sum())
    assert found.min() >= 0


def test_tails_give_the_true_rotations_and_turn_time(made):
    legs = read_legs(made.flights())
    inbound, guessed, *_ = account_for(legs).rotations
    both_flew = legs.arrived & legs.arrived[made.inbound]
    assert np.mean(inbound[both_flew] == made.inbound[both_flew]) > 0.999
    assert guessed.mean() < 0.001
    assert np.median(needed_minutes(legs, inbound)) == pytest.approx(24, abs=2)


@pytest.mark.parametrize("tail", ["N1", None, "000000"])
def test_carried_minutes_are_the_true_ones_with_tails_without_and_with_a_placeholder(made, tail):
    flights = made.flights()
    if tail != "N1":
        flights = with_column(flights, "tail", pa.array([tail] * len(flights), pa.string()))
    legs = read_legs(flights)
    found = account_for(legs)
    true = np.nan_to_num(np.minimum(made.carried, made.delay).clip(0))
    guessed = found.rotations.guessed[found.rotations.inbound >= 0]
    assert guessed.mean() == pytest.approx(float(tail != "N1"), abs=0.001)
    assert found.carried.sum() == pytest.approx(true.sum(), rel=0.05 if tail == "N1" else 0.2)
    by_route = [np.bincount(legs.route, minutes) for minutes in (found.carried, true)]
    assert np.corrcoef(by_route)[0, 1] > 0.95


def test_guessing_invents_little_where_aircraft_bring_nothing():
    padded = world(System(tight_share=0), "2024-05", 0)
    found = account_for(read_legs(without_tails(padded.flights())))
    assert found.carried.sum() < 0.12 * found.late.sum()


def test_less_and_more_slack_do_what_flying_the_month_again_does(made):
    legs = read_legs(made.flights())
    found, count = account_for(legs), len(legs.airports)
    reach, change = (
        found.chains.with_more_slack(minutes, legs.origin, count) for minutes in (-10, 10)
    )
    for airport in map(legs.airports.index, ("ORD", "ATL", "DEN")):
        padded = replace(made, slack=made.slack + 10 * (legs.origin == airport))
        saved = np.fmax(made.delay, 0).sum() - np.fmax(padded.delay, 0).sum()
        assert -change[airport] == pytest.approx(saved, rel=0.1)
        assert reach[airport] == pytest.approx(injected_reach(made, airport), rel=0.15)
