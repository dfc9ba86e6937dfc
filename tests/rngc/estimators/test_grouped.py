import numpy as np
import pytest
from scipy import stats

from rngc.estimators.grouped import fit_groups, robust_slopes


def naive(variables, cell, cluster):
    """Least squares with a dummy for each cell, and the sandwich variance."""
    *conditions, x, y = variables.astype(float)
    design = np.column_stack([x, *conditions, *(cell == c for c in np.unique(cell))])
    influence = np.linalg.pinv(design)
    slope, errors = influence[0] @ y, y - design @ (influence @ y)
    freedom = len(y) - np.linalg.matrix_rank(design)
    sums = np.bincount(cluster, influence[0] * errors)
    plain = slope / np.sqrt(influence[0] @ influence[0] * (errors @ errors) / freedom)
    clustered = slope / np.sqrt(sums @ sums * len(y) / freedom)
    p_value = max(stats.t.sf(plain, freedom), stats.t.sf(clustered, len(set(cluster)) - 1))
    return slope, p_value, 0.5 * np.log1p(plain**2 / freedom), errors


def test_each_group_is_its_own_regression():
    rng = np.random.default_rng(0)
    variables = rng.normal(size=(5, 900)).astype(np.float32)
    variables[1] = 2 * variables[0]
    variables[-1] += 0.1 * variables[-2] + variables[0]
    starts, cell = np.array([0, 200, 900]), np.arange(900) // 25
    cluster = rng.integers(30, size=900)
    fits = fit_groups(variables, starts, cell, cluster)
    for group, rows in enumerate(map(slice, starts, starts[1:])):
        slope, p_value, information, errors = naive(variables[:, rows], cell[rows], cluster[rows])
        assert fits.slope[group] == pytest.approx(slope)
        assert fits.p_value[group] == pytest.approx(p_value, rel=0.02)
        assert fits.information[group] == pytest.approx(information)
        np.testing.assert_allclose(fits.errors[rows], errors, atol=1e-5)


def rare_and_large(rng, shape):
    return rng.exponential(size=shape) * (rng.random(shape) < 0.15)


def independent(swings):
    """Groups of two rows a day for 30 days. The variables are mostly 0, and with `swings` each has
    good and bad days of its own."""
    rng, groups, rows = np.random.default_rng(1), 20_000, 60
    day = np.arange(groups * rows) // 2
    variables = rare_and_large(rng, (2, len(day))) + swings * rng.normal(size=(2, len(day)))[:, day]
    return variables.astype(np.float32), np.arange(groups + 1) * rows, day // 30, day % 30


def test_skewed_variables_pass_no_more_often_than_their_p_value_says():
    p_values = fit_groups(*independent(swings=0)).p_value
    assert np.mean(p_values < 0.01) <= 0.01 and np.mean(p_values < 0.001) <= 0.001


def test_swings_of_whole_days_raise_the_rate_no_further_than_the_manual_says():
    variables, starts, cell, day = independent(swings=1)
    by_day = fit_groups(variables, starts, cell, day).p_value
    by_row = fit_groups(variables, starts, cell, np.arange(len(day)) % 60).p_value
    assert np.mean(by_day < 0.01) <= 0.016 and np.mean(by_day < 0.001) <= 0.003
    assert np.mean(by_row < 0.01) > 0.025  # which is what the days protect against


def test_a_constant_candidate_or_too_few_rows_prove_nothing():
    variables = np.random.default_rng(2).normal(size=(2, 45)).astype(np.float32)
    variables[0, :40], variables[0, 40:] = 3.3, variables[1, 40:]
    fits = fit_groups(variables, np.array([0, 40, 45]), np.zeros(45, int), np.arange(45))
    assert fits.p_value.tolist() == [1, 1] and fits.slope.tolist() == [0, 0]


def test_a_robust_slope_keeps_the_fits_conditions_and_its_interval_holds():
    rng, groups, rows = np.random.default_rng(3), 1000, 150
    day, starts = np.arange(groups * rows) // 5 % 30, np.arange(groups + 1) * rows
    shared, own, noise = rng.normal(0, 10, (3, len(day)))
    cause = shared + own
    outcome = 0.6 * cause + shared + noise + 300 * (rng.random(len(day)) < 0.02)
    variables = np.array([shared, cause, outcome], np.float32)
    fits = fit_groups(variables, starts, day * 0, day)
    slope, error = robust_slopes(fits.news, *variables[1:], starts, day, 30)
    assert slope.mean() == pytest.approx(0.6, abs=0.02) and slope.std() < fits.slope.std() / 2
    assert 0.92 < np.mean(abs(slope - 0.6) < 1.96 * error) < 0.98
    assert np.isnan(robust_slopes(-fits.news, *variables[1:], starts, day, 30)).all()
