"""Applying deliveries to each other, from the oldest to the newest."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from rngc_io.arrays import to_arrow, to_numpy
from rngc_io.flights.account import Account, Reason, dropped
from rngc_io.flights.delivery import Delivery
from rngc_io.flights.month import MonthFlights, from_deliveries
from rngc_io.flights.schema import CODED, as_integers
from rngc_io.lake import removals
from rngc_io.lake.matching import RowKeys, combined, same_flights

# Where the winning row leaves one of these empty, the other row of the flight fills it.
FILLED = ("airline", "flight_number", "tail", "actual_departure")
COMPARED = (*FILLED, "scheduled_arrival", "actual_arrival", "status")


def merge(parts: Iterable[MonthFlights]) -> MonthFlights:
    """Each flight once, as the newest delivery has it, in order of scheduled departure.

    Of two deliveries of the same age, the one in the later part is the newer. docs/lake.md gives
    the rules, `matching` tells which rows are one flight, and `removals` which flights are gone.
    """
    parts = list(parts)
    deliveries: list[Delivery] = []
    owners = []
    for part in parts:
        owners.append(part.owners + len(deliveries))
        deliveries += part.deliveries or [Delivery(account=part.account)]
    by_age = np.argsort([delivery.modified for delivery in deliveries], kind="stable")
    deliveries = [deliveries[at] for at in by_age]
    table = pa.concat_tables([part.coded for part in parts] or [pa.Table.from_batches([], CODED)])
    if not len(table):
        return from_deliveries(table, deliveries)
    owner = np.argsort(by_age).astype(np.int32)[np.concatenate(owners)]
    part_of_row = np.repeat(np.arange(len(parts), dtype=np.int32), list(map(len, owners)))
    combination = Combination(table.combine_chunks(), deliveries, owner, part_of_row)
    table, owner = combination.combine()
    return from_deliveries(table, combination.deliveries, owner)


class Combination:
    """The rows of all deliveries in one table, and which of them still stand.

    `owner` is each row's place in `deliveries`, which come oldest first. `part` numbers sets of
    rows that were combined before, and so are not compared with each other again.
    """

    def __init__(
        self, table: pa.Table, deliveries: Sequence[Delivery], owner: np.ndarray, part: np.ndarray
    ) -> None:
        self.deliveries, self.owner, self.part = list(deliveries), owner, part
        self.rows = RowKeys(table)
        self.stands = np.ones(len(table), bool)
        self.is_empty = {name: to_numpy(table[name].is_null()).copy() for name in FILLED}
        # For each column in which a cell has been filled: the row that holds each row's value.
        self.taken_from: dict[str, np.ndarray] = {}

    @cached_property
    def has_outcome(self) -> np.ndarray:
        return ~self.rows.has_status("unknown")

    @cached_property
    def cancelled(self) -> np.ndarray:
        return self.rows.has_status("cancelled")

    @cached_property
    def _rows_of(self) -> list[np.ndarray]:
        """The rows of each delivery."""
        counts = np.bincount(self.owner, minlength=len(self.deliveries))
        return np.split(np.argsort(self.owner, kind="stable"), np.cumsum(counts[:-1]))

    @cached_property
    def _versions(self) -> dict[str, list[int]]:
        """The deliveries of each file."""
        versions = defaultdict(list)
        for at, delivery in enumerate(self.deliveries):
            versions[delivery.url].append(at)
        return versions

    def combine(self) -> tuple[pa.Table, np.ndarray]:
        """Each flight once, in order of scheduled departure, and the delivery that it is from."""
        order = self._drop_repeats_within_deliveries()
        if self.part.any():
            for newer in range(1, len(self.deliveries)):
                self._apply(newer)
        order = order[self.stands[order]]
        columns = [self._column(name, order) for name in CODED.names]
        return pa.Table.from_arrays(columns, schema=CODED), self.owner[order]

    def _drop_repeats_within_deliveries(self) -> np.ndarray:
        """Keep a flight's last row that has an outcome. Give all rows in their final order."""
        flight = combined(*self.rows.slot(slice(None)), self.rows.label, self.owner)
        order = np.argsort(flight)
        flight = flight[order]
        is_repeat = np.append(False, flight[1:] == flight[:-1])
        if not is_repeat.any():
            return order
        is_tied = is_repeat | np.append(is_repeat[1:], False)
        is_first = ~is_repeat[is_tied]
        # NumPy's quick sort leaves ties in an order that depends on the processor.
        count, starts = len(order), np.flatnonzero(is_first)
        tied = np.sort(np.cumsum(is_first) * count + order[is_tied]) % count
        best = np.maximum.reduceat(tied + count * self.has_outcome[tied], starts) % count
        winners = np.repeat(best, np.diff(starts, append=len(tied)))
        self._absorb(winners[winners != tied], tied[winners != tied])
        for owner, repeats in enumerate(np.bincount(self.owner[~self.stands]).tolist()):
            delivery = self.deliveries[owner]
            self.deliveries[owner] = replace(delivery, rows=delivery.rows - repeats)
        return order

    def _apply(self, newer: int) -> None:
        """Let one delivery correct the older ones."""
        new = self._standing([newer])
        if not len(new):
            return
        old = self.rows.near(new)
        old = old[(self.owner[old] < newer) & self.stands[old]]
        if not len(old := old[self.part[old] != self.part[new[0]]]):
            return
        delivery = self.deliveries[newer]
        owners, place = np.unique(self.owner[old], return_inverse=True)
        related = np.array([_are_related(self.deliveries[at], delivery) for at in owners])
        old, repeats = same_flights(self.rows, old, new, related[place])
        knows_less = self.has_outcome[old] & ~self.has_outcome[repeats]
        retimed = ~knows_less & (self.rows.departure[old] != self.rows.departure[repeats])
        winners, losers = np.where(knows_less, old, repeats), np.where(knows_less, repeats, old)
        self._absorb(winners, losers)
        changed = ~knows_less & ~retimed & self._differ(winners, losers)

        new_per_date, owners = self.rows.per_date(new), self.owner[old]
        for url in dict.fromkeys(self.deliveries[owner].url for owner in np.unique(owners)):
            versions = [at for at in self._versions[url] if at < newer]
            earlier = [self.deliveries[at] for at in versions]
            these = np.isin(owners, versions)
            counts = {
                "changed": changed[these].sum(),
                "retimed": retimed[these].sum(),
                "kept because it does not know their outcome": knows_less[these].sum(),
            }
            if removals.is_new_version(self.rows.per_date(old[these]), new_per_date).any():
                others = self._standing(versions)
                others = others[self.part[others] != self.part[new[0]]]
                counts |= self._remove_lacking(
                    removals.Overlap(
                        delivery,
                        earlier,
                        new,
                        repeated=old[these],
                        lacking=others[~np.isin(others, old)],
                        corrects=(changed | retimed)[these].any(),
                        knows_less=knows_less[these].mean() > 0.5,
                    )
                )
            if any(counts.values()):
                self._count(newer, Account(differences=[_describe(delivery, earlier[-1], counts)]))

    def _remove_lacking(self, overlap: removals.Overlap) -> dict[str, int]:
        """Remove the flights that a new version of a file has dropped, and count them."""
        if not len(gone := removals.lacking_on_its_dates(self.rows, overlap)):
            return {}
        if reason := removals.reason_to_keep(self.rows, overlap, gone):
            return {f"missing from it but kept because {reason}": len(gone)}
        self._drop(gone, Reason.REMOVED)
        return {"removed": len(gone)}

    def _absorb(self, winners: np.ndarray, losers: np.ndarray) -> None:
        """Drop the `losers`, once they have filled what the winning row of each leaves empty."""
        for name, is_empty in self.is_empty.items():
            fills = is_empty[winners] & ~is_empty[losers]
            if name == "actual_departure":
                fills &= ~self.cancelled[winners] & ~self.cancelled[losers]
            if not fills.any():
                continue
            if name not in self.taken_from:
                self.taken_from[name] = np.arange(len(is_empty), dtype=np.int32)
            self.taken_from[name][winners[fills]] = self.taken_from[name][losers[fills]]
            is_empty[winners[fills]] = False
        self._drop(losers, Reason.REPEATED)

    def _drop(self, rows: np.ndarray, reason: Reason) -> None:
        self.stands[rows] = False
        owners = np.unique(self.owner[rows], return_index=True, return_counts=True)
        for owner, first, count in zip(*(each.tolist() for each in owners), strict=True):
            example = self._show(rows[first])
            self._count(owner, Account(-count) + dropped(reason, count, example))

    def _count(self, owner: int, more: Account) -> None:
        delivery = self.deliveries[owner]
        self.deliveries[owner] = replace(delivery, account=delivery.account + more)

    def _standing(self, owners: list[int]) -> np.ndarray:
        rows = np.concatenate([self._rows_of[owner] for owner in owners])
        return rows[self.stands[rows]]

    def _column(self, name: str, rows: np.ndarray) -> pa.ChunkedArray:
        sources = self.taken_from[name][rows] if name in self.taken_from else rows
        return self.rows.table[name].take(to_arrow(sources))

    def _differ(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        differ = np.zeros(len(first), bool)
        for name in COMPARED:
            ours, theirs = (self._column(name, rows) for rows in (first, second))
            if pa.types.is_dictionary(ours.type):  # One column has one dictionary.
                ours, theirs = ours.chunk(0).indices, theirs.chunk(0).indices
            differ |= as_integers(ours) != as_integers(theirs)
        return differ

    def _show(self, row: int) -> str:
        airline, number, origin, destination = (
            self.rows.table[name][row].as_py() or ""
            for name in ("airline", "flight_number", "origin", "destination")
        )
        departure = (self.rows.start + self.rows.departure[row]).astype("M8[s]").astype("M8[m]")
        flight = f"{airline} {number}".strip() + f" from {origin} to {destination} at {departure}Z"
        delivery = self.deliveries[self.owner[row]]
        return f"{delivery.name}, {flight}" if delivery.name and not delivery.pooled else flight


def _are_related(earlier: Delivery, newer: Delivery) -> bool:
    """Whether they have one name, or the lake took them in under different settings."""
    return earlier.url == newer.url or newer.settings not in ("", earlier.settings)


def _describe(newer: Delivery, earlier: Delivery, counts: dict[str, int]) -> str:
    if not newer.url:
        files = "A later file of the archive differs from an earlier one"
    elif earlier.pooled:
        files = f"{newer.name} is newer than what the lake held"
    elif newer.url == earlier.url:
        files = f"{newer.name} is newer than its earlier version"
    elif newer.name == earlier.name:
        files = f"{newer.url} is newer than {earlier.url}"
    else:
        files = f"{newer.name} is newer than {earlier.name}"
    told = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    return f"{files}. Flights: {told}."
