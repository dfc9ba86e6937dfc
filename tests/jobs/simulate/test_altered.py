import numpy as np
import pandas as pd
import pytest

from rngc_configs.inputs import InputSettings
from rngc_io.airports import describe
from rngc_jobs.model.geography import distances_km
from rngc_jobs.model.legs import read_legs
from rngc_jobs.model.links.aircraft import scheduled_turns
from rngc_jobs.model.tails import follow_tails
from rngc_jobs.simulate.altered import flown_again, with_phantom_routes
from rngc_jobs.simulate.flights import System, simulate


@pytest.fixture(scope="module")
def flights():
    return simulate(System(), "2024-05", 0)


def test_a_month_flown_again_keeps_its_timetable_and_carries_nothing_on_cut_routes(flights):
    world = flown_again(flights, 0.5, np.random.default_rng(0))
    again, actual = world.flights(), ["actual_departure", "actual_arrival"]
    assert again.drop_columns(actual) == flights.drop_columns(actual)
    before, after = (read_legs(each).arrival_delay for each in (flights, again))
    assert (np.isnan(before) == np.isnan(after)).all()
    assert np.nanstd(after) == pytest.approx(np.nanstd(before), rel=0.15)
    assert abs(np.corrcoef(np.nan_to_num([before, after]))[0, 1]) < 0.05
    cut = np.isinf(world.slack)
    assert cut.mean() == pytest.approx(0.5, abs=0.1)
    assert not set(world.legs.route[cut]) & set(world.legs.route[~cut])
    assert not world.carried[cut].any() and world.carried[~cut].any()


def test_phantom_routes_change_origins_and_tails_alone_and_were_never_flown(flights):
    airports = describe(read_legs(flights).airports, InputSettings()).values()
    altered, phantoms = with_phantom_routes(
        flights, distances_km(airports), np.random.default_rng(0)
    )
    before, after = (
        set(zip(each["origin"].to_pylist(), each["destination"].to_pylist(), strict=True))
        for each in (flights, altered)
    )
    assert altered.drop_columns(["origin", "tail"]) == flights.drop_columns(["origin", "tail"])
    assert after - before == phantoms and len(after) == len(before)
    assert len(phantoms) > 0.3 * len(before)
    legs = read_legs(altered)
    relabelled = (altered["origin"].to_numpy() != flights["origin"].to_numpy())[legs.row]
    _, after_a_turn = scheduled_turns(legs, follow_tails(legs).aircraft)
    assert relabelled[after_a_turn].sum() > 20


def test_varied_turns_differ_by_airline_and_airport_and_change_nothing_else(flights):
    usual, varied = (flown_again(flights, 0.5, np.random.default_rng(0), v) for v in (False, True))
    assert (usual.on_ground == varied.on_ground).all()
    assert (np.isinf(usual.slack) == np.isinf(varied.slack)).all()
    legs, loose = usual.legs, np.isfinite(usual.slack) & (usual.slack > 20)
    longer = pd.Series(usual.slack[loose] - varied.slack[loose])
    by_station = longer.groupby([legs.airline[loose], legs.origin[loose]])
    assert (by_station.nunique() == 1).all() and longer.abs().max() <= 20
    assert (
        by_station.first()
        .groupby(level=0)
        .agg(["mean", "std"])
        .agg({"mean": "std", "std": "min"})
        .min()
        > 3
    )
