import numpy as np
import pytest

from rngc import lyapunov


def orbit(step, n=744):
    values = [0.1, 0.2]
    for _ in range(n + 100):
        values.append(step(values[-1], values[-2]))
    return np.array(values[-n:])


HENON = orbit(lambda x, before: 1.4 - x * x + 0.3 * before)
LOGISTIC = orbit(lambda x, _: 4 * x * (1 - x))


@pytest.mark.parametrize("series, exponent", [(HENON, 0.419), (LOGISTIC, np.log(2))])
@pytest.mark.parametrize("night", [0, 6])
def test_maps_give_their_known_exponents(series, exponent, night):
    gapped = np.where(np.arange(len(series)) % 24 < night, np.nan, series)
    assert lyapunov.largest_exponent(gapped) == pytest.approx(exponent, abs=0.03)


def test_a_regular_rhythm_does_not_diverge():
    assert lyapunov.largest_exponent(np.sin(np.arange(744) * 0.37)) == pytest.approx(0, abs=0.02)


def test_linear_noise_has_a_positive_exponent_and_so_do_its_surrogates():
    rng = np.random.default_rng(0)
    noise = orbit(lambda x, _: 0.8 * x + rng.normal())
    exponent = lyapunov.largest_exponent(noise)
    assert exponent > 0.1
    assert lyapunov.surrogate_exponent(noise, rng) == pytest.approx(exponent, abs=0.03)


def test_surrogates_keep_values_gaps_and_autocorrelation():
    rng = np.random.default_rng(0)
    series = np.exp(orbit(lambda x, _: 0.8 * x + rng.normal()) / 4)
    series[100:110] = np.nan
    for row in lyapunov.surrogates(series, 3, rng):
        np.testing.assert_array_equal(np.sort(row), np.sort(series))
        np.testing.assert_array_equal(np.isnan(row), np.isnan(series))
        memory = [np.corrcoef(s[110:-1], s[111:])[0, 1] for s in (row, series)]
        assert memory[0] == pytest.approx(memory[1], abs=0.05)
        assert abs(np.corrcoef(row[110:], series[110:])[0, 1]) < 0.3


@pytest.mark.parametrize("series", [np.ones(744), np.full(744, np.nan), HENON[:40], HENON[:0]])
def test_a_series_that_shows_nothing_has_no_exponent(series):
    assert np.isnan(lyapunov.largest_exponent(series))
    assert np.isnan(lyapunov.surrogate_exponent(series, np.random.default_rng(0)))
