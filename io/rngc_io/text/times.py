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
from rngc_io.arrays import to_arrow, to_numpy
from rngc_io.text.cells import Cells, distinct
from rngc_io.text.numbers import UNREADABLE, clean, numbers

MINUTE, HOUR, DAY = 60, 3600, 86_400  # All times are in seconds while they are read.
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
    r"|\d\.\d+[eE]\+(?:0?[89]|12|15|18))\s*$"
)
_SERIAL = r'^[\s"]*(?P<number>\d{1,6}(?:[.,](?P<fraction>\d*))?)[\s"]*$'
SERIAL_1970, SERIAL_2100 = 25_569, 73_051  # Spreadsheets count days from the end of 1899.
_DOTTED = re.compile(r"(\d\d?)[.hH]([0-5]\d)(?:\.([0-5]\d))?((?!\d).*)")
_TIME = re.compile(
    r"(?P<hour>\d\d?):?(?P<minute>[0-5]\d)(?::?(?P<second>[0-5]\d(?:[.,]\d+)?))?\s*(?P<half>[AP]M)?"
    r"\s*(?P<utc>Z|UTC|GMT)?(?:(?P<sign>[+-])(?P<hours>[01]\d|(?<=[CT].)\d)(?::?(?P<minutes>[0-5]\d))?)?",
    re.ASCII,
)


@dataclass(frozen=True)
class Times:
    """A column's distinct values in seconds. NaN means absent, and infinity means unreadable."""

    days: np.ndarray  # the midnight that starts the date: a row for each of ORDERS
    time_of_day: np.ndarray
    offset: np.ndarray  # ahead of UTC
    are_clocks: bool = False  # most rows hold a time of day with no date
    dotted: bool = False  # dates are written 05.02.2024, which usually has the day first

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
    """Timestamps, epoch or serial times, dates or clocks. With `dates`, 20210701 is a date."""
    kind = cells.values.type
    if pa.types.is_timestamp(kind):
        seconds = cells.floats() / PER_SECOND[kind.unit]
        return _from_seconds(seconds, _zone_offsets(seconds, kind.tz))
    if pa.types.is_duration(kind):
        absent = np.full((2, len(cells.values)), np.nan)
        return Times(absent, cells.floats() / PER_SECOND[kind.unit], absent[0], True)
    text = cells.values.cast(pa.string())
    if dates:
        text = pc.replace_substring_regex(text, r"^\s*(\d{4})(\d\d)(\d\d)(\.0*)?\s*$", r"\1-\2-\3")
    else:  # A date alone is of no use here, so 10.25.00 is a clock.
        text = pc.replace_substring_regex(text, r"^\s*(\d\d?)\.(\d\d)\.(\d\d)\s*$", r"\1:\2:\3")
    since_1970, serial = _epoch_seconds(text), _serial_seconds(text, dates)
    is_serial = ~np.isnan(serial)
    epoch = _from_seconds(np.where(is_serial, serial, since_1970), np.where(is_serial, np.nan, 0))
    if not dates:
        epoch.days[:, serial < 2 * DAY] = np.nan
    is_epoch = ~np.isnan(epoch.time_of_day)
    text = pc.if_else(to_arrow(is_epoch), pa.nulls(len(text), pa.string()), text)
    # Few dates and few times of day make up many timestamps, so the two are parsed apart.
    day, time = map(distinct, pc.extract_regex(text, _SPLIT).flatten())
    days = np.array([_days(text.upper()) for text in day.texts()]).reshape(-1, 2).T
    clocks = _with_colons(time.texts(), after_dates=np.isfinite(days).any())
    time_of_day, offset = _times_of_day(clocks)[:, time.index]
    days = np.where(is_epoch, epoch.days, days[:, day.index])
    time_of_day = np.where(is_epoch, epoch.time_of_day, time_of_day)
    rows, dated = np.bincount(cells.index, minlength=len(text)), np.isfinite(days).any(axis=0)
    are_clocks = rows[np.isfinite(time_of_day) & ~dated].sum() > rows[dated].sum()
    dotted = 2 * sum("." in text for text in day.texts()) >= len(day.values)
    return Times(
        days, time_of_day, np.where(is_epoch, epoch.offset, offset), bool(are_clocks), dotted
    )


def midnight(year: float, month: float, day: float) -> float:
    """The wall time at which a date starts."""
    try:
        return float((date(int(year), int(month), int(day)) - date(1970, 1, 1)).days * DAY)
    except (ValueError, OverflowError):
        return UNREADABLE


def _zone_offsets(seconds: np.ndarray, zone: str | None) -> np.ndarray:
    """How far an Arrow timestamp's zone is ahead of UTC at each instant; NaN if it has none."""
    if zone is None or zone == "UTC":
        return np.full(len(seconds), 0 if zone else np.nan)
    import pandas as pd

    # Any offset will do for an instant that is empty or centuries away.
    utc = pd.to_datetime(np.nan_to_num(seconds).clip(-(2**32), 2**32).astype(np.int64), unit="s")
    local = utc.tz_localize("UTC").tz_convert(zone).tz_localize(None)
    return (local - utc).total_seconds().to_numpy()


def _from_seconds(seconds: np.ndarray, offset: np.ndarray) -> Times:
    wall = seconds + np.nan_to_num(offset)
    day = np.floor(wall / DAY) * DAY
    return Times(np.stack([day, day]), wall - np.nan_to_num(day, posinf=0), offset)


def _epoch_seconds(text: pa.Array) -> np.ndarray:
    """Seconds since 1970 where the text is an epoch time, whose size gives its unit; else NaN."""
    digits = pc.extract_regex(text, _EPOCH).flatten()[0]
    number = to_numpy(digits.cast(pa.float64()))
    return number / 1000.0 ** np.digitize(number, [1e11, 1e14, 1e17])


def _serial_seconds(text: pa.Array, dates: bool) -> np.ndarray:
    """Wall times or clocks where a spreadsheet has left its own count of days; else NaN.

    Among times, 45000 may also be a clock and 0.25 may be 00:25, so the other values must show it.
    """
    seconds = np.full(len(text), np.nan)
    if not pc.any(pc.match_substring_regex(text, r"\d{5}" if dates else r"\d[.,]\d")).as_py():
        return seconds
    number, fraction = pc.extract_regex(text, _SERIAL).flatten()
    days = to_numpy(pc.replace_substring(number, ",", ".").cast(pa.float64()))
    digits = to_numpy(pc.utf8_length(fraction), null=0)
    dated = (days >= SERIAL_1970) & (days < SERIAL_2100)
    if dates or (days[dated] % 1 > 0).any():
        seconds[dated] = (days[dated] - SERIAL_1970) * DAY
    elif (days <= 1).sum() > (days > 1).sum() and ((days % 1 > 0) & (digits != 2)).any():
        seconds[days < 2] = days[days < 2] * DAY
    # The digits that were cut off must not move a time off its whole minute.
    minutes = np.round(seconds / MINUTE) * MINUTE
    return np.where(abs(seconds - minutes) <= DAY / 10.0**digits, minutes, np.round(seconds))


def _days(text: str) -> tuple[float, float]:
    """A date read day first and month first. Both are the same where its form leaves no doubt."""
    if not text:
        return np.nan, np.nan
    parts = re.findall(r"\d+|[A-Z]{3,}", re.sub(r"^(\d{4})(\d\d)(\d\d)", r"\1-\2-\3", text))
    named = [MONTH_NAMES.index(part[:3]) + 1 for part in parts if part[:3] in MONTH_NAMES]
    digits = [int(part) for part in parts if part.isdigit()]
    if len(digits) + len(named) != 3:
        return UNREADABLE, UNREADABLE
    if len(parts[0]) == 4 and not named:
        return (midnight(*digits),) * 2
    year = digits[-1] + (0 if len(parts[-1]) == 4 else 1900 if digits[-1] >= 70 else 2000)
    if named:
        return (midnight(year, named[0], digits[0]),) * 2
    return midnight(year, digits[1], digits[0]), midnight(year, digits[0], digits[1])


def _with_colons(clocks: list[str], after_dates: bool) -> list[str]:
    """Clocks written 10.25 or 10h25, as 10:25.

    With no date before it, 10.00 may also be the number 10, which is 00:10. Then the others
    decide: nearly all must have the form of a clock, and some must show minutes.
    """
    dotted = [match for text in clocks if (match := _DOTTED.fullmatch(text))]
    with_minutes = any(match[2] != "00" or match[3] for match in dotted)
    if not after_dates and not (with_minutes and len(dotted) > 0.9 * sum(map(bool, clocks))):
        return clocks
    rewritten = {m[0]: f"{m[1]}:{m[2]}:{m[3] or '00'}{m[4]}" for m in dotted}
    return [rewritten.get(text, text) for text in clocks]


def _times_of_day(texts: Sequence[str]) -> np.ndarray:
    """Two rows: the time of day and the offset from UTC."""
    read = np.full((2, len(texts)), np.nan)
    plain = [place for place, text in enumerate(texts) if ":" not in text]
    number = np.full(len(texts), UNREADABLE)
    number[plain] = numbers([texts[place] for place in plain], whole=True)
    hour, minute = np.divmod(number, 100)
    is_hhmm = (number >= 0) & (number <= 2400) & (minute < 60) & (minute % 1 == 0)
    read[0, is_hhmm] = (hour * HOUR + minute * MINUTE)[is_hhmm]
    for place in np.flatnonzero(~is_hhmm & ~np.isnan(number)).tolist():
        read[:, place] = _time_of_day(clean(texts[place]))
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
