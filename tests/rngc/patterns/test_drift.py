import numpy as np

import rngc
from rngc_jobs.simulate import series as systems
from tests.rngc.test_network import pairs

RHYTHM = 4 * np.sin(np.arange(744) * np.pi / 12)[:, None]


def test_a_rhythm_whose_size_drifts_is_no_link_and_hides_none():
    false = 0
    for seed in range(8):
        rng = np.random.default_rng(seed)
        size = systems.independent(1, 744, rng, memory=0.994).series
        noise = rng.normal(size=(744, 6))
        noise[:, 1] += 0.5 * np.roll(noise[:, 0], 2)
        found = pairs(rngc.infer(noise + (1 + 0.05 * size) * RHYTHM))
        assert (0, 1) in found
        false += len(found) - 1
    assert false <= 5  # α gives 2.4


def test_the_sum_of_many_sources_is_not_taken_for_a_drift():
    series = np.random.default_rng(0).normal(size=(744, 8))
    series[:, 0] += 0.4 * np.roll(series[:, 1:].sum(axis=1), 1)
    assert pairs(rngc.infer(series + RHYTHM)) >= {(source, 0) for source in range(1, 8)}
