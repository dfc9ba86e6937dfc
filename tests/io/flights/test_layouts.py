from datetime import date

import pytest

from rngc_io.flights.schema import FLIGHTS, OPTIONAL
from tests.io.flights.files import ANAC, OWN, US, as_text, row, us_rows, utc

US_SPELLINGS = {
    "archive": "FlightDate Reporting_Airline Tail_Number Flight_Number_Reporting_Airline Origin "
    "Dest CRSDepTime DepTime DepDelay CRSArrTime ArrTime ArrDelay Cancelled Diverted "
    "CRSElapsedTime",
    "expo": "Year Month DayofMonth UniqueCarrier TailNum FlightNum Origin Dest CRSDepTime DepTime "
    "DepDelay CRSArrTime ArrTime ArrDelay Cancelled Diverted CRSElapsedTime",
    "kaggle": "YEAR MONTH DAY AIRLINE TAIL_NUMBER FLIGHT_NUMBER ORIGIN_AIRPORT DESTINATION_AIRPORT "
    "SCHEDULED_DEPARTURE DEPARTURE_TIME DEPARTURE_DELAY SCHEDULED_ARRIVAL ARRIVAL_TIME "
    "ARRIVAL_DELAY CANCELLED DIVERTED SCHEDULED_TIME",
    "nycflights13": "year month day carrier tailnum flight origin dest sched_dep_time dep_time "
    "dep_delay sched_arr_time arr_time arr_delay distance air_time hour",
    "mixed": "flight_date OP_CARRIER TailNum FL_NUM origin destination CRS_DEP_TIME dep_time "
    "DEPARTURE_DELAY sched_arr_time ArrTime arrival_delay Cancelled Diverted SCHEDULED_TIME",
}


@pytest.mark.parametrize("layout", US_SPELLINGS)
def test_every_us_spelling_gives_the_same_flight(read, layout):
    names, values = US_SPELLINGS[layout].split(), list(US.values())
    if len(names) > len(values):
        values[:1] = ["2023", "6", "14"]
    table = read.month([dict(zip(names, values, strict=True))]).table
    assert table.schema == FLIGHTS
    assert table.drop_columns(OPTIONAL.names).to_pylist() == [
        {
            "airline": "UA",
            "flight_number": "1",
            "tail": "N1UA",
            "origin": "ORD",
            "destination": "DEN",
            "flight_date": date(2023, 6, 14),
            "scheduled_departure": utc("2023-06-14T13:00"),
            "actual_departure": utc("2023-06-14T13:05"),
            "scheduled_arrival": utc("2023-06-14T15:30"),
            "actual_arrival": utc("2023-06-14T15:22"),
            "status": "arrived",
        }
    ]


def marketing(operator, number, sold_as, duplicate="N", **changes):
    return row(US, OP_UNIQUE_CARRIER=None, OP_CARRIER_FL_NUM=None, **changes) | {
        "Airline": "A Name Inc.",
        "Marketing_Airline_Network": "UA",
        "Flight_Number_Marketing_Airline": sold_as,
        "Operating_Airline ": operator,
        "Flight_Number_Operating_Airline": number,
        "Duplicate": duplicate,
    }


def test_a_swapped_code_share_counts_once_and_is_not_lost(read):
    rows = [
        marketing("YV", "61", "5001", "Y", TAIL_NUM=""),  # sold as the next row
        marketing("OO", "51", "5001", TAIL_NUM="N1"),
        marketing("OO", "52", "5002", TAIL_NUM="N2"),
        marketing("OO", "52", "5002", "Y", TAIL_NUM="N2", ARR_DELAY="99"),
        marketing("YX", "53", "5003", "Y", TAIL_NUM="N3"),  # its only record
    ]
    found = [(f["airline"], f["flight_number"], f["late"]) for f in read.flights(rows)]
    assert found == [("OO", "51", -8), ("OO", "52", -8), ("YX", "53", -8)]
    assert read.month(rows).account.rows_dropped == {"repeated flight": 2}


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        *(({"CANCELLED": yes}, "cancelled") for yes in ("1", "1.00", "1,0", "True", "Y")),
        *(({"DIVERTED": yes}, "diverted") for yes in ("1", "true")),
        ({"CANCELLED": "", "CANCELLATION_CODE": "B"}, "cancelled"),
        ({"CANCELLED": None, "CANCELLATION_CODE": "A"}, "cancelled"),
        ({"CANCELLED": "1", "ARR_DELAY": "0"}, "cancelled"),
        ({"DIVERTED": "1", "ARR_DELAY": None}, "diverted"),
        ({"CANCELLED": "False", "ARR_TIME": ""}, "unknown"),
    ],
)
def test_a_flight_that_did_not_arrive_is_counted_and_has_no_delay(read, changes, status):
    odd = row(row(US, ARR_DELAY=""), **changes)
    usual = {name: US.get(name, "") for name in odd} | {"OP_CARRIER_FL_NUM": "2"}
    flight, other = read.flights([odd, usual])
    assert (flight["status"], flight["actual_arrival"]) == (status, None)
    assert (other["status"], other["late"]) == ("arrived", -8)


@pytest.mark.parametrize("missing", ["", "NA", "N/A", "\\N", "NaN", "null"])
def test_each_way_to_write_nothing(read, missing):
    flight, _ = read.flights(
        [row(US, ARR_DELAY=missing, ARR_TIME=missing, TAIL_NUM=missing), *us_rows(1, 2)]
    )
    assert (flight["late"], flight["tail"]) == (None, None)


def test_codes_that_look_like_nothing_are_codes(read):
    rows = [row(OWN, airline="NA", origin=code) for code in ("INF", "NAN", "NUL")]
    assert [(f["airline"], f["origin"]) for f in read.flights(rows)] == [
        ("NA", code) for code in ("INF", "NAN", "NUL")
    ]


def test_an_unknown_tail_is_null_and_a_reused_airline_code_stays(read):
    flight = read.flight(row(US, TAIL_NUM="UNKNOW", OP_UNIQUE_CARRIER="OH (1)"))
    assert (flight["tail"], flight["airline"]) == (None, "OH (1)")


@pytest.mark.parametrize(
    "number", ["1234", "01234", "1234.0", "1234,00", "1,234", "１２３４", "1.234E+03", "1234."]
)
def test_a_flight_number_is_the_same_however_a_spreadsheet_wrote_it(read, number):
    assert read.flight(row(US, OP_CARRIER_FL_NUM=number))["flight_number"] == "1234"


@pytest.mark.parametrize(
    ("year", "status", "late"), [(2009, "arrived", 0), (2010, "unknown", None)]
)
def test_brazils_silence_means_punctual_only_before_2010(read, year, status, late):
    old = {name: value.replace("2018", str(year)) for name, value in ANAC.items()}
    old |= {"Partida Real": "", "Chegada Real": ""}
    cancelled = old | {"Número Voo": "3001", "Situação Voo": "Cancelado"}
    flights = [(f["status"], f["late"]) for f in read.flights([old, cancelled])]
    assert flights == [(status, late), ("cancelled", None)]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("Aeródromo Destino", "Aeródromoo Destino"),
        lambda text: text.replace("ICAO", "Sigla ICAO").replace("Aeródromo", "Aeroporto"),
        lambda text: text.replace("é", "e").replace("ó", "o\u0301").replace("çã", "ca"),
        lambda text: f"\ufeffAtualizado em: 2018-03-01\n{text}",
        lambda text: text.encode("latin-1"),
    ],
)
def test_brazils_headers(read, saved):
    assert read.flights(saved(as_text([ANAC], ";"))) == [read.flight(ANAC)]


def test_eurocontrols_unknown_operator_is_no_airline_and_its_flights_are_kept(read):
    flight = {
        "ADEP": "LFPG",
        "ADES": "LEMD",
        "FILED OFF BLOCK TIME": "01-06-2019 23:00:00",
        "FILED ARRIVAL TIME": "02-06-2019 01:00:10",
        "ACTUAL OFF BLOCK TIME": "01-06-2019 23:04:00",
        "ACTUAL ARRIVAL TIME": "02-06-2019 01:03:40",
        "AC Operator": "ZZZ",
    }
    one, other = read.flights([flight | {"AC Registration": tail} for tail in ("FA", "FB")])
    assert (one["airline"], one["origin"], one["late"], other["tail"]) == (None, "CDG", 3.5, "FB")
    assert one["scheduled_arrival"] == utc("2019-06-02T01:00:10")


def test_a_users_own_layout_needs_only_settings(read):
    names = ["航司", "机号", "起点", "终点", "计划起飞", "实际起飞", "计划到达", "实际到达"]
    times = [f"04/03/2017 {clock}" for clock in ("07:00", "07:10", "10:00", "10:25")]
    flown = dict(zip(names, ["MU", "B1", "ZSPD", "ZUUU", *times], strict=True)) | {"状态": "到达"}
    text = as_text([flown, flown | {"机号": "B2", "状态": "备降"}]).encode("gbk")
    settings = {
        "columns": dict(zip(OWN, names, strict=True)) | {"status": "状态"},
        "time_zone": "Asia/Shanghai",
        "date_order": "day-first",
        "statuses": {"备降": "diverted"},
    }
    assert "encoding" in read.refusal(text, **settings)
    first, second = read.flights(text, encoding="gbk", **settings)
    assert (first, second["status"]) == (read.flight(OWN), "diverted")


def test_a_column_that_the_settings_claim_has_no_other_meaning(read):
    own = row(OWN, tail=None) | {"flight": "B1"}
    assert read.flight(own, columns={"tail": "Flight"}) == read.flight(OWN)


def test_a_column_that_the_settings_name_must_exist(read):
    assert "no column Reg" in read.refusal([OWN], columns={"tail": "Reg"})


@pytest.mark.parametrize(
    ("base", "absent", "named"),
    [
        (US, ["FL_DATE"], "FL_DATE"),
        (US, ["ORIGIN"], "ORIGIN"),
        (US, ["OP_UNIQUE_CARRIER"], "OP_UNIQUE_CARRIER"),
        (US, ["CRS_ARR_TIME", "CRS_ELAPSED_TIME", "ARR_TIME"], "CRS_ARR_TIME or CRS_ELAPSED_TIME"),
        (US | {"ARR_DELAY_NEW": "0"}, ["ARR_DELAY", "ARR_TIME"], "ARR_DELAY or ARR_TIME"),
        (ANAC, ["Partida Prevista"], "Partida Prevista"),
        (OWN, ["destination"], "destination"),
    ],
)
def test_a_missing_column_is_named_as_its_layout_spells_it(read, base, absent, named):
    assert f"no column {named}" in read.refusal([row(base, **dict.fromkeys(absent))])


def test_two_columns_of_one_name_are_refused(read):
    assert "2 columns named ORIGIN" in read.refusal([US | {"origin": "LAX"}])
