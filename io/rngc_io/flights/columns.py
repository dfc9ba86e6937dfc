"""A sheet's columns with their distinct values parsed, and all that holds for the whole file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np
import pyarrow as pa

from rngc_configs.inputs import LOCAL, InputSettings, Meaning
from rngc_io.airports import Airport
from rngc_io.arrays import to_arrow, to_numpy
from rngc_io.errors import InputError
from rngc_io.flights import layouts, limits, values
from rngc_io.flights.codes import parse_codes
from rngc_io.flights.dates import choose_order, pasted_times
from rngc_io.flights.schema import CAUSES
from rngc_io.flights.sheet import RUNWAYS, Sheet
from rngc_io.text.cells import Cells, distinct
from rngc_io.text.numbers import NO_VALUE, UNREADABLE, clean, numbers
from rngc_io.text.times import DAY, MINUTE, PER_SECOND, Times, midnight, parse_times

DURATIONS: tuple[Meaning, ...] = (
    "block_time",
    "departure_delay",
    "arrival_delay",
    "departure_lateness",
    "arrival_lateness",
    "taxi_out",
    "taxi_in",
    *cast(tuple[Meaning, ...], CAUSES),
)
SCHEDULED: tuple[Meaning, ...] = ("scheduled_departure", "scheduled_arrival")
# The scheduled time, the actual time and the delay of a departure and of an arrival.
EVENTS: tuple[tuple[Meaning, Meaning, Meaning], ...] = (
    ("scheduled_departure", "actual_departure", "departure_delay"),
    ("scheduled_arrival", "actual_arrival", "arrival_delay"),
)
TIMES: tuple[Meaning, ...] = (*SCHEDULED, "actual_departure", "actual_arrival")
FLAGS: tuple[Meaning, ...] = ("cancelled", "diverted", "duplicate", "filed_plan")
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
    """Times and durations are seconds: NaN if empty, infinite if unreadable. Codes are places."""

    layout: layouts.Layout
    numbers: Mapping[Meaning, Column]  # of times: the wall time or, for `clocks`, the time of day
    offsets: Mapping[Meaning, Column]  # from UTC, for the times that state any
    clocks: frozenset[Meaning]
    pasted: Mapping[Meaning, np.ndarray]  # the rows whose timestamp may be on the wrong day
    codes: Mapping[Meaning, Sequence[str]]
    airports: Sequence[Airport]
    has_local_times: bool  # A time with no offset is that of its airport.
    zone_names: Sequence[str]
    zone_of_airport: np.ndarray  # places in `zone_names`, or NO_ZONE

    def count_airports(self, places: np.ndarray) -> dict[str, int]:
        """How often each airport's code occurs among `places`."""
        counts = np.bincount(places).tolist()
        return {self.airports[place].code: count for place, count in enumerate(counts) if count}


def parse_columns(sheet: Sheet, settings: InputSettings) -> Columns:
    """Raises if the file leaves open what its times mean."""
    cells = sheet.cells
    parsed = {n: Column(_seconds(cells[n]), cells[n].index) for n in DURATIONS if n in cells}
    times = _times(sheet, parsed)
    times |= {name: parse_times(cells[name]) for name, *_ in RUNWAYS if name in cells}
    if settings.ignore_offsets:
        times = {name: replace(read, offset=read.offset * np.nan) for name, read in times.items()}
    has_clocks = next(iter(times.values())).are_clocks
    layout = layouts.recognise(sheet.names, has_clocks)
    if not (zone := settings.time_zone or layout.time_zone):
        times = {name: _with_offsets(sheet, name, read) for name, read in times.items()}

    dates = [parse_times(cells["flight_date"], dates=True)] if "flight_date" in cells else []
    at_gates = [read for name, read in times.items() if name in TIMES]
    order = choose_order([*dates, *at_gates], settings.date_order, layout.date_order)
    clocks = {name for name in times if times[name].are_clocks}
    read = {n: each.clock() if n in clocks else each.wall(order) for n, each in times.items()}
    if dates:
        read["flight_date"] = dates[0].day(order)
    read |= {name: values.flags(cells[name].texts()) for name in FLAGS if name in cells}
    if "status" in cells:
        words = {**layout.statuses, **settings.statuses}
        read["status"] = values.statuses(cells["status"].texts(), words)
    codes = parse_codes(sheet, layout, settings)
    for name, each in (read | codes.places).items():
        source = "flight_number" if name == "airline" and name not in cells else name
        parsed[name] = Column(each, cells[source].index)
    if has_clocks and not dates:
        parsed["flight_date"] = _date_from_parts(sheet)
    filed = layouts.is_filed_plan(sheet.names) or None
    if (filed := filed if settings.filed_plan is None else settings.filed_plan) is not None:
        parsed["filed_plan"] = Column(np.array([filed], float), np.zeros(len(sheet), np.int8))
    offsets = {
        name: Column(each.offset, cells[name].index)
        for name, each in times.items()
        if name not in clocks and not np.isnan(each.offset).all()
    }

    zones = [each.time_zone if zone == LOCAL else zone or "UTC" for each in codes.airports]
    zone_names = sorted(set(filter(None, zones)) or {"UTC"})
    columns = Columns(
        layout=layout,
        numbers=parsed,
        offsets=offsets,
        clocks=frozenset(clocks),
        pasted={},
        codes=codes.lists,
        airports=codes.airports,
        has_local_times=zone == LOCAL and offsets.keys().isdisjoint(TIMES),
        zone_names=zone_names,
        zone_of_airport=np.array([zone_names.index(name) if name else NO_ZONE for name in zones]),
    )
    if "scheduled_departure" not in cells:
        columns = _with_schedule(columns, *EVENTS[0])
    if not cells.keys() & {"scheduled_arrival", "block_time"}:
        columns = _with_schedule(columns, *EVENTS[1])
    stamped = (columns.numbers.keys() & TIMES) - columns.clocks
    return replace(columns, pasted=pasted_times({n: columns.numbers[n][:] for n in stamped}))


def _with_schedule(
    columns: Columns, scheduled: Meaning, actual: Meaning, delay: Meaning
) -> Columns:
    """With a scheduled time that the file lacks: the actual time less the delay."""
    parsed, offsets, clocks = dict(columns.numbers), dict(columns.offsets), columns.clocks
    wall = parsed.pop(actual)[:] - parsed[delay][:]
    if actual in clocks:
        wall = np.where(np.isfinite(wall), wall % DAY, wall)
        clocks |= {scheduled}
    if actual in offsets:
        offsets[scheduled] = offsets[actual]
    parsed[scheduled] = Column(wall, np.arange(len(wall)))
    return replace(columns, numbers=parsed, offsets=offsets, clocks=clocks)


def _seconds(minutes: Cells) -> np.ndarray:
    kind = minutes.values.type
    if pa.types.is_duration(kind):
        return minutes.floats() / PER_SECOND[kind.unit]
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return minutes.floats() * MINUTE
    return numbers(minutes.texts()) * MINUTE


def _times(sheet: Sheet, durations: Mapping[Meaning, Column]) -> dict[Meaning, Times]:
    """The columns of times that say something, with the departure's first."""
    cells = sheet.cells
    first: Meaning = "scheduled_departure" if "scheduled_departure" in cells else "actual_departure"
    times: dict[Meaning, Times] = {first: parse_times(cells[first])}
    if not np.isfinite(times[first].time_of_day).any():
        raise InputError(
            f"no row has a {first.replace('_', ' ')} that can be read "
            f"({sheet.show(0, [first, 'scheduled_arrival'])}). "
            "Write times like 0630 or 2016-12-01 06:30."
        )
    for scheduled, actual, delay in EVENTS:
        names = [scheduled, actual]
        may_skip = times[first].are_clocks and cells.keys() >= {scheduled, actual, delay}
        if may_skip and _only_beside(cells[actual], durations[delay]):
            names.remove(actual)
        times |= {n: parse_times(cells[n]) for n in names if n in cells and n not in times}
    return times


def _only_beside(clocks: Cells, delay: Column) -> bool:
    """Whether every row with a clock has a delay too, so that the clocks need not be parsed."""
    alone = np.flatnonzero(np.bincount(clocks.index[np.isnan(delay.values)[delay.index]]))
    texts = Cells(clocks.values.take(to_arrow(alone)), alone).texts()
    return all(clean(text) in NO_VALUE for text in texts)


def _with_offsets(sheet: Sheet, name: Meaning, times: Times) -> Times:
    """No zone is ever guessed: a few times with no offset are unreadable, and more are refused."""
    bare = np.isfinite(times.time_of_day) & np.isnan(times.offset)
    bare &= times.are_clocks | np.isfinite(times.days).any(axis=0)
    rows, stated = (mask.take(sheet.cells[name].index) for mask in (bare, ~np.isnan(times.offset)))
    if name in TIMES and rows.sum() > limits.UNREADABLE_SHARE * stated.sum():
        raise InputError(
            f"its times have no time zone ({sheet.show(int(rows.argmax()), [name])}). Set "
            'time_zone under [input] in a --config file: "UTC", a zone such as "Asia/Shanghai", '
            'or "local" if each time is that of its airport.'
        )
    return replace(times, time_of_day=np.where(bare, UNREADABLE, times.time_of_day))


def _date_from_parts(sheet: Sheet) -> Column:
    for name in DATE_PARTS:
        layouts.require(sheet.names, "flight_date", name)
    parts = [sheet.cells[name] for name in DATE_PARTS]
    shape = [len(part.values) for part in parts]
    dates = distinct(np.asarray(np.ravel_multi_index([part.index for part in parts], shape)))
    places = np.unravel_index(to_numpy(dates.values), shape)
    read = [numbers(part.texts(), whole=True) for part in parts]
    years, months, days = (each[at] for each, at in zip(read, places, strict=True))
    return Column(np.array(list(map(midnight, years, months, days))), dates.index)
