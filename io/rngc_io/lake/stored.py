"""A month as the lake stores it: Parquet, with its account and its deliveries in the footer.

The flights of each delivery lie together, the oldest delivery first. So the footer's counts tell
which delivery each flight is from, and the table needs no column for that.
"""

import json
from dataclasses import asdict, replace
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from rngc_io.arrays import to_arrow
from rngc_io.errors import InputError
from rngc_io.flights.account import Account
from rngc_io.flights.delivery import Delivery
from rngc_io.flights.month import MonthFlights, from_deliveries
from rngc_io.flights.schema import CODED, FLIGHTS, OPTIONAL, completed

FORMAT_VERSION = 1
# The first key is all that format 1 requires. rngc 0.1.0 writes no other, and refuses any field
# in it that it does not know.
KEY, DELIVERIES_KEY = b"rngc.lake", b"rngc.deliveries"
SOURCE_FIELDS = ("url", "size", "stamp", "settings", "content", "months")
UNKNOWN_ORDER = "unknown"  # the date order of a delivery that has only the first key
FORMAT_1 = pa.schema(field for field in FLIGHTS if field.name not in OPTIONAL.names)
TEXTS = [field.name for field in FLIGHTS if field.type == pa.string()]


def to_parquet(flights: MonthFlights) -> bytes:
    deliveries = [asdict(delivery) for delivery in flights.deliveries]
    record = {
        "format_version": FORMAT_VERSION,
        "account": {k: v for k, v in asdict(flights.account).items() if k != "differences"},
        "sources": [{name: each[name] for name in SOURCE_FIELDS} for each in deliveries],
    }
    table = flights.coded
    if (np.diff(flights.owners) < 0).any():
        table = table.take(to_arrow(np.argsort(flights.owners, kind="stable")))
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
        writer.write_table(table)
        writer.add_key_value_metadata(
            {KEY: json.dumps(record), DELIVERIES_KEY: json.dumps(deliveries)}
        )
    return sink.getvalue().to_pybytes()


def read_month(stream: IO[bytes], deliveries: list[Delivery]) -> MonthFlights:
    """The flights of a file in which `read_deliveries` found these."""
    texts = [name for name in TEXTS if name in pq.read_schema(stream).names]
    parquet = pq.ParquetFile(stream, read_dictionary=texts, page_checksum_verification=True)
    table = completed(parquet.read(use_threads=False), CODED)
    counts = [delivery.account.rows_used for delivery in deliveries]
    owner = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    return from_deliveries(table, deliveries, owner)


def read_deliveries(stream: IO[bytes]) -> list[Delivery]:
    """The deliveries behind a file of the lake. A Parquet file of any other origin has none."""
    parquet = pq.ParquetFile(stream)
    footer = parquet.metadata.metadata or {}
    if KEY not in footer:
        return []
    record = json.loads(footer[KEY])
    if record["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"it is in lake format {record['format_version']}, and this rngc knows "
            f"format {FORMAT_VERSION}. Upgrade rngc."
        )
    account = Account(**record["account"])
    is_ours = parquet.schema_arrow in (FLIGHTS, FORMAT_1)
    if account.rows_used != parquet.metadata.num_rows or not is_ours:
        return []
    if DELIVERIES_KEY not in footer:
        return _from_sources(record["sources"], account)
    deliveries = json.loads(footer[DELIVERIES_KEY])
    return [Delivery(**each | {"account": Account(**each["account"])}) for each in deliveries]


def _from_sources(sources: list[dict[str, Any]], account: Account) -> list[Delivery]:
    """The deliveries of a month that names its files, but not their ages or their flights.

    They count as older than any other, and the last one stands for all of the month's flights.
    """
    pooled = len(sources) > 1
    *others, last = (Delivery(**each, pooled=pooled, date_order=UNKNOWN_ORDER) for each in sources)
    return [*others, replace(last, rows=account.rows_used, account=account)]
