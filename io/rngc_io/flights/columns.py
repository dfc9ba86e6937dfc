"""A sheet's columns with their distinct values parsed, and all that holds for the whole file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from rngc_configs.inputs import LOCAL, InputSettings, Meaning
from rngc_io.airports import describe
from rngc_io.errors import InputError
from rngc_io.flights import layouts, values
from rngc_io.flights.arrays import Cells, distinct, to_arrow, to_floats
from rngc_io.flights.limits import MINUTE
from rngc_io.flights.sheet import Sheet
from rngc_io.flights.times import PER_SECOND, Times, choose_order, midnight, parse_times
from rngc_io.flights.values import UNREADABLE_CODE

TIMES: tuple[Meaning, ...] = (
    "scheduled_departure",
    "scheduled_arrival",
    "actual_departure",
    "actual_arrival",
)
DURATIONS: tuple[Meaning, ...] = (
    "block_time",
    "departure_delay",
    "arrival_delay",
    "departure_lateness",
    "arrival_lateness",
)
FLAGS: tuple[Meaning, ...] = ("cancelled", "diverted", "duplicate")
DATE_PARTS: tuple[Meaning, ...] = ("year", "month", "day")
ENDS: tuple[Meaning, ...] = ("origin", "destination")
NO_CODE, BAD_CODE, FIRST_CODE = range(3)  # places in every list of codes
NO_ZONE = -1


@dataclass(frozen=True)
class Column:
    """Parsed values, and which of them each row holds."""

    values: np.ndarray
    index: np.ndarray

    def __getitem__(self, rows: slice | np.ndarray) -> np.ndarray:
        return self.values.take(self.index[rows])


@dataclass(frozen=True)
class Columns:
    """Numbers are seconds, as in `values`; a column of codes holds places in its list."""

    layout: layouts.Layout
    numbers: Mapping[Meaning, Column]  # of times: the wall time or, for `clocks`, the time of day
    offsets: Mapping[Meaning, Column]  # from UTC, for the times that state any
    clocks: frozenset[Meaning]
    codes: Mapping[Meaning, Sequence[str]]
    zone_names: Sequence[str]
    zone_of_airport: np.ndarray  # places in `zone_names`, or NO_ZONE


def parse_columns(sheet: Sheet, settings: InputSettings) -> Columns:
    """Raises if the file leaves open what its times mean."""
    cells = sheet.cells
    numbers = {name: _column(_seconds(cells[name]), cells[name]) for name in _of(cells, DURATIONS)}
    times = {name: parse_times(cells[name]) for name in _of(cells, TIMES)}
    clocks = frozenset(name for name in times if times[name].are_clocks())
    layout = layouts.recognise(sheet.names, "scheduled_departure" in clocks)
    numbers |= {n: _column(values.flags(cells[n].texts()), cells[n]) for n in _of(cells, FLAGS)}
    numbers |= _dates_and_times(sheet, times, clocks, layout, settings)
    if "status" in cells:
        words = {**layout.statuses, **settings.statuses}
        numbers["status"] = Column(
            values.statuses(cells["status"].texts(), words), cells["status"].index
        )
    offsets = {
        name: Column(times[name].offset, cells[name].index)
        for name in times.keys() - clocks
        if not np.isnan(times[name].offset).all()
    }
    codes, airport_zones = _codes(cells, layout, settings, numbers)
    zone = _time_zone(sheet, times, settings.time_zone or layout.time_zone)
    if zone != LOCAL:
        airport_zones = [zone] * len(airport_zones)
    zone_names = sorted({name for name in airport_zones if name} or {"UTC"})
    zone_of_airport = np.array([zone_names.index(z) if z else NO_ZONE for z in airport_zones])
    return Columns(layout, numbers, offsets, clocks, codes, zone_names, zone_of_airport)


def _of(cells: Mapping[Meaning, Cells], names: Sequence[Meaning]) -> list[Meaning]:
    return [name for name in names if name in cells]


def _column(parsed: np.ndarray, cells: Cells) -> Column:
    return Column(parsed, cells.index)


def _seconds(cells: Cells) -> np.ndarray:
    if pa.types.is_duration(cells.values.type):
        return to_floats(cells.values) / PER_SECOND[cells.values.type.unit]
    return values.numbers(cells.texts()) * MINUTE


def _dates_and_times(
    sheet: Sheet,
    times: Mapping[Meaning, Times],
    clocks: frozenset[Meaning],
    layout: layouts.Layout,
    settings: InputSettings,
) -> dict[Meaning, Column]:
    cells = sheet.cells
    dates = [parse_times(cells["flight_date"], dates=True)] if "flight_date" in cells else []
    order = choose_order([*dates, *times.values()], settings.date_order, layout.date_order)
    columns = {
        name: _column(read.clock() if name in clocks else read.wall(order), cells[name])
        for name, read in times.items()
    }
    if dates:
        columns["flight_date"] = _column(dates[0].day(order), cells["flight_date"])
    elif "scheduled_departure" in clocks:
        for part in DATE_PARTS:
            layouts.require(sheet.names, "flight_date", part)
        columns["flight_date"] = _date_from_parts([cells[part] for part in DATE_PARTS])
    return columns


def _date_from_parts(parts: Sequence[Cells]) -> Column:
    shape = [len(part.values) for part in parts]
    dates = distinct(to_arrow(np.ravel_multi_index([part.index for part in parts], shape)))
    places = np.unravel_index(dates.values.to_pylist(), shape)
    numbers = [values.numbers(part.texts())[at] for part, at in zip(parts, places, strict=True)]
    return Column(np.array(list(map(midnight, *numbers))), dates.index)


def _codes(
    cells: Mapping[Meaning, Cells],
    layout: layouts.Layout,
    settings: InputSettings,
    columns: dict[Meaning, Column],
) -> tuple[dict[Meaning, Sequence[str]], list[str | None]]:
    """Add the columns of codes to `columns`. Returns their lists, and each airport's time zone."""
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
        name: [values.code(text, missing[name]) for text in cells[name].texts()]
        for name in _of(cells, list(missing))
    }
    airports = describe({code for end in ENDS for code in read[end] if code}, settings)
    for end in ENDS:
        read[end] = [code and airports[code].code for code in read[end]]
    lists: dict[Meaning, Sequence[str]] = {}
    for name, codes in read.items():
        known = read["origin"] + read["destination"] if name in ENDS else codes
        place = {c: at for at, c in enumerate(dict.fromkeys([None, UNREADABLE_CODE, *known]))}
        columns[name] = _column(np.array([place[code] for code in codes], np.int32), cells[name])
        lists[name] = [code or "" for code in place]
    zones = {airport.code: airport.time_zone for airport in airports.values()}
    return lists, [zones.get(code) for code in lists["origin"]]


def _time_zone(sheet: Sheet, times: Mapping[Meaning, Times], given: str | None) -> str:
    """The zone of the times that state no offset. It is never guessed."""
    for name, read in times.items():
        bare = np.isfinite(read.time_of_day) & np.isnan(read.offset)
        bare &= read.are_clocks() | np.isfinite(read.days).any(axis=0)
        if (rows := bare.take(sheet.cells[name].index)).any():
            if given:
                return given
            raise InputError(
                f"its times have no time zone ({sheet.show(int(rows.argmax()), [name])}). Set "
                'time_zone under [input] in a --config file: "UTC", a zone such as '
                '"Asia/Shanghai", or "local" if each time is that of its airport.'
            )
    return "UTC"
