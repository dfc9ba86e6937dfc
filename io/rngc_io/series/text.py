"""The cells of a delimited table whose column names are not known beforehand."""

import csv
import re
from collections import Counter
from itertools import zip_longest

import numpy as np
import pandas as pd

from rngc_io.errors import InputError
from rngc_io.flights.header import SEPARATORS
from rngc_io.flights.values import numbers

SAMPLE_LINES = 100
Rows = dict[int, list[str]]  # by line


def read_cells(text: str) -> pd.DataFrame:
    """Text under the header's names, or under numbers if there is none, indexed by line."""
    rows = _rows(text.removeprefix("\ufeff").splitlines())
    width = Counter(map(len, rows.values())).most_common(1)[0][0]
    start = next((n for n, row in rows.items() if len(row) >= width and _has_values(row)), None)
    if start is None:
        raise InputError("it has no row of numbers.")
    top = _header_line(rows, start)
    names = _fitted(rows[top], width) if top else [str(column) for column in range(width)]
    body = {line: row for line, row in rows.items() if line > (top or start - 1)}
    for line, row in body.items():
        if any(row) and (len(row) < width or any(row[width:])):
            raise InputError(f"line {line} has {len(row)} fields in place of {width}.")
    return pd.DataFrame([_fitted(row, width) for row in body.values()], list(body), names, object)


def _rows(lines: list[str]) -> Rows:
    sample = [line for line in lines[:SAMPLE_LINES] if line.strip()]
    if not sample:
        raise InputError("it is empty.")
    common = [mark for mark in SEPARATORS if 2 * sum(mark in x for x in sample) > len(sample)]
    if not common:
        raise InputError("it needs two or more columns, separated by commas, semicolons or tabs.")
    # Any other separator beats the comma, which also occurs within numbers.
    reader = csv.reader(lines, delimiter=common[-1], skipinitialspace=True)
    rows = {}
    try:
        for row in reader:
            if len(row) > 1 or "".join(row).strip():
                rows[reader.line_num] = [cell.strip() for cell in row]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}.") from None
    return rows


def _has_values(row: list[str]) -> bool:
    """Numbers, but for one time. A row that starts with a word is a header or a title."""
    values = numbers(row)
    starts_with_word = np.isinf(values[0]) and not any(map(str.isdigit, row[0]))
    return np.isfinite(values).sum() >= max(np.isinf(values).sum(), 1) and not starts_with_word


def _header_line(rows: Rows, start: int) -> int | None:
    """Of the lines above the first values, the last that names them all in words."""

    def names_all(row: list[str]) -> bool:  # An index column may go without a name.
        pairs = zip_longest(row[1:], rows[start][1:], fillvalue="")
        only_gaps = np.isnan(numbers(row[1:])).all()
        return not only_gaps and all(name or not value for name, value in pairs)

    if above := [line for line, row in rows.items() if line < start and names_all(row)]:
        wordy = [line for line in above if not any(re.match(r"-?\d", c) for c in rows[line])]
        return wordy[-1] if wordy else above[0]
    names = [cell for cell in rows[start] if cell]  # pandas names an array's columns 0, 1, 2, …
    return start if names == [str(column) for column in range(len(names))] else None


def _fitted(row: list[str], width: int) -> list[str]:
    return row[:width] + [""] * (width - len(row))
