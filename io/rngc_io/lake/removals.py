"""On which dates a delivery is whole, so that a flight which it lacks is worth a thought."""

import numpy as np

from rngc_io.lake.matching import RowKeys


def on_whole_dates(
    keys: RowKeys, new: np.ndarray, lacking: np.ndarray, recent: np.ndarray, rolls: bool
) -> np.ndarray:
    """Mark those of the `lacking` rows that lie on dates which the rows `new` hold whole.

    `recent` are the dates of those that the version just before had, and `rolls` says that the
    export has moved on since.
    """
    dates, held = keys.date[lacking], np.unique(keys.date[new])
    outside = lies_outside(keys, lacking, new)
    # A correction may take out the very first or last flight, among others.
    is_cut = rolls or 2 * outside.sum() >= len(lacking)
    ragged = dates[outside & is_cut]
    if len(held) > 1:  # A cut by local clocks, or at some line, need not leave a flight outside.
        ends = [(recent < held[0]).any(), (recent > held[-1]).any()]
        ragged = np.append(ragged, held[[0, -1]][ends])
    return np.isin(dates, np.setdiff1d(held, ragged))


def lies_outside(keys: RowKeys, rows: np.ndarray, span: np.ndarray) -> np.ndarray:
    """Mark those that leave or arrive as early as the first of `span`, or as late as its last."""
    ours, theirs = keys.clocks[:, rows].T, keys.clocks[:, span]
    return ((ours <= theirs.min(axis=1)) | (ours >= theirs.max(axis=1))).any(axis=1)
