import numpy as np
import pytest

from rngc_jobs.model.links.matrix import Matrices
from rngc_jobs.model.links.screening import MOST_SCREENED, SCREENING_Z, screen

NODES, HOURS, LAGS = 30, 240, 6


@pytest.mark.parametrize("shift", [0, 48, HOURS - 2])
@pytest.mark.parametrize("causes", [0, 2, 9])
def test_the_screening_is_that_of_its_naive_twin(shift, causes):
    rng = np.random.default_rng(causes)
    delay = rng.normal(20, 8, (NODES, HOURS)).astype(np.float32)
    stratum = Matrices("all", *[np.arange(NODES)] * 4, delay, delay)
    late = np.array([np.roll(stratum.source_damped, shift + 1 + n, 0) for n in range(LAGS)])
    errors = rng.normal(size=HOURS) + sum(late[n % LAGS, :, n] for n in range(causes))
    errors[::7] = 0
    eligible = np.arange(NODES) != 1

    sums = errors @ late
    even = sums / np.linalg.norm(errors) / stratum.source_spread
    z = sums / np.linalg.norm(late * errors[:, None], axis=1)
    passed = np.argwhere((np.minimum(even, z) > SCREENING_Z) & eligible).tolist()
    best = sorted(passed, key=lambda cell: -z[*cell])[:MOST_SCREENED]
    assert bool(best) == bool(causes)
    assert screen(errors, stratum, eligible, LAGS, shift) == [(n, lag + 1) for lag, n in best]
