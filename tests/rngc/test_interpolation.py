import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import rngc
from rngc.interpolation import interpolated
from tests.rngc.test_network import pairs

STEPS = np.arange(601)
RNG = np.random.default_rng(0)
NOISE = lfilter([1], [1, -0.8], RNG.normal(size=601))
FILLED = {
    "five of six": STEPS % 6 > 0,
    "every other": STEPS % 2 > 0,
    "one outage": np.isin(STEPS - NOISE.argmin(), range(1, 30)),
    "a fifth at random": np.pad(RNG.random(599) < 0.2, 1),
}


def filled_in(values, filled):
    return np.interp(STEPS, STEPS[~filled], values[~filled])


@pytest.mark.parametrize("filled", FILLED.values(), ids=FILLED)
@pytest.mark.parametrize(
    "saved",
    [
        lambda x: x,
        lambda x: x.round(2),
        lambda x: (x + 1000).astype(np.float32).astype(float),
        lambda x: np.array([float(f"{value:.5g}") for value in x]),
    ],
    ids=["in full", "two decimals", "float32", "five digits"],
)
def test_the_filled_values_are_found(filled, saved):
    found = interpolated(saved(filled_in(NOISE, filled)))
    assert found[filled].mean() > 0.97 and found[~filled].mean() < 0.05


MEASURED = {
    "noise": NOISE,
    "whole numbers": NOISE.round(),
    "counts": RNG.poisson(2, 601),
    "rain": np.maximum(NOISE, 1).round(1),
    "a switch": NOISE > 0,
    "a counter": 0.5 * STEPS,
    "the hour": STEPS % 24,
    "a smooth wave": np.sin(STEPS / 50).round(3),
    "a smooth wave in full": np.sin(STEPS / 50),
    "a steady meter": (7.3 * STEPS + 0.1 * NOISE.cumsum()).round(),
    "prices": (20 + 0.02 * RNG.standard_t(3, 601).cumsum()).round(2),
    "gaps": np.where(STEPS % 2, np.nan, NOISE),
}


@pytest.mark.parametrize("values", MEASURED.values(), ids=MEASURED)
def test_measured_values_are_kept(values):
    assert not interpolated(values.astype(float)).any()


def test_lines_give_the_links_of_gaps_and_are_told():
    a, filled = NOISE, FILLED["five of six"]
    b = lfilter([1], [1, -0.5], np.roll(a, 1) + np.random.default_rng(1).normal(size=601))
    lines = rngc.infer(pd.DataFrame({"a": a, "b": filled_in(b, filled)}))
    gaps = rngc.infer(pd.DataFrame({"a": a, "b": np.where(filled, np.nan, b)}))
    assert pairs(lines) == pairs(gaps) == {("a", "b")}
    assert lines.interpolated == {"b": pytest.approx(500, abs=2)}
    assert "values on straight lines" in repr(lines)


def test_the_reported_file_has_no_reversed_link(shared):
    table = pd.read_csv(shared / "series/interpolated.csv", index_col="time")
    assert pairs(rngc.infer(table)) == {("a", "b")}
