"""The flights that a newer file lacks. A new version removes them, and another file leaves them."""

from collections.abc import Iterator

import numpy as np

from rngc_io.lake.differences import Difference
from rngc_io.lake.lineup import NONE, Lineup
from rngc_io.lake.matching import combined

MOST_REMOVED = 0.1  # More than a correction usually removes, and less than an extract omits.
CORRECTION_REPEATS = 0.75  # So much of a correction is not new. An island's file is half its hub's.
HOW_TO_REMOVE = "if they are wrong, ingest the newer one with --replace to remove them"

Kept = Iterator[tuple[str, int]]  # why flights are kept, and how many


def apply_corrections(lineup: Lineup) -> list[Difference]:
    """Mark what new versions remove, and count what they and other corrections leave behind."""
    urls, groups = [each.url for each in lineup.deliveries], lineup.group.tolist()
    names = list(zip(urls, groups, strict=True))
    file = np.array([names.index(name) for name in names])  # The versions of a file count as one.
    kept = []
    for at, newer in enumerate(lineup.deliveries):
        if newer.whole_dates or newer.partial or not len(lineup.entries[at]):
            continue
        own = {file[v] for v in range(at) if newer.url and urls[v] == newer.url} - {file[at]}
        for other in sorted(own | _mostly_repeated(lineup, file, at)):
            versions = np.flatnonzero(file[:at] == other).tolist()
            rule = _replace_versions if other in own else _count_left_behind
            for why, flights in rule(lineup, versions, at):
                what = f"only in the older one, and kept{why} ({HOW_TO_REMOVE})"
                kept.append((at, versions[-1], what, flights))
    return kept


def _count_left_behind(lineup: Lineup, versions: list[int], at: int) -> Kept:
    """Rule 1: a correction under another name removes nothing. It speaks only for its airlines."""
    old, new = _entries_of(lineup, versions), lineup.entries[at]
    for scope in (lineup.keys.date, lineup.keys.airline):
        old = _within(lineup, scope, old, new)
    if 0 < len(lacking := lineup.unshared(old, new)) < len(old) / 2:
        ragged, _ = _ragged_dates(lineup, versions, at, lacking)
        stands = lineup.wins(lacking) & (lineup.removed_by[lacking] == NONE)
        yield "", int((stands & ~np.isin(lineup.dates(lacking), ragged)).sum())


def _replace_versions(lineup: Lineup, versions: list[int], at: int) -> Kept:
    """Rule 2: a new version replaces the earlier ones on the dates that it holds whole."""
    keys, newer, older = lineup.keys, lineup.deliveries[at], lineup.deliveries[versions[-1]]
    new = lineup.entries[at]
    old = _within(lineup, keys.date, _entries_of(lineup, versions), new)
    if any(lineup.deliveries[each].pooled for each in versions):  # Other routes are other files'.
        old = _within(lineup, combined(keys.airline, *keys.ends), old, new)
    if not len(lacking := lineup.unshared(old, new)):
        return
    ragged, rolls = _ragged_dates(lineup, versions, at, lacking)
    gone = lacking[~np.isin(lineup.dates(lacking), ragged)]
    if len(gone) > MOST_REMOVED * (~np.isin(lineup.dates(old), ragged)).sum():
        yield " because they are over a tenth", len(gone)
    elif newer.account.rows_unreadable > older.account.rows_unreadable:
        yield " because more rows are unreadable", len(gone)
    else:
        lineup.removed_by[gone] = at
    if not rolls:
        yield " because their dates are not whole", len(lacking) - len(gone)


def _ragged_dates(
    lineup: Lineup, versions: list[int], at: int, lacking: np.ndarray
) -> tuple[np.ndarray, bool]:
    """The dates on which a delivery is cut, and whether that is because the export rolls on."""
    old, new = _entries_of(lineup, versions), lineup.entries[at]
    ends = np.array([lineup.dates(new).min(), lineup.dates(new).max()])
    is_one_day = ends[0] == ends[1]  # A daily file may be corrected, whatever days it held before.
    before = lineup.dates(lineup.entries[versions[-1]] if is_one_day else old)
    has_moved = np.array([(before < ends[0]).any(), (before > ends[1]).any()])
    rolls = bool(has_moved[0] or _lie_outside(lineup, lineup.unshared(new, old), old).any())
    months = {*lineup.deliveries[at].months, *lineup.deliveries[versions[-1]].months}

    dates = lineup.dates(lacking)
    ragged = dates[_lie_outside(lineup, lacking, new)]
    if rolls or has_moved[1] or len(months) > 1:  # It may roll on in a month that is not here.
        # A cut by local clocks, or at some line, need not leave a flight outside.
        return np.append(ragged, ends[has_moved & ~is_one_day]), rolls
    # A correction may take out the first or last flight: alone, or among more in between.
    is_cut = 2 * len(ragged) >= len(lacking)
    days, counts = np.unique(dates, return_counts=True)
    return np.intersect1d(ragged, days[is_cut & (counts > 1)]), False


def _lie_outside(lineup: Lineup, entries: np.ndarray, span: np.ndarray) -> np.ndarray:
    """Mark those that leave or arrive as early as the first of `span`, or as late as its last."""
    rows, span_rows, outside = lineup.row[entries], lineup.row[span], np.zeros(len(entries), bool)
    for clock in lineup.keys.clocks:
        ours, theirs = clock[rows], clock[span_rows]
        outside |= (ours <= theirs.min()) | (ours >= theirs.max())
    return outside


def _entries_of(lineup: Lineup, versions: list[int]) -> np.ndarray:
    return np.concatenate([lineup.entries[each] for each in versions])


def _within(lineup: Lineup, scope: np.ndarray, old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """The old entries whose value in the column `scope` some new entry has too."""
    return old[np.isin(scope[lineup.row[old]], scope[lineup.row[new]])]


def _mostly_repeated(lineup: Lineup, file: np.ndarray, at: int) -> set[int]:
    """The files whose flights make up most of a delivery, on the dates that they share."""
    days, rivals = lineup.dates(lineup.entries[at]), lineup.rival[lineup.entries[at]]
    per_day = np.bincount(days := days - days.min())
    cells = (file[lineup.owner[rivals]] * len(per_day) + days)[rivals != NONE]
    shared = np.bincount(cells, minlength=len(file) * len(per_day)).reshape(len(file), -1)
    is_mostly = shared.sum(axis=1) > CORRECTION_REPEATS * ((shared > 0) @ per_day)
    return set(np.flatnonzero(is_mostly).tolist())
