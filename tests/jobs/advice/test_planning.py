import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import rngc_jobs
from benchmarks import retime as benchmark
from rngc_configs.settings import Settings
from rngc_io.errors import InputError
from rngc_io.output.publish import with_column
from rngc_io.plans import FLIGHT
from rngc_jobs.advice.fitting import usual_turns
from rngc_jobs.advice.flown import read
from rngc_jobs.results.scope import Scope
from rngc_jobs.simulate.flights import System, world
from rngc_jobs.simulate.flying import without_tails
from tests.jobs import planted
from tests.jobs.results.asking import answered, prose, sql

FITTED = {"airline": "S1", "month": "2024-04..2024-05"}


@pytest.fixture(scope="module")
def free(timetable):
    return rngc_jobs.retime(timetable, **FITTED)


def test_the_plan_saves_what_it_states_in_the_next_month(timetable, free):
    later = rngc_jobs.replay(timetable, free["plan"], month="2024-06")
    assert later["low"] > 0
    assert free["expected"]["low"] < later["net_saved_minutes"] < 1.25 * free["expected"]["high"]
    worth = free["plan"]["expected_minutes"]
    assert worth.is_monotonic_decreasing
    assert worth.sum() == pytest.approx(free["expected"]["saved_minutes"], rel=0.01)


@pytest.mark.parametrize("budget, max_shift", [(0, 10), (1.5, 7), (3, 20)])
def test_the_plan_keeps_its_limits(timetable, budget, max_shift):
    plan = rngc_jobs.retime(timetable, **FITTED, budget=budget, max_shift=max_shift)["plan"]
    assert set(plan["shift_minutes"].abs()) <= set(range(5, max_shift + 1, 5))
    flown = rngc_jobs.replay(timetable, plan, **FITTED)
    assert budget - 0.5 < flown["ground_minutes_added"] / flown["turns"] <= budget
    assert (flown["short_turns"]["turns"] < 3).all()


def test_a_usual_turn_keeps_what_it_needs_on_its_tightest_days(timetable):
    flown = read(Scope.of_flights(timetable, "2024-Q2", "S1"))
    slack = np.where(flown["date"] < np.datetime64("2024-04-03"), 3.0, 20.0)
    turns = usual_turns(replace(flown, legs=flown.legs.assign(slack=slack, stay=30 + slack)))
    assert np.median(turns[2]) == 3


def test_a_plan_is_not_written_under_the_name_of_a_workbook(timetable, tmp_path):
    with pytest.raises(InputError, match="written as CSV"):
        prose("retime", timetable, "--airline", "S1", "--to", tmp_path / "plan.xlsx")


def test_kept_airports_do_not_move(timetable, free):
    spoke = next(
        code for code in free["plan"]["source"] if code != free["plan"]["source"].mode()[0]
    )
    plan = rngc_jobs.retime(timetable, **FITTED, keep=f" k{spoke.lower()},")["plan"]
    assert len(plan) and spoke not in {*plan["source"], *plan["target"]}


def test_rows_give_local_times_and_a_purpose(timetable, free):
    leaves = sql(
        timetable,
        f"""select distinct {", ".join(FLIGHT)},
        strftime(scheduled_departure at time zone time_zone, '%H:%M')
        from flights join airports on airport = source""",
    )
    plan = free["plan"]
    assert set(plan[[*FLIGHT, "departure"]].itertuples(index=False)) <= set(leaves)
    for event in ("departure", "arrival"):
        old, new = (pd.to_timedelta(plan[name] + ":00") for name in (event, f"new_{event}"))
        assert ((new - old).dt.total_seconds() / 60 % 1440 == plan["shift_minutes"] % 1440).all()
    for row in plan.itertuples():
        if named := re.search(r"turn at (\w+)", row.purpose):
            assert named[1] == (row.source if row.shift_minutes > 0 else row.target)


def test_the_file_reads_back_the_same_though_its_codes_look_like_formulas(tmp_path):
    names = {"ORD": "=1+1", "MCI": "1E5", "S1": "@5"}
    out = planted.publish(tmp_path, planted.renamed(*planted.simulated(), names)[0], "2024-04", {})
    question = "retime", out, "--airline", "@5", "--budget", 2, "--to", tmp_path / "plan.csv"
    answer = answered(*question)
    assert '"\'@5"' in (tmp_path / "plan.csv").read_text()
    flown = answered("replay", out, answer["file"])
    assert (flown["plan_rows"], flown["unmatched"]) == (len(answer["plan"]), [])
    assert f"Move {len(answer['plan'])} scheduled flights, and expect" in prose(*question)


def test_by_default_it_fits_on_the_latest_three_months(timetable):
    assert answered("retime", timetable, "--airline", "s2")["month"] == "2024-Q2"


def test_a_group_in_memory_gets_one_plan_for_its_airlines():
    settings = Settings(groups={"Both": ["S1", "S2"]}, airlines="S1", random_networks=2, max_lag=1)
    tables = rngc_jobs.analyse(planted.simulated(system=System(6, 2))[0], settings)
    plan = rngc_jobs.retime(tables, airline="both", budget=2)["plan"]
    answer = rngc_jobs.replay(tables, plan)
    assert answer["airlines"] == ("S1", "S2") and answer["saved_minutes"] > 0


def numbered(flights, numbers):
    return with_column(flights, "flight_number", pa.array(numbers, pa.string()))


def nothing_passed_on():
    made = world(planted.SYSTEM, "2024-04", 0)
    return replace(made, slack=made.slack + np.inf).flights()


@pytest.mark.parametrize(
    "flights, reason",
    [
        (without_tails, "100% of the turns is guessed"),
        (lambda month: month.filter(pc.day(pc.field("flight_date")) < 15), "the period has 14"),
        (lambda month: numbered(month, [None] * len(month)), "each lacks a flight number"),
        (lambda month: numbered(month, [*map(str, range(len(month)))]), "Nothing would hold"),
        (lambda _: nothing_passed_on(), "Nothing would hold"),
    ],
)
def test_where_nothing_would_hold_no_plan_is_written(tmp_path, flights, reason):
    out = planted.publish(tmp_path / "out", flights(planted.simulated()[0]), "2024-04", {})
    question = "retime", out, "--airline", "S1", "--to", tmp_path / "plan.csv"
    assert reason in prose(*question)
    answer = answered(*question)
    assert (answer["plan"], answer["expected"]) == ([], None)
    assert not (tmp_path / "plan.csv").exists()


@pytest.mark.parametrize(
    "option", [{"budget": -1}, {"budget": np.nan}, {"max_shift": 4}, {"keep": ["ORD", "XQZ"]}]
)
def test_bad_options_are_refused(timetable, option):
    with pytest.raises(InputError, match=r"--budget|--max-shift|XQZ is no airport"):
        rngc_jobs.retime(timetable, airline="S1", **option)


def test_the_tables_of_advice_set_plans_beside_even_padding(timetable, monkeypatch):
    monkeypatch.setattr("rngc_jobs.validate.advice.LARGE_AIRLINE_FLIGHTS", 100)
    by_airline, _, buffers = benchmark.advice(timetable, "2024-Q2")
    header, *_, total = ([c.strip() for c in row.split("|")] for row in by_airline.splitlines()[2:])
    cells = dict(zip(header, total, strict=True))
    assert cells["plans"] == "2 of 2" and float(cells["ratio"]) > 1
    assert "`expected_per_minute`" in buffers
