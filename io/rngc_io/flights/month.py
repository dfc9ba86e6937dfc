"""A month of flights: putting its parts together, checking it and telling whether it changed."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from rngc_io.errors import InputError
from rngc_io.flights import limits
from rngc_io.flights.account import Account, Reason, dropped
from rngc_io.flights.arrays import distinct, is_null, to_arrow, to_numpy
from rngc_io.flights.schema import CODED, FLIGHTS


@dataclass(frozen=True)
class MonthFlights:
    """Flights, and the account of the rows that they came from."""

    coded: pa.Table  # in the schema CODED
    account: Account

    @cached_property
    def table(self) -> pa.Table:
        """The flights in the schema FLIGHTS."""
        return self.coded.cast(FLIGHTS)

    def __reduce__(self) -> tuple:
        return MonthFlights, (self.coded, self.account)  # `table` is quicker to make than to send.


def merge(parts: Iterable[MonthFlights]) -> MonthFlights:
    """Each flight once, as the latest part has it, in order of scheduled departure.

    A flight is an airline, a number, a route and a scheduled departure. Without a number, tails
    tell flights apart within one part; between parts, another tail is a change of aircraft.
    """
    parts = list(parts)
    table = pa.concat_tables(
        [part.coded for part in parts] or [CODED.empty_table()]
    ).combine_chunks()
    account = sum((part.account for part in parts), Account())
    if not len(table):
        return MonthFlights(table, account)
    part_of_row = np.repeat(np.arange(len(parts), dtype=np.int32), [len(p.coded) for p in parts])
    kept = _latest(table, part_of_row)
    if repeats := len(table) - len(kept):
        lost = np.ones(len(table), bool)
        lost[kept] = False
        account = replace(account, rows_used=len(kept))
        account += dropped(Reason.REPEATED, repeats, _show(table.slice(lost.argmax(), 1)))
    return MonthFlights(table.take(to_arrow(kept)), account)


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
    for kind, codes, most in (
        ("airports", airports, limits.AIRPORTS),
        ("airlines", table["airline"], limits.AIRLINES),
    ):
        if sum(len(chunk.dictionary) for chunk in codes.chunks) <= most:
            continue
        if (count := len(codes.cast(pa.string()).unique())) > most:
            raise InputError(
                f"{month} is refused: it has {count:,} {kind}, and the limit is {most:,}. "
                f"Check that the right columns are read as {kind}."
            )


def fingerprint(table: pa.Table) -> str:
    """Equal for the same flights, in whatever order, and in FLIGHTS or (quicker) in CODED."""
    rows = np.zeros(len(table), np.uint64)
    for field in FLIGHTS:
        column = table[field.name]
        if field.type == pa.string():
            cells = distinct(column)
            digests = b"".join(_digest(repr(text).encode()) for text in cells.values.to_pylist())
            rows += np.frombuffer(digests, "<u8").take(cells.index)
        else:
            numbers = to_numpy(column).astype(np.int64).view(np.uint64)
            if column.null_count:
                numbers[is_null(column)] = 2**63
            rows += numbers
        _stir(rows)
    return _digest(f"{len(rows)} {rows.sum()} {_stir(rows).sum()}".encode(), 16).hex()


def _latest(table: pa.Table, part: np.ndarray) -> np.ndarray:
    """The rows that no later one replaces, in order."""
    seconds = to_numpy(table["scheduled_departure"]) // 1_000_000
    route = [_ranks(table[name]) for name in ("airline", "origin", "destination")]
    slot = _combined([seconds - seconds.min(), *route])
    label = _ranks(table["flight_number"])
    unnumbered = label == 0
    if unnumbered.any():
        label = np.where(unnumbered, label.max() + 1 + _ranks(table["tail"]), label)
    flight = _combined([slot, label])
    order = np.argsort(flight)
    kept = np.maximum.reduceat(order, _starts(flight[order]))
    if not unnumbered.any() or part[0] == part[-1]:
        return kept
    # Where either of two parts gives no number, the airline, route and time alone must decide.
    starts = _starts(slot[kept])
    part, unnumbered, sizes = part[kept], unnumbered[kept], np.diff(starts, append=len(kept))
    latest = np.repeat(np.maximum.reduceat(part, starts), sizes)
    latest_unnumbered = np.repeat(np.maximum.reduceat(part * unnumbered, starts), sizes)
    return kept[part >= np.where(unnumbered, latest, latest_unnumbered)]


def _ranks(column: pa.ChunkedArray) -> np.ndarray:
    """Each row's place among the sorted distinct values, from 1; 0 for null."""
    cells = distinct(column)
    texts = cells.values.to_pylist()
    rank = {text: place for place, text in enumerate(sorted(set(texts) - {None}), 1)}
    return np.array([rank.get(text, 0) for text in texts], np.int32).take(cells.index)


def _combined(keys: Sequence[np.ndarray]) -> np.ndarray:
    """One integer that sorts as the non-negative `keys` do in turn."""
    total = keys[0]
    for key in keys[1:]:
        size = int(key.max()) + 1
        if (int(total.max()) + 1) * size >= 2**63:
            total = np.unique(total, return_inverse=True)[1]
        total = total * size + key
    return total


def _starts(ordered: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.diff(ordered, prepend=-1))


def _show(row: pa.Table) -> str:
    airline, number, origin, destination = (
        row[name][0].as_py() or "" for name in ("airline", "flight_number", "origin", "destination")
    )
    departure = to_numpy(row["scheduled_departure"]).astype("M8[us]").astype("M8[m]")[0]
    return f"{airline} {number}".strip() + f" from {origin} to {destination} at {departure}Z"


def _digest(data: bytes, size: int = 8) -> bytes:
    return hashlib.blake2b(data, digest_size=size).digest()


def _stir(rows: np.ndarray) -> np.ndarray:
    """Spread each bit over its word, in place, so that changes to two rows do not cancel."""
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        rows ^= rows >> np.uint64(31)
        rows *= np.uint64(multiplier)
    return rows
