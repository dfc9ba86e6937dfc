"""From wall times to UTC. The zone rules are asked once per zone and day, not once per flight."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

import numpy as np

from rngc_io.flights import limits
from rngc_io.flights.arrays import distinct, to_arrow, to_numpy
from rngc_io.flights.limits import DAY, HOUR, MINUTE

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
        rules = [ZoneInfo(name) for name in self.names]

        def offsets(zone: int, seconds: int) -> tuple[float, float]:
            moment = EPOCH + timedelta(seconds=seconds)
            first, last = (_seconds(rules[zone].utcoffset(moment.replace(fold=f))) for f in (0, 1))
            return first, min(first, last)

        first, last = _by_day(offsets, self.index, wall)
        return wall - first, wall - last

    def showing(self, clock: np.ndarray, near: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`to_utc` of the time of day `clock`, on the day that puts it closest to `near`."""
        near_wall = 2 * near - self.to_utc(near)[0]
        return self.to_utc(np.round((near_wall - clock) / DAY) * DAY + clock)


def offset_at(instants: np.ndarray, zone: str | None) -> np.ndarray:
    """How far an Arrow timestamp's zone is ahead of UTC; NaN if it has none."""
    if zone is None or zone == "UTC":
        return np.full(len(instants), 0 if zone else np.nan)
    rule: tzinfo
    if fixed := re.fullmatch(r"([+-])(\d\d):?(\d\d)", zone):
        ahead = int(fixed[2]) * HOUR + int(fixed[3]) * MINUTE
        rule = timezone(timedelta(seconds=ahead if fixed[1] == "+" else -ahead))
    else:
        rule = ZoneInfo(zone)

    def offsets(_: int, seconds: int) -> tuple[float, float]:
        return (_seconds(datetime.fromtimestamp(seconds, rule).utcoffset()),) * 2

    return _by_day(offsets, np.zeros(len(instants), int), instants)[0]


Offsets = Callable[[int, int], tuple[float, float]]


def _by_day(offsets: Offsets, zone: np.ndarray, seconds: np.ndarray) -> tuple[np.ndarray, ...]:
    """`offsets` for every row: looked up by the day, and more finely where clocks change in it."""

    def all_day(zone: int, midnight: int) -> tuple[float, float]:
        steady = len({*offsets(zone, midnight), *offsets(zone, midnight + DAY)}) == 1
        return (offsets(zone, midnight)[0] if steady else np.nan,) * 2

    # Rows that are empty or out of range get some offset, and stay what they are.
    seconds = np.fmin(np.fmax(seconds, EARLIEST), LATEST)
    first = last = _by_step(all_day, zone, seconds, DAY)[0]
    if (changing := np.flatnonzero(np.isnan(first))).size:
        last = first.copy()
        first[changing], last[changing] = _by_step(offsets, zone[changing], seconds[changing], STEP)
    return first, last


def _by_step(offsets: Offsets, zone: np.ndarray, seconds: np.ndarray, step: int) -> np.ndarray:
    cells = distinct(to_arrow(seconds.astype(np.int64) // step * 1024 + zone))
    table = [offsets(key % 1024, key // 1024 * step) for key in to_numpy(cells.values).tolist()]
    return np.array(table).reshape(-1, 2).T.take(cells.index, axis=1)


def _seconds(offset: timedelta | None) -> float:
    return offset.total_seconds() if offset else 0.0
