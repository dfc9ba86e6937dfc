"""What flight trackers and agencies export: phrases, names, units and missing schedules."""

import re
import tomllib

import pytest

from tests.io.flights.files import ANAC, OWN, US, as_text, row, us_rows, utc

NO_SCHEDULE = {"CRS_DEP_TIME": "0", "CRS_ARR_TIME": "0000"}
CLOCKS = {
    "flight_date": "2023-06-14",
    "flight_number": "UA1",
    "origin": "ORD",
    "destination": "DEN",
    "scheduled_departure": "08:00",
    "scheduled_arrival": "09:30",
    "actual_arrival": "09:22",
}
TITLE = "Detailed Statistics Arrivals\nDestination Airport: Denver, CO: International (DEN)\n\n"
ARRIVAL = {
    "Carrier Code": "UA",
    "Date (MM/DD/YYYY)": "06/04/2023",
    "Flight Number": "0001",
    "Origin Airport": "ORD",
    "Scheduled Arrival Time": "09:30",
    "Actual Arrival Time": "09:22",
    "Scheduled Elapsed Time (Minutes)": "150",
    "Actual Elapsed Time (Minutes)": "137",
    "Arrival Delay (Minutes)": "-8",
}


def tailed(rows):
    return [each | {"tail": f"B{n}", "flight_number": str(n)} for n, each in enumerate(rows, 1)]


def outcomes(flights):
    return [(f["status"], f["late"]) for f in sorted(flights, key=lambda f: f["flight_number"])]


@pytest.mark.parametrize(
    "changes",
    [
        NO_SCHEDULE,
        NO_SCHEDULE | {"CRS_ELAPSED_TIME": ""},
        {"CRS_DEP_TIME": "", "CRS_ARR_TIME": ""},
        {"CRS_DEP_TIME": "", "DEP_TIME": ""},
        {"CRS_ARR_TIME": "", "CRS_ELAPSED_TIME": ""},
    ],
    ids=str,
)
@pytest.mark.parametrize("others", [0, 2])
def test_a_rows_schedule_is_rebuilt_from_its_other_times(read, changes, others):
    rebuilt = read.month([row(US, **changes), *us_rows(others, 2)])
    assert rebuilt == read.month([US, *us_rows(others, 2)])


def test_a_rebuilt_schedule_stays_on_its_date_when_the_flight_left_after_midnight(read):
    late = row(US, **NO_SCHEDULE, DEP_TIME="0020", DEP_DELAY="50", ARR_TIME="0150", ARR_DELAY="50")
    flight = read.flights([late, *us_rows(1, 2)])[1]
    assert (flight["scheduled_departure"], flight["late"]) == (utc("2023-06-15T04:30"), 50)


def test_a_rebuilt_timestamp_takes_the_offset_of_its_actual_time(read):
    whole = row(OWN, departure_delay="10", actual_departure="2017-03-03T23:10Z")
    rows = tailed([whole, row(whole, scheduled_departure="")])
    assert {f["scheduled_departure"] for f in read.flights(rows)} == {utc("2017-03-03T23:00")}


@pytest.mark.parametrize("unit", [1, 60])
def test_the_files_own_times_show_the_unit_of_its_delays(read, unit):
    shown = row(OWN, arrival_delay=25 * unit)
    rows = tailed([shown, row(shown, actual_arrival="", arrival_delay=7 * unit)])
    assert outcomes(read.flights(rows)) == [("arrived", 25), ("arrived", 7)]


def test_delays_in_seconds_beside_clocks(read):
    assert read.flight(row(US, DEP_DELAY="300", ARR_DELAY="-480")) == read.flight(US)


def test_an_actual_time_that_only_repeats_the_schedule_shows_no_unit(read):
    assert read.flight(row(US, DEP_TIME="0800", ARR_TIME="0930"))["late"] == -8
    assert read.flight(row(US, ARR_TIME="0931", ARR_DELAY="1"))["late"] == 1


@pytest.mark.parametrize(
    ("phrase", "status", "left_late"),
    [
        *((p, "arrived", 10) for p in ("Landed 10:25", "Arrived / Gate Arrival", "Completed", "")),
        *((p, "diverted", 10) for p in ("Diverted to XIY", "Arrived / Diverted")),
        *((p, "cancelled", 10) for p in ("Canceled", "Flight cancelled", "CNL")),
        *((p, "unknown", 10) for p in ("EnRoute", "En Route / On Time", "Departed", "Delayed")),
        *((p, "unknown", 10) for p in ("CanceledUncertain", "Not landed", "Landed / Taxiing")),
        *((p, "unknown", None) for p in ("Expected", "Scheduled / Delayed", "Estimated 10:25")),
    ],
)
def test_only_a_status_that_says_so_makes_a_time_an_arrival(read, phrase, status, left_late):
    flights = read.flights(tailed([row(OWN, status=phrase), row(OWN, status="Landed")]))
    flight = next(f for f in flights if f["tail"] == "B1")
    late = 25 if status == "arrived" else None
    assert (flight["status"], flight["late"], flight["left_late"]) == (status, late, left_late)


def test_late_and_on_time_are_outcomes_in_a_file_with_no_word_for_arrived(read):
    rows = tailed([row(OWN, status=word) for word in ("Delayed", "On time", "Not cancelled")])
    assert outcomes(read.flights(rows)) == [("arrived", 25)] * 3


def test_a_status_that_is_not_understood_gives_no_outcome_and_is_named(read):
    rows = tailed([row(OWN, status=word) for word in ("Landed", "Landed", "Prévu 10:25")])
    assert outcomes(read.flights(rows))[2] == ("unknown", None)
    assert 'statuses = { "Prévu" = "arrived" }' in str(read.month(rows).account)
    assert outcomes(read.flights(rows, statuses={"Prévu": "arrived"}))[2] == ("arrived", 25)


def test_a_file_whose_usual_status_is_not_understood_is_refused(read):
    rows = tailed([row(OWN, status=word) for word in ("F", "F", "X")])
    assert "status F (2 rows), X (1 rows)" in read.refusal(rows)
    flights = read.flights(rows, statuses={"X": "cancelled"})
    assert outcomes(flights) == [("arrived", 25), ("arrived", 25), ("cancelled", None)]


@pytest.mark.parametrize("column", ["actual_arrival", "STATUS"])
def test_a_word_before_the_arrival_is_its_status(read, column):
    texts = ["Landed 9:22 AM", "Estimated 9:40 AM", "Diverted to COS", "Canceled", "—"]
    rows = [
        row(CLOCKS, actual_arrival=None, flight_number=f"UA{n}") | {column: text}
        for n, text in enumerate(texts, 1)
    ]
    statuses = ["unknown", "diverted", "cancelled", "unknown"]
    found = outcomes(read.flights(rows, time_zone="local"))
    assert found == [("arrived", -8), *((status, None) for status in statuses)]


def test_a_status_with_no_times_does_not_stand_for_the_arrival(read):
    message = read.refusal([row(OWN, actual_arrival=None, status="Landed")])
    assert "no column arrival_delay or actual_arrival" in message


@pytest.mark.parametrize(
    "name",
    ["Chengdu (CTU)", "Chengdu (CTU/ZUUU)", "CTU - Chengdu", "CTU (SHUA)", "Chengdu [zuuu]"],
)
def test_an_airports_code_is_taken_from_its_name(read, name):
    assert read.flight(row(OWN, destination=name)) == read.flight(OWN)


def test_so_are_those_of_airlines_and_aircraft(read):
    named = row(OWN, airline="China Eastern (MU)", tail="A320 (B-1234)")
    assert read.flight(named) == read.flight(row(OWN, tail="B-1234"))
    assert read.flight(row(OWN, airline="OH (1)"))["airline"] == "OH (1)"


@pytest.mark.parametrize(
    "names", ["STD ATD STA ATA", "stod atod stoa atoa", "SOBT AOBT SIBT AIBT"], ids=str
)
def test_the_trades_abbreviations_need_no_settings(read, names):
    header = ["airline", "Reg", "From", "To", *names.split()]
    assert read.flight(dict(zip(header, OWN.values(), strict=True))) == read.flight(OWN)


def test_a_vague_name_is_read_only_where_nothing_better_is(read):
    assert read.flight(OWN | {"date": "2020-01-01", "flight_id": "77"}) == read.flight(OWN)
    vague = row(CLOCKS, flight_date=None, flight_number=None, Date="2023-06-14", Number="UA1")
    assert read.flight(vague, time_zone="local") == read.flight(CLOCKS, time_zone="local")


def test_a_list_of_arrivals_has_its_airport_in_the_title(read):
    night = ARRIVAL | {"Flight Number": "2", "Scheduled Arrival Time": "00:30"}
    month = read.month(TITLE + as_text([ARRIVAL, night]) + "\n SOURCE: an agency")
    assert not month.account.rows_dropped
    assert month.table["destination"].to_pylist() == ["DEN", "DEN"]
    departures = [utc("2023-06-04T13:00"), utc("2023-06-05T04:00")]
    assert month.table["scheduled_departure"].to_pylist() == departures


def test_a_list_of_departures_gives_its_arrivals_by_their_elapsed_time(read):
    departure = {name.replace("Arrival", "Departure"): text for name, text in ARRIVAL.items()}
    departure["Destination Airport"] = departure.pop("Origin Airport")
    (flight,) = read.flights("Origin Airport: Denver (DEN)\n" + as_text([departure]))
    assert (flight["origin"], flight["left_late"], flight["late"]) == ("DEN", -8, -21)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Origin Airport: Denver (DEN)\n" + as_text([ARRIVAL]), "no column"),
        ("Arrivals at Denver (DEN) and Aspen (ASE)\n" + as_text([ARRIVAL]), "no column"),
        ((TITLE + as_text([ARRIVAL])) * 2, "joins several exports"),
    ],
)
def test_a_title_that_leaves_the_airport_in_doubt_is_refused(read, text, cause):
    assert cause in read.refusal(text)


@pytest.mark.parametrize(
    "told",
    [
        {"elapsed_time": "0", "arrival_delay": "0"},
        {"elapsed_time": "0"},
        {"elapsed_time": ""},
        {"arrival_delay": "0"},
    ],
    ids=str,
)
def test_zeros_in_place_of_an_arrival_are_no_arrival(read, told):
    flight = read.flight(row(CLOCKS, actual_arrival="00:00", **told), time_zone="local")
    assert (flight["status"], flight["late"]) == ("unknown", None)


def test_a_true_arrival_at_midnight_stays(read):
    night = row(CLOCKS, scheduled_departure="22:30", scheduled_arrival="00:00")
    flight = read.flight(row(night, actual_arrival="00:00", arrival_delay="0"), time_zone="local")
    assert flight["late"] == 0


def test_a_brazilian_airline_that_left_nearly_all_blank_did_not_report(read):
    old = {name: text.replace("2018", "2005") for name, text in ANAC.items()}
    rows = [
        old
        | {"ICAO Empresa Aérea": airline, "Número Voo": str(n)}
        | ({"Partida Real": "", "Chegada Real": ""} if n < blank else {})
        for airline, blank in (("TAM", 14), ("AAL", 19))
        for n in range(20)
    ]
    found = [(flight["airline"], flight["late"]) for flight in read.flights(rows)]
    assert (found.count(("TAM", 0)), found.count(("AAL", None))) == (14, 19)


def test_one_refusal_names_all_missing_columns_with_a_config_that_works(read):
    names = {"origin": "Von", "destination": "Nach", "scheduled_departure": "Plan"}
    renamed = {names.get(name, name): text for name, text in OWN.items()}
    message = read.refusal([renamed])
    assert all(f"no column {name}" in message and repr(names[name]) in message for name in names)
    config = message[message.index("[input.columns]") :]
    config = re.sub(r'(\w+) = "NAME"', lambda line: f'{line[1]} = "{names[line[1]]}"', config)
    assert read.flight(renamed, **tomllib.loads(config)["input"]) == read.flight(OWN)


def test_so_are_all_that_the_settings_name_in_vain(read):
    message = read.refusal([OWN], columns={"tail": "Reg", "status": "State"})
    assert "no column Reg" in message
    assert "no column State" in message
