from itertools import product

import numpy as np
import pytest

from rngc.retiming import Problem, Turns, slopes, solve
from tests.rngc.chains import flown, lateness_under

FLIGHTS = 5
PLANS = np.array(list(product(range(-10, 11, 5), repeat=FLIGHTS)))


def case(seed, budget):
    """A problem, and every plan's cost and ground time. A plan that breaks a limit costs inf."""
    days, rng = flown(seed, FLIGHTS, 40), np.random.default_rng(seed)
    turned, weight = days.chains.follows * 1.0, rng.uniform(0.5, 1, len(days.flight))
    spending = np.bincount(days.flight, turned - np.roll(turned, -1))
    most, toll = rng.choice([0, 5, 10, 10, 10], FLIGHTS), rng.uniform(0, 1, FLIGHTS)
    spare = rng.integers(0, 20, FLIGHTS - 1)
    turns = Turns(np.arange(FLIGHTS - 1), np.arange(1, FLIGHTS), spare)
    budgets = np.array([budget * turned.sum()])
    problem = Problem(
        days.chains, days.flight, weight, most, toll, 0.05, turns, spending[None], budgets
    )
    cost = weight @ lateness_under(days, PLANS.T) + np.abs(PLANS) @ toll + 0.05 * (PLANS**2).sum(1)
    allowed = (np.abs(PLANS) <= most).all(axis=1) & (-np.diff(PLANS) <= spare).all(axis=1)
    return problem, np.where(allowed, cost, np.inf), PLANS @ spending


def place(shift):
    return np.flatnonzero((shift == PLANS).all(axis=1)).item()


@pytest.mark.parametrize("seed", range(10))
def test_with_budget_to_spare_it_finds_the_best_of_all_plans(seed):
    problem, cost, _ = case(seed, budget=20)
    assert cost[place(solve(problem).shift_minutes)] == pytest.approx(cost.min())


@pytest.mark.parametrize("budget", [0, 2])
def test_within_a_tight_budget_it_comes_close_to_the_best_of_all_plans(budget):
    """Among so few flights, one step is a large part of the budget, and may not fit."""
    ours = best = 0
    for seed in range(20):
        problem, cost, spent = case(seed, budget)
        found, within = place(solve(problem).shift_minutes), spent <= problem.budgets[0]
        unmoved = cost[place(np.zeros(FLIGHTS))]
        assert within[found] and cost[found] <= unmoved
        ours, best = ours + unmoved - cost[found], best + unmoved - cost[within].min()
    assert ours >= 0.85 * best > 0


def test_slopes_are_those_of_the_lateness():
    days = flown(3, FLIGHTS, 40)
    nudges = np.eye(FLIGHTS) / 2
    expected = (lateness_under(days, nudges) - lateness_under(days, -nudges)).sum(axis=0)
    assert np.bincount(days.flight, slopes(days.chains)) == pytest.approx(expected, abs=2)
