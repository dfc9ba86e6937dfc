import numpy as np
import pytest

from rngc.patterns.size import Evidence, Walk, steadied

RNG = np.random.default_rng(0)
LOADINGS, SURPRISES = RNG.normal(size=(4, 3, 30)), RNG.normal(size=(4, 30))


@pytest.mark.parametrize("walk", [Walk(0.1, 0), Walk(0.05, 0.9)])
def test_the_filter_ends_where_a_dense_regression_does(walk):
    # The three sizes before the first step are one number of unit variance.
    sizes = [np.eye(30)[0]] * 3
    for shock in np.eye(30)[1:]:
        lags = walk.weights[1] * sizes[-1] + walk.weights[2] * sizes[-2]
        sizes.append((shock - lags) / walk.weights[0])
    states = np.array([sizes[step : step + 3][::-1] for step in range(30)])
    design = np.einsum("ikt,tks->its", LOADINGS, states).reshape(-1, 30)
    shocks = np.linalg.solve(design.T @ design + np.eye(30), design.T @ SURPRISES.ravel())
    filtered = Evidence.of(SURPRISES, LOADINGS).filtered(walk)
    assert filtered[:, -1] == pytest.approx(states[-1] @ shocks)


@pytest.mark.parametrize("drifts", [1, 6])
def test_only_a_drift_that_the_series_share_is_taken_out(drifts):
    rng = np.random.default_rng(1)
    rhythms = 5 * np.sin((np.arange(744) + rng.uniform(0, 24, (6, 1))) * np.pi / 12)
    sizes = 1 + 0.02 * rng.normal(size=(drifts, 744)).cumsum(axis=1)
    noise = rng.normal(size=(6, 744))
    values = noise + sizes * rhythms
    steady = steadied(values / values.std(axis=1, keepdims=True), rhythms)
    if drifts > 1:
        assert steady is None
    else:
        assert np.diag(np.corrcoef(steady[0], noise), 6).min() > 0.93
