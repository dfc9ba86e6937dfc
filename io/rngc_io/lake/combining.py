"""Applying deliveries to each other, oldest first, by the rules of docs/lake.md."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from rngc_io.flights.account import Account, Reason
from rngc_io.flights.month import MonthFlights, content_digest, from_deliveries
from rngc_io.flights.schema import CODED
from rngc_io.lake.filling import filled, lost, without_repeats
from rngc_io.lake.holding import Holding, holdings_of, side_by_side
from rngc_io.lake.matching import RowKeys, combined, same_flights
from rngc_io.lake.precedence import by_age, verdict
from rngc_io.lake.removals import lies_outside, on_whole_dates

MOST_REMOVED = 0.1  # More than a correction usually removes, and less than an extract omits.
CORRECTION_REPEATS = 0.75  # So much of a correction is not new. An island's file is half its hub's.
HOW_TO_REMOVE = "if they are wrong, ingest the newer one with --replace to remove them"
NONE = -1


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
    if not any(len(each.rows) for each in holdings):
        return from_deliveries(pa.Table.from_batches([], CODED), (h.delivery for h in holdings))
    return _Combination(holdings, [groups[at] for at in order]).result()


class _Combination:
    """The flights so far. A delivery is named by its place, and a file by its last delivery."""

    def __init__(self, holdings: list[Holding], groups: list[Hashable]) -> None:
        tables, held = side_by_side(holdings)
        self.keys = keys = RowKeys(tables)
        self.deliveries = [each.delivery for each in holdings]
        self.accounts = [each.account for each in self.deliveries]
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
        # A row's airports and date. Only rows in the same or the next cell can be one flight.
        self.cell = combined(keys.airports, keys.date - keys.date.min())
        # For each flight: its row, that row's delivery, and any later one that was the whole truth.
        self.row, self.owner, self.voided_by = np.zeros((3, 0), np.int32)
        self.stands = np.zeros(0, bool)
        self.beaten = [(self.row, self.row)]  # flights, and the row that each has beaten
        self.told: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)  # by newer and older
        for at, rows in enumerate(held):
            if len(rows):
                self._apply(at, rows)

    def result(self) -> MonthFlights:
        void = np.flatnonzero(self.stands & (self.voided_by != NONE))
        pairs = zip(
            self.voided_by[void].tolist(), self.file[self.owner[void]].tolist(), strict=True
        )
        for pair, count in Counter(pairs).items():
            self.told[pair]["removed"] += count
        self._drop(void, Reason.REMOVED)
        for (newer, older), counts in sorted(self.told.items()):
            if told := ", ".join(f"{count:,} {what}" for what, count in counts.items() if count):
                files = verdict(self.deliveries[newer], self.deliveries[older])
                self.accounts[newer] += Account(differences=[f"{files}. Flights: {told}."])

        flights = np.flatnonzero(self.stands)
        flights = flights[np.argsort(self.keys.identity[self.row[flights]], kind="stable")]
        place = np.full(len(self.row), NONE)
        place[flights] = np.arange(len(flights))
        beaten, losers = np.hstack(self.beaten)
        fills = self.stands[beaten]
        table = filled(self.keys, self.row[flights], place[beaten[fills]], losers[fills])
        accounts = zip(self.deliveries, self.accounts, strict=True)
        deliveries = [replace(each, account=account) for each, account in accounts]
        return from_deliveries(table, deliveries, self.owner[flights])

    def _apply(self, at: int, new: np.ndarray) -> None:
        keys, delivery = self.keys, self.deliveries[at]
        flights, repeats = self._known_flights(at, new)
        added = new[~np.isin(new, repeats)]
        is_void = self.voided_by[flights] != NONE
        wins = is_void | keys.has_outcome[repeats] | ~keys.has_outcome[self.row[flights]]
        self._compare(at, flights, repeats, wins)
        if not (delivery.whole_dates or delivery.partial):
            self._look_for_lacking(at, flights, new, added)

        self._count(Reason.REPEATED, repeats[~wins], np.full((~wins).sum(), at))
        self._drop(flights[is_void], Reason.REPEATED)  # They must not even fill an empty value.
        added = np.append(added, repeats[is_void])
        flights, repeats, wins = flights[~is_void], repeats[~is_void], wins[~is_void]
        old = self.row[flights]
        self.beaten.append((flights[old != repeats], np.where(wins, old, repeats)[old != repeats]))
        won, repeats = flights[wins], repeats[wins]
        self._count(Reason.REPEATED, self.row[won], self.owner[won])
        self.row[won], self.owner[won], self.voided_by[won] = repeats, at, self._voider(at, repeats)
        self.row = np.append(self.row, added)
        self.owner = np.append(self.owner, np.full(len(added), at, np.int32))
        self.voided_by = np.append(self.voided_by, self._voider(at, added))
        self.stands = np.append(self.stands, np.ones(len(added), bool))

    def _known_flights(self, at: int, new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The flights that have a row among `new`, and that row of each."""
        if (self.group[:at] == self.group[at]).all():
            return new[:0], new[:0]
        cells = self.cell[new] + np.array([[-1], [0], [1]])
        flights = np.flatnonzero(np.isin(self.cell[self.row], cells) & self.stands)
        flights = flights[self.group[self.owner[flights]] != self.group[at]]
        old, owners = self.row[flights], self.owner[flights]
        related = np.array([each.url == self.deliveries[at].url for each in self.deliveries])
        related |= self.settings != self.settings[at]
        older, newer = same_flights(self.keys, old, new, old[related[owners]])
        flight_of = np.empty(len(self.cell), np.int64)
        flight_of[old] = flights
        return flight_of[older], newer

    def _voider(self, at: int, rows: np.ndarray) -> np.ndarray:
        voider = np.full(len(rows), NONE, np.int32)
        for later, covers in self.truths.items():
            if later > at and self.deliveries[later].forced != self.deliveries[at].forced:
                voider[covers[rows]] = later
        return voider

    def _compare(self, at: int, flights: np.ndarray, new: np.ndarray, wins: np.ndarray) -> None:
        keys, old = self.keys, self.row[flights]
        retimed = wins & (keys.departure[old] != keys.departure[new])
        kinds = {
            "changed": wins & ~retimed & keys.contradict(old, new),
            "retimed": retimed,
            "kept because it does not know their outcome": ~wins,
        }
        for kind, marked in kinds.items():
            for file, count in Counter(self.file[self.owner[flights[marked]]].tolist()).items():
                self.told[at, file][kind] += count

    def _look_for_lacking(
        self, at: int, repeated: np.ndarray, new: np.ndarray, added: np.ndarray
    ) -> None:
        """Remove what a new version has dropped, and tell of what a correction leaves behind."""
        keys, delivery, files = self.keys, self.deliveries[at], self.file[self.owner[repeated]]
        for file, is_version in self._corrected_files(at, repeated, new).items():
            earlier, ours = self.deliveries[file], repeated[files == file]
            is_lacking = self.stands & (self.voided_by == NONE) & (self.file == file)[self.owner]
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
            told, why = self.told[at, file], ""
            ragged = np.setdiff1d(keys.date[rows], keys.date[self.row[gone]])
            if not is_version:
                stay *= stay < len(ours)
            elif len(gone) > MOST_REMOVED * (~np.isin(keys.date[before], ragged)).sum():
                why = " because they are over a tenth"
            elif delivery.account.rows_unreadable > earlier.account.rows_unreadable:
                why = " because more rows are unreadable"
            else:
                self._drop(gone, Reason.REMOVED)
                told["removed"], why = len(gone), " because their dates are not whole"
                stay -= len(gone)
            told[f"only in the older one, and kept{why} ({HOW_TO_REMOVE})"] = stay

    def _corrected_files(self, at: int, repeated: np.ndarray, new: np.ndarray) -> dict[int, bool]:
        """The files of which a delivery is a version (True), or seems to be a correction."""
        dates = self.keys.date - self.keys.date.min()
        shape = len(self.file), dates.max() + 1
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
        self.stands[flights] = False
        self._count(reason, self.row[flights], self.owner[flights])

    def _count(self, reason: Reason, rows: np.ndarray, owners: np.ndarray) -> None:
        for at in np.unique(owners).tolist():
            name = "" if self.deliveries[at].pooled else self.deliveries[at].name
            self.accounts[at] += lost(reason, self.keys, rows[owners == at], name)


def _numbered(values: Sequence[Hashable]) -> np.ndarray:
    """For each value, the last place at which it stands."""
    last = {value: at for at, value in enumerate(values)}
    return np.array([last[value] for value in values])
