import numpy as np
import pytest

from rngc.estimators.ksg import GRID, GRID_JITTER, grid_cmi
from rngc.estimators.sweep import Candidates, Sweep
from tests.rngc import naive

TOP = GRID + GRID_JITTER - 1


def delays(rng, *shape):
    """Mostly next to zero, with a long tail that reaches both ends of the grid."""
    values = rng.standard_t(1.5, shape) * 800 * (rng.random(shape) < rng.random((shape[0], 1)))
    return np.clip(values + GRID // 2 + rng.integers(0, GRID_JITTER, shape), 0, TOP)


def few_values(rng, *shape):
    return rng.choice([0, 5, 9000, TOP], shape)


def uniform(rng, *shape):
    return rng.integers(0, TOP, shape)


def rows_of(x):
    count, n = x.shape
    return Candidates(x.ravel(), np.arange(count) * n, np.arange(n))


@pytest.mark.parametrize("draw", [delays, few_values, uniform])
@pytest.mark.parametrize("conditions", [0, 1, 3])
@pytest.mark.parametrize("n", [11, 31, 32, 33, 130, 1024])
def test_estimates_are_those_of_the_other_kernel_and_the_naive_twin(draw, conditions, n):
    rng = np.random.default_rng(n)
    x, space = (draw(rng, rows, n).astype(np.int16) for rows in (37, conditions + 1))
    found = Sweep(space, 10, rng, reused=True).estimates(rows_of(x))
    np.testing.assert_array_equal(found, grid_cmi(x.T, space.T, 10, rng))
    if draw is not few_values and n < 1024:
        *z, y = space.astype(float)
        twin = naive.ksg(x[-1].astype(float), y, np.reshape(z, (-1, n)).T, 10)
        assert found[-1] == pytest.approx(twin, abs=1e-9)


def test_a_sweep_ends_with_the_block_that_reaches_the_bar():
    rng = np.random.default_rng(0)
    x = uniform(rng, 100, 60).astype(np.int16)
    sweep = Sweep(x[[40]], 10, rng)
    full = sweep.estimates(rows_of(x))
    np.testing.assert_array_equal(sweep.estimates(rows_of(x), full[40]), full[:64])
    np.testing.assert_array_equal(sweep.estimates(rows_of(x), np.nextafter(full[40], 9)), full)
