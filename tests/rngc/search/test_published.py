import numpy as np
import pytest

from rngc.estimators.ksg import grid_cmi
from rngc.scores import score
from rngc.search import published
from rngc.search.controlled import search_and_control
from rngc.search.maximum_test import maximum_p_value
from rngc.search.past import Past
from rngc.search.problem import Problem

PERIOD, LAGS, K = 6, 2, 10


def hourly(seed, strength):
    """Series with a shared rhythm and many gaps. The second and third drive the first."""
    rng = np.random.default_rng(seed)
    series = rng.exponential(size=(180, 40)) * (1 + np.arange(180) % PERIOD)[:, None]
    series[:, 0] += strength * (np.roll(series[:, 1], 1) + np.roll(series[:, 2], 2))
    series[rng.random(series.shape) < np.r_[0.2, 0, 0, rng.random(37) * 0.8]] = np.nan
    scores = score(series, PERIOD)
    return Problem(scores, scores, 0, np.arange(40), LAGS)


def plain_search(problem, past, alpha, rng):
    """Every candidate in each surrogate that is drawn, by the other kernel, sharing nothing."""
    grid = past.series.reshape(-1, 2 * past.length)[:, : past.length]
    moved = [np.roll(row, problem.shift * (source > 0)) for source, row in enumerate(grid)]
    lagged = np.array([np.roll(row, lag + 1) for row in moved for lag in range(LAGS)]).T
    p_values = {}

    def estimates(shift):
        x, members = lagged[problem.steps - shift], list(p_values)
        found = grid_cmi(x, np.column_stack([x[:, members], grid[0, problem.steps]]), K, rng)
        found[members] = -np.inf
        return found

    while True:
        scores, shifts = estimates(0), rng.permutation(problem.shifts)
        maxima = (estimates(shift).max() for shift in shifts)
        if (p_value := maximum_p_value(scores.max(), maxima, len(shifts), alpha)) > alpha:
            return p_values
        p_values[int(scores.argmax())] = p_value


@pytest.mark.parametrize("alpha", [0.05, 0.3])
def test_the_shortcuts_change_no_link_of_a_search_or_its_control(alpha):
    members = 0
    for seed, strength in enumerate([0, 0.3, 0.6, 1, 3]):
        problem = hourly(seed, strength)
        past = Past(problem, np.random.default_rng(seed))
        for each in (problem, problem.control(10 * PERIOD)):
            links = published.search(each, alpha, np.random.default_rng(1), 12, K, past)
            plain = plain_search(each, past, alpha, np.random.default_rng(1))
            expected = {member: p for member, p in plain.items() if member >= LAGS}
            assert {m for link in links for m in link.members} == expected.keys()
            assert all(link.p_value == min(map(expected.get, link.members)) for link in links)
            members += len(expected)
    assert members >= 4


@pytest.mark.parametrize("preset", ["paper", "gc"])
def test_a_control_loses_the_links_of_its_search(preset):
    links, control = search_and_control(preset, hourly(0, 3), 0.05, np.random.default_rng(0))
    assert {1, 2} <= {link.source for link in links}
    assert not control
