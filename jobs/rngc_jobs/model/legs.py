"""A month's flights as arrays, which is how every other part of the model reads them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rngc_io.flights.schema import CODED

MINUTES_PER_DAY, HOURS_PER_DAY = 1440, 24
UNKNOWN = -1  # in place of a tail, a flight number or another flight's row


@dataclass(frozen=True)
class Legs:
    """One row for each flight. Times are minutes since `start`, and delays are minutes.

    Rows are sorted by destination, origin, airline, the hour of the day of the departure, and
    then time. So the flights into an airport, those of a route and those of a slot are adjacent.
    """

    airports: tuple[str, ...]  # sorted; `origin` and `destination` index it
    airlines: tuple[str, ...]  # sorted, with "" for flights whose airline is unknown
    brands: tuple[str, ...]  # likewise
    start: np.datetime64  # the UTC midnight before the first scheduled arrival
    hours: int  # of the whole UTC days that hold every scheduled arrival
    row: np.ndarray  # in the table that the flights came from
    origin: np.ndarray
    destination: np.ndarray
    airline: np.ndarray
    brand: np.ndarray
    number: np.ndarray  # equal for equal flight numbers
    tail: np.ndarray  # equal for equal tails
    day: np.ndarray  # the flight's own date, in days since the earliest
    departure: np.ndarray  # scheduled; negative for a flight that left before `start`
    arrival: np.ndarray  # scheduled
    departure_delay: np.ndarray  # NaN where unknown
    arrival_delay: np.ndarray  # NaN unless the flight arrived
    taxi_out: np.ndarray  # from the gate to the take-off; NaN where unknown
    cancelled: np.ndarray
    diverted: np.ndarray
    filed_plan: np.ndarray  # whether the scheduled times are a flight plan's and no timetable's

    def __len__(self) -> int:
        return len(self.row)

    def __getitem__(self, rows: np.ndarray | slice) -> "Legs":
        values = vars(self).items()
        kept: dict[str, Any] = {n: v[rows] if isinstance(v, np.ndarray) else v for n, v in values}
        return Legs(**kept)

    @property
    def arrived(self) -> np.ndarray:
        return ~np.isnan(self.arrival_delay)

    @property
    def route(self) -> np.ndarray:
        """A number for each flight's route, which ascends with the rows."""
        return self.route_number(self.origin, self.destination)

    def route_number(self, origin: np.ndarray, destination: np.ndarray) -> np.ndarray:
        return destination.astype(np.int64) * len(self.airports) + origin

    def station(self, airport: np.ndarray) -> np.ndarray:
        """A number for each flight's airline at `airport`, such as its origin."""
        return self.airline.astype(np.int64) * len(self.airports) + airport

    def into(self, airport: int) -> "Legs":
        ends = np.array([airport, airport + 1], self.destination.dtype)
        return self[slice(*np.searchsorted(self.destination, ends))]


def read_legs(flights: pa.Table) -> Legs:
    """From a table in the schema FLIGHTS or CODED, whose rows may be in any order."""
    flights = flights.cast(CODED).unify_dictionaries().combine_chunks()
    ends = pc.min_max(flights["scheduled_arrival"])
    first, last = (np.datetime64(ends[end].value, "us").astype("M8[D]") for end in ("min", "max"))

    def minutes(column: str) -> np.ndarray:
        return (flights[column].to_numpy() - first) / np.timedelta64(1, "m")

    def has_status(status: str) -> np.ndarray:
        return state == (statuses.index(status) if status in statuses else UNKNOWN)

    airports, (origin, destination) = _numbered(flights["origin"], flights["destination"])
    airlines, (airline,) = _numbered(flights["airline"])
    brands, (brand,) = _numbered(flights["brand"])
    statuses, (state,) = _numbered(flights["status"])
    departure, arrival = minutes("scheduled_departure"), minutes("scheduled_arrival")
    late = np.where(has_status("arrived"), minutes("actual_arrival") - arrival, np.nan)
    left, day = minutes("actual_departure"), flights["flight_date"].cast(pa.int32()).to_numpy()
    legs = Legs(
        airports,
        airlines,
        brands,
        start=first.astype("M8[m]"),
        hours=(int((last - first).astype(int)) + 1) * HOURS_PER_DAY,
        row=np.arange(len(flights), dtype=np.int32),
        origin=origin.astype(np.int16),
        destination=destination.astype(np.int16),
        airline=airline.astype(np.int16),
        brand=brand.astype(np.int16),
        number=_labels(flights["flight_number"]),
        tail=_labels(flights["tail"]),
        day=(day - day.min()).astype(np.int16),
        departure=np.floor(departure).astype(np.int32),
        arrival=np.floor(arrival).astype(np.int32),
        departure_delay=(left - departure).astype(np.float32),
        arrival_delay=late.astype(np.float32),
        taxi_out=(minutes("take_off") - left).astype(np.float32),
        cancelled=has_status("cancelled"),
        diverted=has_status("diverted"),
        filed_plan=flights["filed_plan"].fill_null(False).to_numpy(),
    )
    slot = (legs.route * len(airlines) + airline) * HOURS_PER_DAY + hour_of_day(legs.departure)
    moment = legs.departure.astype(np.int64) * (len(legs) + 1) + legs.number
    return legs[np.lexsort([moment, slot])]


def hour_of_day(minutes: np.ndarray) -> np.ndarray:
    """In UTC."""
    return minutes // 60 % HOURS_PER_DAY


def quietest_hours(airport: np.ndarray, minutes: np.ndarray) -> np.ndarray:
    """By airport: the middle of the five hours of the day that have the fewest of these times."""
    cell = airport.astype(np.int64) * HOURS_PER_DAY + hour_of_day(minutes)
    counts = np.bincount(cell, minlength=(int(airport.max()) + 1) * HOURS_PER_DAY)
    counts = counts.reshape(-1, HOURS_PER_DAY)
    return np.sum([np.roll(counts, hours, 1) for hours in range(-2, 3)], axis=0).argmin(axis=1)


def runs(*keys: np.ndarray) -> np.ndarray:
    """Where each run of rows with equal keys starts, and then the number of rows."""
    changes = np.zeros(len(keys[0]) + 1, bool)
    changes[[0, -1]] = True
    for key in keys:
        changes[1:-1] |= key[1:] != key[:-1]
    return np.flatnonzero(changes)


def run_numbers(*keys: np.ndarray) -> np.ndarray:
    """For each row, which run of rows with equal keys it is in."""
    sizes = np.diff(runs(*keys))
    return np.repeat(np.arange(len(sizes)), sizes)


def quantiles(
    group: np.ndarray, values: np.ndarray, share: float, groups: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each group's quantile, which is NaN if it is empty, and its number of values."""
    counts = np.bincount(group, minlength=groups)
    least = float(values.min(initial=0))
    offset = group * (float(values.max(initial=0)) - least + 1)  # One sort then does for all.
    ordered = np.append(np.sort(offset + values) - np.sort(offset), np.nan)
    place = np.cumsum(counts) - counts + (share * counts).astype(int)
    return ordered[np.where(counts > 0, place, -1)], counts


def _numbered(*columns: pa.ChunkedArray) -> tuple[tuple[str, ...], list[np.ndarray]]:
    """The sorted texts that the columns use, with "" for null, and each row's place among them."""
    coded = []
    for column in columns:
        (chunk,) = column.chunks
        texts = np.array([*chunk.dictionary.fill_null("").to_pylist(), ""], object)
        coded.append((texts, chunk.indices.fill_null(len(texts) - 1).to_numpy()))
    used = sorted({text for texts, rows in coded for text in texts[np.bincount(rows).nonzero()]})
    place = {text: index for index, text in enumerate(used)}
    places = [np.array([place.get(t, 0) for t in texts], np.int32)[rows] for texts, rows in coded]
    return tuple(used), places


def _labels(column: pa.ChunkedArray) -> np.ndarray:
    texts, (place,) = _numbered(column)
    return place + UNKNOWN if texts[0] == "" else place
