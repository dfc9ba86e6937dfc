"""The columns that name things: airlines, flights, aircraft and airports."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rngc_configs.inputs import InputSettings, Meaning
from rngc_io.airports import Airport, describe
from rngc_io.errors import InputError
from rngc_io.flights import layouts, limits, values
from rngc_io.flights.sheet import Sheet
from rngc_io.text.numbers import NO_VALUE, clean

ENDS: tuple[Meaning, ...] = ("origin", "destination")
NO_CODE, BAD_CODE, FIRST_CODE = range(3)  # places in every list of codes
# A few airlines have codes that look like flights, such as OO1 for a code that was used before.
MOST_AIRLINES_LIKE_FLIGHTS = 50


@dataclass(frozen=True)
class Codes:
    """The list of codes in each column. Origins and destinations share one."""

    lists: dict[Meaning, Sequence[str]]
    places: dict[Meaning, np.ndarray]  # in its list, of each of a column's distinct values
    airports: list[Airport]  # one for each code in the list of airports


def parse_codes(sheet: Sheet, layout: layouts.Layout, settings: InputSettings) -> Codes:
    cells = sheet.cells
    for end in ENDS:
        if (count := len(cells[end].values)) > limits.AIRPORTS_IN_FILE:
            raise InputError(
                f"it has {count:,} airports of {end}, and the limit is "
                f"{limits.AIRPORTS_IN_FILE:,}. Check that the right column is read as {end}."
            )
    missing: dict[Meaning, frozenset[str]] = {
        "airline": values.NO_AIRLINE | {layout.no_airline or ""},
        "brand": values.NO_AIRLINE,
        "flight_number": NO_VALUE,
        "marketing_number": NO_VALUE,
        "cancellation_code": NO_VALUE | {"0", "N"},
        "origin": values.NO_AIRPORT,
        "destination": values.NO_AIRPORT,
    }
    texts = {name: cells[name].texts() for name in missing if name in cells}
    for end in ENDS:
        texts[end] = _airport_codes(texts[end], settings)
    for name in texts.keys() & {"airline", "brand"}:
        texts[name] = list(map(values.airline_in_name, texts[name]))
    read = {name: [values.code(text, missing[name]) for text in texts[name]] for name in texts}
    if "tail" in cells:
        read["tail"] = [values.tail(text) for text in cells["tail"].texts()]
    if "airline" not in cells:
        read["airline"], read["flight_number"] = _split_numbers(read["flight_number"], sheet)
    elif "flight_number" not in cells or sheet.names["flight_number"] == sheet.names["airline"]:
        _refuse_flights_as_airlines(set(read["airline"]), sheet.names["airline"])
    airports = describe({code for end in ENDS for code in read[end]}, settings)
    read |= {end: [airports[code].code for code in read[end]] for end in ENDS}
    lists: dict[Meaning, Sequence[str]] = {}
    places = {}
    for name, codes in read.items():
        known = read["origin"] + read["destination"] if name in ENDS else codes
        lists[name] = list(dict.fromkeys(["", values.UNREADABLE_CODE, *known]))
        place = {code: at for at, code in enumerate(lists[name])}
        places[name] = np.array([place[code] for code in codes], np.int32)
    by_code = {airport.code: airport for airport in airports.values()}
    return Codes(lists, places, [by_code.get(code, Airport(code)) for code in lists["origin"]])


def _airport_codes(texts: list[str], settings: InputSettings) -> list[str]:
    """With WAW for "Warsaw (WAW)". Of several possible codes, the first that is an airport's."""
    possible = {
        text: values.airports_in_name(text)
        for text in texts
        if clean(text) not in settings.airports
    }
    if not (codes := {code.upper() for each in possible.values() for code in each}):
        return texts
    airports = describe(codes, settings)

    def choose(text: str) -> str:
        known = (code for code in possible.get(text, []) if airports[code.upper()].time_zone)
        return next(known, None) or next(filter(str.isupper, possible.get(text, [])), text)

    return list(map(choose, texts))


def _split_numbers(designators: list[str], sheet: Sheet) -> tuple[list[str], list[str]]:
    """The airlines and numbers of a file that has both in one column."""
    parts = [values.airline_and_number(code) for code in designators]
    airlines = [airline for airline, _ in parts]
    with_airline = np.array(airlines, bool).take(sheet.cells["flight_number"].index)
    if with_airline.mean() <= 0.5:
        layouts.require(sheet.names, [("airline",)])
    return airlines, [number for _, number in parts]


def _refuse_flights_as_airlines(codes: set[str], column: str) -> None:
    like_flights = sorted(code for code in codes if values.airline_and_number(code)[0])
    if len(like_flights) > max(MOST_AIRLINES_LIKE_FLIGHTS, len(codes) / 2):
        raise InputError(
            f"its column {column} is read as the airline, but has {len(like_flights):,} codes such "
            f'as {like_flights[0]}. If they are flights, set flight_number = "{column}" under '
            "[input.columns], and no airline: it is then taken from the start of the number."
        )
