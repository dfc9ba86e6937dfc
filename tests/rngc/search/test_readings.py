import numpy as np
import pytest

from rngc.scores import score
from rngc.search.presets import PRESETS
from rngc.search.problem import Problem
from rngc_configs.errors import SettingsError
from rngc_configs.settings import Settings, load_settings


def links(preset, **reading):
    series = np.random.default_rng(0).normal(size=(400, 5))
    series[1:, 0] = series[:-1, 1:].sum(axis=1) + 0.1 * series[1:, 0]
    scores = score(series, None)
    problem = Problem(scores, scores, 0, np.arange(5), 1, **reading)
    return PRESETS[preset](problem, 0.05, np.random.default_rng(1))


def test_k_and_m_turn_one_preset_into_another():
    assert links("paper", k=5, m=12) == links("ngc", k=5) == links("te") != links("ngc")


def test_the_approximation_may_begin_at_the_second_step():
    assert [link.source for link in links("paper", m=1)] == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"k": 5}, "the preset default has no k, which is a setting of paper, ngc, te"),
        ({"preset": "gc", "k": 5}, "the preset gc has no k"),
        ({"preset": "ngc", "m": 2}, "the preset ngc has no m, which is a setting of paper"),
        ({"preset": "paper", "k": 0}, "k is 0, but must be a whole number from 1 to 25"),
        ({"preset": "paper", "m": 13}, "m is 13, but must be a whole number from 1 to 12"),
    ],
)
def test_a_k_or_m_that_cannot_apply_is_refused(flags, message):
    with pytest.raises(SettingsError, match=message):
        load_settings(**flags)


def test_k_and_m_decide_a_months_rows(monkeypatch):
    monkeypatch.setenv("RNGC_K", "4")
    settings = load_settings(preset="paper", m=2)
    assert (settings.method.k, settings.method.m) == (4, 2)
    assert settings.deciding() != Settings(preset="paper").deciding()
