"""When each flight took off and landed. A time that cannot be true is unknown, and no fault."""

import numpy as np

from rngc_configs.inputs import Meaning
from rngc_io.flights import limits
from rngc_io.flights.schema import ARRIVED, CANCELLED
from rngc_io.flights.timing import Rows, Timing, nearer
from rngc_io.text.times import DAY

SOURCES: tuple[Meaning, ...] = ("take_off", "landing", "taxi_out", "taxi_in")


def runway_times(
    rows: Rows, timing: Timing, left: np.ndarray, arrived: np.ndarray
) -> dict[str, np.ndarray]:
    """`left` and `arrived` are the actual times at the gates, in seconds since 1970."""
    if not any(map(rows.has, SOURCES)):
        return {}
    likely = np.where(np.isnan(left), timing.departure + timing.arrival_delay, left)
    take_off = _stated_or(left + rows["taxi_out"], rows, "take_off", "origin", likely)
    landing = _stated_or(arrived - rows["taxi_in"], rows, "landing", "destination", arrived)
    # Each is first held against the gates, so that a slip in one does not cost the other.
    take_off[
        (timing.status == CANCELLED)
        | (take_off < left)
        | (take_off > arrived)
        | (abs(take_off - np.where(np.isnan(likely), timing.departure, likely)) > limits.TAXI)
    ] = np.nan
    landing[
        (timing.status != ARRIVED)
        | (landing < left)
        | (landing > arrived)
        | (arrived - landing > limits.TAXI)
    ] = np.nan
    backwards = landing < take_off
    take_off[backwards] = landing[backwards] = np.nan
    return {"take_off": take_off, "landing": landing}


def _stated_or(
    by_taxi: np.ndarray, rows: Rows, name: Meaning, end: Meaning, gate: np.ndarray
) -> np.ndarray:
    """The file's own time where it has one. A clock is on the day that is nearest to `gate`."""
    if not rows.has(name):
        return by_taxi
    if rows.has_timestamps(name):
        stated = nearer(*rows.instants(name, end), gate)
        if rows.columns.pasted:
            stated = stated + DAY * np.nan_to_num(np.round((gate - stated) / DAY))
    else:
        stated = nearer(*rows.zones(end).showing(rows[name], gate), gate)
    return np.where(np.isfinite(stated), stated, by_taxi)
