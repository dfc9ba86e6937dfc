"""Calendar months. Each is spelled like `2006-05`, so that months sort as text."""

import calendar
import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from rngc_io.errors import InputError

PATTERN = r"[1-9][0-9]{3}-(?:0[1-9]|1[0-2])"


def is_month(text: str) -> bool:
    return re.fullmatch(PATTERN, text) is not None


def parse_months(texts: Iterable[str]) -> list[str]:
    """The months that a user named, singly or as ranges `A..B`: each once, the oldest first."""
    months: set[str] = set()
    for text in texts:
        ends = [_padded(end) for end in text.split("..", 1)]
        if not all(map(is_month, ends)) or ends[0] > ends[-1]:
            raise InputError(f"{text} is no month or range. Write 2006-05 or 2006-01..2006-06.")
        months.update(between(ends[0], ends[-1]))
    return sorted(months)


def parse_period(text: str) -> list[str]:
    """The months of a period: `2008-03`, `2008-01..2008-03`, `2008-Q1` or `2008`. A range may
    also run between quarters or years."""
    ends = [_months_of(end) for end in text.split("..", 1)]
    if not all(ends) or ends[0][0] > ends[-1][-1]:
        raise InputError(
            f"{text} is no month or period. Write 2008-03, 2008-01..2008-03, 2008-Q1 or 2008."
        )
    return between(ends[0][0], ends[-1][-1])


def period_name(months: Sequence[str]) -> str:
    """The shortest spelling of consecutive months."""
    first, last = months[0], months[-1]
    for name in (first, first[:4], f"{first[:4]}-Q{(int(first[5:]) + 2) // 3}"):
        if _months_of(name) == list(months):
            return name
    return f"{first}..{last}"


def listed(months: Iterable[str]) -> str:
    """Months for a message, with each run of more than three as a range."""
    places = groupby(enumerate(sorted(months)), lambda each: _count(each[1]) - each[0])
    runs = ([month for _, month in run] for _, run in places)
    return ", ".join(f"{run[0]}..{run[-1]}" if len(run) > 3 else ", ".join(run) for run in runs)


def shifted(month: str, by: int) -> str:
    """The month that comes `by` months later, or earlier if `by` is negative."""
    year, index = divmod(_count(month) + by, 12)
    return f"{year:04}-{index + 1:02}"


def between(first: str, last: str) -> list[str]:
    """The months from `first` to `last`, both included."""
    return [shifted(first, by) for by in range(_count(last) - _count(first) + 1)]


def window_of(month: str, length: int) -> list[str]:
    """The `length` months that end with `month`."""
    return between(shifted(month, 1 - length), month)


def days_in(month: str) -> int:
    return calendar.monthrange(int(month[:4]), int(month[5:]))[1]


def month_in_name(name: str) -> str | None:
    """The month that a file's name suggests, as `2006-05.csv` and `VRA_20214.csv` do."""
    match = re.search(r"(?<!\d)((?:19|20)\d\d)[-_]?(1[0-2]|0?[1-9])(?!\d)", name)
    return f"{match[1]}-{int(match[2]):02}" if match else None


def _months_of(text: str) -> list[str]:
    """Those of one month, quarter or year; none for any other text."""
    if match := re.fullmatch(r"([1-9][0-9]{3})(?:-?Q([1-4]))?", text.strip().upper()):
        year, quarter = match.groups()
        return window_of(f"{year}-{3 * int(quarter or 4):02}", 3 if quarter else 12)
    return [month] if is_month(month := _padded(text)) else []


def _padded(text: str) -> str:
    return re.sub(r"-(\d)$", r"-0\1", text.strip())


def _count(month: str) -> int:
    """The number of months since January of the year 0."""
    return int(month[:4]) * 12 + int(month[5:]) - 1
