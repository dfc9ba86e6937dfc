"""A sheet's columns with their distinct values parsed, and all that holds for the whole file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from rngc_configs.inputs import LOCAL, InputSettings, Meaning
from rngc_io.errors import InputError
from rngc_io.flights import layouts, limits, values
from rngc_io.flights.arrays import Cells, distinct, to_arrow, to_floats
from rngc_io.flights.codes import parse_codes
from rngc_io.flights.sheet import Sheet
from rngc_io.flights.times import PER_SECOND, Times, choose_order, midnight, parse_times

DURATIONS: tuple[Meaning, ...] = (
    "block_time",
    "departure_delay",
    "arrival_delay",
    "departure_lateness",
    "arrival_lateness",
)
SCHEDULED: tuple[Meaning, ...] = ("scheduled_departure", "scheduled_arrival")
ACTUAL_TIMES: dict[Meaning, Meaning] = {
    "actual_departure": "departure_delay",
    "actual_arrival": "arrival_delay",
}
FLAGS: tuple[Meaning, ...] = ("cancelled", "diverted", "duplicate")
DATE_PARTS: tuple[Meaning, ...] = ("year", "month", "day")
NO_ZONE = -1


@dataclass(frozen=True)
class Column:
    """Parsed values, and which of them each row holds."""

    values: np.ndarray
    index: np.ndarray

    @cached_property
    def is_empty(self) -> bool:
        return bool(np.isnan(self.values).all())

    def __getitem__(self, rows: slice | np.ndarray) -> np.ndarray:
        return self.values.take(self.index[rows])


@dataclass(frozen=True)
class Columns:
    """Times and durations are seconds, NaN or infinite as in `values`. Codes are places."""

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
    parsed = {name: _seconds(cells[name]) for name in DURATIONS if name in cells}
    times = _times(sheet, {name for name in parsed if not np.isnan(parsed[name]).all()})
    clocks = frozenset(name for name in times if times[name].are_clocks)
    layout = layouts.recognise(sheet.names, "scheduled_departure" in clocks)
    if not (zone := settings.time_zone or layout.time_zone):
        times = {name: _with_offsets(sheet, name, read) for name, read in times.items()}

    dates = [parse_times(cells["flight_date"], dates=True)] if "flight_date" in cells else []
    order = choose_order([*dates, *times.values()], settings.date_order, layout.date_order)
    parsed |= {n: read.clock() if n in clocks else read.wall(order) for n, read in times.items()}
    if dates:
        parsed["flight_date"] = dates[0].day(order)
    parsed |= {name: values.flags(cells[name].texts()) for name in FLAGS if name in cells}
    if "status" in cells:
        words = {**layout.statuses, **settings.statuses}
        parsed["status"] = values.statuses(cells["status"].texts(), words)
    codes = parse_codes(cells, layout, settings)

    numbers = {n: Column(read, cells[n].index) for n, read in (parsed | codes.places).items()}
    if "scheduled_departure" in clocks and not dates:
        numbers["flight_date"] = _date_from_parts(sheet)
    offsets = {
        name: Column(read.offset, cells[name].index)
        for name, read in times.items()
        if name not in clocks and not np.isnan(read.offset).all()
    }
    zones = [own if zone == LOCAL else zone or "UTC" for own in codes.airport_zones]
    zone_names = sorted(set(filter(None, zones)) or {"UTC"})
    zone_of_airport = np.array([zone_names.index(name) if name else NO_ZONE for name in zones])
    return Columns(layout, numbers, offsets, clocks, codes.lists, zone_names, zone_of_airport)


def _seconds(minutes: Cells) -> np.ndarray:
    kind = minutes.values.type
    if pa.types.is_duration(kind):
        return to_floats(minutes.values) / PER_SECOND[kind.unit]
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return to_floats(minutes.values.cast(pa.float64())) * limits.MINUTE
    return values.numbers(minutes.texts()) * limits.MINUTE


def _times(sheet: Sheet, filled: set[Meaning]) -> dict[Meaning, Times]:
    """The scheduled times, and the actual ones unless they are clocks beside a `filled` delay."""
    cells = sheet.cells
    departure = parse_times(cells["scheduled_departure"])
    if not np.isfinite(departure.time_of_day).any():
        raise InputError(
            f"no row has a scheduled departure that can be read ({sheet.show(0, SCHEDULED)}). "
            "Write times like 0630 or 2016-12-01 06:30."
        )
    others: list[Meaning] = ["scheduled_arrival"]
    others += [n for n in ACTUAL_TIMES if not (departure.are_clocks and ACTUAL_TIMES[n] in filled)]
    times = {name: parse_times(cells[name]) for name in others if name in cells}
    return {"scheduled_departure": departure, **times}


def _with_offsets(sheet: Sheet, name: Meaning, times: Times) -> Times:
    """No zone is ever guessed: a few times with no offset are unreadable, and more are refused."""
    bare = np.isfinite(times.time_of_day) & np.isnan(times.offset)
    bare &= times.are_clocks | np.isfinite(times.days).any(axis=0)
    rows, stated = (mask.take(sheet.cells[name].index) for mask in (bare, ~np.isnan(times.offset)))
    if rows.sum() > limits.UNREADABLE_SHARE * stated.sum():
        raise InputError(
            f"its times have no time zone ({sheet.show(int(rows.argmax()), [name])}). Set "
            'time_zone under [input] in a --config file: "UTC", a zone such as "Asia/Shanghai", '
            'or "local" if each time is that of its airport.'
        )
    return replace(times, time_of_day=np.where(bare, values.UNREADABLE, times.time_of_day))


def _date_from_parts(sheet: Sheet) -> Column:
    for name in DATE_PARTS:
        layouts.require(sheet.names, "flight_date", name)
    parts = [sheet.cells[name] for name in DATE_PARTS]
    shape = [len(part.values) for part in parts]
    dates = distinct(to_arrow(np.ravel_multi_index([part.index for part in parts], shape)))
    places = np.unravel_index(dates.values.to_pylist(), shape)
    numbers = [values.numbers(part.texts(), whole=True) for part in parts]
    years, months, days = (read[at] for read, at in zip(numbers, places, strict=True))
    return Column(np.array(list(map(midnight, years, months, days))), dates.index)
