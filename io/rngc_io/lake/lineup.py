"""The rows of several deliveries, lined up by flight: which repeats which, and which one wins."""

from collections.abc import Hashable, Sequence

import numpy as np

from rngc_io.arrays import numbered
from rngc_io.lake.holding import Holding, side_by_side
from rngc_io.lake.matching import RowKeys, combined, same_flights

NONE = -1


class Lineup:
    """An entry is one row of one delivery. Both are named by their places, oldest first.

    The deliveries of one group were compared before, so they share no flight.
    """

    def __init__(self, holdings: list[Holding], groups: Sequence[Hashable]) -> None:
        tables, rows = side_by_side(holdings)
        sizes = list(map(len, rows))
        self.keys = RowKeys(tables)
        self.deliveries = [each.delivery for each in holdings]
        self.group = np.array([groups.index(each) for each in groups])
        self.row = np.concatenate(rows)
        self.owner = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        self.entries = np.split(np.arange(len(self.row), dtype=np.int32), np.cumsum(sizes[:-1]))
        self.flight = np.full_like(self.owner, NONE)
        self.rival = np.full_like(self.owner, NONE)  # the entry that held the flight when it came
        self.removed_by = np.full_like(self.owner, NONE)
        self._apply_replacements()
        self.winners = self._match()  # the entry of each flight

    def wins(self, entries: np.ndarray) -> np.ndarray:
        """Mark those that hold their flights in the end."""
        return self.winners[self.flight[entries]] == entries

    def dates(self, entries: np.ndarray) -> np.ndarray:
        return self.keys.date[self.row[entries]]

    def unshared(self, entries: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Those of the entries whose flights the others lack."""
        return entries[~np.isin(self.flight[entries], self.flight[others], kind="table")]

    def beats(self, entries: np.ndarray) -> np.ndarray:
        """Mark those that beat their rivals. A mere schedule does not beat an outcome."""
        rivals, has_outcome = self.rival[entries], self.keys.has_outcome
        knows_less = has_outcome[self.row[rivals]] & ~has_outcome[self.row[entries]]
        return ~knows_less | (self.removed_by[rivals] != NONE)

    def _apply_replacements(self) -> None:
        """Rule 3: what came with --replace voids older entries on its dates and airlines."""
        for at, truth in enumerate(self.deliveries):
            if not truth.whole_dates:
                continue
            covers = np.isin(self.keys.date, truth.whole_dates)
            covers &= self.keys.is_one_of("airline", truth.whole_airlines)
            for older, entries in zip(self.deliveries[:at], self.entries, strict=False):
                if older.forced != truth.forced:
                    self.removed_by[entries[covers[self.row[entries]]]] = at

    def _match(self) -> np.ndarray:
        """Hold each delivery against the flights so far, on its own routes and dates."""
        day = self.keys.date - self.keys.date.min() + 1
        # The cells of one flight's rows are at most one apart, and those of two routes further.
        cell = numbered(combined(*self.keys.ends)) * (day.max() + 2) + day
        winners, cells, size = self.row[:0], cell[:0], cell.max() + 2
        for at, new in enumerate(self.entries):
            is_near = np.zeros(size, bool)
            is_near[cell[self.row[new]]] = True
            is_near |= np.roll(is_near, 1) | np.roll(is_near, -1)
            rivals, repeats = self._pairs(at, winners[is_near[cells]])
            self.rival[repeats], self.flight[repeats] = rivals, self.flight[rivals]
            wins, added = repeats[self.beats(repeats)], new[self.rival[new] == NONE]
            winners[self.flight[wins]], cells[self.flight[wins]] = wins, cell[self.row[wins]]
            self.flight[added] = len(winners) + np.arange(len(added))
            winners, cells = np.append(winners, added), np.append(cells, cell[self.row[added]])
        return winners

    def _pairs(self, at: int, old: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Those of the `old` entries that a delivery repeats, and its own entry for each."""
        newer, new = self.deliveries[at], self.entries[at]
        if not len(old := old[(self.group != self.group[at])[self.owner[old]]]):
            return old, old
        related = np.array(
            [each.url == newer.url or each.settings != newer.settings for each in self.deliveries]
        )
        old_rows, new_rows = self.row[old], self.row[new]
        pairs = same_flights(self.keys, old_rows, new_rows, old_rows[related[self.owner[old]]])
        old_entry, new_entry = np.empty((2, len(self.keys.date)), np.int32)
        old_entry[old_rows], new_entry[new_rows] = old, new
        return old_entry[pairs[0]], new_entry[pairs[1]]
