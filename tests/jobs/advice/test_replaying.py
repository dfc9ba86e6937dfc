from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import rngc_jobs
from rngc_io.errors import InputError
from rngc_io.output.publish import with_column
from rngc_io.plans import COLUMNS, FLIGHT
from rngc_jobs.simulate.flights import world
from tests.jobs import planted
from tests.jobs.results.asking import answered, prose, sql

MAY = {"month": "2024-05"}


def scheduled(out, where="true"):
    query = f"select distinct {', '.join(FLIGHT)} from flights where {where} order by all"
    return pd.DataFrame(sql(out, query), columns=FLIGHT)


def shaken(flights):
    return flights.assign(shift_minutes=np.random.default_rng(0).integers(-3, 4, len(flights)) * 5)


def test_an_empty_plan_changes_nothing(timetable, tmp_path):
    (plan := tmp_path / "plan.csv").write_text(",".join(COLUMNS))
    answer = answered("replay", timetable, plan, "--month", "2024-Q2")
    (totals,) = sql(
        timetable,
        "select sum(delay_minutes), sum(carried_minutes), sum(on_time) / sum(flights) "
        "from routes where stratum = 'all'",
    )
    assert answer["before"] == answer["after"]
    assert tuple(answer["before"].values()) == pytest.approx(totals)
    assert answer["saved_minutes"] == answer["low"] == answer["turns_too_short"] == 0
    assert "It adds no ground time. It makes no turn too short." in prose("replay", timetable, plan)


def test_moving_every_flight_alike_changes_nothing(timetable):
    answer = rngc_jobs.replay(timetable, scheduled(timetable).assign(shift_minutes=25))
    assert answer["moved_flights"] == answer["flights"]
    assert answer["saved_minutes"] == answer["ground_minutes_added"] == 0


def test_it_agrees_with_the_simulated_month_flown_under_the_plan(timetable):
    plan, made = shaken(scheduled(timetable)), world(planted.SYSTEM, "2024-05", 0)
    flights = made.timetable.take(made.legs.row).to_pandas()
    flights = flights.rename(columns={"origin": "source", "destination": "target"})
    shift = flights[FLIGHT].astype(str).merge(plan, "left")["shift_minutes"].to_numpy()
    moved = replace(made, slack=made.slack + shift - shift[made.inbound])
    cost = np.fmax(moved.delay, 0).sum() - np.fmax(made.delay, 0).sum()
    answer = rngc_jobs.replay(timetable, plan, **MAY)
    assert -answer["saved_minutes"] == pytest.approx(cost, rel=0.2)
    assert answer["low"] < answer["saved_minutes"] < answer["high"] < 0
    assert answer["after"]["on_time_share"] < answer["before"]["on_time_share"]
    assert answer["days"]["saved_minutes"].sum() == answer["saved_minutes"]


def test_ground_time_and_short_turns_are_those_of_a_query(timetable, tmp_path):
    shaken(scheduled(timetable, "airline = 'S2'")).to_csv(plan := tmp_path / "p.csv", index=False)
    (expected,) = sql(
        timetable,
        f"""with moved as (
          select * from flights join read_csv('{plan}', types = {{flight_number: text}})
          using ({", ".join(FLIGHT)}) where month = '2024-06'),
        turns as (
          select o.shift_minutes - i.shift_minutes as added, o.needed_minutes as needed,
                 date_diff('minute', i.scheduled_arrival, o.scheduled_departure) as stay
          from moved o join moved i on o.inbound_id = i.flight_id where o.status = 'arrived')
        select sum(added) filter (stay <= 240), count() filter (added < 0 and stay + added < needed)
        from turns""",
    )
    answer = answered("replay", timetable, plan)
    assert (answer["ground_minutes_added"], answer["turns_too_short"]) == expected
    assert sum(row["turns"] for row in answer["short_turns"]) == answer["turns_too_short"] > 0
    assert answer["stratum"] == "S2"


def test_icao_codes_match_and_other_rows_are_listed(timetable, tmp_path):
    plan = shaken(scheduled(timetable, "source = 'ORD'"))
    plan = pd.concat([plan, plan[:1].assign(flight_number="9999")], ignore_index=True)
    plan.assign(source="kord").to_csv(file := tmp_path / "plan.csv", index=False)
    answer = answered("replay", timetable, file)
    assert answer["saved_minutes"] == rngc_jobs.replay(timetable, plan)["saved_minutes"] != 0
    assert [row["line"] for row in answer["unmatched"]] == [len(plan) + 1]
    assert f"No flight matches 1 of the {len(plan)} rows." in prose("replay", timetable, file)
    for airlines in (["SWA"] * len(plan), ["SWA"] + ["UAL"] * (len(plan) - 1)):
        with pytest.raises(InputError, match="SWA is no airline in 2024-06"):
            rngc_jobs.replay(timetable, plan.assign(airline=airlines))


def test_delay_is_followed_into_another_airline_of_the_same_aircraft(tmp_path):
    flights = planted.simulated()[0]
    codes = np.where(np.array(flights["origin"]) == "ORD", "S3", np.array(flights["airline"]))
    out = planted.publish(tmp_path, with_column(flights, "airline", pa.array(codes)), "2024-04", {})
    plan = scheduled(out, "airline = 'S3'").assign(shift_minutes=15)
    alone, whole = (rngc_jobs.replay(out, plan, airline=name) for name in (None, "all"))
    assert alone["flights"] == alone["moved_flights"] < whole["flights"]
    assert alone["saved_minutes"] == whole["saved_minutes"] != 0


def test_a_sample_of_the_flights_gives_no_figure(tmp_path):
    flights = planted.simulated()[0]
    out = planted.publish(tmp_path, flights.take(np.arange(0, len(flights), 7)), "2024-04", {})
    with pytest.raises(InputError, match=r"No plan can be judged\. 2024-04: The carried minutes"):
        rngc_jobs.replay(out, shaken(scheduled(out)))
    with pytest.raises(InputError, match="No plan can be judged"):
        rngc_jobs.retime(out, airline="S1")
