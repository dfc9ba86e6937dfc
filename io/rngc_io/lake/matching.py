"""Which rows are the same flight. Rows are named by their places in one table."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rngc_io.arrays import taken, to_numpy, whole
from rngc_io.flights.schema import CODED, CODED_TEXT, NO_INSTANT, OPTIONAL, as_integers
from rngc_io.text.times import HOUR

MICROSECONDS = 1_000_000
# A number that flies its route twice in a day is rare: once in the 1.1 million real flights that
# we checked, and then 7 hours apart. So a smaller move than this is a new time for one flight.
RETIMED_SECONDS = 3 * HOUR
# Fewer flights than this may share their numbers with others of the day by chance.
FEWEST_SHIFTED = 20

Pairs = tuple[np.ndarray, np.ndarray]  # older rows, and the newer row of each


class RowKeys:
    """Several tables as one, and what identifies their flights. Text is its rank, or 0 if null."""

    def __init__(self, tables: Sequence[pa.Table]) -> None:
        table = pa.concat_tables(tables)
        empty = [name for name in OPTIONAL.names if table[name].null_count == len(table)]
        # Text needs one dictionary. The other columns are not copied.
        columns = {
            name: whole(table[name]) if table[name].type == CODED_TEXT else table[name]
            for name in table.drop_columns(empty).column_names
        }
        self.table = table = pa.table(columns)
        self.date = to_numpy(table["flight_date"].cast(pa.int32()))
        self.departure = as_integers(table["scheduled_departure"]) // MICROSECONDS
        self.airline, self.number, self.tail, *self.ends = (
            _ranks(table[name]) for name in CODED.names[:5]
        )
        # What tells two flights in one slot apart: the number, or else the tail.
        by_tail = self.tail.astype(np.int32) + int(self.number.max()) + 1
        self.label = np.where(self.number > 0, self.number, by_tail)
        start = self.departure.min()
        self.identity = combined(self.departure - start, self.airline, *self.ends, self.label)

    def route(self, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        """Their airlines, origins and destinations."""
        return self.airline[rows], *(end[rows] for end in self.ends)

    @cached_property
    def has_outcome(self) -> np.ndarray:
        return ~self.is_one_of("status", ["unknown"])

    @cached_property
    def cancelled(self) -> np.ndarray:
        return self.is_one_of("status", ["cancelled"])

    @cached_property
    def delay(self) -> np.ndarray:
        return arrival_delays(self.table)

    @cached_property
    def clocks(self) -> list[np.ndarray]:
        """Scheduled departure and arrival, then the actual ones, or else the scheduled again."""
        events = "departure", "arrival"
        planned = [self.table[f"scheduled_{event}"] for event in events]
        actual = map(pc.coalesce, (self.table[f"actual_{event}"] for event in events), planned)
        return list(map(as_integers, [*planned, *actual]))

    def is_one_of(self, name: str, texts: Sequence[str | None]) -> np.ndarray:
        coded = whole(self.table[name])
        is_it = np.array([text in texts for text in [*coded.dictionary.to_pylist(), None]])
        return is_it[to_numpy(coded.indices, null=-1)]

    def contradict(self, old: np.ndarray, new: np.ndarray) -> np.ndarray:
        """Mark the pairs that have two different values in some column."""
        differ = np.zeros(len(old), bool)
        for column in map(whole, self.table.columns if len(old) else []):
            values = column.indices if column.type == CODED_TEXT else column
            differ |= to_numpy(pc.not_equal(taken(values, old), taken(values, new)), null=0)
        return differ

    def show(self, row: int) -> str:
        airline, number, _, origin, destination = (
            self.table[name][row].as_py() or "" for name in CODED.names[:5]
        )
        departure = self.departure[row].astype("M8[s]").astype("M8[m]")
        return f"{airline} {number}".strip() + f" from {origin} to {destination} at {departure}Z"


def same_flights(keys: RowKeys, old: np.ndarray, new: np.ndarray, related: np.ndarray) -> Pairs:
    """Pair rows of a newer delivery with older rows of the same flights. None is paired twice.

    `related` holds the old rows that came from the same file, or were read under other settings.
    """
    if keys.airline[old].all() and keys.airline[new].all():  # Other airlines cannot match.
        old = old[np.isin(keys.airline[old], keys.airline[new])]
    pairs = _equal(old, new, lambda at: (keys.identity[at],))
    if len(pairs[0]) == min(len(old), len(new)):
        return pairs
    shifted = _shifted_as_a_whole(keys, old, new, len(pairs[0]), related)
    return _with_loose_pairs(keys, old, new, shifted or pairs)


def arrival_delays(table: pa.Table) -> np.ndarray:
    """In microseconds, and NO_INSTANT for a flight that has not arrived."""
    return as_integers(pc.subtract(table["actual_arrival"], table["scheduled_arrival"]))


def combined(*keys: np.ndarray) -> np.ndarray:
    """One integer that sorts as the non-negative `keys` do in turn."""
    total = keys[0].astype(np.int64)
    for key in keys[1:]:
        size = int(key.max(initial=0)) + 1
        if (int(total.max(initial=0)) + 1) * size >= 2**63:
            total = np.unique(total, return_inverse=True)[1]
        total *= size
        total += key
    return total


def _with_loose_pairs(keys: RowKeys, old: np.ndarray, new: np.ndarray, pairs: Pairs) -> Pairs:
    """Add the pairs in which a row lacks its number or airline, and then retimed flights."""

    def left() -> Pairs:
        return old[~np.isin(old, pairs[0])], new[~np.isin(new, pairs[1])]

    def slot(at: np.ndarray) -> tuple[np.ndarray, ...]:
        return keys.departure[at], *keys.route(at)

    def without_airline(at: np.ndarray) -> tuple[np.ndarray, ...]:
        return keys.departure[at], *keys.route(at)[1:], keys.label[at], keys.tail[at]

    for known, key in (
        (keys.number, lambda at: (*slot(at), keys.tail[at])),
        (keys.number, slot),
        (keys.airline, without_airline),
    ):
        if not (known[old].all() and known[new].all()):
            older, newer = left()
            pairs = _joined(pairs, _equal(older[known[older] == 0], newer, key))
            older, newer = left()
            pairs = _joined(pairs, _equal(older, newer[known[newer] == 0], key))

    older, newer = _nearest(keys, *left())
    moved = np.abs(keys.departure[older] - keys.departure[newer])
    older, newer, moved = (each[moved <= RETIMED_SECONDS] for each in (older, newer, moved))
    if not len(older):
        return pairs
    # Two flights of one number or aircraft are never in the air at once.
    is_retimed = moved * MICROSECONDS < keys.clocks[1][older] - keys.clocks[0][older]
    is_retimed |= _flies_once(keys, (older, newer), old, new)
    # With neither, it takes files that share most of their flights, and no other outcome.
    agree = keys.delay[older] == keys.delay[newer]
    agree |= keys.clocks[3][older] == keys.clocks[3][newer]
    agree |= ~(keys.has_outcome[older] & keys.has_outcome[newer])
    agree &= 2 * len(pairs[0]) >= min(np.isin(keys.date[old], keys.date[new]).sum() or 1, len(new))
    is_retimed &= (keys.number[newer] > 0) | (keys.tail[newer] > 0) | agree
    return _joined(pairs, (older[is_retimed], newer[is_retimed]))


def _shifted_as_a_whole(
    keys: RowKeys, old: np.ndarray, new: np.ndarray, unmoved: int, related: np.ndarray
) -> Pairs | None:
    """The pairs, if the same days' flights have come again in another time zone."""
    old = old[np.isin(keys.date[old], keys.date[new])]
    if 2 * unmoved >= (possible := min(len(old), len(new))):
        return None
    old, new = (at[np.argsort(keys.departure[at], kind="stable")] for at in (old, new))
    older, newer = pairs = _equal(old, new, lambda at: _daily_key(keys, at))
    ours, theirs = keys.delay[older], keys.delay[newer]
    have_delays = (ours != NO_INSTANT) & (theirs != NO_INSTANT)
    certain = np.where(have_delays, ours == theirs, _flies_once(keys, pairs, old, new)).sum()
    is_chance = certain < FEWEST_SHIFTED and not np.isin(older, related).all()
    return pairs if 2 * certain > possible and not is_chance else None


def _equal(old: np.ndarray, new: np.ndarray, key: Callable[[np.ndarray], tuple]) -> Pairs:
    """Pair rows of equal key: the first old one with the first new one, and so on."""
    old_keys, new_keys = np.split(combined(*key(np.concatenate([old, new]))), [len(old)])
    old_order, new_order = (np.argsort(keys, kind="stable") for keys in (old_keys, new_keys))
    old_keys, new_keys = old_keys[old_order], new_keys[new_order]
    turn = np.arange(len(new)) - np.searchsorted(new_keys, new_keys)
    place = np.searchsorted(old_keys, new_keys) + turn
    found = np.append(old_keys, -1).take(place, mode="clip") == new_keys
    return old[old_order[place[found]]], new[new_order[found]]


def _nearest(keys: RowKeys, old: np.ndarray, new: np.ndarray) -> Pairs:
    """Pair rows of one route and label that are each other's nearest in time."""
    both = np.concatenate([old, new])
    series = combined(*keys.route(both), keys.label[both])
    order = np.lexsort([keys.departure[both], series])
    is_pair = (np.diff(series[order]) == 0) & np.diff(order < len(old))
    gaps = np.where(is_pair, np.diff(keys.departure[both[order]]), np.inf)
    around = np.concatenate([[np.inf], gaps, [np.inf]])
    first = np.flatnonzero((gaps < around[:-2]) & (gaps <= around[2:]))
    ends = np.sort([order[first], order[first + 1]], axis=0)
    return both[ends[0]], both[ends[1]]


def _flies_once(keys: RowKeys, pairs: Pairs, old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Whether a pair has a number that flies its route once a day, by both deliveries."""
    once = keys.number[pairs[0]] > 0
    for paired, among in zip(pairs, (old, new), strict=True):
        daily = combined(*_daily_key(keys, among))
        _, group, sizes = np.unique(daily, return_inverse=True, return_counts=True)
        once &= np.isin(paired, among[sizes[group] == 1])
    return once


def _daily_key(keys: RowKeys, at: np.ndarray) -> tuple[np.ndarray, ...]:
    return *keys.route(at), keys.label[at], keys.date[at]


def _joined(first: Pairs, second: Pairs) -> Pairs:
    return np.concatenate([first[0], second[0]]), np.concatenate([first[1], second[1]])


def _ranks(column: pa.ChunkedArray) -> np.ndarray:
    coded = whole(column)
    ranks = pc.rank(coded.dictionary, tiebreaker="dense")
    narrow = pa.from_numpy_dtype(np.min_scalar_type(len(ranks)))
    return to_numpy(ranks.cast(narrow).take(coded.indices), null=0)
