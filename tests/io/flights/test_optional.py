"""Runway times, the brand, filed plans and reported causes."""

import pandas as pd
import pyarrow.csv
import pytest

from rngc_io.flights.schema import CAUSES, OPTIONAL
from tests.io.flights.files import OWN, US, read_months, row, utc

RUNWAYS = utc("2023-06-14T13:20"), utc("2023-06-14T15:16")


def runways(flight):
    return flight["take_off"], flight["landing"]


@pytest.mark.parametrize(
    "columns",
    [
        {"TaxiOut": "15", "TaxiIn": "6"},
        {"TAXI_OUT": "15.00", "TAXI_IN": "6.00", "WHEELS_OFF": "0820", "WHEELS_ON": "0916"},
        {"WheelsOff": "820", "WheelsOn": "916"},
        {"take_off": "2023-06-14T13:20Z", "landing": "2023-06-14 09:16"},
        {"WheelsOff": "820", "TaxiIn": "6", "TaxiOut": "15", "DEP_TIME": None, "DEP_DELAY": None},
    ],
)
def test_runway_times_come_from_taxi_minutes_clocks_or_timestamps(read, columns):
    assert runways(read.flight(row(US, **columns))) == RUNWAYS


def test_a_runway_clock_may_be_on_another_day_than_its_gate(read):
    night = row(US, CRS_DEP_TIME="2350", DEP_TIME="2355", CRS_ARR_TIME="0120", ARR_TIME="0112")
    flight = read.flight(row(night, WheelsOff="0010", WheelsOn="0106"))
    assert runways(flight) == (utc("2023-06-15T05:10"), utc("2023-06-15T07:06"))


def test_optional_columns_can_be_mapped(read):
    columns = {"take_off": "Up", "taxi_in": "In", "brand": "Sold", CAUSES[2]: "ATC"}
    flight = read.flight(row(US, Up="8:20", In="6", Sold="lh", ATC="7"), columns=columns)
    assert (*runways(flight), flight["brand"], flight[CAUSES[2]]) == (*RUNWAYS, "LH", 7)


@pytest.mark.parametrize("bad", ["#REF!", "-5", "99999", "1e99", ""])
@pytest.mark.parametrize("name", ["TaxiOut", "TaxiIn", "WheelsOff", "landing", "NASDelay"])
def test_a_bad_optional_value_is_null_and_costs_no_flight(read, name, bad):
    assert read.flight(row(US, **{name: bad})) == read.flight(US)


def test_an_optional_column_refuses_no_file(read):
    no_zone = row(OWN, take_off="04/03/2017 07:20", TaxiIn="5", TAXI_IN="6")
    assert read.flight(no_zone) == read.flight(OWN)


def test_a_slip_in_one_taxi_time_leaves_the_other(read):
    assert runways(read.flight(row(US, TaxiOut="15", TaxiIn="400"))) == (RUNWAYS[0], None)


def test_only_a_flight_that_flew_has_runway_times(read):
    taxied = row(US, TaxiOut="15", TaxiIn="6")
    assert runways(read.flight(row(taxied, CANCELLED="1"))) == (None, None)
    assert runways(read.flight(row(taxied, DIVERTED="1"))) == (RUNWAYS[0], None)


def test_taxi_is_not_added_to_a_runway_time_that_stands_for_the_gate(read):
    flight = read.flight(
        row(US, DEP_TIME=None, DEP_DELAY=None, WheelsOff="0820", TaxiOut="15"),
        columns={"actual_departure": "WheelsOff"},
    )
    assert (flight["left_late"], flight["take_off"]) == (20, None)


@pytest.mark.parametrize(
    "names",
    [
        "CarrierDelay WeatherDelay NASDelay SecurityDelay LateAircraftDelay",
        "AIRLINE_DELAY WEATHER_DELAY AIR_SYSTEM_DELAY SECURITY_DELAY LATE_AIRCRAFT_DELAY",
    ],
)
def test_reported_causes_are_whole_minutes_or_null(read, names):
    flight = read.flight(US | dict(zip(names.split(), ["1.00", "0", "33", "NA", "5"], strict=True)))
    assert [flight[cause] for cause in CAUSES] == [1, 0, 33, None, 5]


@pytest.mark.parametrize("name", ["Marketing_Airline_Network", "MKT_UNIQUE_CARRIER", "brand"])
def test_the_brand_is_kept_beside_the_operator(read, name):
    flight = read.flight(row(US, OP_UNIQUE_CARRIER="OO", **{name: "DL"}))
    assert (flight["airline"], flight["brand"]) == ("OO", "DL")


@pytest.mark.parametrize(
    ("name", "settings", "filed"),
    [
        ("FILED OFF BLOCK TIME", {}, True),
        ("filed_dep", {"columns": {"scheduled_departure": "filed_dep"}}, True),
        ("scheduled_departure", {"filed_plan": True}, True),
        ("FILED OFF BLOCK TIME", {"filed_plan": False}, None),
        ("scheduled_departure", {}, None),
    ],
)
def test_a_filed_plan_is_known_by_its_name_or_by_a_setting(read, name, settings, filed):
    flight = row(OWN, scheduled_departure=None) | {name: OWN["scheduled_departure"]}
    assert read.flight(flight, **settings)["filed_plan"] is filed


def test_the_lakes_columns_read_back_from_a_csv_export(read, tmp_path):
    full = row(US, TaxiOut="15", TaxiIn="6", brand="LH", **dict.fromkeys(CAUSES, "3"))
    table = read.month([full], filed_plan=True).table
    assert not any(table[name].null_count for name in OPTIONAL.names)
    pyarrow.csv.write_csv(table, tmp_path / "export.csv")
    assert read_months(tmp_path / "export.csv")["2023-06"].table == table


@pytest.mark.parametrize("dropped", [["TAXI_OUT", "TAXI_IN"], ["WHEELS_OFF", "WHEELS_ON"]])
def test_real_runway_times_give_the_files_own_air_time(shared, read, dropped):
    own = pd.read_csv(shared / "data/layouts/kaggle-2015.csv")
    table = read.month(own.drop(columns=dropped).to_csv(index=False)).table.to_pandas()
    in_the_air = (table["landing"] - table["take_off"]).dt.total_seconds().dropna() / 60
    assert sorted(in_the_air) == sorted(own["AIR_TIME"].dropna())
