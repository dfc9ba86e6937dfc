from dataclasses import replace

import numpy as np
import pytest

from rngc_jobs.model.minutes.parts import account_for
from rngc_jobs.validate import blame


def born_at(legs, code):
    found, airport = account_for(legs), legs.airports.index(code)
    born, _, later_legs, minutes = found.spread.by_airport(legs, np.ones(len(legs), bool))
    return minutes[(born == airport) & (later_legs == 0)].sum()


@pytest.fixture(scope="module")
def punctual(made):
    zero = np.where(made.legs.arrived, 0, np.nan).astype(np.float32)
    return replace(made.legs, departure_delay=zero, arrival_delay=zero)


@pytest.mark.parametrize("end", ["destination", "origin"])
def test_a_hold_and_a_stop_are_born_at_their_airport(punctual, end):
    struck = (getattr(punctual, end) == punctual.airports.index("ORD")) & (punctual.day == 9)
    delay = punctual.arrival_delay + np.float32(60) * struck
    legs = replace(punctual, departure_delay=delay, arrival_delay=delay)
    assert born_at(legs, "ORD") == pytest.approx(np.nansum(delay), rel=0.08)


def test_one_late_flight_is_born_at_its_origin(punctual):
    row = np.flatnonzero(punctual.arrived)[500]
    delay = punctual.arrival_delay + np.float32(90) * (np.arange(len(punctual)) == row)
    legs = replace(punctual, departure_delay=delay, arrival_delay=delay)
    assert born_at(legs, legs.airports[legs.origin[row]]) == 90


def test_a_queue_for_take_off_is_born_at_the_origin_and_the_rest_at_the_destination(punctual):
    row = np.flatnonzero(punctual.arrived)[500]
    one = (np.arange(len(punctual)) == row).astype(np.float32)
    legs = replace(
        punctual, arrival_delay=punctual.arrival_delay + 40 * one, taxi_out=12 + 25 * one
    )
    ends = legs.airports[legs.origin[row]], legs.airports[legs.destination[row]]
    assert [born_at(legs, code) for code in ends] == [25, 15]


def test_blame_holds_on_a_real_month(real_month, monkeypatch):
    built, flights = real_month
    held = blame.held_and_reported(built, flights)
    assert held["ours"].corr(held["reported"]) >= 0.97
    assert 0.8 <= held["ours"].sum() / held["reported"].sum() <= 1.25
    monkeypatch.setattr(blame, "BUSIEST", 10)
    shares = blame.injected(built, np.random.default_rng(0))
    assert len(shares) == 20 and shares["ours"].between(0.9, 1.2).all()
    assert shares.loc["hold", "naive"].max() < 0.1
