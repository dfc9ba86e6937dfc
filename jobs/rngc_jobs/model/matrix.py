"""The hourly delay matrix of a stratum."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rngc.scores import Scores, score
from rngc_configs.method import Method
from rngc_io.output.schemas import ALL

EARLY_MINUTES, DAMPING_MINUTES = 5, 40
HOURS_PER_DAY = 24
AXIS_MINUTES = 2**24  # longer than any hour axis
MICROSECONDS_PER_MINUTE = 60_000_000


@dataclass(frozen=True)
class Arrivals:
    """The flights that arrived, by destination and then by scheduled time.

    Airports are columns of the matrix, and minutes count from the start of the hour axis.
    """

    slot: np.ndarray  # destination × AXIS_MINUTES + scheduled arrival minute
    origin: np.ndarray
    departure_minute: np.ndarray  # scheduled

    def before(self, airport: np.ndarray | int, minute: np.ndarray) -> np.ndarray:
        """How many of the flights come before those due at `airport` at `minute`."""
        return np.searchsorted(self.slot, airport * np.int64(AXIS_MINUTES) + minute)

    def into(self, airport: int) -> slice:
        return slice(*self.before(airport, np.array([0, AXIS_MINUTES])))


@dataclass(frozen=True)
class Stratum:
    """The whole system or one airline in one month. Matrices are hours × airports."""

    month: str
    name: str
    airports: tuple[str, ...]  # every origin and destination, sorted
    start: np.datetime64  # the first hour, a UTC midnight
    delay: np.ndarray  # mean arrival delay in minutes, by scheduled arrival; NaN is a gap
    flights: np.ndarray  # the arrivals behind each mean
    source_delay: np.ndarray  # what other airports see: `delay`, or the mean departure delay
    nodes: np.ndarray  # the columns with enough observed hours in either of the two
    arrivals: Arrivals
    scores: Scores  # of `delay`
    drivers: Scores  # of `source_delay`


def select(flights: pa.Table, stratum: str) -> pa.Table:
    """The flights of one stratum."""
    return flights if stratum == ALL else flights.filter(pc.field("airline") == stratum)


def build_stratum(flights: pa.Table, month: str, name: str, method: Method) -> Stratum:
    """Equation 11 for the stratum `name`, from all of a month's flights in the lake's schema."""
    start, hours = _hour_axis(flights)
    flights = select(flights, name)
    codes = pc.unique(pa.chunked_array(flights["origin"].chunks + flights["destination"].chunks))
    codes = codes.sort()
    shape = (hours, len(codes))

    def column(field: str) -> np.ndarray:
        return pc.index_in(flights[field], codes).to_numpy()

    def minutes(field: str) -> np.ndarray:
        since = flights[field].cast(pa.int64()).to_numpy() - start.astype("M8[us]").astype(int)
        return since / MICROSECONDS_PER_MINUTE  # NaN where the time is unknown

    origin, destination = column("origin"), column("destination")
    departure, arrival = minutes("scheduled_departure"), minutes("scheduled_arrival")
    late = minutes("actual_arrival") - arrival
    late[pc.not_equal(flights["status"], "arrived").to_numpy()] = np.nan
    delay, counts = _hourly_mean(late, arrival, destination, shape)
    source_delay = delay
    if method.source == "departure":
        held = minutes("actual_departure") - departure
        source_delay, _ = _hourly_mean(held, departure, origin, shape)

    rows = np.flatnonzero(~np.isnan(late))
    slot = destination[rows] * np.int64(AXIS_MINUTES) + arrival[rows].astype(np.int64)
    order = np.argsort(slot)
    arrivals = Arrivals(slot[order], origin[rows[order]], departure[rows[order]].astype(np.int32))
    hours_seen = np.maximum(*(np.isfinite(each).sum(axis=0) for each in (delay, source_delay)))
    nodes = np.flatnonzero(hours_seen >= method.min_hours)
    airports = tuple(codes.to_pylist())
    scores = score(delay, HOURS_PER_DAY)
    drivers = _lateness(scores if source_delay is delay else score(source_delay, HOURS_PER_DAY))
    return Stratum(
        month, name, airports, start, delay, counts, source_delay, nodes, arrivals, scores, drivers
    )


def _lateness(scores: Scores) -> Scores:
    """A source as it acts on others. An early aircraft passes nothing on, and a very late one
    is replaced, so lateness is cut off below and damped above. It is measured from the mean of
    its hour of the day, so that a gap is 0."""
    late = np.arcsinh(np.maximum(scores.raw + EARLY_MINUTES, 0) / DAMPING_MINUTES)
    late = late.reshape(len(late), -1, HOURS_PER_DAY)
    known = ~np.isnan(late)
    usual = np.nansum(late, 1, keepdims=True) / np.maximum(known.sum(1, keepdims=True), 1)
    late = np.where(known, late - usual, 0).reshape(len(late), -1)
    spread = np.sqrt((late**2).sum(axis=1) / np.maximum(known.sum(axis=(1, 2)), 1))
    late = (late / np.maximum(spread, 1e-6)[:, None]).astype(np.float32)
    return replace(scores, gaussian=late, smooth=late)


def _hour_axis(flights: pa.Table) -> tuple[np.datetime64, int]:
    """The first hour and the length of the whole UTC days that hold every scheduled arrival."""
    ends = pc.min_max(flights["scheduled_arrival"])
    first, last = (np.datetime64(ends[end].value, "us").astype("M8[D]") for end in ("min", "max"))
    return first.astype("M8[h]"), (int((last - first).astype(int)) + 1) * HOURS_PER_DAY


def _hourly_mean(
    values: np.ndarray, minute: np.ndarray, airport: np.ndarray, shape: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    known = ~np.isnan(values) & (minute >= 0) & (minute < shape[0] * 60)
    cell = minute[known].astype(np.int64) // 60 * shape[1] + airport[known]
    counts = np.bincount(cell, minlength=shape[0] * shape[1]).reshape(shape)
    totals = np.bincount(cell, values[known], minlength=counts.size).reshape(shape)
    return totals / np.where(counts > 0, counts, np.nan), counts.astype(np.int32)
