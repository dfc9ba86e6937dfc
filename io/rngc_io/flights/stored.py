"""A month as the lake stores it: Parquet, with its account and its sources in the footer."""

import json
from dataclasses import asdict, dataclass

import pyarrow as pa
import pyarrow.parquet as pq

from rngc_io.errors import InputError
from rngc_io.flights.account import Account
from rngc_io.flights.month import MonthFlights
from rngc_io.flights.schema import FLIGHTS

FORMAT_VERSION = 1
KEY = b"rngc.lake"


@dataclass(frozen=True)
class Source:
    """A file that a month has taken in."""

    url: str
    size: int
    stamp: str
    settings: str  # a digest of the settings under which it was read
    content: str  # a digest of what it gave this month
    months: list[str]  # all that it holds


@dataclass(frozen=True)
class Record:
    account: Account
    sources: list[Source]


def to_parquet(flights: MonthFlights, sources: list[Source]) -> bytes:
    record = {"format_version": FORMAT_VERSION, **asdict(Record(flights.account, sources))}
    sink = pa.BufferOutputStream()
    texts = [field.name for field in FLIGHTS if not pa.types.is_timestamp(field.type)]
    with pq.ParquetWriter(
        sink,
        FLIGHTS,
        compression="zstd",
        use_dictionary=texts,
        write_statistics=["flight_date", "scheduled_departure", "scheduled_arrival"],
        write_page_checksum=True,
    ) as writer:
        writer.write_table(flights.table)
        # Outside the schema, so that a tool which rewrites the rows does not carry it along.
        writer.add_key_value_metadata({KEY: json.dumps(record)})
    return sink.getvalue().to_pybytes()


def read_record(parquet: pq.ParquetFile) -> Record | None:
    """What `to_parquet` wrote, or None for a file of any other origin."""
    if not (text := (parquet.metadata.metadata or {}).get(KEY)):
        return None
    record = json.loads(text)
    if record["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"it is in lake format {record['format_version']}, and this rngc knows "
            f"format {FORMAT_VERSION}. Upgrade rngc."
        )
    account = Account(**record["account"])
    if account.rows_used != parquet.metadata.num_rows or not parquet.schema_arrow.equals(FLIGHTS):
        return None
    return Record(account, [Source(**source) for source in record["sources"]])
