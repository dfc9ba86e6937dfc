import numpy as np
import pytest

from benchmarks import shortcuts
from rngc.scores import score
from rngc.search.controlled import search_and_control
from rngc.search.problem import Problem

PERIOD, LAGS = 6, 2


def hourly(seed, strength):
    """Series with a shared rhythm and many gaps. The second and third drive the first."""
    rng = np.random.default_rng(seed)
    series = rng.exponential(size=(180, 40)) * (1 + np.arange(180) % PERIOD)[:, None]
    series[:, 0] += strength * (np.roll(series[:, 1], 1) + np.roll(series[:, 2], 2))
    series[rng.random(series.shape) < np.r_[0.2, 0, 0, rng.random(37) * 0.8]] = np.nan
    scores = score(series, PERIOD)
    return Problem(scores, scores, 0, np.arange(40), LAGS)


@pytest.mark.parametrize("alpha", [0.05, 0.3])
def test_the_shortcuts_change_no_link_of_a_search_or_its_control(alpha):
    problems = [hourly(seed, strength) for seed, strength in enumerate([0, 0.3, 0.6, 1, 3])]
    searches, controls = shortcuts.compare(problems, alpha)
    assert searches["links"] >= 4
    for found in (searches, controls):
        assert found["links"] == found["plain links"] == found["same p-value"]


@pytest.mark.parametrize("preset", ["paper", "gc"])
def test_a_control_loses_the_links_of_its_search(preset):
    links, control = search_and_control(preset, hourly(0, 3), 0.05, np.random.default_rng(0))
    assert {1, 2} <= {link.source for link in links}
    assert not control


def test_a_shift_that_beats_the_winner_is_found_even_where_it_would_be_drawn_last():
    rng = np.random.default_rng(0)
    series = rng.normal(size=(180, 40))
    series[:, 0] = np.roll(series[:, 1], 1) + 1.3 * np.roll(series[:, 1], 1 + 9 * PERIOD)
    problem = Problem(*[score(series, PERIOD)] * 2, 0, np.arange(40), LAGS)
    searches, _ = shortcuts.compare([problem], 0.05)
    assert (searches["links"], searches["plain links"]) == (0, 1)
