"""Whether the flights that a newer delivery lacks were removed on purpose.

A corrected file lacks flights that were wrong. But a download that was cut off lacks flights too,
and so does an extract of one airline or airport. In doubt they stay, and the account says so.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rngc_io.arrays import to_arrow
from rngc_io.flights.delivery import Delivery
from rngc_io.flights.fingerprints import row_digests
from rngc_io.lake.matching import RowKeys

# The share of the earlier flights, on the dates that it covers, that a delivery may remove.
TRACE = 0.01  # Even an extract or a cut-off file would do little harm by this.
ORDINARY = 0.1  # More than a correction usually removes, and less than an extract usually omits.
IN_PLACE = 0.5  # A file that takes the earlier one's name is meant to replace it.


@dataclass(frozen=True)
class Overlap:
    """How the rows of a newer delivery meet those of one earlier file."""

    newer: Delivery
    earlier: Sequence[Delivery]  # the versions of that file, oldest first
    new: np.ndarray  # all rows of the newer delivery
    repeated: np.ndarray  # the earlier rows that it has too
    lacking: np.ndarray  # the earlier rows that it does not have
    corrects: bool  # whether it changes or retimes any of them
    knows_less: bool  # whether it lacks the outcome of most of them

    @property
    def in_place(self) -> bool:
        return self.newer.url == self.earlier[-1].url and not self.earlier[-1].pooled


def is_new_version(repeated: np.ndarray, new: np.ndarray) -> np.ndarray:
    """On which dates an earlier file's flights make up half of a delivery, by their counts.

    The file of a hub repeats most of a small airport's file, but is no new version of it.
    """
    return (repeated > 0) & (2 * repeated >= new)


def lacking_on_its_dates(rows: RowKeys, overlap: Overlap) -> np.ndarray:
    """The earlier rows that it lacks on the dates that it covers, which it mostly repeats."""
    expected = overlap.lacking
    on_its_routes = np.isin(rows.route[expected], rows.route[overlap.new])
    elsewhere = np.isin(rows.date[expected[~on_its_routes]], rows.date[overlap.repeated]).sum()
    if overlap.earlier[-1].pooled or elsewhere > ORDINARY * len(overlap.repeated):
        expected = expected[on_its_routes]  # An extract speaks only for the routes that it has.
    repeated, lacking, new = map(rows.per_date, (overlap.repeated, expected, overlap.new))
    covered = repeated > lacking
    covered &= is_new_version(repeated, new)
    gone = expected[covered[rows.date[expected]]]
    first, last = rows.departure[overlap.new].min(), rows.departure[overlap.new].max()
    earlier = rows.departure[np.concatenate([overlap.repeated, overlap.lacking])]
    # An export of the last days may begin at any hour. It moves on, at last into the next month.
    if last > earlier.max() or len(overlap.newer.months) > 1:
        gone = gone[rows.departure[gone] >= first]
    return gone


def reason_to_keep(rows: RowKeys, overlap: Overlap, gone: np.ndarray) -> str | None:
    """Why the rows `gone` should stay, or None if the newer delivery removes them."""
    if overlap.knows_less:
        return "it is mostly a schedule"
    if overlap.newer.account.rows_unreadable > overlap.earlier[-1].account.rows_unreadable:
        return "it has more unreadable rows"
    if len(overlap.new) < (1 - ORDINARY) * overlap.newer.rows:
        return "the lake no longer holds all of it"
    if _is_cut_off(rows, overlap):
        return "it seems to be cut off"
    share = len(gone) / (len(gone) + len(overlap.repeated))
    allowed = IN_PLACE if overlap.in_place else ORDINARY
    if _is_extract(rows, overlap, gone):
        allowed = ORDINARY if overlap.in_place and overlap.corrects else TRACE
    return "it seems to hold only a part" if share > allowed else None


def _is_cut_off(rows: RowKeys, overlap: Overlap) -> bool:
    """Whether it is shorter than an earlier version, begins as that did, and lacks its ending."""
    most_rows = overlap.newer.rows / (1 - (ORDINARY if overlap.corrects else TRACE))
    longer = [each for each in overlap.earlier if each.rows > most_rows and not each.pooled]
    if not longer or rows.date[overlap.lacking].min() < rows.date[overlap.repeated].min():
        return False
    ending = np.array(longer[-1].ending, np.uint64)  # rngc 0.1.0 recorded none.
    return not np.isin(ending, row_digests(rows.table.take(to_arrow(overlap.new)))).any()


def _is_extract(rows: RowKeys, overlap: Overlap, gone: np.ndarray) -> bool:
    """Whether a filter explains nearly all that it lacks: whole routes, or all cancellations."""
    filtered = ~np.isin(rows.route[gone], rows.route[overlap.new])
    for status in ("cancelled", "diverted"):
        if not (has_status := rows.has_status(status))[overlap.new].any():
            filtered |= has_status[gone]
    return bool(filtered.mean() >= 1 - ORDINARY)
