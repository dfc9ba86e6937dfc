"""Delimited text, read block by block so that memory follows the columns that we keep."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from rngc_io.errors import InputError
from rngc_io.flights import layouts, limits
from rngc_io.flights.arrays import distinct
from rngc_io.flights.sheet import FEWEST_COLUMNS, Picker, Sheet, check_size

SEPARATORS = ",;\t|"
BLOCK_CHARACTERS = 4 * 2**20
SAMPLE_LINES = 2 * limits.HEADER_LINES
NEWLINE, QUOTE = b'\n"'


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    names: list[str]  # one for each field of a row


@dataclass
class Broken:
    """The lines that do not fit the header."""

    count: int = 0
    example: str = ""


def read_text(
    stream: IO[bytes], encoding: str, picker: Picker, check_unpacked: Callable[[int], None]
) -> Sheet:
    """The picked columns of a table with any usual separator, below any title lines."""
    # What cannot be decoded mostly lies in columns that we skip. In one that we need, it is a fault.
    blocks = _blocks(io.TextIOWrapper(stream, encoding, errors="replace"), check_unpacked)
    start = next(blocks, b"").split(b"\n", SAMPLE_LINES)
    header = _find_header([line.decode() for line in start[:SAMPLE_LINES]], picker)
    places = picker.pick(header.names)
    tables, lines, broken, line = [], [], Broken(), header.line + 1
    for block in filter(None, chain([b"\n".join(start[header.line :])], blocks)):
        table, numbers, line = _parse(block, line, header, set(places.values()), broken)
        tables.append(table)
        lines.append(numbers)
        check_size(line, 0)
    if not tables:
        raise InputError("it has a header and no rows.")
    whole = pa.concat_tables(tables)
    cells = {meaning: distinct(whole[str(place)]) for meaning, place in places.items()}
    return replace(
        picker.sheet(header.names, cells),
        lines=np.concatenate(lines),
        broken=broken.count,
        broken_example=broken.example,
    )


def _blocks(text: IO[str], check_unpacked: Callable[[int], None]) -> Iterator[bytes]:
    """UTF-8 in whole lines, which do not end inside a quoted field."""
    unpacked = 0
    while block := (text.read(BLOCK_CHARACTERS) + text.readline(limits.LINE_BYTES)).encode():
        quotes, rest = _count(block, QUOTE), b""
        while quotes % 2 and len(rest) < limits.LINE_BYTES:
            if not (line := text.readline(limits.LINE_BYTES + 1).encode()):
                break
            quotes, rest = quotes + line.count(QUOTE), rest + line
        block += rest
        check_unpacked(unpacked := unpacked + len(block))
        start = 0
        while len(block) - start > limits.LINE_BYTES:
            start = block.rfind(NEWLINE, start, start + limits.LINE_BYTES + 1) + 1
            if not start:
                raise InputError(
                    f"it has a line longer than the limit of {limits.LINE_BYTES:,} bytes. "
                    "Is it a CSV file?"
                )
        yield block


def _find_header(lines: list[str], picker: Picker) -> Header:
    """The first line that names flight columns, or else the one that comes closest."""
    if not "".join(lines).strip("\ufeff \t"):
        raise InputError("it is empty.")
    best: tuple[tuple[int, int], Header] | None = None
    for number, line in enumerate(lines[: limits.HEADER_LINES], 1):
        for separator in SEPARATORS:
            names = _fields(line.lstrip("\ufeff"), separator)
            score = len(layouts.match(names, picker.custom)), min(len(names), FEWEST_COLUMNS)
            if best is None or score > best[0]:
                best = score, Header(number, separator, names)
        if best and best[0][0] >= FEWEST_COLUMNS:
            break
    assert best is not None
    return _fit(best[1], lines[best[1].line :])


def _fit(header: Header, lines: list[str]) -> Header:
    """Allow for separators that end every row and not the header, or the other way round."""

    def filled(fields: list[str]) -> int:
        return max((place + 1 for place, text in enumerate(fields) if text.strip()), default=0)

    named = filled(header.names)
    rows = (_fields(line, header.separator) for line in lines)
    widths = Counter(
        len(row) for row in rows if 0 < filled(row) <= len(header.names) and len(row) >= named
    )
    width = widths.most_common(1)[0][0] if widths else len(header.names)
    return Header(header.line, header.separator, (header.names + [""] * width)[:width])


def _fields(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _parse(
    block: bytes, line: int, header: Header, places: set[int], broken: Broken
) -> tuple[pa.Table, np.ndarray, int]:
    """A block's table, the line of each of its rows, and the line that comes after it."""
    misfits: dict[int, str] = {}

    def note(row: pyarrow.csv.InvalidRow) -> str:
        misfits[row.number - 1] = row.text
        return "skip"

    table = pyarrow.csv.read_csv(
        pa.BufferReader(block),
        pyarrow.csv.ReadOptions(
            column_names=[str(place) for place in range(len(header.names))],
            use_threads=False,
            block_size=len(block) + 1,
        ),
        pyarrow.csv.ParseOptions(
            delimiter=header.separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=note,
        ),
        pyarrow.csv.ConvertOptions(
            check_utf8=False,
            include_columns=[str(place) for place in places],
            column_types={str(place): pa.dictionary(pa.int32(), pa.string()) for place in places},
        ),
    )
    unfinished = block[-1] != NEWLINE
    end = line + _count(block, NEWLINE) + unfinished
    lines = np.arange(line, end, dtype=np.int32)
    if len(table) + len(misfits) != len(lines):
        lines = _record_lines(block, line, header)
    for record, text in misfits.items():
        fields = _fields(text.replace("\n", " ")[: limits.LINE_BYTES], header.separator)
        if not "".join(fields).strip():
            continue
        fault = f"line {lines[record]} has {len(fields)} fields in place of {len(header.names)}"
        if unfinished and record == len(lines) - 1 and len(fields) < len(header.names):
            raise InputError(
                f"it is cut off: its last {fault}. Copy it again or, if it is whole, "
                "delete that line."
            )
        broken.count += 1
        broken.example = broken.example or f"{fault}: {text[:60]!r}"
    return table, np.delete(lines, list(misfits)), end


def _record_lines(block: bytes, line: int, header: Header) -> np.ndarray:
    """Where each row starts when some span lines. A stray quote must not swallow the next rows."""
    separator = re.escape(header.separator)
    cell = rf'(?:"(?:[^"]++|"")*+"?)?[^{separator}\n]*+'
    starts = []
    for record in re.findall(rf"(?!\Z){cell}(?:{separator}{cell})*+\n?", block.decode()):
        spanned = record.removesuffix("\n").count("\n")
        if spanned and record.count(header.separator) >= 2 * (len(header.names) - 1):
            raise InputError(f'line {line} opens a quote (") and does not close it. Remove it.')
        starts.append(line)
        line += spanned + 1
    return np.array(starts, np.int32)


def _count(block: bytes, byte: int) -> int:
    return np.count_nonzero(np.frombuffer(block, np.uint8) == byte)
