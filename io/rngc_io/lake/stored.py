"""A month as the lake stores it: Parquet, with its account and its deliveries in the footer.

The flights of each delivery lie together, the oldest delivery first. So the footer's counts tell
which delivery each flight is from, and the table needs no column for that.

The rows that were overruled lie between the flights and the footer, where Parquet readers do not
look. So one file holds the whole month, and is replaced in one step.
"""

import json
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from rngc_io.arrays import numbered, taken, to_arrow, to_numpy
from rngc_io.errors import InputError
from rngc_io.flights.account import Account
from rngc_io.flights.delivery import Delivery
from rngc_io.flights.fingerprints import row_digests
from rngc_io.flights.month import MonthFlights, from_deliveries
from rngc_io.flights.schema import CODED, FLIGHTS, OPTIONAL, completed
from rngc_io.lake.holding import Holding, holdings_of, side_by_side

FORMAT_VERSION = 2
KEY, DELIVERIES_KEY = b"rngc.lake", b"rngc.deliveries"  # rngc 0.1.0 wrote only the first.
UNKNOWN_ORDER = "unknown"  # the date order of a delivery that has only the first key
FORMAT_1 = pa.schema(field for field in FLIGHTS if field.name not in OPTIONAL.names)
TEXTS = [field.name for field in FLIGHTS if field.type == pa.string()]
# With no stored Arrow schema, readers see plain text and no categoricals.
OPTIONS = {"store_schema": False, "write_page_checksum": True}


@dataclass(frozen=True)
class Footer:
    format_version: int
    deliveries: list[Delivery]
    accounts: list[Account]  # of each delivery, before other files overruled its rows
    offsets: list[int]  # around the overruled rows and their index, if there are any


def to_parquet(flights: MonthFlights, held: list[Holding]) -> bytes:
    """`held` are the holdings of the month's deliveries, in the same order."""
    table = taken(flights.coded, np.argsort(flights.owners, kind="stable"))
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(
        sink,
        CODED,
        compression="snappy",
        write_statistics=["flight_date", "scheduled_departure", "scheduled_arrival"],
        **OPTIONS,
    ) as writer:
        writer.write_table(table)
        offsets = []
        if sum(len(each.rows) for each in held) > len(table):
            offsets.append(sink.tell())
            for part in _overruled(table, held):
                sink.write(part)
                offsets.append(sink.tell())
        record = {
            "format_version": FORMAT_VERSION,
            "account": asdict(flights.account),
            "accounts": [asdict(each.delivery.account) for each in held],
            "offsets": offsets,
        }
        deliveries = [asdict(delivery) for delivery in flights.deliveries]
        writer.add_key_value_metadata(
            {KEY: json.dumps(record), DELIVERIES_KEY: json.dumps(deliveries)}
        )
    return sink.getvalue().to_pybytes()


def read_month(stream: IO[bytes], deliveries: list[Delivery]) -> MonthFlights:
    """The flights of a file in which `read_deliveries` found these."""
    counts = [delivery.account.rows_used for delivery in deliveries]
    owner = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    return from_deliveries(_read_flights(stream), deliveries, owner)


def read_holdings(stream: IO[bytes], footer: Footer, flights: MonthFlights) -> list[Holding]:
    if not footer.offsets:
        return holdings_of(flights)
    stream.seek(footer.offsets[0])
    rows, index = (pa.BufferReader(stream.read(b - a)) for a, b in pairwise(footer.offsets))
    table = pa.concat_tables([flights.coded, _read_flights(rows)])
    places = to_numpy(pq.ParquetFile(index, page_checksum_verification=True).read()["row"])
    ends = np.cumsum([account.rows_used for account in footer.accounts])
    each = zip(footer.deliveries, footer.accounts, np.split(places, ends[:-1]), strict=True)
    return [Holding(replace(d, account=account), table, rows) for d, account, rows in each]


def read_deliveries(stream: IO[bytes]) -> list[Delivery]:
    """The deliveries behind a file of the lake. A Parquet file of any other origin has none."""
    return footer.deliveries if (footer := read_footer(stream)) else []


def read_footer(stream: IO[bytes]) -> Footer | None:
    parquet = pq.ParquetFile(stream)
    metadata = parquet.metadata.metadata or {}
    if KEY not in metadata:
        return None
    record = json.loads(metadata[KEY])
    if (version := record["format_version"]) > FORMAT_VERSION:
        raise InputError(
            f"it is in lake format {version}, and this rngc knows "
            f"format {FORMAT_VERSION}. Upgrade rngc."
        )
    is_ours = parquet.schema_arrow in (FLIGHTS, FORMAT_1)
    if record["account"]["rows_used"] != parquet.metadata.num_rows or not is_ours:
        return None
    listed = json.loads(metadata.get(DELIVERIES_KEY, "[]"))
    if version == 1:
        return Footer(version, _from_format_1(record, listed), [], [])
    accounts = [Account(**each) for each in record["accounts"]]
    return Footer(version, list(map(_delivery, listed)), accounts, record["offsets"])


def _overruled(flights: pa.Table, held: list[Holding]) -> list[pa.Buffer]:
    """Two small Parquet files: the rows that are not among `flights`, each once, and the place of
    each delivery's rows in `flights` and those."""
    tables, rows = side_by_side(held)
    table, rows = pa.concat_tables([flights, *tables]), [each + len(flights) for each in rows]
    kind, is_used = numbered(row_digests(table)), np.arange(len(table)) < len(flights)
    for each in rows:
        is_used[each] = True
    first = np.full(kind.max() + 1, len(table))  # the first row of each kind that is in use
    np.minimum.at(first, kind[is_used], np.flatnonzero(is_used))
    others = np.sort(first[(first >= len(flights)) & (first < len(table))])
    place = np.arange(len(table) + 1, dtype=np.int32)
    place[others] = len(flights) + np.arange(len(others))
    place = place[first[kind]]
    index = pa.table({"row": to_arrow(np.concatenate([np.sort(place[each]) for each in rows]))})
    sinks = pa.BufferOutputStream(), pa.BufferOutputStream()
    pq.write_table(taken(table, others), sinks[0], compression="zstd", **OPTIONS)
    steps = {"use_dictionary": False, "column_encoding": "DELTA_BINARY_PACKED"}
    pq.write_table(index, sinks[1], compression="zstd", **steps, **OPTIONS)
    return [sink.getvalue() for sink in sinks]


def _read_flights(stream: IO[bytes]) -> pa.Table:
    texts = [name for name in TEXTS if name in pq.read_schema(stream).names]
    parquet = pq.ParquetFile(stream, read_dictionary=texts, page_checksum_verification=True)
    return completed(parquet.read(use_threads=False), CODED)


def _delivery(fields: dict[str, Any]) -> Delivery:
    known = {name: value for name, value in fields.items() if name not in ("rows", "ending")}
    return replace(Delivery(**known), account=Account(**fields.get("account", {})))


def _from_format_1(record: dict[str, Any], listed: list[dict[str, Any]]) -> list[Delivery]:
    """rngc 0.1.0 named a month's files, but not their ages or their flights. If there are several,
    one delivery with no name, the pool, stands for all of those flights."""
    if not listed:
        unknown = {"pooled": len(record["sources"]) > 1, "date_order": UNKNOWN_ORDER}
        listed = [each | unknown for each in record["sources"]]
        listed[-1]["account"] = record["account"]
    deliveries = [_delivery(each | {"partial": True}) for each in listed]
    if not (pooled := [each for each in deliveries if each.pooled]):
        return deliveries
    account = sum((each.account for each in pooled), Account())
    months = sorted({month for each in pooled for month in each.months})
    return [
        *(replace(each, account=Account()) for each in pooled),
        Delivery(months=months, account=account, partial=True, pooled=True),
        *(each for each in deliveries if not each.pooled),
    ]
