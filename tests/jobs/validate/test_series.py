"""The accuracy tables, on few realisations."""

from functools import partial

import numpy as np
import pytest

from rngc_jobs.simulate import series as systems
from rngc_jobs.validate.scoring import Tally
from rngc_jobs.validate.series import EVERYDAY, UNLINKED, changed, trial


def tallies(make, count, missing=0):
    return [trial(make, missing, realisation)[0] for realisation in range(count)]


def test_the_scores_of_a_worked_example():
    tally = Tally.of({(0, 1), (1, 2), (2, 0)}, {(0, 1), (1, 0)})
    assert (tally.precision, tally.recall, tally.f1, tally.specificity(3)) == (1 / 3, 0.5, 0.4, 0.5)


def test_henon_maps_follow_equation_10():
    x = systems.henon(3, 10, np.random.default_rng(0)).series
    assert x[5, 0] == pytest.approx(1.4 - x[4, 0] ** 2 + 0.3 * x[3, 0])
    drive = 0.45 * (x[4, 0] + x[4, 2]) + 0.1 * x[4, 1]
    assert x[5, 1] == pytest.approx(1.4 - drive**2 + 0.3 * x[3, 1])


@pytest.mark.parametrize(
    ("maps", "n", "goal"), [(5, 256, 0.971), (5, 1024, 0.96), (15, 256, 0.931)]
)
def test_half_the_papers_error_on_henon_maps(maps, n, goal):
    assert np.mean([t.f1 for t in tallies(partial(systems.henon, maps, n), 8)]) >= goal


@pytest.mark.parametrize(("preset", "published"), [("paper", 0.941), ("ngc", 0.938), ("te", 0.934)])
def test_the_papers_methods_give_its_figures(preset, published):
    make = partial(systems.henon, 5, 256)
    assert np.mean([trial(make, 0, r, preset=preset)[0].f1 for r in range(8)]) >= published - 0.05


@pytest.mark.parametrize("system", [systems.linear, systems.squares])
def test_autoregressions_are_found(system):
    assert np.mean([t.f1 for t in tallies(partial(system, 10, 744), 8)]) >= 0.9


@pytest.mark.parametrize("name", UNLINKED)
def test_independent_series_get_links_at_most_at_the_rate_alpha(name):
    traits, missing = UNLINKED[name]
    make = partial(systems.independent, 10, 360, **traits)
    linked = sum(len(trial(make, missing, r, period=traits.get("period"))[1]) for r in range(25))
    assert linked / 250 <= 0.05 + 0.02  # and 1.5 standard errors


@pytest.mark.parametrize("name", EVERYDAY)
def test_everyday_series_keep_most_links(name):
    (tally,) = tallies(partial(changed, EVERYDAY[name], True), 1)
    assert tally.recall >= 0.6
