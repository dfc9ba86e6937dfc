"""Applying deliveries to each other, from the oldest to the newest."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from rngc_io.flights import removals
from rngc_io.flights.account import Account, Reason, dropped
from rngc_io.flights.delivery import Delivery
from rngc_io.flights.fingerprints import as_integers
from rngc_io.flights.matching import Rows, combined, same_flights
from rngc_io.flights.schema import CODED

# Where the winning row leaves one of these empty, the other row of the flight fills it.
FILLED = ("flight_number", "tail", "actual_departure")
COMPARED = (*FILLED, "scheduled_arrival", "actual_arrival", "status")


class Combination:
    """The rows of all deliveries in one table, and which of them still stand.

    `owner` is each row's place in `deliveries`, which come oldest first. `part` numbers sets of
    rows that were combined before, and so are not compared with each other again.
    """

    def __init__(
        self, table: pa.Table, deliveries: Sequence[Delivery], owner: np.ndarray, part: np.ndarray
    ) -> None:
        self.deliveries, self.owner, self.part = list(deliveries), owner, part
        self.rows = Rows(table)
        self.stands = np.ones(len(table), bool)
        self.has_outcome = ~self.rows.has_status("unknown")
        self.cancelled = self.rows.has_status("cancelled")
        self.is_empty = {name: table[name].is_null().to_numpy() for name in FILLED}
        self.taken_from = {name: np.arange(len(table), dtype=np.int32) for name in FILLED}

    def combine(self) -> tuple[pa.Table, np.ndarray]:
        """Each flight once, in order of scheduled departure, and the delivery that it is from."""
        order = self._drop_repeats_within_deliveries()
        if self.part.any():
            by_owner = np.argsort(self.owner, kind="stable")
            ends = np.searchsorted(self.owner[by_owner], np.arange(1, len(self.deliveries)))
            self._rows_of = np.split(by_owner, ends)
            for newer in range(1, len(self.deliveries)):
                self._apply(newer)
        kept = order[self.stands[order]]
        columns = [self._column(name, kept) for name in CODED.names]
        table = pa.Table.from_arrays(columns, schema=CODED)
        return table, self.owner[kept]

    def _drop_repeats_within_deliveries(self) -> np.ndarray:
        """Keep a flight's last row that has an outcome. Give all rows in their final order."""
        flight = combined(self.rows.slot, self.rows.label, self.owner)
        order = np.argsort(flight)
        starts = np.flatnonzero(np.diff(flight[order], prepend=-1))
        if len(starts) < (count := len(order)):
            best = np.maximum.reduceat(order + count * self.has_outcome[order], starts) % count
            winners = np.repeat(best, np.diff(starts, append=count))
            self._absorb(winners[winners != order], order[winners != order])
            for owner, repeats in enumerate(np.bincount(self.owner[~self.stands]).tolist()):
                delivery = self.deliveries[owner]
                self.deliveries[owner] = replace(delivery, rows=delivery.rows - repeats)
        return order

    def _apply(self, newer: int) -> None:
        """Let one delivery correct the older ones."""
        new = self._standing([newer])
        old = self.rows.near(new)
        old = old[(self.owner[old] < newer) & self.stands[old]]
        if not len(old) or not len(old := old[self.part[old] != self.part[new[0]]]):
            return
        delivery = self.deliveries[newer]
        related = np.array(
            [
                each.url == delivery.url
                or (delivery.settings and each.settings != delivery.settings)
                for each in self.deliveries[:newer]
            ],
            bool,
        )
        older, repeats = same_flights(self.rows, old, new, related[self.owner[old]])
        owners = self.owner[older]
        for url in dict.fromkeys(self.deliveries[owner].url for owner in np.unique(owners)):
            versions = [at for at in range(newer) if self.deliveries[at].url == url]
            these = np.isin(owners, versions)
            self._correct(newer, versions, new, older[these], repeats[these])

    def _correct(
        self, newer: int, versions: list[int], new: np.ndarray, old: np.ndarray, repeats: np.ndarray
    ) -> None:
        """Apply a delivery to the versions of one earlier file, whose rows `old` it `repeats`."""
        knows_less = self.has_outcome[old] & ~self.has_outcome[repeats]
        retimed = ~knows_less & (self.rows.departure[old] != self.rows.departure[repeats])
        winners, losers = np.where(knows_less, old, repeats), np.where(knows_less, repeats, old)
        lacking = self._standing(versions)
        lacking = lacking[~np.isin(lacking, old) & (self.part[lacking] != self.part[new[0]])]
        self._absorb(winners, losers)
        changed = ~knows_less & ~retimed & self._differ(winners, losers)
        counts = {
            "changed": changed.sum(),
            "retimed": retimed.sum(),
            "kept because it does not know their outcome": knows_less.sum(),
        }
        overlap = removals.Overlap(
            self.deliveries[newer],
            [self.deliveries[at] for at in versions],
            new,
            old,
            lacking,
            corrects=(changed | retimed).any(),
            knows_less=knows_less.mean() > 0.5,
        )
        if len(gone := removals.lacking_on_its_dates(self.rows, overlap)):
            if reason := removals.reason_to_keep(self.rows, overlap, gone):
                counts[f"missing from it but kept because {reason}"] = len(gone)
            else:
                counts["removed"] = len(gone)
                self._drop(gone, Reason.REMOVED)
        if any(counts.values()):
            self._count(newer, Account(differences=[_describe(overlap, counts)]))

    def _absorb(self, winners: np.ndarray, losers: np.ndarray) -> None:
        """Drop the `losers`, once they have filled what the winning row of each leaves empty."""
        for name, is_empty in self.is_empty.items():
            fills = is_empty[winners] & ~is_empty[losers]
            if name == "actual_departure":
                fills &= ~self.cancelled[winners] & ~self.cancelled[losers]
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
        return self.rows.table[name].take(self.taken_from[name][rows] if name in FILLED else rows)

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
        departure = self.rows.departure[row].astype("M8[s]").astype("M8[m]")
        flight = f"{airline} {number}".strip() + f" from {origin} to {destination} at {departure}Z"
        delivery = self.deliveries[self.owner[row]]
        return f"{delivery.name}, {flight}" if delivery.name and not delivery.pooled else flight


def _describe(overlap: removals.Overlap, counts: dict[str, int]) -> str:
    newer, earlier = overlap.newer, overlap.earlier[-1]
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
