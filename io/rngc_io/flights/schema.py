"""The one schema that every layout is read into, and in which the lake is stored."""

from typing import get_args

import numpy as np
import pyarrow as pa

from rngc_configs.inputs import Status
from rngc_io.arrays import to_numpy
from rngc_io.padding import padded

CHUNK_ROWS = 32_768  # Arithmetic on this many flights at a time stays in the processor's cache.
INSTANT = pa.timestamp("us", "UTC")
NO_INSTANT = -(2**63)  # stands for null where instants are held as integers
STATUSES: tuple[Status, ...] = get_args(Status)
ARRIVED, CANCELLED, DIVERTED, UNKNOWN = range(len(STATUSES))

CAUSES = tuple(
    f"reported_{cause}_minutes"
    for cause in ("carrier", "weather", "nas", "security", "late_aircraft")
)

# What few sources know. Each is null otherwise.
OPTIONAL = pa.schema(
    [
        ("take_off", INSTANT),
        ("landing", INSTANT),
        ("brand", pa.string()),  # the airline under whose name the flight was sold
        ("filed_plan", pa.bool_()),  # true if the scheduled times are a flight plan's
        *((cause, pa.int16()) for cause in CAUSES),
    ]
)

FLIGHTS = pa.schema(
    [
        ("airline", pa.string()),  # null where the source does not know the operator
        ("flight_number", pa.string()),
        ("tail", pa.string()),
        ("origin", pa.string()),
        ("destination", pa.string()),
        ("flight_date", pa.date32()),
        ("scheduled_departure", INSTANT),
        ("actual_departure", INSTANT),
        ("scheduled_arrival", INSTANT),
        ("actual_arrival", INSTANT),  # known exactly when the status is "arrived"
        ("status", pa.string()),
        *OPTIONAL,
    ]
)

# The same flights with their text held as dictionaries: half the memory, and quick to sort.
CODED_TEXT = pa.dictionary(pa.int32(), pa.string())
CODED = pa.schema([f.with_type(CODED_TEXT) if f.type == pa.string() else f for f in FLIGHTS])


def completed(table: pa.Table, schema: pa.Schema = FLIGHTS) -> pa.Table:
    """The flights with nulls in the columns that they lack."""
    return padded(table, schema)


def as_integers(column: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Dates as days and times as microseconds since 1970, with NO_INSTANT where there is none."""
    if column.type == pa.date32():
        column = column.cast(pa.int32())
    return to_numpy(column.cast(pa.int64()), null=NO_INSTANT)
