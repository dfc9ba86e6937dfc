from pathlib import Path

import pytest

from rngc_configs.errors import SettingsError
from rngc_configs.settings import Settings, load_settings


@pytest.fixture
def config(tmp_path):
    def write(text):
        (tmp_path / "rngc.toml").write_text(text)
        return tmp_path / "rngc.toml"

    return write


def test_flags_beat_variables_which_beat_the_file(config, monkeypatch):
    path = config('seed = 1\nmax_lag = 1\nalpha = 0.01\n[input]\ndate_order = "day-first"')
    monkeypatch.setenv("RNGC_SEED", "2")
    monkeypatch.setenv("RNGC_MAX_LAG", "2")
    monkeypatch.setenv("RNGC_INPUT__ENCODING", "gbk")
    settings = load_settings(path, seed=3, max_lag=None)
    assert (settings.seed, settings.max_lag, settings.alpha) == (3, 2, 0.01)
    assert (settings.input.date_order, settings.input.encoding) == ("day-first", "gbk")


def test_variables_reach_into_tables_and_only_when_settings_are_loaded(monkeypatch):
    monkeypatch.setenv("RNGC_INPUT__COLUMNS__TAIL", "7")
    monkeypatch.setenv("RNGC_INPUT__AIRPORTS__QQQ__TIME_ZONE", "UTC")
    monkeypatch.setenv("RNGC_AIRLINES", "wn,aa")
    monkeypatch.setenv("RNGC_SEED", "")
    table = {"columns": {"tail": "7"}, "airports": {"QQQ": {"time_zone": "UTC"}}}
    assert load_settings() == Settings(input=table, airlines="AA,WN")
    assert Settings().airlines == "all"


@pytest.mark.parametrize("variable", ["RNGC_INPUT", "RNGC_INPUT__COLUMNS", "RNGC_SEED__X"])
def test_a_variable_of_the_wrong_shape_is_named(monkeypatch, variable):
    monkeypatch.setenv(variable, "x")
    with pytest.raises(SettingsError, match=r"Wrong setting .* in the RNGC_\* variables"):
        load_settings()


def test_newer_input_settings_are_not_stored_until_they_are_used():
    stored = Settings(input={"airports": {"QQQ": {"name": "Q"}}}).deciding()["input"]
    assert "ignore_offsets" not in stored
    assert "city" not in stored["airports"]["QQQ"]
    assert Settings(input={"ignore_offsets": True}).deciding() != Settings().deciding()


def test_a_variable_names_the_config_file(config, monkeypatch):
    monkeypatch.setenv("RNGC_CONFIG", str(config("seed = 7")))
    assert load_settings().seed == 7


def test_a_flag_chooses_the_cluster_over_the_file(config):
    settings = load_settings(config('scheduler = "tcp://127.0.0.1:1"'), workers=2)
    assert (settings.scheduler, settings.workers) == (None, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max_lags = 3", r"Unknown setting max_lags in .*rngc\.toml\. Did you mean max_lag\?"),
        ("[input]\nencodng = 'gbk'", r"Did you mean input\.encoding\?"),
        ("alpha = 2", r"Wrong setting alpha in .*rngc\.toml"),
        ("airlines = 'AA,,WN'", "airlines"),
        ("airlines = 'top0'", "airlines"),
        ("scheduler = 'host'", "tcp://HOST:8786"),
        ("scheduler = 'tcp://h:1'\nworkers = 1", "only one of"),
        ("seed = ", r"Cannot read the config file .*line 1|end of document"),
    ],
)
def test_a_wrong_setting_is_named_with_its_origin(config, text, message):
    with pytest.raises(SettingsError, match=message):
        load_settings(config(text))


def test_an_unknown_variable_is_an_error(monkeypatch):
    monkeypatch.setenv("RNGC_SEEED", "1")
    with pytest.raises(SettingsError, match=r"seeed in the RNGC_\* variables"):
        load_settings()


def test_airlines_have_one_spelling():
    assert (
        Settings(airlines="wn, aa").airlines == Settings(airlines=["AA", "WN"]).airlines == "AA,WN"
    )


def test_where_a_run_happens_does_not_decide_its_rows():
    elsewhere = Settings(workers=3, deadline_seconds=5, airlines="none")
    assert elsewhere.deciding() == Settings().deciding() != Settings(seed=1).deciding()


def test_the_example_shows_the_defaults():
    assert load_settings(Path(__file__).parents[2] / "configs" / "rngc.toml") == Settings()
