import numpy as np

import rngc
from rngc_jobs.simulate import series as systems
from tests.rngc.test_network import pairs

RHYTHM = 4 * np.sin(np.arange(744) * np.pi / 12)[:, None]


def test_a_rhythm_whose_size_drifts_is_no_link_and_hides_none():
    false = 0
    for seed in range(24):
        rng = np.random.default_rng(seed)
        size = systems.independent(1, 744, rng, memory=0.994).series
        noise = rng.normal(size=(744, 6))
        noise[:, 1] += 0.5 * np.roll(noise[:, 0], 2)
        found = pairs(rngc.infer(noise + (1 + 0.05 * size) * RHYTHM))
        assert (0, 1) in found
        false += len(found) - 1
    assert false <= 12  # α gives 7.2


def test_the_sum_of_many_sources_is_not_taken_for_a_drift():
    series = np.random.default_rng(0).normal(size=(744, 8))
    series[:, 0] += 0.4 * np.roll(series[:, 1:].sum(axis=1), 1)
    assert pairs(rngc.infer(series + RHYTHM)) >= {(source, 0) for source in range(1, 8)}


def test_sharp_peaks_at_other_hours_are_no_links_and_hide_none():
    false = 0
    for seed in range(4):
        rng = np.random.default_rng(seed)
        size = 1 + 0.04 * systems.independent(1, 744, rng, memory=0.994).series
        peaks = np.exp(4 * np.cos((np.arange(744)[:, None] - 3 * np.arange(8)) * np.pi / 12))
        noise = rng.normal(size=(744, 8))
        noise[:, 1] += 0.7 * np.roll(noise[:, 0], 2)
        found = pairs(rngc.infer(noise + size * peaks))
        assert (0, 1) in found
        false += len({target for _, target in found} - {1})
    assert false <= 3  # of the 28 targets that nothing drives, where α gives 1.4


def test_the_pooled_past_of_oscillators_makes_no_link():
    rng = np.random.default_rng(0)
    speeds, state, course = rng.uniform(0.9, 1.1, 3), rng.normal(size=(3, 3)), []
    for _ in range(7000):  # a chain of Rössler oscillators
        x, y, z = state
        pull = 0.1 * np.append(0, -np.diff(x))
        state = state + 0.02 * np.array(
            [pull - speeds * y - z, speeds * x + 0.15 * y, 0.2 + z * (x - 10)]
        )
        course.append(state[0])
    series = np.array(course[::5][-800:]) + 0.05 * rng.normal(size=(800, 3))
    assert pairs(rngc.infer(series)) <= {(0, 1), (1, 2)}
