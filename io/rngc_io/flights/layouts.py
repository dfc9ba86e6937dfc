"""The known layouts, as data. The reader takes any of these spellings in any layout."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from typing import get_args

from rngc_configs.inputs import LOCAL, DateOrder, Meaning, Status
from rngc_io.errors import InputError
from rngc_io.text.blocks import UNDECODED

Choices = tuple[Meaning, ...]
ARRIVAL: Choices = ("arrival_delay", "actual_arrival")


@dataclass(frozen=True)
class Layout:
    """How one publisher names its columns, and what it leaves unsaid about its times."""

    name: str
    columns: Mapping[Meaning, str]  # spellings, the preferred first, with "|" between them
    marks: tuple[Meaning, ...] = ("scheduled_departure",)  # spelled its way, these give it away
    clocks: bool = False  # times of day beside a date, in place of timestamps
    time_zone: str | None = None
    date_order: DateOrder | None = None
    statuses: Mapping[str, Status] = field(default_factory=dict)
    no_airline: str | None = None  # the code of an unknown operator
    silence_is_punctual_before: date | None = None  # "arrived" with no actual times: on schedule
    no_departure_is_cancelled: bool = False
    no_delay_is_no_arrival: bool = False  # A clock beside an empty delay is of another airport.
    names_operators: bool = False  # It lists no flight again for the airlines that only sell it.
    lists_extra_flights: bool = False  # A row with no schedule never had one.

    def spellings(self, meaning: Meaning) -> list[str]:
        return self.columns[meaning].split("|") if meaning in self.columns else []


_united_states = partial(
    Layout, clocks=True, time_zone=LOCAL, date_order="month-first", names_operators=True
)


# Where a file has two spellings of one meaning, the earlier layout's wins.
LAYOUTS = (
    _united_states(
        "BTS marketing carrier",
        {
            "airline": "Operating_Airline",
            "flight_number": "Flight_Number_Operating_Airline",
            "marketing_number": "Flight_Number_Marketing_Airline|MKT_CARRIER_FL_NUM",
            "brand": (
                "Marketing_Airline_Network|MKT_UNIQUE_CARRIER|MKT_CARRIER"
                "|IATA_Code_Marketing_Airline"
            ),
            "duplicate": "Duplicate|DUP",
            "scheduled_departure": "CRSDepTime",
        },
        marks=("airline", "scheduled_departure"),
    ),
    _united_states(
        "BTS monthly archive or Data Expo",
        {
            "flight_date": "FlightDate",
            "year": "Year",
            "month": "Month",
            "day": "DayofMonth",
            "airline": "Reporting_Airline|UniqueCarrier",
            "tail": "Tail_Number|TailNum",
            "flight_number": "Flight_Number_Reporting_Airline|FlightNum",
            "origin": "Origin",
            "destination": "Dest",
            "scheduled_departure": "CRSDepTime",
            "scheduled_arrival": "CRSArrTime",
            "actual_departure": "DepTime",
            "actual_arrival": "ArrTime",
            "block_time": "CRSElapsedTime",
            "departure_delay": "DepDelay",
            "arrival_delay": "ArrDelay",
            "departure_lateness": "DepDelayMinutes",
            "arrival_lateness": "ArrDelayMinutes",
            "cancelled": "Cancelled",
            "cancellation_code": "CancellationCode",
            "diverted": "Diverted",
            "elapsed_time": "ActualElapsedTime",
            "taxi_out": "TaxiOut",
            "taxi_in": "TaxiIn",
            "take_off": "WheelsOff",
            "landing": "WheelsOn",
            "reported_carrier_minutes": "CarrierDelay|DELAY_DUE_CARRIER",
            "reported_weather_minutes": "WeatherDelay|DELAY_DUE_WEATHER",
            "reported_nas_minutes": "NASDelay|DELAY_DUE_NAS",
            "reported_security_minutes": "SecurityDelay|DELAY_DUE_SECURITY",
            "reported_late_aircraft_minutes": "LateAircraftDelay|DELAY_DUE_LATE_AIRCRAFT",
        },
    ),
    _united_states(
        "BTS field picker",
        {
            "flight_date": "FL_DATE",
            "airline": "OP_UNIQUE_CARRIER|OP_CARRIER|IATA_CODE_Reporting_Airline|AIRLINE_CODE",
            "tail": "TAIL_NUM",
            "flight_number": "OP_CARRIER_FL_NUM|FL_NUM|FL_NUMBER",
            "origin": "ORIGIN",
            "destination": "DEST",
            "scheduled_departure": "CRS_DEP_TIME",
            "scheduled_arrival": "CRS_ARR_TIME",
            "actual_departure": "DEP_TIME",
            "actual_arrival": "ARR_TIME",
            "block_time": "CRS_ELAPSED_TIME",
            "departure_delay": "DEP_DELAY",
            "arrival_delay": "ARR_DELAY",
            "departure_lateness": "DEP_DELAY_NEW",
            "arrival_lateness": "ARR_DELAY_NEW",
        },
    ),
    _united_states(
        "nycflights13",
        {
            "day": "day",
            "airline": "carrier",
            "flight_number": "flight",
            "destination": "dest",
            "scheduled_departure": "sched_dep_time",
            "scheduled_arrival": "sched_arr_time",
            "arrival_delay": "arr_delay",
        },
        no_departure_is_cancelled=True,
        no_delay_is_no_arrival=True,
    ),
    Layout(
        "ANAC VRA",
        {
            "airline": (
                "ICAO Empresa Aérea|Sigla ICAO Empresa Aérea|Sigla da Empresa|sg_empresa_icao"
            ),
            "flight_number": "Número Voo|Número do Voo|nr_voo",
            "origin": (
                "ICAO Aeródromo Origem|Sigla ICAO Aeroporto Origem|Aeroporto Origem|sg_icao_origem"
            ),
            "destination": (
                "ICAO Aeródromo Destino|ICAO Aeródromoo Destino|Sigla ICAO Aeroporto Destino"
                "|Aeroporto Destino|sg_icao_destino"
            ),
            "scheduled_departure": "Partida Prevista|Data Partida Prevista|dt_partida_prevista",
            "actual_departure": "Partida Real|Data Partida Real|dt_partida_real",
            "scheduled_arrival": "Chegada Prevista|Data Chegada Prevista|dt_chegada_prevista",
            "actual_arrival": "Chegada Real|Data Chegada Real|dt_chegada_real",
            "status": "Situação Voo|Situação do Voo|Situação",
        },
        time_zone="America/Sao_Paulo",
        date_order="day-first",
        statuses={
            "REALIZADO": "arrived",
            "CANCELADO": "cancelled",
            "NÃO REALIZADO": "cancelled",
            "NÃO INFORMADO": "unknown",
        },
        silence_is_punctual_before=date(2010, 1, 1),
        lists_extra_flights=True,
        names_operators=True,
    ),
    Layout(
        "Eurocontrol R&D archive",
        {
            "airline": "AC Operator",
            "tail": "AC Registration",
            "origin": "ADEP",
            "destination": "ADES",
            "scheduled_departure": "FILED OFF BLOCK TIME",
            "scheduled_arrival": "FILED ARRIVAL TIME",
            "actual_departure": "ACTUAL OFF BLOCK TIME",
            "actual_arrival": "ACTUAL ARRIVAL TIME",
        },
        time_zone="UTC",
        date_order="day-first",
        no_airline="ZZZ",
        names_operators=True,
    ),
    Layout(
        "Chinese flight records",
        {
            "flight_number": "航班编号",
            "tail": "飞机编号",
            "origin": "出发机场",
            "destination": "到达机场",
            "scheduled_departure": "计划起飞时间",
            "scheduled_arrival": "计划到达时间",
            "actual_departure": "实际起飞时间",
            "actual_arrival": "实际到达时间",
            "status": "航班是否取消",
        },
        statuses={"取消": "cancelled", "是": "cancelled", "备降": "diverted", "返航": "diverted"},
    ),
    LAKE := Layout(
        "lake",
        {meaning: meaning for meaning in get_args(Meaning)}
        | {
            "tail": "tail|registration",
            "cancelled": "cancelled|canceled",
            "take_off": "take_off|take_off_time|actual_off|ATOT",
            "landing": "landing|landing_time|actual_on|ALDT",
            "brand": "brand|marketing_airline|marketing_carrier",
        },
        marks=(),
    ),
    Layout(
        "the trade's abbreviations, and flight trackers",
        {
            "flight_date": "date",
            "flight_number": "flight_no|flt_no|flight_iata|number|flight_id",
            "tail": "reg|aircraft_registration|aircraft_reg",
            "origin": "dep_airport|departure_airport|dep_iata|dep_icao|origin_iata|orig|from",
            "destination": "arr_airport|arrival_airport|arr_iata|arr_icao|destination_iata|to",
            "scheduled_departure": (
                "STD|STOD|SOBT|scheduled_out|scheduled_departure_time|sched_dep|STD_UTC"
            ),
            "scheduled_arrival": (
                "STA|STOA|SIBT|scheduled_in|scheduled_arrival_time|sched_arr|STA_UTC"
            ),
            "actual_departure": "AOBT|actual_out|ATD|ATOD|actual_departure_time|act_dep|ATD_UTC",
            "actual_arrival": "AIBT|actual_in|ATA|ATOA|actual_arrival_time|act_arr|ATA_UTC",
            "status": "flight_status",
        },
        marks=(),
    ),
    _united_states(
        "Kaggle 2015",
        {
            "year": "YEAR",
            "origin": "ORIGIN_AIRPORT",
            "destination": "DESTINATION_AIRPORT",
            "scheduled_departure": "SCHEDULED_DEPARTURE",
            "scheduled_arrival": "SCHEDULED_ARRIVAL",
            "actual_departure": "DEPARTURE_TIME",
            "actual_arrival": "ARRIVAL_TIME",
            "block_time": "SCHEDULED_TIME",
            "departure_delay": "DEPARTURE_DELAY",
            "arrival_delay": "ARRIVAL_DELAY",
            "cancellation_code": "CANCELLATION_REASON",
            "reported_carrier_minutes": "AIRLINE_DELAY",
            "reported_nas_minutes": "AIR_SYSTEM_DELAY",
        },
        marks=("year", "origin", "scheduled_departure"),
    ),
    _united_states(
        "BTS detailed statistics",
        {
            "flight_date": "Date (MM/DD/YYYY)",
            "airline": "Carrier Code",
            "block_time": "Scheduled Elapsed Time (Minutes)",
            "elapsed_time": "Actual Elapsed Time (Minutes)",
            "departure_delay": "Departure Delay (Minutes)",
            "arrival_delay": "Arrival Delay (Minutes)",
            "taxi_out": "Taxi-Out Time (Minutes)",
            "taxi_in": "Taxi-In Time (Minutes)",
            "take_off": "Wheels-off Time",
            "landing": "Wheels-on Time",
            "reported_carrier_minutes": "Delay Carrier (Minutes)",
            "reported_weather_minutes": "Delay Weather (Minutes)",
            "reported_nas_minutes": "Delay National Aviation System (Minutes)",
            "reported_security_minutes": "Delay Security (Minutes)",
            "reported_late_aircraft_minutes": "Delay Late Aircraft Arrival (Minutes)",
        },
        marks=("flight_date", "airline"),
    ),
)
# These may as well be the day of an export or a row's serial number, so they are a last resort.
VAGUE_NAMES = frozenset({"date", "number", "flightid"})


def key(name: str) -> str:
    """A name without case, spaces, punctuation, accents or undecoded bytes."""
    name = UNDECODED.sub("", name)
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold())


def keys(spelling: str) -> set[str]:
    """What a spelling matches: also its remains after Latin-1 letters were read as UTF-8."""
    return {key(spelling), key(re.sub(r"[\x80-\xff]", "", spelling))} - {""}


_SPELLINGS: dict[Meaning, list[set[str]]] = {
    meaning: [keys(spelling) for layout in LAYOUTS for spelling in layout.spellings(meaning)]
    for meaning in get_args(Meaning)
}


def match(header: Sequence[str], custom: Mapping[Meaning, str]) -> dict[Meaning, list[int]]:
    """Where in `header` each meaning is. More than one place means that its name is repeated."""
    places: dict[str, list[int]] = {}
    for place, name in enumerate(header):
        places.setdefault(key(name) or name.strip(), []).append(place)
    wanted = {meaning: keys(name) or {name} for meaning, name in custom.items()}
    claimed = set().union(*wanted.values())
    found = {}
    for meaning, spellings in _SPELLINGS.items():
        choices = [wanted[meaning]] if meaning in wanted else [s - claimed for s in spellings]
        names = (name for choice in choices for name in sorted(choice) if name in places)
        if name := next(names, ""):
            found[meaning] = places[name]
    return found


def recognise(names: Mapping[Meaning, str], clocks: bool) -> Layout:
    """The layout whose conventions hold. The lake's has none: nothing is guessed for it."""
    for layout in LAYOUTS:
        marks = set(layout.marks)
        if "scheduled_departure" in marks - names.keys():
            # Names such as DepTime are common, so more of them must fit.
            marks -= {"scheduled_departure"}
            marks |= {"actual_departure", "departure_delay", "destination"}
        marked = all(_spells(layout, mark, names.get(mark, "")) for mark in marks)
        if layout.marks and marked and layout.clocks == clocks:
            return layout
    return LAKE


def is_filed_plan(names: Mapping[Meaning, str]) -> bool:
    """Whether the scheduled departure is named as a flight plan's, as Eurocontrol's files do."""
    return bool(re.search("filed|^[eil]obt", key(names.get("scheduled_departure", ""))))


def means(name: str, meaning: Meaning) -> bool:
    """Whether some layout spells `meaning` like this."""
    return any(key(name) in spelling for spelling in _SPELLINGS[meaning])


def missing(names: Mapping[Meaning, str]) -> list[Choices]:
    """What a file with these columns still needs. Any one of each set of choices will do."""

    def has(*meanings: Meaning) -> bool:
        return all(meaning in names for meaning in meanings)

    needs: dict[Choices, bool] = {  # with whether other columns stand in
        ("scheduled_departure",): (
            has("actual_departure", "departure_delay") or has("scheduled_arrival", "block_time")
        ),
        ("origin",): False,
        ("destination",): False,
        ("airline",): has("flight_number"),
        ("scheduled_arrival", "block_time"): has("actual_arrival", "arrival_delay"),
        ARRIVAL: has("departure_delay", "elapsed_time", "block_time"),
    }
    absent = [each for each in needs if not (needs[each] or any(map(has, each)))]
    undated = not (has("flight_date") or has("year", "month", "day"))
    if absent and undated and recognise(names, clocks=True).clocks:
        absent.append(("flight_date",))
    return absent


def require(names: Mapping[Meaning, str], absent: Sequence[Choices], remark: str = "") -> None:
    """Refuse a file that lacks these columns, naming them as its own layout would."""
    if not absent:
        return
    closest = sorted(
        LAYOUTS,
        key=lambda each: (sum(n in each.spellings(m) for m, n in names.items()), each is LAKE),
        reverse=True,
    )

    def spelled(meaning: Meaning) -> str:
        return next(spelling for layout in closest for spelling in layout.spellings(meaning))

    lines = [
        f'{first} = "NAME"' + "".join(f"  # or {other}" for other in others)
        for first, *others in absent
    ]
    raise InputError(
        f"it has {', '.join('no column ' + ' or '.join(map(spelled, each)) for each in absent)}. "
        f"{remark}Export it again with what it lacks. Or, if its names differ, put them in place "
        "of NAME in these lines of a --config file:\n" + "\n".join(["[input.columns]", *lines])
    )


def _spells(layout: Layout, meaning: Meaning, name: str) -> bool:
    return any(key(name) in keys(spelling) for spelling in layout.spellings(meaning))
