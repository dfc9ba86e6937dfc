"""What a date or a time says, before any time zone is applied.

A *wall* time is what a clock shows, counted in seconds from 1970 as if it were UTC.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rngc_configs.inputs import DateOrder
from rngc_io.errors import InputError
from rngc_io.flights import values, zones
from rngc_io.flights.arrays import Cells, distinct, to_arrow, to_floats
from rngc_io.flights.limits import DAY, HOUR, MINUTE
from rngc_io.flights.values import UNREADABLE

ORDERS: tuple[DateOrder, DateOrder] = ("day-first", "month-first")
MONTH_NAMES = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}

_SPLIT = (
    r'(?is)^[\s"]*(?P<date>\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)'
    r"|\d\d?[- /]?[a-z]{3,9}[- /]?(?:\d{4}|\d\d)|[a-z]{3,9} \d\d?,? \d{4}|(?:19|20)\d{6}[T ])?"
    r"[T,\s]*(?P<time>.*)$"
)
# Twelve or fourteen digits are left out, since they may be a date and a time run together.
_EPOCH = (
    r"^\s*(?P<number>(?:\d{9,10}|\d{13}|\d{16}|\d{19})(?:\.\d*)?"
    r"|\d\.\d+e\+(?:0?[89]|12|15|18))\s*$"
)
_TIME = re.compile(
    r"(?P<hour>\d\d?):?(?P<minute>[0-5]\d)(?::?(?P<second>[0-5]\d(?:[.,]\d+)?))?\s*(?P<half>[AP]M)?"
    r"\s*(?P<utc>Z|UTC|GMT)?(?:(?P<sign>[+-])(?P<hours>[01]\d|(?<=[CT].)\d)(?::?(?P<minutes>[0-5]\d))?)?",
    re.ASCII,
)


@dataclass(frozen=True)
class Times:
    """A column's distinct values, in seconds. NaN is absent and infinity unreadable."""

    days: np.ndarray  # the midnight that starts the date: a row for each of ORDERS
    time_of_day: np.ndarray
    offset: np.ndarray  # ahead of UTC
    are_clocks: bool = False  # most rows hold a time of day with no date

    def day(self, order: DateOrder) -> np.ndarray:
        day = self.days[ORDERS.index(order)]
        return np.where(np.isnan(day) & ~np.isnan(self.time_of_day), UNREADABLE, day)

    def clock(self) -> np.ndarray:
        return np.where(
            np.isnan(self.days[0]) & np.isnan(self.offset), self.time_of_day, UNREADABLE
        )

    def wall(self, order: DateOrder) -> np.ndarray:
        day = self.days[ORDERS.index(order)]
        wall = day + self.time_of_day
        return np.where(np.isnan(day) == np.isnan(self.time_of_day), wall, UNREADABLE)


def parse_times(cells: Cells, dates: bool = False) -> Times:
    """Timestamps, epoch times, dates or clocks. With `dates`, 20210701 is a date."""
    kind = cells.values.type
    if pa.types.is_timestamp(kind):
        seconds = to_floats(cells.values) / PER_SECOND[kind.unit]
        return _from_seconds(seconds, zones.offset_at(seconds, kind.tz))
    if pa.types.is_duration(kind):
        absent = np.full((2, len(cells.values)), np.nan)
        return Times(absent, to_floats(cells.values) / PER_SECOND[kind.unit], absent[0], True)
    text = cells.values.cast(pa.string())
    if dates:
        text = pc.replace_substring_regex(text, r"^\s*(\d{4})(\d\d)(\d\d)(\.0*)?\s*$", r"\1-\2-\3")
    epoch = _from_seconds(_epoch_seconds(text), np.zeros(len(text)))
    is_epoch = ~np.isnan(epoch.time_of_day)
    text = text.take(to_arrow(np.arange(len(text)), valid=~is_epoch))
    # Few dates and few times of day make up many timestamps, so the two are parsed apart.
    day, time = map(distinct, pc.extract_regex(text, _SPLIT).flatten())
    days = np.array([_days(text.upper()) for text in day.texts()]).reshape(-1, 2).T
    time_of_day, offset = _times_of_day(time.texts())[:, time.index]
    days = np.where(is_epoch, epoch.days, days[:, day.index])
    time_of_day = np.where(is_epoch, epoch.time_of_day, time_of_day)
    rows, dated = np.bincount(cells.index, minlength=len(text)), np.isfinite(days).any(axis=0)
    are_clocks = rows[np.isfinite(time_of_day) & ~dated].sum() > rows[dated].sum()
    return Times(days, time_of_day, np.where(is_epoch, 0, offset), bool(are_clocks))


def choose_order(
    columns: Sequence[Times], setting: DateOrder | None, usual: DateOrder | None
) -> DateOrder:
    """The order of day and month: the setting's, the one that the dates prove, or the layout's."""
    days = np.concatenate([times.days for times in columns], axis=1)
    days = days[:, (days[0] != days[1]) & ~np.isnan(days[0])]
    if not days.size:
        return ORDERS[0]
    readable = np.isfinite(days).sum(axis=1)
    months = [len(np.unique(month_of(np.unique(row[np.isfinite(row)])))) for row in days]
    # One mistyped date proves nothing: the better order also scatters the flights no more.
    best = int(readable.argmax())
    proved = readable[best] > readable[1 - best] and months[best] <= max(months[1 - best], 1)
    if proved and setting not in (None, ORDERS[best]):
        raise InputError(f"its dates are {ORDERS[best]}. Correct date_order under [input].")
    if order := setting or (ORDERS[best] if proved else usual):
        return order
    first = np.isfinite(days).all(axis=0).argmax()
    one, other = days[:, first].astype("M8[s]").astype("M8[D]")
    raise InputError(
        f"one of its dates may be {one} or {other}. "
        'Set date_order = "day-first" or "month-first" under [input] in a --config file.'
    )


def midnight(year: float, month: float, day: float) -> float:
    """The wall time at which a date starts."""
    try:
        return float((date(int(year), int(month), int(day)) - date(1970, 1, 1)).days * DAY)
    except (ValueError, OverflowError):
        return UNREADABLE


def month_of(wall: np.ndarray) -> np.ndarray:
    """Months since 1970."""
    return wall.astype(np.int64).astype("M8[s]").astype("M8[M]").astype(np.int64)


def _from_seconds(seconds: np.ndarray, offset: np.ndarray) -> Times:
    wall = seconds + np.nan_to_num(offset)
    day = np.floor(wall / DAY) * DAY
    return Times(np.stack([day, day]), wall - np.nan_to_num(day, posinf=0), offset)


def _epoch_seconds(text: pa.Array) -> np.ndarray:
    """Seconds since 1970 where the text is an epoch time, whose size gives its unit; else NaN."""
    number = to_floats(pc.extract_regex(text, _EPOCH).flatten()[0].cast(pa.float64()))
    return number / 1000.0 ** np.digitize(number, [1e11, 1e14, 1e17])


def _days(text: str) -> tuple[float, float]:
    """A date read day first and month first. Both are the same where its form leaves no doubt."""
    if not text:
        return np.nan, np.nan
    parts = re.findall(r"\d+|[A-Z]{3,}", re.sub(r"^(\d{4})(\d\d)(\d\d)", r"\1-\2-\3", text))
    named = [MONTH_NAMES.index(part[:3]) + 1 for part in parts if part[:3] in MONTH_NAMES]
    numbers = [int(part) for part in parts if part.isdigit()]
    if len(numbers) + len(named) != 3:
        return UNREADABLE, UNREADABLE
    if len(parts[0]) == 4 and not named:
        return (midnight(*numbers),) * 2
    year = numbers[-1] + (0 if len(parts[-1]) == 4 else 1900 if numbers[-1] >= 70 else 2000)
    if named:
        return (midnight(year, named[0], numbers[0]),) * 2
    day_first = midnight(year, numbers[1], numbers[0])
    return day_first, day_first if "." in text else midnight(year, numbers[0], numbers[1])


def _times_of_day(texts: Sequence[str]) -> np.ndarray:
    """Two rows: the time of day and the offset from UTC."""
    read = np.full((2, len(texts)), np.nan)
    plain = [place for place, text in enumerate(texts) if ":" not in text]
    number = np.full(len(texts), UNREADABLE)
    number[plain] = values.numbers([texts[place] for place in plain], whole=True)
    hour, minute = np.divmod(number, 100)
    is_hhmm = (number >= 0) & (number <= 2400) & (minute < 60) & (minute % 1 == 0)
    read[0, is_hhmm] = (hour * HOUR + minute * MINUTE)[is_hhmm]
    for place in np.flatnonzero(~is_hhmm & ~np.isnan(number)).tolist():
        read[:, place] = _time_of_day(values.clean(texts[place]))
    return read


def _time_of_day(text: str) -> tuple[float, float]:
    match = _TIME.fullmatch(text)
    if not match or (len(text) < 6 and ":" not in text and not match["utc"]):
        return UNREADABLE, np.nan
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"] == "PM") if hour <= 12 else 99
    second = float((match["second"] or "0").replace(",", "."))
    seconds = hour * HOUR + int(match["minute"]) * MINUTE + second
    offset = 0.0 if match["utc"] else np.nan
    if match["sign"]:
        offset = int(match["hours"]) * HOUR + int(match["minutes"] or 0) * MINUTE
        offset *= -1 if match["sign"] == "-" else 1
    return seconds if seconds <= DAY else UNREADABLE, offset
