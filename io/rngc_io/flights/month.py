"""A month of flights: the files behind it, and whether it is fit for use."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from rngc_io.errors import InputError
from rngc_io.flights import limits
from rngc_io.flights.account import Account
from rngc_io.flights.delivery import Delivery, digest
from rngc_io.flights.discover import InputFile
from rngc_io.flights.fingerprints import fingerprint_parts
from rngc_io.flights.schema import FLIGHTS


@dataclass(frozen=True, eq=False)
class MonthFlights:
    """Flights, the account of the rows that they came from, and the files behind them."""

    coded: pa.Table  # in the schema CODED
    account: Account
    deliveries: tuple[Delivery, ...] = ()  # oldest first
    owner: np.ndarray | None = None  # None if there is one delivery

    @cached_property
    def table(self) -> pa.Table:
        """The flights in the schema FLIGHTS."""
        return self.coded.cast(FLIGHTS)

    @property
    def owners(self) -> np.ndarray:
        """Each flight's place in `deliveries`."""
        return np.zeros(len(self.coded), np.int32) if self.owner is None else self.owner

    def changed(self, **fields: Any) -> "MonthFlights":
        """The same flights, with these fields of their one delivery changed."""
        (delivery,) = self.deliveries or [Delivery(account=self.account)]
        return from_deliveries(self.coded, [replace(delivery, **fields)])

    def __eq__(self, other: object) -> bool:
        """The same flights and account, from whatever files."""
        if not isinstance(other, MonthFlights):
            return NotImplemented
        return self.table == other.table and self.account == other.account

    def __sizeof__(self) -> int:
        return self.coded.nbytes  # By this size Dask decides what to move to disk.

    def __reduce__(self) -> tuple:
        # `table` is quicker to make than to send.
        return MonthFlights, (self.coded, self.account, self.deliveries, self.owner)


Months = dict[str, MonthFlights]  # by month, such as "2006-05"


def delivered(file: InputFile, months: Months) -> Months:
    """The same months, each marked as one delivery of `file`."""
    delivery = Delivery(file.url, file.size, file.stamp, file.modified, list(months))
    return {
        month: from_deliveries(flights.coded, [replace(delivery, account=flights.account)])
        for month, flights in months.items()
    }


def content_digest(flights: MonthFlights) -> str:
    """Equal for the same rows. It begins with what lake format 1 stored, for fewer columns."""
    first, optional = fingerprint_parts(flights.coded)
    return digest(first, sorted(flights.account.rows_dropped.items())) + optional


def from_deliveries(
    coded: pa.Table, deliveries: Iterable[Delivery], owner: np.ndarray | None = None
) -> MonthFlights:
    deliveries = tuple(deliveries)
    account = sum((delivery.account for delivery in deliveries), Account())
    return MonthFlights(coded, account, deliveries, owner if len(deliveries) > 1 else None)


def check(month: str, flights: MonthFlights) -> None:
    """Refuse a month that would give a misleading network, or none in reasonable time."""
    account, table = flights.account, flights.coded
    if account.rows_unreadable > limits.UNREADABLE_SHARE * account.rows_scheduled:
        raise InputError(
            f"{month} is refused: {account.rows_unreadable:,} of its {account.rows_scheduled:,} "
            f"scheduled flights cannot be read, which is more than a quarter.\n{account}"
        )
    if not account.rows_used:
        raise InputError(f"{month} is refused: it has no scheduled flights.\n{account}")
    airports = pa.chunked_array(table["origin"].chunks + table["destination"].chunks)
    for kind, columns, codes, most in (
        ("airports", "origin and destination", airports, limits.AIRPORTS),
        ("airlines", "airline", table["airline"], limits.AIRLINES),
    ):
        if sum(len(chunk.dictionary) for chunk in codes.chunks) <= most:
            continue
        if len(found := codes.cast(pa.string()).unique().drop_null()) > most:
            raise InputError(
                f"{month} is refused: it has {len(found):,} {kind}, and the limit is {most:,}. "
                f"They include {', '.join(found[:3].to_pylist())}, so a wrong column seems to be "
                f"read as {kind}. Check {columns} under [input.columns]."
            )
