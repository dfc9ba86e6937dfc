import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rngc.estimators import surface
from rngc.estimators.gaussian import basis, gaussian_cmi, t_statistics
from rngc.scores import ranks, score
from tests.rngc import naive


@given(st.integers(0, 99), st.integers(20, 200), st.integers(0, 5))
def test_gaussian_cmi_equals_the_naive_twin(seed, n, conditions):
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(conditions, n))
    y = z.sum(axis=0) + rng.normal(size=n)
    x = rng.normal(size=(7, n)) + y
    expected = [naive.gaussian(row, y, z.T) for row in x]
    np.testing.assert_allclose(gaussian_cmi(x, y, z), expected, atol=1e-9)


def test_the_copula_gives_the_closed_form_through_any_monotone_change():
    a, b, z = np.random.default_rng(0).normal(size=(3, 20_000))
    series = np.column_stack([np.exp(a + z), (a + b + z) ** 3, np.tanh(z)])
    x, y, z = score(series, None).gaussian.astype(float)
    assert gaussian_cmi(x[None], y, z[None])[0] == pytest.approx(np.log(2) / 2, abs=0.015)


def test_constant_and_repeated_variables_add_nothing():
    y, z = np.random.default_rng(1).normal(size=(2, 100))
    x = np.array([z, np.ones(100), np.zeros(100)], np.float32)
    assert not gaussian_cmi(x, y, np.array([z, z])).any()


def test_t_is_that_of_a_regression():
    x, y = np.random.default_rng(2).normal(size=(2, 50))
    fit = stats.linregress(x, y)
    t, freedom = t_statistics(x[None], y, basis(np.empty((0, 50))))
    assert (t[0], freedom) == (pytest.approx(fit.slope / fit.stderr), 48)


def test_unseen_errors_equal_refitting_without_each_point():
    variables = np.random.default_rng(3).normal(size=(2, 60))
    y, terms = np.sin(2 * variables[0]) + variables.prod(axis=0), surface.features(variables)
    design = np.vstack([np.full(60, surface.CONSTANT), terms]).T
    expected = []
    for point in range(60):
        rest, values = np.delete(design, point, 0), np.delete(y, point)
        ridge = surface.RIDGE * np.eye(design.shape[1])
        expected.append(
            y[point] - design[point] @ np.linalg.solve(rest.T @ rest + ridge, values @ rest)
        )
    np.testing.assert_allclose(surface.unseen_errors(y, terms), expected, atol=1e-7)


@given(st.lists(st.sampled_from([np.nan, -1.0, 0.0, 2.5, 7.0]), min_size=1))
def test_ranks_equal_scipys(values):
    expected = stats.rankdata(values, nan_policy="omit") / (np.isfinite(values).sum() + 1)
    np.testing.assert_allclose(ranks(np.array(values)), np.nan_to_num(expected, nan=0.5))
