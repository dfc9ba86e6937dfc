"""Paragraphs and tables. Text from the input cannot steer the terminal."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence

from rngc_io.redaction import printable

WIDTH = 100
LONGEST_NAME = 26  # characters, so that a row fits the page
UNKNOWN = "-"


def page(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))


def paragraphs(*texts: str | None) -> str:
    """Each on lines of its own. A command in backticks stays whole, so that it can be copied."""

    def wrapped(text: str) -> str:
        parts = printable(text).split("`")
        parts[1::2] = (part.replace(" ", "\0") for part in parts[1::2])
        lines = textwrap.fill(
            "`".join(parts), WIDTH, break_long_words=False, break_on_hyphens=False
        )
        return lines.replace("\0", " ")

    return "\n".join(map(wrapped, filter(None, texts)))


def warnings(texts: Iterable[str]) -> str:
    return paragraphs(*(f"Warning: {text}" for text in texts))


def table(title: str, rows: Sequence[Mapping[str, str]], total: int = 0) -> str:
    """The first `rows` of `total`, without the columns that say nothing. No rows give no text."""
    if not rows:
        return ""
    names = [name for name in rows[0] if any(row[name] not in ("", UNKNOWN) for row in rows)]
    columns = [[printable(cell) for cell in (name, *(row[name] for row in rows))] for name in names]
    padded = [_padded(column, place > 0) for place, column in enumerate(columns)]
    lines = ("  " + "  ".join(cells).rstrip() for cells in zip(*padded, strict=True))
    shown = f" ({len(rows):,} of {total:,})" if total > len(rows) else ""
    return "\n".join([paragraphs(title + shown), *lines])


def _padded(column: list[str], may_be_numbers: bool) -> list[str]:
    numbers = may_be_numbers and not any(cell[:1].isalpha() for cell in column[1:])
    width = max(map(len, column))
    return [cell.rjust(width) if numbers else cell.ljust(width) for cell in column]


def number(value: float | None, form: str = ",.0f") -> str:
    return UNKNOWN if value is None else format(value, form)


def ratio(part: float | None, whole: float | None, form: str = ".0%") -> str:
    return number(part / whole if part is not None and whole else None, form)


def short(name: str | None) -> str:
    return textwrap.shorten(name or "", LONGEST_NAME, placeholder="")


def flight(row: Mapping[str, str | None]) -> str:
    return f"{row['airline'] or '?'} {row['flight_number'] or '?'}"


def aircraft(tail_share: float | None) -> str | None:
    """How far the minutes that follow an aircraft rest on guesses."""
    if tail_share is None:
        return None
    if tail_share == 1:
        return "Every turn is known from tail numbers."
    if tail_share == 0:
        return "The flights have no tail numbers, so every aircraft is guessed from the timetable."
    guessed = 1 - tail_share
    share = "under 1%" if guessed < 0.01 else "over 99%" if guessed > 0.99 else f"{guessed:.0%}"
    return (
        f"For {share} of the turns the aircraft is guessed from the timetable, for lack of a tail."
    )
