"""A sheet's columns with their distinct values parsed, and all that holds for the whole file."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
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
from rngc_io.flights.dates import choose_order
from rngc_io.flights.schema import ARRIVED, CANCELLED, CAUSES, DIVERTED
from rngc_io.flights.sheet import Sheet
from rngc_io.flights.statuses import BY_TIMES, read_statuses, without_phrases
from rngc_io.text.cells import Cells, distinct
from rngc_io.text.numbers import NO_VALUE, UNREADABLE, clean, numbers
from rngc_io.text.times import HOUR, MINUTE, PER_SECOND, Times, midnight, parse_times

DURATIONS: tuple[Meaning, ...] = (
    "block_time",
    "departure_delay",
    "arrival_delay",
    "departure_lateness",
    "arrival_lateness",
    "elapsed_time",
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

_HOURS_AND_MINUTES = re.compile(r"([+-]?)(\d{1,3}):([0-5]\d)(?::([0-5]\d))?", re.ASCII)


@dataclass(frozen=True)
class Column:
    """Parsed values, and which of them each row holds."""

    values: np.ndarray
    index: np.ndarray

    @classmethod
    def filled(cls, value: float, rows: int) -> "Column":
        return cls(np.array([value], float), np.zeros(rows, np.int8))

    def patched(self, rows: np.ndarray, values: np.ndarray) -> "Column":
        """With other values in some rows."""
        if not len(rows):
            return self
        if len(rows) == len(self.index):
            return Column(values, rows)
        index = self.index.astype(np.int32)
        index[rows] = len(self.values) + np.arange(len(rows))
        return Column(np.concatenate([self.values, values]), index)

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
    spare: frozenset[Meaning]  # actual times that only `repairs` needs, since delays say the same
    codes: Mapping[Meaning, Sequence[str]]
    airports: Sequence[Airport]
    has_local_times: bool  # A time with no offset is that of its airport.
    zone_names: Sequence[str]
    zone_of_airport: np.ndarray  # places in `zone_names`, or NO_ZONE
    # The rows whose timestamp may be on the wrong day.
    pasted: Mapping[Meaning, np.ndarray] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.numbers["origin"].index)

    def count_airports(self, places: np.ndarray) -> dict[str, int]:
        """How often each airport's code occurs among `places`."""
        counts = np.bincount(places).tolist()
        return {self.airports[place].code: count for place, count in enumerate(counts) if count}


def parse_columns(written: Sheet, settings: InputSettings) -> Columns:
    """Raises if the file leaves open what its times mean."""
    sheet, said = without_phrases(written, settings.statuses)
    cells = sheet.cells
    parsed = {n: Column(_seconds(cells[n]), cells[n].index) for n in DURATIONS if n in cells}
    times = _times(sheet)
    if settings.ignore_offsets:
        times = {name: replace(read, offset=read.offset * np.nan) for name, read in times.items()}
    has_clocks = next(iter(times.values())).are_clocks
    spare = {
        actual
        for _, actual, delay in EVENTS
        if has_clocks and cells.keys() >= {actual, delay} and _beside(cells[actual], parsed[delay])
    }
    needed = (times.keys() & TIMES) - spare or {*times}
    layout = layouts.recognise(sheet.names, has_clocks)
    if not (zone := settings.time_zone or layout.time_zone):
        times = {n: _with_offsets(sheet, n, read, n in needed) for n, read in times.items()}

    has_dates = "flight_date" in cells and (has_clocks or "flight_date" not in sheet.vague)
    dates = [parse_times(cells["flight_date"], dates=True)] if has_dates else []
    at_gates = [read for name, read in times.items() if name in needed]
    order = choose_order([*dates, *at_gates], settings.date_order, layout.date_order)
    clocks = {name for name in times if times[name].are_clocks}
    read = {n: each.clock() if n in clocks else each.wall(order) for n, each in times.items()}
    if dates:
        read["flight_date"] = dates[0].day(order)
    read |= {name: values.flags(cells[name].texts()) for name in FLAGS if name in cells}
    if "status" in cells:
        read["status"] = read_statuses(cells["status"], {**layout.statuses, **settings.statuses})
    codes = parse_codes(sheet, layout, settings)
    for name, each in (read | codes.places).items():
        source = "flight_number" if name == "airline" and name not in cells else name
        parsed[name] = Column(each, cells[source].index)
    if said is not None:
        stated = parsed.get("status") or Column.filled(BY_TIMES, len(sheet))
        rows = np.flatnonzero((said != BY_TIMES) & ((said != ARRIVED) | (stated[:] == BY_TIMES)))
        rows = rows[~np.isin(stated[rows], [CANCELLED, DIVERTED])]
        parsed["status"] = stated.patched(rows, said[rows])
    if has_clocks and not dates:
        parsed["flight_date"] = _date_from_parts(sheet)
    if settings.filed_plan is not None or layouts.is_filed_plan(sheet.names):
        parsed["filed_plan"] = Column.filled(settings.filed_plan is not False, len(sheet))
    offsets = {
        name: Column(each.offset, cells[name].index)
        for name, each in times.items()
        if name not in clocks and not np.isnan(each.offset).all()
    }

    zones = [each.time_zone if zone == LOCAL else zone or "UTC" for each in codes.airports]
    zone_names = sorted(set(filter(None, zones)) or {"UTC"})
    return Columns(
        layout=layout,
        numbers=parsed,
        offsets=offsets,
        clocks=frozenset(clocks),
        spare=frozenset(spare),
        codes=codes.lists,
        airports=codes.airports,
        has_local_times=zone == LOCAL and offsets.keys().isdisjoint(needed),
        zone_names=zone_names,
        zone_of_airport=np.array([zone_names.index(name) if name else NO_ZONE for name in zones]),
    )


def _seconds(minutes: Cells) -> np.ndarray:
    kind = minutes.values.type
    if pa.types.is_duration(kind):
        return minutes.floats() / PER_SECOND[kind.unit]
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return minutes.floats() * MINUTE
    texts = minutes.texts()
    seconds = numbers(texts) * MINUTE
    for at in np.flatnonzero(np.isinf(seconds)).tolist():
        if match := _HOURS_AND_MINUTES.fullmatch(texts[at]):
            sign, *parts = match.groups("0")
            seconds[at] = float(f"{sign}1") * np.dot(list(map(int, parts)), [HOUR, MINUTE, 1])
    return seconds


def _times(sheet: Sheet) -> dict[Meaning, Times]:
    """The columns of times, starting with the one that the schedule rests on."""
    cells = sheet.cells
    times = {n: parse_times(cells[n]) for n in (*TIMES, "take_off", "landing") if n in cells}
    sources: list[Meaning] = ["scheduled_departure"]
    if "departure_delay" in cells:
        sources.append("actual_departure")
    if "block_time" in cells:
        sources.append("scheduled_arrival")
    sources = [name for name in sources if name in times]
    empty = {name for name in times if np.isnan(times[name].time_of_day).all()}
    first = min(sources, key=empty.__contains__)
    if not np.isfinite(times[first].time_of_day).any():
        raise InputError(
            f"no row has a {first.replace('_', ' ')} that can be read "
            f"({sheet.show(0, [first, 'scheduled_arrival'])}). "
            "Write times like 0630 or 2016-12-01 06:30."
        )
    if sheet.names.get("actual_arrival", "") == sheet.names.get("status") and not (
        np.isfinite(times["actual_arrival"].time_of_day).any() or "arrival_delay" in cells
    ):  # The status stood in for the arrival, and holds no times.
        layouts.require(sheet.names, [layouts.ARRIVAL])
    return {n: times[n] for n in (first, *times) if n not in empty.intersection(SCHEDULED)}


def _beside(clocks: Cells, delay: Column) -> bool:
    """Whether every row with a clock has a delay too."""
    alone = np.flatnonzero(np.bincount(clocks.index[np.isnan(delay.values)[delay.index]]))
    texts = Cells(clocks.values.take(to_arrow(alone)), alone).texts()
    return all(clean(text) in NO_VALUE for text in texts)


def _with_offsets(sheet: Sheet, name: Meaning, times: Times, is_needed: bool) -> Times:
    """No zone is ever guessed: a few times with no offset are unreadable, and more are refused."""
    bare = np.isfinite(times.time_of_day) & np.isnan(times.offset)
    bare &= times.are_clocks | np.isfinite(times.days).any(axis=0)
    rows, stated = (mask.take(sheet.cells[name].index) for mask in (bare, ~np.isnan(times.offset)))
    if is_needed and rows.sum() > limits.UNREADABLE_SHARE * stated.sum():
        raise InputError(
            f"its times have no time zone ({sheet.show(int(rows.argmax()), [name])}). Set "
            'time_zone under [input] in a --config file: "UTC", a zone such as "Asia/Shanghai", '
            'or "local" if each time is that of its airport.'
        )
    return replace(times, time_of_day=np.where(bare, UNREADABLE, times.time_of_day))


def _date_from_parts(sheet: Sheet) -> Column:
    if absent := [name for name in DATE_PARTS if name not in sheet.cells]:
        layouts.require(sheet.names, [("flight_date", absent[0])])
    parts = [sheet.cells[name] for name in DATE_PARTS]
    shape = [len(part.values) for part in parts]
    dates = distinct(np.asarray(np.ravel_multi_index([part.index for part in parts], shape)))
    places = np.unravel_index(to_numpy(dates.values), shape)
    read = [numbers(part.texts(), whole=True) for part in parts]
    years, months, days = (each[at] for each, at in zip(read, places, strict=True))
    return Column(np.array(list(map(midnight, years, months, days))), dates.index)
