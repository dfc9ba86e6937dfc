from collections import defaultdict

import pyarrow.compute as pc
import pytest

from rngc_io.errors import InputError
from rngc_io.output.publish import with_column
from tests.jobs import planted
from tests.jobs.results.asking import answered, columns, listed, said, sql


def minutes_late(flight, end):
    actual = flight[f"actual_{end}"]
    return (actual - flight[f"scheduled_{end}"]).total_seconds() / 60 if actual else 999


@pytest.mark.parametrize("airport", [None, "ORD"])
def test_punctuality_equals_a_count_of_the_input(out, airport):
    months = [planted.simulated(month)[0].to_pylist() for month in ("2024-05", "2024-06")]
    options = ["--airport", airport] * bool(airport)
    rows = answered("airlines", out, "--month", "2024-05..2024-06", *options)["airlines"]
    for end, place, name in (
        ("arrival", "destination", "on_time_share"),
        ("departure", "origin", "departure_on_time_share"),
    ):
        flags = defaultdict(list)
        for flight in months[0] + months[1]:
            if airport in (None, flight[place]):
                flags[flight["airline"]].append(minutes_late(flight, end) < 15)
        expected = {code: sum(each) / len(each) for code, each in flags.items()}
        assert dict(columns(rows, "airline", name)) == pytest.approx(expected)
    assert [row["rank"] for row in rows] == [1, 2]
    assert rows[0]["on_time_share"] > rows[1]["on_time_share"]


def test_first_departures_are_those_that_begin_a_tails_day(out):
    expected = sql(
        out,
        "select airline, avg((delay < 15)::int) from (select airline, arg_min(departure_delay, "
        "scheduled_departure) delay from flights where month = '2024-06' and status != 'cancelled' "
        "and day(flight_date) > 1 group by airline, tail, flight_date) group by all",
    )
    rows = answered("airlines", out)["airlines"]
    found = dict(columns(rows, "airline", "first_on_time_share"))
    assert found == pytest.approx(dict(expected), abs=0.005)


def test_the_multiplier_is_all_minutes_for_each_minute_born(out):
    ((expected,),) = sql(
        out,
        "select sum(delay_minutes) / sum(ground_minutes + air_minutes) from routes "
        "where month = '2024-06' and stratum = 'all'",
    )
    total = answered("airlines", out)["total"]
    assert total["multiplier"] == pytest.approx(expected)
    assert total["reported_weather_share"] is None
    assert len(listed(said("airlines", out), "By on-time share")) == 2


def test_the_flights_of_no_known_airline_have_the_last_row(tmp_path):
    flights = planted.simulated()[0]
    codes = pc.if_else(pc.equal(flights["airline"], "S1"), flights["airline"], None)
    out = planted.publish(tmp_path, with_column(flights, "airline", codes), "2024-04", {}, False)
    text = said("airlines", out)
    assert [row[0] for row in listed(text, "By on-time share")] == ["S1", "unknown"]
    assert "less than a flight a day" not in text


@pytest.mark.parametrize("typed, named", [("XYZ", "XYZ"), ("", "An empty name")])
def test_a_wrong_airport_gets_the_right_ones(out, typed, named):
    with pytest.raises(InputError, match=rf"{named} is no airport in 2024-06.* There are: .*ORD"):
        said("airlines", out, "--airport", typed)
