"""Applying deliveries to each other, oldest first, by the rules of docs/lake.md."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
import pyarrow as pa

from rngc_io.flights.account import Reason
from rngc_io.flights.month import MonthFlights, content_digest, from_deliveries
from rngc_io.flights.schema import CODED
from rngc_io.lake.filling import filled, without_repeats
from rngc_io.lake.holding import Holding, holdings_of, side_by_side
from rngc_io.lake.matching import RowKeys, combined, same_flights
from rngc_io.lake.precedence import by_age
from rngc_io.lake.removals import lies_outside, on_whole_dates
from rngc_io.lake.tally import Tally

MOST_REMOVED = 0.1  # More than a correction usually removes, and less than an extract omits.
CORRECTION_REPEATS = 0.75  # So much of a correction is not new. An island's file is half its hub's.
HOW_TO_REMOVE = "if they are wrong, ingest the newer one with --replace to remove them"
NONE, GONE = -1, -2  # no delivery, and the cell of a flight that no longer stands


def merge(parts: Iterable[MonthFlights]) -> MonthFlights:
    """Each flight once, as the newest delivery has it, in order of scheduled departure."""
    # A lake's deliveries came before the files that are named beside it.
    parts = sorted(parts, key=lambda part: not any(each.settings for each in part.deliveries))
    sizes = Counter(part.account.rows_read for part in parts)
    holdings, groups = [], []
    for group, part in enumerate(parts):
        if len(part.deliveries) < 2:
            may_be_copy = sizes[part.account.rows_read] > 1
            content = content_digest(part) if may_be_copy else ""
            part = without_repeats(part.changed(content=content))
            if len(parts) == 1:
                return part
        holdings += holdings_of(part)
        groups += [group] * len(part.deliveries)
    return combine(holdings, groups)


def combine(holdings: list[Holding], groups: Sequence[Hashable]) -> MonthFlights:
    """The flights of these holdings. Those of one group were compared before."""
    order = by_age([each.delivery for each in holdings])
    holdings = [holdings[at] for at in order]
    if len(holdings) == 1 and len(holdings[0].rows) == len(holdings[0].table):
        return from_deliveries(holdings[0].table, [holdings[0].delivery])
    if not any(len(each.rows) for each in holdings):
        return from_deliveries(pa.Table.from_batches([], CODED), (h.delivery for h in holdings))
    return _Combination(holdings, [groups[at] for at in order]).result()


class _Combination:
    """The flights so far. A delivery is named by its place, and a file by its last delivery."""

    def __init__(self, holdings: list[Holding], groups: list[Hashable]) -> None:
        tables, held = side_by_side(holdings)
        self.keys = keys = RowKeys(tables)
        self.deliveries = [each.delivery for each in holdings]
        self.tally = Tally()
        self.group = _numbered(groups)
        self.file = _numbered(
            [(each.url, group) for each, group in zip(self.deliveries, groups, strict=True)]
        )
        self.settings = _numbered([each.settings for each in self.deliveries])
        self.truths = {
            at: np.isin(keys.date, each.whole_dates)
            & keys.is_one_of("airline", each.whole_airlines)
            for at, each in enumerate(self.deliveries)
            if each.whole_dates
        }
        self.day = keys.date - keys.date.min()
        # The cells of one flight's rows are at most one apart, and those of two routes further.
        self.cell = keys.airports * (self.day.max() + 2) + self.day
        # For each flight: its row, that row's cell and delivery, and any later delivery that was
        # the whole truth. Memory is taken only as far as it is used.
        self.room = np.zeros((4, sum(map(len, held))), np.int64)
        self.row, self.cells, self.owner, self.voided_by = self.room[:, :0]
        self.beaten = [(self.row, self.row)]  # flights, and the row that each has beaten
        for at, rows in enumerate(held):
            if len(rows):
                self._apply(at, rows)

    def result(self) -> MonthFlights:
        void = np.flatnonzero((self.cells != GONE) & (self.voided_by != NONE))
        self.tally.tell("removed", self.voided_by[void], self.file[self.owner[void]])
        self._drop(void, Reason.REMOVED)
        flights = np.flatnonzero(self.cells != GONE)
        flights = flights[np.argsort(self.keys.identity[self.row[flights]], kind="stable")]
        place = np.full(len(self.row), NONE)
        place[flights] = np.arange(len(flights))
        beaten, losers = np.hstack(self.beaten)
        fills = place[beaten] != NONE
        table = filled(self.keys, self.row[flights], place[beaten[fills]], losers[fills])
        deliveries = self.tally.counted(self.keys, self.deliveries)
        return from_deliveries(table, deliveries, self.owner[flights].astype(np.int32))

    def _apply(self, at: int, new: np.ndarray) -> None:
        keys, delivery = self.keys, self.deliveries[at]
        flights, repeats = self._known_flights(at, new)
        old, files = self.row[flights], self.file[self.owner[flights]]
        added, is_void = new[~np.isin(new, repeats)], self.voided_by[flights] != NONE
        wins = is_void | keys.has_outcome[repeats] | ~keys.has_outcome[old]
        self.tally.compare(at, files[wins], repeats[wins], old[wins])
        self.tally.tell("kept because it does not know their outcome", at, files[~wins])
        self.tally.lose(Reason.REPEATED, repeats[~wins], at)
        self.tally.lose(Reason.REPEATED, old[wins], self.owner[flights[wins]])
        if not (delivery.whole_dates or delivery.partial):
            self._look_for_lacking(at, flights, new, added)

        self.cells[flights[is_void]] = GONE  # They must not even fill an empty value.
        added, wins = np.append(added, repeats[is_void]), wins & ~is_void
        self.beaten.append((flights[old != repeats], np.where(wins, old, repeats)[old != repeats]))
        count = len(self.row) + len(added)
        flights = np.append(flights[wins], np.arange(len(self.row), count))
        rows = np.append(repeats[wins], added)
        self.row, self.cells, self.owner, self.voided_by = self.room[:, :count]
        self.row[flights], self.cells[flights], self.owner[flights] = rows, self.cell[rows], at
        self.voided_by[flights] = NONE
        for later, covers in self.truths.items():
            if later > at and self.deliveries[later].forced != delivery.forced:
                self.voided_by[flights[covers[rows]]] = later

    def _known_flights(self, at: int, new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The flights that have a row among `new`, and that row of each."""
        if (self.group[:at] == self.group[at]).all():
            return new[:0], new[:0]
        cells = self.cell[new] + np.array([[-1], [0], [1]])
        flights = np.flatnonzero(np.isin(self.cells, cells))
        flights = flights[self.group[self.owner[flights]] != self.group[at]]
        old, owners = self.row[flights], self.owner[flights]
        related = np.array([each.url == self.deliveries[at].url for each in self.deliveries])
        related |= self.settings != self.settings[at]
        older, newer = same_flights(self.keys, old, new, old[related[owners]])
        flight_of = np.empty(len(self.cell), np.int64)
        flight_of[old] = flights
        return flight_of[older], newer

    def _look_for_lacking(
        self, at: int, repeated: np.ndarray, new: np.ndarray, added: np.ndarray
    ) -> None:
        """Remove what a new version has dropped, and tell of what a correction leaves behind."""
        keys, delivery, files = self.keys, self.deliveries[at], self.file[self.owner[repeated]]
        for file, is_version in self._corrected_files(at, repeated, new).items():
            earlier, ours = self.deliveries[file], repeated[files == file]
            is_lacking = (self.file == file)[self.owner] & (self.cells != GONE)
            is_lacking &= self.voided_by == NONE
            is_lacking[ours] = False
            if not is_version or any(each.pooled for each in self.deliveries):
                # It speaks only for its airlines or, among pooled files, for its routes.
                scope = combined(keys.airline, keys.airports) if is_version else keys.airline
                is_lacking &= np.isin(scope[self.row], scope[new])
            if not (lacking := np.flatnonzero(is_lacking)).size:
                continue
            rows, before = self.row[lacking], self.row[np.append(ours, lacking)]
            recent = keys.date[rows[self.owner[lacking] == file]]
            rolls = len(delivery.months) > 1 or lies_outside(keys, added, before).any()
            rolls |= (recent < keys.date[new].min()).any()
            gone = lacking[on_whole_dates(keys, new, rows, recent, rolls)]
            stay = len(gone) if rolls else np.isin(keys.date[rows], keys.date[new]).sum()
            why = ""
            ragged = np.setdiff1d(keys.date[rows], keys.date[self.row[gone]])
            if not is_version:
                stay *= stay < len(ours)
            elif len(gone) > MOST_REMOVED * (~np.isin(keys.date[before], ragged)).sum():
                why = " because they are over a tenth"
            elif delivery.account.rows_unreadable > earlier.account.rows_unreadable:
                why = " because more rows are unreadable"
            else:
                self._drop(gone, Reason.REMOVED)
                self.tally.tell("removed", at, np.full(len(gone), file))
                stay, why = stay - len(gone), " because their dates are not whole"
            kept = f"only in the older one, and kept{why} ({HOW_TO_REMOVE})"
            self.tally.tell(kept, at, np.full(stay, file))

    def _corrected_files(self, at: int, repeated: np.ndarray, new: np.ndarray) -> dict[int, bool]:
        """The files of which a delivery is a version (True), or seems to be a correction."""
        dates = self.day
        shape = len(self.file), dates[new].max() + 2  # A flight may have moved by one date.
        cells = self.file[self.owner[repeated]] * shape[1] + dates[self.row[repeated]]
        shared = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
        own = (shared > 0) @ np.bincount(dates[new], minlength=shape[1])
        found = dict.fromkeys(
            np.flatnonzero(shared.sum(axis=1) > CORRECTION_REPEATS * own).tolist(), False
        )
        url = self.deliveries[at].url
        for earlier, each in enumerate(self.deliveries[:at] if url else []):
            if each.url == url and self.group[earlier] != self.group[at]:
                found[int(self.file[earlier])] = True
        return found

    def _drop(self, flights: np.ndarray, reason: Reason) -> None:
        self.cells[flights] = GONE
        self.tally.lose(reason, self.row[flights], self.owner[flights])


def _numbered(values: Sequence[Hashable]) -> np.ndarray:
    """For each value, the last place at which it stands."""
    last = {value: at for at, value in enumerate(values)}
    return np.array([last[value] for value in values])
