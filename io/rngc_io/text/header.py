"""The header of delimited text: its line, its separator and its names."""

import csv
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rngc_io.errors import InputError
from rngc_io.text import limits

SEPARATORS = ",;\t|"


@dataclass(frozen=True)
class Header:
    line: int  # The rows start after this line, which is 0 in a file with no header.
    separator: str
    names: list[str]  # one for each field of a row


def find_header(
    lines: Sequence[str], count_known: Callable[[Sequence[str]], int], enough: int
) -> Header:
    """The first line with `enough` known names, or else the one that comes closest."""
    best, best_score = Header(0, "", []), (-1, 0)
    for number, line in enumerate(lines[: limits.HEADER_LINES], 1):
        for separator in SEPARATORS:
            names = fields(line, separator)
            score = count_known(names), min(count_filled(names), enough)
            if score > best_score:
                best, best_score = Header(number, separator, names), score
        if best_score[0] >= enough:
            break
    return fit_to_rows(best, lines)


def fit_to_rows(header: Header, lines: Sequence[str]) -> Header:
    """Allow for separators that end every row and not the header, or the other way round."""
    named, width = count_filled(header.names), len(header.names)
    rows = (fields(line, header.separator) for line in lines[header.line :])
    if widths := Counter(len(r) for r in rows if len(r) >= named and 0 < count_filled(r) <= width):
        width = widths.most_common(1)[0][0]
    return Header(header.line, header.separator, (header.names + [""] * width)[:width])


def fields(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line.lstrip("\ufeff")], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"it has a line that is no CSV: {error}.") from None


def count_filled(row: Sequence[str]) -> int:
    """The number of fields up to the last that holds something."""
    return next((len(row) - back for back, text in enumerate(reversed(row)) if text.strip()), 0)
