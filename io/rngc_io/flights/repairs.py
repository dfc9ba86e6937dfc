"""What a file's columns tell about each other: units, placeholders and times that it leaves out."""

from dataclasses import replace

import numpy as np

from rngc_configs.inputs import Meaning
from rngc_io.flights.columns import DURATIONS, EVENTS, SCHEDULED, TIMES, Column, Columns
from rngc_io.flights.dates import month_of, pasted_times
from rngc_io.flights.schema import ARRIVED
from rngc_io.flights.timing import Rows
from rngc_io.text.times import DAY, MINUTE, midnight

UNIT_SAMPLE = 3_000
# Brazil's large airlines left 60 to 75% of their actual times blank, and most foreign ones over
# 90%. A few flights in a row may well have been punctual.
SILENT_SHARE, FEWEST_SILENT = 0.9, 10
# A file that counts its delays in seconds counts these so too.
LIKE_DELAYS = [name for name in DURATIONS if name.endswith(("_delay", "_lateness", "_out", "_in"))]


def repaired(columns: Columns) -> Columns:
    """The columns with a schedule wherever one can be had, ready for `time_flights`."""
    for repair in (_in_true_units, _without_placeholders, _with_arrival_delay, _with_schedule):
        columns = repair(columns)
    columns = _with_silence_as_punctual(columns)
    numbers = {name: each for name, each in columns.numbers.items() if name not in columns.spare}
    stamped = (numbers.keys() & TIMES) - columns.clocks
    pasted = pasted_times({name: numbers[name][:] for name in stamped})
    return replace(columns, numbers=numbers, pasted=pasted)


def _in_true_units(columns: Columns) -> Columns:
    """Delays are seconds if, read so, most of them are the gap between the row's own two times."""
    rows = Rows(columns, np.arange(0, len(columns), len(columns) // UNIT_SAMPLE + 1))
    fits = {}
    for scheduled, actual, delay in EVENTS:
        gap = rows[actual] - rows[scheduled] - rows.offset(actual) + rows.offset(scheduled)
        if (shown := (_off_by(gap) >= MINUTE) & np.isfinite(rows[delay])).any():
            as_seconds = rows[delay] / MINUTE  # Clocks drop the seconds, so it may be a minute off.
            fit = (_off_by(gap - as_seconds) < MINUTE) & (abs(as_seconds) >= MINUTE / 2)
            fits[delay] = fit[shown].mean() > 0.5
    seconds = {
        name: replace(column, values=column.values / MINUTE)
        for name, column in columns.numbers.items()
        if name in LIKE_DELAYS and fits.get(name, any(fits.values()))
    }
    return replace(columns, numbers={**columns.numbers, **seconds})


def _off_by(gap: np.ndarray) -> np.ndarray:
    """How far two clocks are apart, on whatever days."""
    return abs((gap + DAY / 2) % DAY - DAY / 2)


def _without_placeholders(columns: Columns) -> Columns:
    """Some exports write zero where they mean that there is no time."""
    if columns.clocks >= set(SCHEDULED):
        unset = _rows_with(columns, "scheduled_departure", 0)
        unset = unset[columns.numbers["scheduled_arrival"][unset] == 0]
        columns = _cleared(columns, unset, *SCHEDULED)
    for scheduled, actual, delay in EVENTS:
        if columns.clocks >= {actual}:
            rows = Rows(columns, zero := _rows_with(columns, actual, 0))
            unset = (rows[delay] == 0) & (_off_by(rows[scheduled]) > 0)
            if actual == "actual_arrival" and "elapsed_time" in columns.numbers:
                unset |= np.isnan(rows["elapsed_time"]) & (np.nan_to_num(rows[delay]) == 0)
            columns = _cleared(columns, zero[unset], actual, delay)
    never_flown = _rows_with(columns, "elapsed_time", 0)
    return _cleared(columns, never_flown, "actual_arrival", "arrival_delay", "elapsed_time")


def _with_arrival_delay(columns: Columns) -> Columns:
    """A list of departures may tell of the arrival only how long the flight took."""
    if columns.numbers.keys() & {"arrival_delay", "actual_arrival"}:
        return columns
    rows = Rows(columns, slice(None))
    delay = rows["departure_delay"] + rows["elapsed_time"] - rows["block_time"]
    return _patched(columns, "arrival_delay", np.arange(len(columns)), delay)


def _with_schedule(columns: Columns) -> Columns:
    """A scheduled time that a row lacks is its actual time less its delay. Failing that, the
    departure is the arrival less the block time."""
    columns = _less_delay(columns, _rows_with(columns, "scheduled_departure", np.nan), *EVENTS[0])
    unset = _rows_with(columns, "scheduled_arrival", np.nan)
    rows = Rows(columns, unset)
    needed = np.isnan(rows["block_time"] + rows["scheduled_departure"])
    columns = _less_delay(columns, unset[needed], *EVENTS[1])
    return _less_block_time(columns, _rows_with(columns, "scheduled_departure", np.nan))


def _less_delay(
    columns: Columns, unset: np.ndarray, scheduled: Meaning, actual: Meaning, delay: Meaning
) -> Columns:
    if not columns.numbers.keys() >= {actual, delay}:
        return columns
    rows = Rows(columns, unset)
    known = ~np.isnan(wall := rows[actual] - rows[delay])
    rebuilt = _rebuilt(columns, scheduled, actual, unset[known], wall[known])
    # The delay then stands, even where clocks changed between the two times.
    return columns if rebuilt is columns else _cleared(rebuilt, unset[known], actual)


def _less_block_time(columns: Columns, unset: np.ndarray) -> Columns:
    if not columns.numbers.keys() >= {"scheduled_arrival", "block_time"}:
        return columns
    rows = Rows(columns, unset)
    unset = unset[np.isfinite(rows["scheduled_arrival"]) & (rows["block_time"] > 0)]
    rows = Rows(columns, unset)
    origin, block = rows.zones("origin"), rows["block_time"]
    if "scheduled_arrival" in columns.offsets:
        wall = rows["scheduled_arrival"] - block
    elif "scheduled_arrival" in columns.clocks:  # The date is the departure's.
        near = origin.to_utc(rows["flight_date"] + DAY / 2)[0] + block
        arrival = rows.zones("destination").showing(rows["scheduled_arrival"], near)[0]
        wall = origin.to_wall(arrival - block)
    else:
        wall = origin.to_wall(rows.instants("scheduled_arrival", "destination")[0] - block)
    return _rebuilt(columns, "scheduled_departure", "scheduled_arrival", unset, wall)


def _with_silence_as_punctual(columns: Columns) -> Columns:
    """Where airlines had to report only changes, a flight with no actual times ran to schedule.

    That does not hold for a month in which its airline reported next to nothing.
    """
    if not (until := columns.layout.silence_is_punctual_before):
        return columns
    rows = Rows(columns, slice(None))
    end = midnight(until.year, until.month, until.day)
    flown = np.flatnonzero((rows["status"] == ARRIVED) & (rows["scheduled_departure"] < end))
    rows = Rows(columns, flown)
    silent = np.isnan([rows[name] for _, *told in EVENTS for name in told]).all(axis=0)
    months = month_of(rows["scheduled_departure"])
    _, group = np.unique(
        months * len(columns.codes["airline"]) + rows["airline"], return_inverse=True
    )
    flights, silences = np.bincount(group), np.bincount(group, silent)
    reports = (silences < SILENT_SHARE * flights) | (flights < FEWEST_SILENT)
    punctual = flown[silent & reports.take(group)]
    for *_, delay in EVENTS:
        columns = _patched(columns, delay, punctual, np.zeros(len(punctual)))
    return columns


def _rebuilt(
    columns: Columns, name: Meaning, source: Meaning, rows: np.ndarray, wall: np.ndarray
) -> Columns:
    """With times that were worked out from `source`. Clocks and timestamps share no column."""
    are_clocks = source in columns.clocks
    if not len(rows) or (name in columns.numbers and are_clocks != (name in columns.clocks)):
        return columns
    if are_clocks:
        wall = np.where(np.isfinite(wall), wall % DAY, wall)
        columns = replace(columns, clocks=columns.clocks | {name})
    if source in columns.offsets:
        offset = columns.offsets.get(name) or Column.filled(np.nan, len(columns))
        offset = offset.patched(rows, columns.offsets[source][rows])
        columns = replace(columns, offsets={**columns.offsets, name: offset})
    return _patched(columns, name, rows, wall)


def _rows_with(columns: Columns, name: Meaning, value: float) -> np.ndarray:
    column = columns.numbers.get(name) or Column.filled(np.nan, len(columns))
    found = np.isnan(column.values) if np.isnan(value) else column.values == value
    return np.flatnonzero(found.take(column.index) if found.any() else [])


def _cleared(columns: Columns, rows: np.ndarray, *names: Meaning) -> Columns:
    for name in columns.numbers.keys() & names:
        columns = _patched(columns, name, rows, np.full(len(rows), np.nan))
    return columns


def _patched(columns: Columns, name: Meaning, rows: np.ndarray, values: np.ndarray) -> Columns:
    column = columns.numbers.get(name) or Column.filled(np.nan, len(columns))
    return replace(columns, numbers={**columns.numbers, name: column.patched(rows, values)})
