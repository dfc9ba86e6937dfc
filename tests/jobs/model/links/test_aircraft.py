from dataclasses import replace

import numpy as np
import pytest

from rngc_configs.inputs import InputSettings
from rngc_configs.method import Method
from rngc_jobs.model.legs import UNKNOWN
from rngc_jobs.model.links.aircraft import BEFORE, STANDING, scheduled_turns
from rngc_jobs.model.links.damping import CEILING_MINUTES, damped
from rngc_jobs.model.links.inbound import WITHIN_SLACK
from rngc_jobs.model.links.inputs import RouteInputs
from rngc_jobs.model.month import build_month
from rngc_jobs.simulate.flights import System, world


@pytest.fixture(scope="module")
def made():
    return world(System(20, 2), "2024-05", 0)


def built(made):
    return build_month(made.flights(), "2024-05", ["all"], Method(), InputSettings())


def test_turns_are_those_that_were_flown_whoever_is_late(made):
    """Here no flight waits for its aircraft, so some leave before it has landed."""
    month = built(replace(made, slack=made.slack + np.inf))
    before, after = scheduled_turns(month.legs, month.tails.aircraft)
    flown = (made.inbound != UNKNOWN) & made.legs.arrived & made.legs.arrived[made.inbound]
    assert set(zip(made.inbound[flown], np.flatnonzero(flown), strict=True)) <= set(
        zip(before, after, strict=True)
    )
    assert (month.tails.inbound[flown] == UNKNOWN).sum() > 50


def test_a_known_aircraft_and_those_beside_it_bring_their_delay_beyond_its_slack(made):
    month = built(made)
    legs, aircraft = month.legs, RouteInputs.of(month).sources.aircraft
    found, (standing, *_) = aircraft.candidate(legs, max_lag=6, moved=False)
    for i in np.flatnonzero(found.lag)[::40]:
        own, slack = made.inbound[i], aircraft.turns[legs.row[i], 2]
        there = np.flatnonzero(legs.arrived & (legs.destination == legs.origin[i]))
        there = there[np.lexsort([legs.airline[there], legs.arrival[there]])].tolist()
        first = there.index(own) - BEFORE
        beside = [
            j
            for j in there[max(first, 0) : first + STANDING]
            if abs(legs.arrival[j] - legs.arrival[own]) <= 240
        ]
        delay = legs.arrival_delay[[own, *beside]]
        brought = (delay - slack).clip(0)
        values = brought / (1 + brought / CEILING_MINUTES) + WITHIN_SLACK * damped(delay)
        expected = (
            values[0],
            brought[0],
            int(delay[0] >= slack),
            values[1:].mean() * (len(beside) > 1),
        )
        assert [each[i] for each in (*found[:3], standing)] == pytest.approx(expected, abs=1e-4)


def test_the_checks_get_the_aircraft_that_stood_in_the_same_place(made):
    month = built(made)
    legs, aircraft = month.legs, RouteInputs.of(month).sources.aircraft
    real, here = (aircraft.candidate(legs, 6, moved)[0].value for moved in (False, True))
    assert np.mean(real == here) > 0.95  # Two aircraft may be due in the same minute.
    later = replace(legs, departure=legs.departure + 3 * 1440, arrival=legs.arrival + 3 * 1440)
    early = legs.departure < 25 * 1440
    real, control = real[early], aircraft.candidate(later, 6, True)[0].value[early]
    assert control.std() == pytest.approx(real.std(), rel=0.1)
    assert abs(np.corrcoef(real, control)[0, 1]) < 0.15
