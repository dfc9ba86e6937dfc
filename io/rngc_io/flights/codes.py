"""The columns that name things: airlines, flights, aircraft and airports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rngc_configs.inputs import InputSettings, Meaning
from rngc_io.airports import describe
from rngc_io.errors import InputError
from rngc_io.flights import limits, values
from rngc_io.flights.arrays import Cells
from rngc_io.flights.layouts import Layout

ENDS: tuple[Meaning, ...] = ("origin", "destination")
NO_CODE, BAD_CODE, FIRST_CODE = range(3)  # places in every list of codes


@dataclass(frozen=True)
class Codes:
    """Origins and destinations share one list."""

    lists: dict[Meaning, Sequence[str]]
    places: dict[Meaning, np.ndarray]  # in its list, of each of a column's distinct values
    airport_zones: list[str | None]


def parse_codes(cells: Mapping[Meaning, Cells], layout: Layout, settings: InputSettings) -> Codes:
    for end in ENDS:
        if (count := len(cells[end].values)) > limits.AIRPORTS_IN_FILE:
            raise InputError(
                f"it has {count:,} airports of {end}, and the limit is "
                f"{limits.AIRPORTS_IN_FILE:,}. Check that the right column is read as {end}."
            )
    missing: dict[Meaning, frozenset[str]] = {
        "airline": values.NO_AIRLINE | {layout.no_airline or ""},
        "flight_number": values.NO_VALUE,
        "marketing_number": values.NO_VALUE,
        "cancellation_code": values.NO_VALUE | {"0", "N"},
        "tail": values.NO_TAIL,
        "origin": values.NO_AIRPORT,
        "destination": values.NO_AIRPORT,
    }
    read = {
        name: [values.code(text, words) for text in cells[name].texts()]
        for name, words in missing.items()
        if name in cells
    }
    airports = describe({code for end in ENDS for code in read[end]}, settings)
    read |= {end: [airports[code].code for code in read[end]] for end in ENDS}
    lists: dict[Meaning, Sequence[str]] = {}
    places = {}
    for name, codes in read.items():
        known = read["origin"] + read["destination"] if name in ENDS else codes
        lists[name] = list(dict.fromkeys(["", values.UNREADABLE_CODE, *known]))
        place = {code: at for at, code in enumerate(lists[name])}
        places[name] = np.array([place[code] for code in codes], np.int32)
    zones = {airport.code: airport.time_zone for airport in airports.values()}
    return Codes(lists, places, [zones.get(code) for code in lists["origin"]])
