"""Finding flights that the lake took in under wrong settings, once their file is read rightly."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rngc_io.arrays import to_arrow, to_numpy
from rngc_io.flights.account import Account
from rngc_io.flights.delivery import Delivery
from rngc_io.flights.discover import InputFile
from rngc_io.flights.fingerprints import row_digests
from rngc_io.flights.month import MonthFlights
from rngc_io.lake.holding import Holding
from rngc_io.lake.matching import arrival_delays
from rngc_io.lake.stored import UNKNOWN_ORDER
from rngc_io.text.containers import opened

# Two files of one size that agree in this much of their start and end are versions of one file.
# Hashing all of it would add a fifth to the time of an ingest.
SAMPLE_BYTES = 2**19


def sample_digest(file: InputFile) -> str:
    """A digest by which a file is known after it is downloaded again, under whatever name."""
    digest = hashlib.sha256(repr((file.size, file.month, file.partitions)).encode())
    if file.is_delta:  # It has no bytes of its own.
        return hashlib.sha256(repr((file.url, file.stamp)).encode()).hexdigest()[:32]
    with opened(file.url) as stream:
        digest.update(stream.read(SAMPLE_BYTES))
        stream.seek(max(file.size - SAMPLE_BYTES, 0))
        digest.update(stream.read(SAMPLE_BYTES))
    return digest.hexdigest()[:32]


def is_read_again(old: Delivery, new: Delivery) -> bool:
    """Whether both are readings of the very same file."""
    if (old.url, old.size, old.stamp) == (new.url, new.size, new.stamp):
        return True
    return old.sample == new.sample and old.settings != new.settings


def could_swap_dates(months: Mapping[str, MonthFlights]) -> bool:
    """Whether every date of a file would also be a date with its day and month exchanged."""
    days = (pc.day(flights.coded["flight_date"].unique()) for flights in months.values())
    return all(day <= 12 for each in days for day in each.to_pylist())


def swapped_months(months: Mapping[str, MonthFlights]) -> set[str]:
    """Where a file's flights would lie if its days were taken for months."""
    dates = (flights.coded["flight_date"].unique().to_pylist() for flights in months.values())
    return {f"{date.year}-{date.day:02}" for each in dates for date in each}


def may_be_misdated(old: Delivery, new: Delivery, date_order: str) -> bool:
    """Whether `old` may hold misdated flights, now that `new` came under `date_order`."""
    if old.date_order == UNKNOWN_ORDER:
        return old.settings != new.settings and (old.url == new.url or old.size == new.size)
    return old.date_order not in (None, date_order)


def without_misdated(holding: Holding, months: Mapping[str, MonthFlights]) -> Holding:
    """The holding without the flights that the file has with day and month exchanged.

    The same flights fly every day. So their tails and delays must agree as well, for most of an
    airline's flights of that day.
    """
    table, delivery = holding.table.take(to_arrow(holding.rows)), holding.delivery
    theirs = [_undated(each.coded, "month", "day") for each in months.values()]
    dates = table["flight_date"]
    is_suspect = to_numpy(pc.not_equal(pc.day(dates), pc.month(dates)))
    matches = is_suspect & np.isin(_undated(table, "day", "month"), np.concatenate(theirs))
    _, day = np.unique(row_digests(table.select(["airline", "flight_date"])), return_inverse=True)
    is_misdated_day = 2 * np.bincount(day, matches) > np.bincount(day, is_suspect)
    wrong = is_misdated_day[day] & (matches if delivery.pooled else is_suspect)
    account = delivery.account + Account(-int(wrong.sum()))
    return replace(holding, rows=holding.rows[~wrong]).changed(account=account)


def _undated(table: pa.Table, *date_parts: str) -> np.ndarray:
    """Digests of what does not depend on the date, and of the year and these parts of the date."""
    kept = table.select(["airline", "flight_number", "tail", "origin", "destination", "status"])
    for part in ("year", *date_parts):
        kept = kept.append_column(part, pc.call_function(part, [table["flight_date"]]))
    return row_digests(kept.append_column("delay", to_arrow(arrival_delays(table))))
