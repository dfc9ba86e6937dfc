"""Finding a text table's header and separator, below any title lines."""

import csv
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rngc_configs.inputs import Meaning
from rngc_io.errors import InputError
from rngc_io.flights import layouts, limits
from rngc_io.flights.sheet import FEWEST_COLUMNS

SEPARATORS = ",;\t|"
SAMPLE_LINES = 2 * limits.HEADER_LINES


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    names: list[str]  # one for each field of a row


def find_header(lines: Sequence[str], custom: Mapping[Meaning, str]) -> Header:
    """The first line that names flight columns, or else the one that comes closest."""
    if not "".join(lines).replace("\ufeff", "").strip():
        raise InputError("it is empty.")
    if "\0" in lines[0]:
        raise InputError(
            'it is no plain text. If it is UTF-16, set encoding = "utf-16" under [input].'
        )
    best, best_score = Header(0, "", []), (-1, 0)
    for number, line in enumerate(lines[: limits.HEADER_LINES], 1):
        for separator in SEPARATORS:
            names = fields(line.lstrip("\ufeff"), separator)
            score = len(layouts.match(names, custom)), min(_filled(names), FEWEST_COLUMNS)
            if score > best_score:
                best, best_score = Header(number, separator, names), score
        if best_score[0] >= FEWEST_COLUMNS:
            break
    return _fit(best, lines[best.line :])


def fields(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _fit(header: Header, lines: Sequence[str]) -> Header:
    """Allow for separators that end every row and not the header, or the other way round."""
    named, width = _filled(header.names), len(header.names)
    rows = (fields(line, header.separator) for line in lines)
    if widths := Counter(len(r) for r in rows if len(r) >= named and 0 < _filled(r) <= width):
        width = widths.most_common(1)[0][0]
    return Header(header.line, header.separator, (header.names + [""] * width)[:width])


def _filled(row: Sequence[str]) -> int:
    """The number of fields up to the last that holds something."""
    return next((len(row) - back for back, text in enumerate(reversed(row)) if text.strip()), 0)
