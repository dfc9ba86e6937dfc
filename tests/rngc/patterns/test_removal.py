import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import rngc
from rngc.patterns.fit import Fit, Pattern
from rngc.patterns.proposals import rhythm
from rngc.patterns.removal import without_patterns
from rngc.scores import score
from rngc_jobs.simulate import series as systems
from tests.rngc.test_network import pairs


@pytest.mark.parametrize("kind", systems.PATTERNS)
def test_a_shared_pattern_is_no_link_and_hides_none(kind):
    false = 0
    for seed in range(5):
        rng = np.random.default_rng(seed)
        noise = rng.normal(size=(600, 5))
        noise[:, 1] += 0.5 * np.roll(noise[:, 0], 2)
        series = systems.with_pattern(systems.Known(noise, frozenset()), kind, rng).series
        found = pairs(rngc.infer(series, alpha=0.01))
        assert (0, 1) in found
        false += len(found) - 1
    assert false <= 2


@pytest.mark.parametrize(
    "spoil",
    [
        np.exp,
        lambda x: np.maximum(x, 1),
        lambda x: np.where(np.random.default_rng(1).random(x.shape) < 0.2, np.nan, x),
        lambda x: x + 1e6 * (np.random.default_rng(1).random(x.shape) < 0.003),
    ],
    ids=["multiplied", "mostly one value", "gaps", "outliers"],
)
def test_a_pattern_is_found_in_awkward_values(spoil):
    t = np.arange(900)[:, None]
    series = np.random.default_rng(0).normal(size=(900, 6)) + t / 400 + 2 * np.sin(t / 3)
    assert rngc.infer(spoil(series), alpha=0.01).edges.empty


def test_rhythms_of_the_calendar_and_of_the_local_clock():
    rng = np.random.default_rng(5)
    days = pd.date_range("2020", periods=900)
    hours = pd.date_range("2024-03-15", periods=900, freq="h", tz="Europe/Berlin")
    for index, peak in ((days, days.day == 1), (hours, hours.hour == 8)):
        series = rng.normal(size=(900, 4)) + 9 * np.transpose([np.roll(peak, i) for i in range(4)])
        assert rngc.infer(pd.DataFrame(series, index), alpha=0.01).edges.empty


def test_a_series_that_is_all_pattern_is_skipped():
    table = pd.DataFrame(np.random.default_rng(3).normal(size=(300, 2)))
    network = rngc.infer(table.assign(count=range(300), hour=np.arange(300) % 24))
    assert set(network.skipped) == {"count", "hour"}


def test_a_slow_source_is_not_taken_for_a_trend():
    found = 0
    for seed in range(10):
        rng = np.random.default_rng(seed)
        slow = systems.independent(1, 600, rng, memory=0.97).series[:, 0]
        noisy = 0.5 * np.roll(slow / slow.std(), 2) + rng.normal(size=600)
        found += (0, 1) in pairs(rngc.infer(np.column_stack([slow, noisy])))
    assert found >= 9


def test_a_trend_that_dwarfs_slow_series_is_not_taken_for_their_own_dynamics():
    a, b = np.random.default_rng(7).normal(size=(2, 600))
    source = lfilter([1], [1, -0.95], a)
    target = lfilter([1], [1, -0.95], b + 0.3 * np.roll(source, 2))
    series = np.column_stack([source, target]) + 50 * np.arange(600)[:, None]
    assert pairs(rngc.infer(series, alpha=0.01)) == {(0, 1)}


def test_a_fit_is_least_squares():
    rng = np.random.default_rng(4)
    steps = np.flatnonzero(rng.random(200) < 0.8)
    curves, labels = rng.random((3, 200)), np.arange(200) % 7
    values = rng.normal(size=len(steps))
    terms = np.vstack([curves, np.eye(7)[:, labels]]).T[steps]
    expected = values - terms @ np.linalg.lstsq(terms, values)[0]
    fit = Fit(steps, 200, (Pattern(3, curves), rhythm(labels)))
    np.testing.assert_allclose(fit.residual(values), expected, atol=1e-9)


@pytest.mark.parametrize("name", ["trend", "level-shift", "daily-rhythm", "yyyymm"])
def test_the_reported_series_have_no_links(shared, name):
    assert rngc.infer(pd.read_csv(shared / f"reported/series/{name}.csv")[list("abcd")]).edges.empty


def test_a_steep_curve_is_found_under_noise_with_memory():
    noise = systems.independent(6, 700, np.random.default_rng(6), memory=0.6).series
    curve = 80 * np.linspace(-1, 1, 700)[:, None] ** 4
    assert rngc.infer(noise + curve, alpha=0.01).edges.empty


def test_gaps_give_a_slow_series_no_patterns():
    rng = np.random.default_rng(8)
    slow = systems.with_gaps(systems.independent(3, 4000, rng, memory=0.98), 0.05, rng)
    assert not without_patterns(score(slow.series, None), np.arange(3), [], 6, rng).fitted.any()
