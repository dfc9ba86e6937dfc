import numpy as np
import pytest

import rngc
from tests.rngc.test_network import pairs


def returns(seed, curve=lambda x: 0.25 * x):
    """The first of three leads the second by two steps."""
    values = np.random.default_rng(seed).normal(size=(600, 3))
    values[:, 1] += np.roll(curve(values[:, 0]), 2)
    return values


def leads(series):
    return rngc.infer(series).edges[["source", "target", "lag"]].to_numpy().tolist()


@pytest.mark.parametrize(
    "prices",
    [
        lambda r: r.cumsum(axis=0),
        lambda r: (50 * np.exp(np.cumsum(0.03 * r + 0.004, axis=0))).round(2),
        lambda r: np.column_stack([r[:, 0].cumsum(), r[:, 1:]]),
        lambda r: np.column_stack([r[:, 0], r[:, 1:].cumsum(axis=0)]),
    ],
    ids=["walks", "growing prices", "only the source wanders", "only the target wanders"],
)
def test_a_lead_between_returns_is_found_in_the_prices(prices):
    found = [leads(prices(returns(seed))) for seed in range(10)]
    assert sum([0, 1, 2] in links for links in found) >= 9
    assert sum(map(len, found)) <= 13


def test_a_curved_lead_between_returns_is_found():
    assert [0, 1, 2] in leads(returns(0, lambda x: 0.7 * (x**2 - 1)).cumsum(axis=0))


def test_a_price_that_follows_the_level_of_another_keeps_its_link():
    walk, noise = np.random.default_rng(1).normal(size=(2, 600))
    series = np.column_stack([walk.cumsum(), np.roll(walk, 3).cumsum() + noise])
    assert pairs(rngc.infer(series, alpha=0.01)) == {(0, 1)}
