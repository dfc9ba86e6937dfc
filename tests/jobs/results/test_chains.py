"""`rngc flights` and `rngc aircraft`."""

from collections import defaultdict

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from rngc_io.errors import InputError
from rngc_io.tables import read_table
from rngc_jobs import aircraft
from tests.jobs import planted
from tests.jobs.results.asking import answered, columns, listed, said, sql

FLIGHT = "airline", "flight_number", "source", "target"


def replaced(flights, name, where, values):
    column = pc.if_else(where, values, flights[name])
    return flights.set_column(flights.schema.get_field_index(name), name, column)


def test_the_ranking_equals_a_walk_along_each_chain(out):
    flights = read_table(out, "flights", ["2024-05", "2024-06"]).to_pylist()
    following = {(f["month"], f["inbound_id"]): f for f in flights}
    chains = defaultdict(list)
    for flight in flights:
        legs, at = 0, flight
        while (at := following.get((at["month"], at["flight_id"]))) and at["carried_minutes"]:
            legs += 1
        if flight["knock_on_minutes"] and flight["airline"] == "S1":
            chains[tuple(map(flight.get, FLIGHT))].append((flight["knock_on_minutes"], legs))
    rows = answered("flights", out, "--month", "2024-05..2024-06", "--airline", "s1")["flights"]
    assert len(rows) == len(chains) > 10
    for row in rows:
        minutes, legs = zip(*chains[tuple(map(row.get, FLIGHT))], strict=True)
        expected = len(legs), sum(minutes) - max(minutes), sum(legs) / len(legs)
        assert (row["chains"], row["steady_minutes"], row["legs"]) == pytest.approx(expected)


def test_the_ends_of_the_flights_caused_what_their_airports_did(out):
    caused = defaultdict(float)
    for row in answered("flights", out)["flights"]:
        caused[row["source"]] += row["knock_on_minutes"] * row["origin_share"]
        caused[row["target"]] += row["knock_on_minutes"] * (1 - row["origin_share"])
    query = "select airport, knock_on_minutes from airports where month = '2024-06'"
    assert caused == pytest.approx(dict(sql(out, query)))
    at_one = answered("flights", out, "--airport", "MCI")["flights"]
    assert {"MCI" in ends for ends in columns(at_one, "source", "target")} == {True}


def test_one_bad_day_does_not_top_the_list(out, tmp_path):
    usual = answered("flights", out, "--month", "2024-04")["flights"]
    flights, quiet = planted.simulated()[0], usual[-1]
    (hit, *_) = (
        flight
        for flight in flights.to_pylist()
        if str(flight["flight_date"]) == quiet["worst_date"]
        and (flight["tail"], flight["flight_number"])
        == (quiet["worst_tail"], quiet["flight_number"])
    )
    since = pc.greater_equal(flights["scheduled_departure"], hit["scheduled_departure"])
    for name in ("tail", "flight_date"):
        since = pc.and_(since, pc.equal(flights[name], hit[name]))
    for name in ("actual_departure", "actual_arrival"):
        later = pc.add(flights[name], pa.scalar(16 * 3600, pa.duration("s")))
        flights = replaced(flights, name, since, later)
    rows = answered("flights", planted.publish(tmp_path, flights, "2024-04", {}, False))["flights"]
    most = max(rows, key=lambda row: row["knock_on_minutes"])
    assert most["flight_number"] == quiet["flight_number"]
    assert rows.index(most) > len(rows) / 2


def test_flights_without_numbers_lose_their_whole_worst_day(tmp_path):
    flights = replaced(planted.simulated()[0], "flight_number", True, None)
    out = planted.publish(tmp_path, flights, "2024-04", {}, False)
    expected = sql(
        out,
        "select sum(minutes) - max(minutes) from (select airline, source, target, flight_date, "
        "sum(knock_on_minutes) as minutes from flights group by all) "
        "group by airline, source, target order by 1 desc limit 5",
    )
    rows = answered("flights", out, "--top", 5)["flights"]
    assert [row["steady_minutes"] for row in rows] == pytest.approx([each for (each,) in expected])


def test_an_aircrafts_day_is_its_flights_in_order(out):
    worst = answered("flights", out)["flights"][0]
    tail, day = worst["worst_tail"], worst["worst_date"]
    legs = answered("aircraft", out, tail.lower(), "--day", day)["legs"]
    assert columns(legs, "source", "carried_minutes", "guessed") == sql(
        out,
        f"select source, carried_minutes, false from flights where tail = '{tail}' "
        f"and flight_date = '{day}' order by scheduled_departure",
    )
    assert {leg["scheduled_departure"][:10] for leg in legs} == {day}
    flight = f"{worst['airline']} {worst['flight_number']}"
    assert answered("aircraft", out, flight, "--day", day)["legs"] == legs
    padded = f"{worst['airline']}{worst['flight_number']:0>4}"
    assert aircraft(out, padded, day=pd.Timestamp(day))["tail"] == tail
    with pytest.raises(
        InputError, match=r"N0NE is no flight of .* no tail in 2024-06\..* There are: "
    ):
        said("aircraft", out, "N0NE", "--day", day)


def test_a_leg_without_a_tail_is_marked_as_a_guess(out, tmp_path):
    day, flights = "2024-04-09", planted.simulated()[0]
    query = f"select tail from flights where flight_date = '{day}' group by 1"
    ((tail,),) = sql(out, f"{query} order by count(*) desc, tail limit 1")
    legs = answered("aircraft", out, tail, "--day", day)["legs"]
    blank = pc.equal(flights["flight_number"], legs[1]["flight_number"])
    planted.publish(tmp_path, replaced(flights, "tail", blank, None), "2024-04", {}, False)
    rows = listed(said("aircraft", tmp_path, tail, "--day", day), "Leg by leg")
    assert [row[1] for row in rows] == [leg["flight_number"] for leg in legs]
    assert [row[-1] == "guess" for row in rows[:2]] == [False, True]
    by_flight = "aircraft", tmp_path, "".join(rows[1][:2]), "--day", day
    assert listed(said(*by_flight), "Leg by leg") == rows
