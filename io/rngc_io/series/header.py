"""The header of a table whose column names are not known beforehand."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from rngc_io.errors import InputError
from rngc_io.text.header import SEPARATORS, Header, fields, fit_to_rows
from rngc_io.text.numbers import numbers

FEWEST_ROWS_TO_COMPARE = 20  # With fewer, a first row of values may stand out by chance.
FAR = 5  # times a column's range. No first value of a series lies this far from all the others.
_UNIT = re.compile(r"[\[(°%]|(\w{1,3}/\w{1,3}|deg ?[CF]|h?Pa|mm|kWh?)$")

Rows = dict[int, list[str]]  # by line


def find_series_header(lines: Sequence[str], has_header: bool | None) -> tuple[Header, int | None]:
    """The header, and the line of its names. With none, columns are named 0, 1, 2 and so on."""
    separator = _separator(lines)
    # NumPy writes the header as a comment.
    rows = {
        number: [cell.strip() for cell in fields(line.removeprefix("# "), separator)]
        for number, line in enumerate(lines, 1)
        if line.strip()
    }
    width = Counter(map(len, rows.values())).most_common(1)[0][0]
    start = _first_values({line: row for line, row in rows.items() if len(row) >= width})
    if start is None:
        raise InputError("it has no row of numbers.")
    line = None if has_header is False else _names_above(rows, start)
    if has_header is not False and not line and (has_header or _are_names(rows, start, width)):
        line = start
    if not line:
        return Header(start - 1, separator, [str(place) for place in range(width)]), None
    names = rows[line]
    if len(names) == width - 1 and all(row[-1] for n, row in rows.items() if n >= start):
        names.insert(0, "")  # R gives its row labels no field in the header.
    # Lines of units or remarks may stand between the names and the values.
    first = next(
        (n for n, row in rows.items() if n > line and not all(map(_is_label, row))), line + 1
    )
    return fit_to_rows(Header(first - 1, separator, names), lines), line


def _separator(lines: Sequence[str]) -> str:
    filled = [line for line in lines if line.strip()]
    # The last that most lines have wins: spaces and commas also occur within cells.
    common = [
        m for m in f" {SEPARATORS}" if 2 * sum(m in x.strip(" ") for x in filled) > len(filled)
    ]
    if not common:
        raise InputError("it needs two or more columns, separated by commas, semicolons or tabs.")
    return common[-1]


def _first_values(rows: Rows) -> int | None:
    """The first line with numbers, and with words only where most lines have them."""
    words = {
        line: frozenset(place for place, cell in enumerate(row) if _is_word(cell))
        for line, row in rows.items()
        if any(np.isfinite(numbers([cell], whole=True)[0]) for cell in row)
    }
    counts = Counter(words.values())
    usual = min(counts, key=lambda places: (-counts[places], len(places)), default=frozenset())
    return next((line for line in words if words[line] <= usual), None)


def _is_label(cell: str) -> bool:
    return _is_word(cell) or bool(np.isnan(numbers([cell])[0]))


def _is_word(cell: str) -> bool:
    """Whether a cell is filled with something that is neither a number nor a time."""
    return not re.search(r"^\d|\d[-/.:\s]|[-/.\s]\d", cell) and bool(np.isinf(numbers([cell])[0]))


def _names_above(rows: Rows, start: int) -> int | None:
    """Of the lines above the first values, the last that names them all in words."""

    def names_all(row: list[str]) -> bool:  # An index column may go without a name.
        shift = len(row) == len(rows[start]) - 1 and bool(rows[start][-1])
        pairs = zip_longest(row[1:], rows[start][1 + shift :], fillvalue="")
        only_gaps = np.isnan(numbers(row[1:])).all()
        return not only_gaps and all(name or not value for name, value in pairs)

    above = [line for line, row in rows.items() if line < start and names_all(row)]
    wordy = [line for line in above if not any(re.match(r"-?\d", cell) for cell in rows[line])]
    wordy = [line for line in wordy if not any(map(_UNIT.match, rows[line]))] or wordy
    return wordy[-1] if wordy else next(iter(above), None)


def _are_names(rows: Rows, start: int, width: int) -> bool:
    """Whether the first row of numbers is unlike those below it, as the numbers of sensors are."""
    names = [cell for cell in rows[start] if cell]
    if names == [str(place) for place in range(len(names))]:  # So pandas names an array's columns.
        return True
    below = [row for line, row in rows.items() if line > start and len(row) == width]
    if len(below) < FEWEST_ROWS_TO_COMPARE or len(set(names)) < len(names):
        return False
    unlike = []
    for name, cells in zip(rows[start], zip(*below, strict=True), strict=False):
        first, values = numbers([name], whole=True)[0], numbers(cells)
        if name and (values := values[np.isfinite(values)]).size:
            is_far = abs(first - np.median(values)) > FAR * np.ptp(values)
            unlike.append(is_far or (name.isdigit() and np.mean(values % 1 != 0) > 0.9))
    return bool(unlike) and all(unlike)
