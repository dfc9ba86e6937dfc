"""Which rows are the same flight. Rows are named by their places in one table."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rngc_io.arrays import to_numpy, whole
from rngc_io.flights.schema import NO_INSTANT, as_integers
from rngc_io.text.times import HOUR

MICROSECONDS = 1_000_000
# A number that flies its route twice in a day is rare: once in the 1.1 million real flights that
# we checked, and then 7 hours apart. So a smaller move than this is a new time for one flight.
RETIMED_SECONDS = 3 * HOUR
# Fewer flights than this may share their numbers with others of the day by chance.
FEWEST_SHIFTED = 20

Pairs = tuple[np.ndarray, np.ndarray]  # older rows, and the newer row of each


class RowKeys:
    """The columns that identify flights, as integers. Text is its rank, and 0 where it is null."""

    def __init__(self, table: pa.Table) -> None:
        self.table = table
        self.departure = as_integers(table["scheduled_departure"]) // MICROSECONDS
        self.start = self.departure.min()
        self.departure -= self.start  # in seconds after the table's first
        self.airline = _ranks(table["airline"])
        self.origin, self.destination = _ranks(table["origin"]), _ranks(table["destination"])
        self.number, self.tail = _ranks(table["flight_number"]), _ranks(table["tail"])
        # What tells two flights in one slot apart: the number, or else the tail.
        by_tail = self.tail.astype(np.int32) + int(self.number.max()) + 1
        self.label = np.where(self.number > 0, self.number, by_tail)

    def slot(self, rows: np.ndarray | slice) -> tuple[np.ndarray, ...]:
        """The keys of one airline's departure on one route at one time."""
        keys = self.departure, self.airline, self.origin, self.destination
        return tuple(key[rows] for key in keys)

    @cached_property
    def airports(self) -> np.ndarray:
        return combined(self.origin, self.destination)

    @cached_property
    def route(self) -> np.ndarray:
        return combined(self.airline, self.origin, self.destination)

    @cached_property
    def date(self) -> np.ndarray:
        """Days since the table's first date."""
        days = as_integers(self.table["flight_date"])
        return days - days.min()

    @cached_property
    def block_seconds(self) -> np.ndarray:
        arrival = as_integers(self.table["scheduled_arrival"]) // MICROSECONDS - self.start
        return arrival - self.departure

    @cached_property
    def delay(self) -> np.ndarray:
        return arrival_delays(self.table)

    def has_status(self, status: str) -> np.ndarray:
        coded = whole(self.table["status"])
        is_it = np.array([text == status for text in coded.dictionary.to_pylist()] + [False])
        return is_it[to_numpy(coded.indices, null=-1)]

    def near(self, rows: np.ndarray) -> np.ndarray:
        """All rows between the same airports as one of `rows`, on its date or close to it."""
        cell, order, ordered = self._by_airports_and_date
        cells = np.sort(cell[rows])  # Sorted keys are found several times as fast.
        end = np.searchsorted(ordered, cells + 1, "right")
        # Each stretch of `ordered` begins no sooner than the one before it ends.
        first = np.maximum(np.searchsorted(ordered, cells - 1), np.append(0, end[:-1]))
        counts = end - first
        found = order[np.repeat(end - np.cumsum(counts), counts) + np.arange(counts.sum())]
        found.sort()
        departure, times = self.departure[found], self.departure[rows]
        is_close = departure >= times.min() - RETIMED_SECONDS
        is_close &= departure <= times.max() + RETIMED_SECONDS
        return found[is_close | np.isin(self.date[found], self.date[rows])]

    def per_date(self, rows: np.ndarray) -> np.ndarray:
        """How many of `rows` fall on each of the table's dates."""
        return np.bincount(self.date[rows], minlength=self._dates)

    @cached_property
    def _dates(self) -> int:
        return int(self.date.max()) + 1

    @cached_property
    def _by_airports_and_date(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        cell = combined(self.airports, self.date)
        order = np.argsort(cell)
        return cell, order, cell[order]


def same_flights(rows: RowKeys, old: np.ndarray, new: np.ndarray, related: np.ndarray) -> Pairs:
    """Pair rows of a newer delivery with older rows of the same flights. None is paired twice.

    `related` marks the old rows that came from a file of the same name or under other settings.
    """
    if rows.airline[old].all() and rows.airline[new].all():  # Other airlines cannot match.
        is_rival = np.isin(rows.airline[old], rows.airline[new])
        old, related = old[is_rival], related[is_rival]
    pairs = _equal(old, new, lambda at: (*rows.slot(at), rows.label[at]))
    if len(pairs[0]) == min(len(old), len(new)):
        return pairs
    pairs_in_place = _with_loose_pairs(rows, old, new, pairs)
    shifted = _shifted_as_a_whole(rows, old, new, len(pairs[0]), old[related])
    if shifted and len(shifted[0]) >= min(FEWEST_SHIFTED, len(pairs_in_place[0]) + 1):
        return _with_loose_pairs(rows, old, new, shifted)
    return pairs_in_place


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


def _with_loose_pairs(rows: RowKeys, old: np.ndarray, new: np.ndarray, pairs: Pairs) -> Pairs:
    """Add the pairs in which a row lacks its number or airline, and then retimed flights."""

    def left() -> Pairs:
        return old[~np.isin(old, pairs[0])], new[~np.isin(new, pairs[1])]

    for known, key in (
        (rows.number, lambda at: (*rows.slot(at), rows.tail[at])),
        (rows.number, rows.slot),
        (
            rows.airline,
            lambda at: (rows.departure[at], rows.airports[at], rows.label[at], rows.tail[at]),
        ),
    ):
        if not (known[old].all() and known[new].all()):
            older, newer = left()
            pairs = _joined(pairs, _equal(older[known[older] == 0], newer, key))
            older, newer = left()
            pairs = _joined(pairs, _equal(older, newer[known[newer] == 0], key))

    older, newer = left()
    if 2 * len(pairs[0]) < min(len(old), len(new)):
        # Between files that share few flights, only a number or a tail can show a retimed one.
        newer = newer[(rows.number[newer] > 0) | (rows.tail[newer] > 0)]
    older, newer = _nearest(rows, older, newer)
    moved = np.abs(rows.departure[older] - rows.departure[newer])
    # Two flights of one number or aircraft are never in the air at once.
    is_retimed = moved < np.minimum(rows.block_seconds[older], RETIMED_SECONDS)
    if (doubtful := ~is_retimed & (moved <= RETIMED_SECONDS)).any():
        is_retimed[doubtful] = _flies_once(rows, (older[doubtful], newer[doubtful]), old, new)
    return _joined(pairs, (older[is_retimed], newer[is_retimed]))


def _shifted_as_a_whole(
    rows: RowKeys, old: np.ndarray, new: np.ndarray, unmoved: int, related: np.ndarray
) -> Pairs | None:
    """The pairs, if the same days' flights have come again in another time zone."""
    old = old[np.isin(rows.date[old], rows.date[new])]
    if 2 * unmoved >= (possible := min(len(old), len(new))):
        return None
    old, new = (at[np.argsort(rows.departure[at], kind="stable")] for at in (old, new))
    older, newer = pairs = _equal(old, new, lambda at: _daily_key(rows, at))
    same_delay = (rows.delay[older] == rows.delay[newer]) & (rows.delay[older] != NO_INSTANT)
    certain = np.count_nonzero(same_delay | _flies_once(rows, pairs, old, new))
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


def _nearest(rows: RowKeys, old: np.ndarray, new: np.ndarray) -> Pairs:
    """Pair rows of one route and label that are each other's nearest in time."""
    both = np.concatenate([old, new])
    series = combined(rows.route[both], rows.label[both])
    order = np.lexsort([rows.departure[both], series])
    is_pair = (np.diff(series[order]) == 0) & np.diff(order < len(old))
    gaps = np.where(is_pair, np.diff(rows.departure[both[order]]), np.inf)
    around = np.concatenate([[np.inf], gaps, [np.inf]])
    first = np.flatnonzero((gaps < around[:-2]) & (gaps <= around[2:]))
    ends = np.sort([order[first], order[first + 1]], axis=0)
    return both[ends[0]], both[ends[1]]


def _flies_once(rows: RowKeys, pairs: Pairs, old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Whether a pair has a number that flies its route once a day, by both deliveries."""
    once = rows.number[pairs[0]] > 0
    for paired, among in zip(pairs, (old, new), strict=True):
        keys = combined(*_daily_key(rows, among))
        _, group, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        once &= np.isin(paired, among[sizes[group] == 1])
    return once


def _daily_key(rows: RowKeys, at: np.ndarray) -> tuple[np.ndarray, ...]:
    return rows.route[at], rows.label[at], rows.date[at]


def _joined(first: Pairs, second: Pairs) -> Pairs:
    return np.concatenate([first[0], second[0]]), np.concatenate([first[1], second[1]])


def _ranks(column: pa.ChunkedArray) -> np.ndarray:
    coded = whole(column)
    ranks = pc.rank(coded.dictionary, tiebreaker="dense")
    narrow = pa.from_numpy_dtype(np.min_scalar_type(len(ranks)))
    return to_numpy(ranks.cast(narrow).take(coded.indices), null=0)
