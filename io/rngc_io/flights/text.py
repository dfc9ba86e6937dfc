"""Delimited text, parsed block by block so that memory follows the columns that we keep."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from rngc_io.errors import InputError
from rngc_io.flights import limits
from rngc_io.flights.arrays import distinct
from rngc_io.flights.blocks import NEWLINE, count
from rngc_io.flights.header import SAMPLE_LINES, Header, fields, find_header
from rngc_io.flights.sheet import Picker, Sheet, check_size

MOST_THREADS = 4  # One thread reads for them, and cannot feed more.
BLOCKS_PER_DICTIONARY = 16
SHORTEST_ROW_BYTES = 16


@dataclass(frozen=True)
class Parsed:
    """One block."""

    table: pa.Table
    lines: np.ndarray  # of each row
    broken: int  # lines that do not fit the header
    broken_example: str


def read_text(blocks: Iterator[bytes], picker: Picker) -> Sheet:
    """The picked columns of a table."""
    # Two blocks, since a stray quote in a title line ends the first one early.
    start = b"".join(islice(blocks, 2)).split(b"\n", SAMPLE_LINES)
    header = find_header([line.decode() for line in start[:SAMPLE_LINES]], picker.custom)
    places = picker.pick(header.names)
    body = filter(None, chain([b"\n".join(start[header.line :])], blocks))
    parsed = _in_threads(body, header.line + 1, _parser(header, places.values()))
    tables, encoded, lines, broken, example = [], [], [], 0, ""
    for each in parsed:
        broken, example = broken + each.broken, example or each.broken_example
        _check_stray(broken, example)
        lines.append(each.lines)
        tables.append(each.table)
        if len(tables) == BLOCKS_PER_DICTIONARY:
            encoded.append(_encode(tables))
            tables = []
    if not lines:
        return Sheet({}, {})
    if tables:
        encoded.append(_encode(tables))
    columns = (distinct(pa.chunked_array(column)) for column in zip(*encoded, strict=True))
    sheet = picker.sheet(header.names, dict(zip(places, columns, strict=True)))
    return replace(sheet, lines=np.concatenate(lines), broken=broken, broken_example=example)


def _encode(tables: list[pa.Table]) -> list[pa.Array]:
    return [each.dictionary_encode().combine_chunks() for each in pa.concat_tables(tables).columns]


Parser = Callable[[bytes, range], Parsed]


def _in_threads(blocks: Iterable[bytes], line: int, parse: Parser) -> Iterator[Parsed]:
    """Each block parsed, in order, with only a few read ahead."""
    threads = min(pa.cpu_count(), MOST_THREADS)
    ahead: deque[Future[Parsed]] = deque()
    room = 0  # for rows, in the bytes so far
    with ThreadPoolExecutor(threads) as pool:
        for block in blocks:
            lines = range(line, line + count(block, NEWLINE) + (block[-1] != NEWLINE))
            line, room = lines.stop, room + len(block) // SHORTEST_ROW_BYTES
            check_size(line, 0)
            _check_stray(line - room, "they are too short to hold a flight")
            ahead.append(pool.submit(parse, block, lines))
            if len(ahead) > 3 * threads:
                yield ahead.popleft().result()
        yield from (future.result() for future in ahead)


def _check_stray(lines: int, example: str) -> None:
    if lines > limits.STRAY_LINES:
        raise InputError(
            f"more than the limit of {limits.STRAY_LINES:,} of its lines are no rows ({example}). "
            "Export it again."
        )


def _parser(header: Header, places: Iterable[int]) -> Parser:
    names = [str(place) for place in range(len(header.names))]
    kept = [names[place] for place in places]
    read = pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**30)
    convert = pyarrow.csv.ConvertOptions(
        check_utf8=False, include_columns=kept, column_types=dict.fromkeys(kept, pa.string())
    )

    def parse(block: bytes, span: range) -> Parsed:
        misfits: dict[int, str] = {}

        def note(row: pyarrow.csv.InvalidRow) -> str:
            misfits[row.number - 1] = row.text
            return "skip"

        options = pyarrow.csv.ParseOptions(
            delimiter=header.separator, ignore_empty_lines=False, invalid_row_handler=note
        )
        table = pyarrow.csv.read_csv(pa.BufferReader(block), read, options, convert)
        lines = np.arange(span.start, span.stop, dtype=np.int32)
        if len(table) + len(misfits) != len(lines):
            lines = _record_lines(block, span.start, header)
        broken = {lines[record]: text for record, text in misfits.items() if _has_content(text)}
        if block[-1] != NEWLINE and lines[-1] in broken:
            _refuse_if_cut_off(lines[-1], broken[lines[-1]], header)
        example = _show(*next(iter(broken.items())), header) if broken else ""
        return Parsed(table, np.delete(lines, list(misfits)), len(broken), example)

    return parse


def _has_content(line: str) -> bool:
    return bool(line.strip(' \t,;|"\x1a'))


def _width(record: str, header: Header) -> int:
    return len(fields(" ".join(record[: limits.LINE_BYTES].splitlines()), header.separator))


def _show(line: int, record: str, header: Header) -> str:
    width = _width(record, header)
    return f"line {line} has {width} fields in place of {len(header.names)}: {record[:60]!r}"


def _refuse_if_cut_off(line: int, record: str, header: Header) -> None:
    if _width(record, header) < len(header.names):
        raise InputError(
            f"it is cut off: its last {_show(line, record, header)}. "
            "Copy it again or, if it is whole, delete that line."
        )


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
