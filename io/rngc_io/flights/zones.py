"""From wall times to UTC. The zone rules are asked once per zone and day, not once per flight."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache, lru_cache
from zoneinfo import ZoneInfo

import numpy as np

from rngc_io.flights import limits
from rngc_io.text.cells import by_distinct
from rngc_io.text.times import DAY, MINUTE

EPOCH = datetime(1970, 1, 1)
EARLIEST = (datetime(limits.FIRST_YEAR, 1, 1) - EPOCH).total_seconds()
LATEST = (datetime(limits.LAST_YEAR + 1, 1, 1) - EPOCH).total_seconds()
STEP = 15 * MINUTE  # Clocks change on a quarter of an hour.


@dataclass(frozen=True)
class Zones:
    """The time zone of each of some rows."""

    names: Sequence[str]
    index: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Zones":
        return Zones(self.names, self.index[rows])

    def to_utc(self, wall: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first and the last instant at which clocks show `wall`.

        They differ in the hour that autumn repeats. The hour that spring skips is standard time.
        """
        first, last = _by_day(self.names, self.index, wall)
        return wall - first, wall - last

    def to_wall(self, instants: np.ndarray) -> np.ndarray:
        """What clocks show at `instants`."""
        wall = 2 * instants - self.to_utc(instants)[0]
        return wall + instants - self.to_utc(wall)[0]

    def showing(self, clock: np.ndarray, near: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`to_utc` of the time of day `clock`, on the day that puts it closest to `near`."""
        near_wall = 2 * near - self.to_utc(near)[0]  # At worst an hour off as clocks change.
        return self.to_utc(np.round((near_wall - clock) / DAY) * DAY + clock)


def _by_day(
    names: Sequence[str], zone: np.ndarray, seconds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each wall time's first and last offset: by the day, and more finely where clocks change."""

    def by_step(ask: Callable, rows: slice | np.ndarray, step: int) -> np.ndarray:
        def offsets(keys: np.ndarray) -> np.ndarray:
            pairs = (divmod(key, len(names)) for key in keys.tolist())
            return np.array([ask(names[at], steps * step) for steps, at in pairs])

        return by_distinct(offsets, (seconds[rows] / step).astype(int) * len(names) + zone[rows])

    if not len(seconds):
        return seconds, seconds
    # Rows that are empty or out of range get some offset, and stay what they are.
    seconds = np.fmin(np.fmax(seconds, EARLIEST), LATEST)
    first = last = by_step(_steady_offset, slice(None), DAY)
    if (changing := np.flatnonzero(np.isnan(first))).size:
        last = first.copy()
        first[changing], last[changing] = by_step(_offsets, changing, STEP).T
    return first, last


@lru_cache(2**16)
def _steady_offset(zone: str, midnight: int) -> float:
    """The offset of a whole day, or NaN if it has more than one."""
    found = {*_offsets(zone, midnight), *_offsets(zone, midnight + DAY)}
    return found.pop() if len(found) == 1 else np.nan


def _offsets(zone: str, wall: int) -> tuple[float, float]:
    moment = (EPOCH + timedelta(seconds=wall)).replace(tzinfo=_rule(zone))
    first, last = _offset(moment), _offset(moment.replace(fold=1))
    return first, min(first, last)


def _offset(moment: datetime) -> float:
    return (moment.utcoffset() or timedelta()).total_seconds()


@cache  # ZoneInfo itself keeps only eight.
def _rule(zone: str) -> ZoneInfo:
    return ZoneInfo(zone)
