from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from rngc_configs.inputs import InputSettings
from rngc_configs.method import Method
from rngc_io.output.publish import with_column
from rngc_jobs.model.legs import read_legs
from rngc_jobs.model.minutes.parts import account_for
from rngc_jobs.model.steps import compute_month
from rngc_jobs.simulate.flying import without_tails
from rngc_jobs.validate.chains import damaged, kept_shares

CARRIED = {"carried_minutes", "ground_minutes", "held_minutes", "born_minutes", "reach_minutes"}
SPLIT = {"ground_minutes", "air_minutes", "held_minutes", "born_minutes"}


def sample(flights):
    return flights.filter(np.random.default_rng(0).random(len(flights)) < 0.3)


def board(flights):
    arrivals = flights.filter(pc.field("destination") == "ORD")
    both = pa.concat_tables([arrivals, flights.filter(pc.field("origin") == "ORD")])
    return with_column(
        without_tails(both), "airline", pa.array(np.resize(["A", "B", "C"], len(both)))
    )


def runway_times(flights):
    for event, minutes in (("actual_departure", 16), ("actual_arrival", -6)):
        flights = with_column(
            flights, event, pc.add(flights[event], np.timedelta64(60 * minutes, "s"))
        )
    return flights


def blank(flights, column):
    return with_column(flights, column, pa.nulls(len(flights), flights[column].type))


@pytest.mark.parametrize(
    "change, null, reason",
    [
        (lambda flights: flights, set(), None),
        (without_tails, set(), None),
        (sample, CARRIED, "cannot be followed"),
        (lambda f: without_tails(sample(f)), CARRIED, "cannot be followed"),
        (lambda f: f.filter(pc.field("destination") == "ORD"), CARRIED, "cannot be followed"),
        (board, CARRIED, "one airport"),
        (lambda f: with_column(f, "filed_plan", pa.repeat(True, len(f))), CARRIED, "flight plans"),
        (runway_times, SPLIT, "take-off and landing"),
        (lambda f: blank(f, "actual_departure"), SPLIT, "no actual time of departure"),
    ],
)
def test_a_figure_that_the_flights_cannot_support_is_null_with_a_reason(made, change, null, reason):
    flights = change(made.flights())
    strata, method = ["all", flights["airline"][0].as_py()], Method(random_networks=2)
    tables = compute_month(flights, "2024-05", strata, method, InputSettings())
    for table in tables.values():
        for column in (CARRIED | SPLIT | {"delay_minutes"}) & set(table.column_names):
            assert table[column].null_count == len(table) * (column in null), column
    assert tables["airports"]["knock_on_minutes"].null_count == len(tables["airports"]) * bool(null)
    assert bool(len(tables["spread"])) == (not null)
    assert bool(len(tables["turns"])) == (null != CARRIED)
    for row in tables["metrics"].to_pylist():
        given = row["carried_withheld"] or row["split_withheld"]
        assert reason in given if reason else given is None
        assert (row["tail_share"] is None) == (null == CARRIED)


@pytest.mark.parametrize("kept", [0.3, 0.6, 1])
def test_without_tails_the_followed_share_is_the_share_of_rows_that_a_sample_kept(made, kept):
    legs = read_legs(without_tails(made.flights()))
    legs = legs[np.random.default_rng(0).random(len(legs)) < kept]
    assert account_for(legs).support.verdict.followed_share == pytest.approx(kept, abs=0.1)


def test_an_airline_that_cannot_be_followed_has_no_carried_minutes_of_its_own(made):
    legs = read_legs(made.flights())
    legs = legs[(legs.airline > 0) | (np.random.default_rng(0).random(len(legs)) < 0.3)]
    support = account_for(legs).support
    assert support.verdict.carried_withheld is None
    assert support.verdict_on(np.flatnonzero(legs.airline == 0)).carried_withheld


def test_the_carried_minutes_of_a_real_month_survive_each_kind_of_gap(real_month):
    legs = real_month[0].legs
    shares = kept_shares(legs[legs.day < 7], np.random.default_rng(0))
    assert len(shares) == 5 and shares == pytest.approx(dict.fromkeys(shares, 1), abs=0.1)


@pytest.mark.parametrize("gap", ["no actual", "20% of the tails blank", "50%", "each fleet"])
def test_carried_minutes_stay_the_true_ones_through_a_gap(made, gap):
    gaps = damaged(read_legs(made.flights()), np.random.default_rng(0))
    legs = next(legs for name, legs in gaps if name.startswith(gap))
    true = np.nansum(np.minimum(made.carried, made.delay).clip(0))
    assert account_for(legs).carried.sum() == pytest.approx(true, rel=0.1)


def test_fleet_numbers_that_airlines_share_are_told_apart(made):
    legs = read_legs(made.flights())
    first = np.array([legs.tail[legs.airline == each].min() for each in range(len(legs.airlines))])
    shared = account_for(replace(legs, tail=legs.tail - first[legs.airline]))
    assert shared.carried.sum() == pytest.approx(account_for(legs).carried.sum(), rel=0.02)
    assert shared.rotations.guessed.mean() < 0.02
