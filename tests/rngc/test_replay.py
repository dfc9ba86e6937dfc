import numpy as np
import pytest

from rngc.replay import NO_FLIGHT, Chains
from tests.rngc.chains import flown, lateness_under


@pytest.mark.parametrize("seed", range(5))
def test_a_replay_is_the_timetable_flown_again(seed):
    days = flown(seed, flights=12, days=30)
    shift = np.random.default_rng(seed).integers(-25, 25, 12)
    chains = days.chains
    changes = chains.changes(chains.slack_added(shift[days.flight]))
    late = chains.delay.clip(0) + chains.lateness_added(changes)
    assert np.array_equal(late, lateness_under(days, shift))


def test_each_flight_is_put_back_alone():
    days = flown(0, flights=8, days=6)
    chains, shift = days.chains, np.random.default_rng(0).integers(-2, 3, len(days.flight)) * 5

    def lateness(shift):
        return chains.lateness_added(chains.changes(chains.slack_added(shift))).sum()

    entries = np.arange(len(shift))
    alone = [lateness(shift * (entries != entry)) - lateness(shift) for entry in entries]
    assert np.array_equal(chains.without_each(shift), alone) and any(alone)


@pytest.mark.parametrize(
    "inbound_delay, slack, carried, more_slack, change",
    [
        (20, 30, 0, -20, 10),  # The slack that was to spare goes first.
        (-8, 0, 0, -10, 2),  # An early aircraft has time in hand.
        (-5, -5, 0, -10, 10),  # But not if the turn was too short to begin with.
        (30, 10, 5, -10, 10),  # A turn that was hurried cannot be hurried again.
        (30, 10, 5, 10, -5),  # Nor does its flight leave before its time.
    ],
)
def test_what_slack_costs_and_saves(inbound_delay, slack, carried, more_slack, change):
    columns = [NO_FLIGHT, 0], [0, slack], [0, carried], [inbound_delay, carried]
    chains = Chains.of(*map(np.array, columns))
    assert chains.changes(np.array([0, more_slack])).tolist() == [0, change]


def test_giving_slack_saves_no_more_than_taking_it_costs():
    chains = flown(1, flights=10, days=50).chains
    more = np.random.default_rng(1).normal(0, 10, len(chains.row))
    given, taken = (chains.lateness_added(chains.changes(sign * more)) for sign in (1, -1))
    assert (given + taken >= -1e-9).all()
