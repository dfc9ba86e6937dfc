"""A month as the lake stores it: Parquet, with its account and its sources in the footer."""

import json
from dataclasses import asdict, dataclass
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from rngc_io.errors import InputError
from rngc_io.flights.account import Account
from rngc_io.flights.month import MonthFlights
from rngc_io.flights.schema import CODED, FLIGHTS

FORMAT_VERSION = 1
KEY = b"rngc.lake"
TEXTS = [field.name for field in FLIGHTS if field.type == pa.string()]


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
    with pq.ParquetWriter(
        sink,
        CODED,
        store_schema=False,  # Readers then see plain text, and no categoricals.
        compression="snappy",
        use_dictionary=[*TEXTS, "flight_date"],
        write_statistics=["flight_date", "scheduled_departure", "scheduled_arrival"],
        write_page_checksum=True,
    ) as writer:
        writer.write_table(flights.coded)
        writer.add_key_value_metadata({KEY: json.dumps(record)})
    return sink.getvalue().to_pybytes()


def read_flights(stream: IO[bytes]) -> pa.Table:
    """The flights of a file that has a record, in the schema CODED."""
    parquet = pq.ParquetFile(stream, read_dictionary=TEXTS, page_checksum_verification=True)
    return pa.Table.from_arrays(parquet.read(use_threads=False).columns, schema=CODED)


def read_record(stream: IO[bytes]) -> Record | None:
    """What `to_parquet` wrote, or None for a Parquet file of any other origin."""
    parquet = pq.ParquetFile(stream)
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
