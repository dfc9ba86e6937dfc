"""The page and the questions give the same figures, also where the month is irregular."""

import re

import pandas as pd
import pyarrow as pa
import pytest

import rngc_jobs
from rngc_configs.inputs import InputSettings
from rngc_jobs.report.build import write_report
from tests.jobs import planted
from tests.jobs.report.reader import numbers, rough, shown
from tests.jobs.results.asking import answered


@pytest.fixture(scope="module")
def irregular(tmp_path_factory):
    """Denver keeps India's time and is served every third day. Some arrivals are unknown."""
    out = tmp_path_factory.mktemp("irregular")
    settings = InputSettings(airports={"DEN": {"time_zone": "Asia/Kolkata"}})
    for month in ("2024-04", "2024-05"):
        table = planted.simulated(month)[0]
        flights = table.to_pandas()
        day = flights["scheduled_arrival"].dt.tz_convert("Asia/Kolkata").dt.day
        flights.loc[::7, "actual_arrival"] = None
        flights = flights[(flights["destination"] != "DEN") | (day % 3 == 0)]
        planted.publish(
            out, pa.Table.from_pandas(flights, table.schema), month, {}, False, settings
        )
    return str(out)


def test_flights_hours_and_intervals_are_those_of_explain(laptop, irregular):
    answer = answered("explain", irregular, "DEN")
    laptop.open(write_report(irregular), "#airport=DEN")

    days = sorted(answer["days"], key=lambda day: day["date"])
    tips = laptop.values("#calendar [role=button]", "data-tip")
    assert [int(re.search(r"(\d+) flight", tip)[1]) for tip in tips] == [d["flights"] for d in days]
    assert any(day["flights"] > day["arrived"] + day["cancelled"] + day["diverted"] for day in days)

    hours = [tip[:5] for tip in laptop.values("#clock .slot", "data-tip")]
    assert hours == sorted(row["hour"] for row in answer["hours"])

    tip = laptop.values("#trend-airport .slot", "data-tip")[-1]
    assert numbers(re.findall(r"\d+\.\d", tip)) == shown(list(answer["usual"].values()), 1)


@pytest.mark.parametrize("period, airline", [("2024-05", "all"), ("2024-Q2", "S1")])
def test_flights_and_buffers_are_those_of_their_commands(laptop, report, out, period, airline):
    choice = {"month": period, "airline": airline}
    laptop.open(report, f"#month={period}&airline={airline}&table=flights")
    flights = rngc_jobs.flights(out, **choice)["flights"][:5]
    names = flights["airline"] + " " + flights["flight_number"]
    assert laptop.texts("#chains .code") == names.tolist()
    assert numbers(laptop.texts("#chains strong")) == list(map(rough, flights["steady_minutes"]))
    saved = pd.DataFrame(laptop.save_table("#table-tools .save"))[:5]
    for name in ("knock_on_minutes", "chains", "flights"):
        assert numbers(saved[name]) == shown(flights[name].tolist())

    buffers = rngc_jobs.buffers(out, **choice)["buffers"][:5]
    for text, row in zip(laptop.texts("#buffer li"), buffers.itertuples(), strict=True):
        assert re.match(rf"{row.airport} .*{row.hour:02}:00\s{row.expected_per_minute:.1f}$", text)


def test_airlines_are_those_of_the_scorecard(laptop, report, out):
    rows = rngc_jobs.airlines(out, month="2024-05")["airlines"].set_index("airline")
    laptop.open(report)
    for name, scale, best in (("on_time_share", 100, False), ("minutes_per_flight", 1, True)):
        tips = laptop.values(f"#airline-{name} .row", "data-tip")
        found = dict(re.match(r"(\w+): ([\d.]+)", tip).groups() for tip in tips)
        expected = scale * rows[name].sort_values(ascending=best)
        assert list(found) == list(expected.index)
        assert numbers(found.values()) == shown(expected.tolist(), 1)


def legs_of(reader):
    """What the timeline says of each leg: its time, its airports and its lateness."""
    pattern = r"(\d\d:\d\d) (\w+) → (\w+)"
    late = [re.match(r"\d*", text)[0] for text in reader.texts(".leg text:nth-child(2)")]
    return [
        (*re.match(pattern, t).groups(), m)
        for t, m in zip(reader.texts(".leg text:first-child"), late, strict=True)
    ]


def legs_by_the_command(out, period):
    flight = rngc_jobs.flights(out, month=period)["flights"].fillna("").iloc[0]
    tail = flight.worst_tail or flight.airline + flight.flight_number
    legs = rngc_jobs.aircraft(out, tail, day=flight.worst_date)["legs"].itertuples()
    return [
        (
            leg.scheduled_departure[11:16],
            leg.source,
            leg.target,
            f"{leg.delay_minutes:.0f}".lstrip("0"),
        )
        for leg in legs
    ]


def test_a_flight_opens_its_aircrafts_worst_day(reader, report, out):
    name = reader.open(report).texts("#chains .code")[0]
    reader.press("#chains .code")
    assert legs_of(reader) == legs_by_the_command(out, "2024-05")
    assert reader.sees("#timeline-day") and "?" not in reader.text("#timeline")
    assert reader.press("#timeline .action").state() == {} and reader.focus() == name
    assert reader.back().sees("#timeline-day") and reader.key("Escape").state() == {}


def test_a_day_of_guessed_aircraft_says_so(laptop, untailed):
    out, page = untailed
    laptop.open(page).press("#chains .code")
    assert legs_of(laptop) == legs_by_the_command(out, "2024-04")
    assert "guessed from the timetable" in laptop.text("#timeline")
