"""From wall times to UTC. The zone rules are asked once per zone and day, not once per flight."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from functools import cache, lru_cache, partial
from zoneinfo import ZoneInfo

import numpy as np

from rngc_io.flights import limits
from rngc_io.flights.arrays import distinct, to_arrow, to_numpy
from rngc_io.flights.limits import DAY, MINUTE

EPOCH = datetime(1970, 1, 1)
EARLIEST = (datetime(limits.FIRST_YEAR, 1, 1) - EPOCH).total_seconds()
LATEST = (datetime(limits.LAST_YEAR + 1, 1, 1) - EPOCH).total_seconds()
STEP = 15 * MINUTE  # Clocks change on a quarter of an hour.

Offsets = Callable[[str, int], tuple[float, float]]  # a zone's first and last at some time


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
        first, last = _by_day(_offsets_at_wall, self.names, self.index, wall)
        return wall - first, wall - last

    def showing(self, clock: np.ndarray, near: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`to_utc` of the time of day `clock`, on the day that puts it closest to `near`."""
        near_wall = 2 * near - self.to_utc(near)[0]  # An hour out, at worst, when clocks change.
        return self.to_utc(np.round((near_wall - clock) / DAY) * DAY + clock)


def offset_at(instants: np.ndarray, zone: str | None) -> np.ndarray:
    """How far an Arrow timestamp's zone is ahead of UTC; NaN if it has none."""
    if zone is None or zone == "UTC":
        return np.full(len(instants), 0 if zone else np.nan)
    return _by_day(_offsets_at_instant, [zone], np.zeros(len(instants), int), instants)[0]


def _by_day(
    offsets: Offsets, names: Sequence[str], zone: np.ndarray, seconds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`offsets` for every row: looked up by the day, and more finely where clocks change in it."""

    def by_step(ask: Callable, rows: slice | np.ndarray, step: int) -> np.ndarray:
        cells = distinct(to_arrow((seconds[rows] / step).astype(int) * len(names) + zone[rows]))
        pairs = (divmod(key, len(names)) for key in to_numpy(cells.values).tolist())
        return np.array([ask(names[at], steps * step) for steps, at in pairs]).take(cells.index, 0)

    if not len(seconds):
        return seconds, seconds
    # Rows that are empty or out of range get some offset, and stay what they are.
    seconds = np.fmin(np.fmax(seconds, EARLIEST), LATEST)
    first = last = by_step(partial(_steady_offset, offsets), slice(None), DAY)
    if (changing := np.flatnonzero(np.isnan(first))).size:
        last = first.copy()
        first[changing], last[changing] = by_step(offsets, changing, STEP).T
    return first, last


@lru_cache(2**16)
def _steady_offset(offsets: Offsets, zone: str, midnight: int) -> float:
    """The offset of a whole day, or NaN if it has more than one."""
    found = {*offsets(zone, midnight), *offsets(zone, midnight + DAY)}
    return found.pop() if len(found) == 1 else np.nan


def _offsets_at_wall(zone: str, wall: int) -> tuple[float, float]:
    moment = (EPOCH + timedelta(seconds=wall)).replace(tzinfo=_rule(zone))
    first, last = _offset(moment), _offset(moment.replace(fold=1))
    return first, min(first, last)


def _offsets_at_instant(zone: str, instant: int) -> tuple[float, float]:
    return (_offset(datetime.fromtimestamp(instant, _rule(zone))),) * 2


def _offset(moment: datetime) -> float:
    return (moment.utcoffset() or timedelta()).total_seconds()


@cache  # ZoneInfo itself keeps only eight.
def _rule(zone: str) -> tzinfo | None:
    return datetime.strptime(zone, "%z").tzinfo if zone[0] in "+-" else ZoneInfo(zone)
