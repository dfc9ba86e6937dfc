"""Finding flights that the lake took in under wrong settings, once their file is read rightly."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rngc_io.arrays import to_arrow, to_numpy
from rngc_io.flights.account import Account
from rngc_io.flights.delivery import Delivery
from rngc_io.flights.discover import InputFile
from rngc_io.flights.fingerprints import row_digests
from rngc_io.flights.month import MonthFlights, from_deliveries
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
    """Whether `old` is worth a look by `misdated_rows`, now that `new` came under `date_order`."""
    if old.date_order == UNKNOWN_ORDER:
        return old.settings != new.settings and (old.url == new.url or old.size == new.size)
    return old.date_order not in (None, date_order)


def misdated_rows(
    stored: MonthFlights, suspects: Collection[int], months: Mapping[str, MonthFlights]
) -> np.ndarray:
    """Mark the suspect deliveries' flights that the file has with day and month exchanged.

    The same flights fly every day. So their tails and delays must agree as well, for most of an
    airline's flights of that day.
    """
    table = stored.coded
    theirs = [_undated(each.coded, "month", "day") for each in months.values()]
    pooled = any(stored.deliveries[at].pooled for at in suspects)
    places = [at for at, each in enumerate(stored.deliveries) if pooled and each.pooled]
    is_suspect = np.isin(stored.owners, [*suspects, *places])
    dates = table["flight_date"]
    is_suspect &= to_numpy(pc.not_equal(pc.day(dates), pc.month(dates)))
    matches = is_suspect & np.isin(_undated(table, "day", "month"), np.concatenate(theirs))
    _, day = np.unique(row_digests(table.select(["airline", "flight_date"])), return_inverse=True)
    is_misdated_day = 2 * np.bincount(day, matches) > np.bincount(day, is_suspect)
    return is_misdated_day[day] & (matches if pooled else is_suspect)


def without(stored: MonthFlights, rows: np.ndarray, forgotten: Collection[int]) -> MonthFlights:
    """The month as if the marked rows, and the deliveries `forgotten`, had never been read."""
    keep = ~rows & ~np.isin(stored.owners, list(forgotten))
    counts = np.bincount(stored.owners[keep], minlength=len(stored.deliveries)).tolist()
    deliveries: list[Delivery] = []
    places = np.zeros(len(counts), np.int32)
    for at, (delivery, count) in enumerate(zip(stored.deliveries, counts, strict=True)):
        lost = delivery.account.rows_used - count
        if at not in forgotten and (count or not lost):
            places[at] = len(deliveries)
            deliveries.append(replace(delivery, account=delivery.account + Account(-lost)))
    return from_deliveries(
        stored.coded.filter(to_arrow(keep)), deliveries, places[stored.owners[keep]]
    )


def _undated(table: pa.Table, *date_parts: str) -> np.ndarray:
    """Digests of what does not depend on the date, and of the year and these parts of the date."""
    kept = table.select(["airline", "flight_number", "tail", "origin", "destination", "status"])
    for part in ("year", *date_parts):
        kept = kept.append_column(part, pc.call_function(part, [table["flight_date"]]))
    return row_digests(kept.append_column("delay", to_arrow(arrival_delays(table))))
