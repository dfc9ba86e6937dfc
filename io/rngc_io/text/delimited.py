"""Delimited text, parsed block by block so that memory follows the columns that we keep."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.csv

from rngc_io.errors import InputError
from rngc_io.text import limits
from rngc_io.text.blocks import NEWLINE, count
from rngc_io.text.cells import Table, distinct
from rngc_io.text.header import Header, fields
from rngc_io.wording import counted

MOST_THREADS = 4  # One thread reads for them, and cannot feed more.
# Fewer blocks would leave many dictionaries to unite, and more would hold much text in memory.
BLOCKS_PER_DICTIONARY = 16


@dataclass(frozen=True)
class Parsed:
    """One block."""

    table: pa.Table
    lines: np.ndarray  # of each row
    broken: int  # lines that do not fit the header
    broken_example: str


def read_delimited(blocks: Iterable[bytes], header: Header, places: Sequence[int]) -> Table:
    """The columns at `places`, from the blocks that follow the header."""
    parsed = _in_threads(blocks, header, _parser(header, places))
    tables, encoded, lines, broken, example = [], [], [], 0, ""
    for each in parsed:
        broken, example = broken + each.broken, example or each.broken_example
        limits.check_stray_lines(broken, example)
        lines.append(each.lines)
        tables.append(each.table)
        if len(tables) == BLOCKS_PER_DICTIONARY:
            encoded.append(_encode(tables))
            tables = []
    if not lines:
        return Table(header.names, {})
    if tables:
        encoded.append(_encode(tables))
    cells = (distinct(pa.chunked_array(column)) for column in zip(*encoded, strict=True))
    columns = dict(zip(places, cells, strict=True))
    return Table(header.names, columns, np.concatenate(lines), broken, example)


def _encode(tables: list[pa.Table]) -> list[pa.Array]:
    return [each.dictionary_encode().combine_chunks() for each in pa.concat_tables(tables).columns]


Parser = Callable[[bytes, range], Parsed]


def _in_threads(blocks: Iterable[bytes], header: Header, parse: Parser) -> Iterator[Parsed]:
    """Each block parsed, in order, with only a few read ahead."""
    threads = min(pa.cpu_count(), MOST_THREADS)
    ahead: deque[Future[Parsed]] = deque()
    line, most_rows = header.line + 1, 0
    with ThreadPoolExecutor(threads) as pool:
        for block in blocks:
            lines = range(line, line + count(block, NEWLINE) + (block[-1] != NEWLINE))
            line = lines.stop
            most_rows += len(block) // len(header.names)  # Each field takes at least a byte.
            limits.check_rows(line)
            limits.check_stray_lines(line - most_rows, "they are too short")
            ahead.append(pool.submit(parse, block, lines))
            if len(ahead) > 3 * threads:
                yield ahead.popleft().result()
        yield from (future.result() for future in ahead)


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
    """BTS ends some exports with a line that names their source."""
    line = line.strip(' \t,;|"\x1a')
    return bool(line) and not line.startswith("SOURCE:")


def _width(record: str, header: Header) -> int:
    return len(fields(" ".join(record.splitlines()), header.separator))


def _show(line: int, record: str, header: Header) -> str:
    width = counted(_width(record, header), "field")
    return f"line {line} has {width} in place of {len(header.names)}: {record[:60]!r}"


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
