"""A CSV or Parquet file as a table of series."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from rngc_io.errors import InputError
from rngc_io.flights.discover import discover, is_table
from rngc_io.series.header import find_series_header
from rngc_io.series.time_column import find_time, named, time_index, written_times
from rngc_io.series.values import gap_mark, has_only_words, series_values
from rngc_io.text.blocks import UNDECODED, open_text
from rngc_io.text.cells import Cells, Table
from rngc_io.text.containers import Member, is_parquet, members, opened
from rngc_io.text.delimited import read_delimited
from rngc_io.text.json_lines import is_json_lines, read_json_lines
from rngc_io.text.parquet import read_parquet

EmptyRows = Literal["gap", "skip"]
NONE = "none"  # As the time or as a missing value, it says that the file has none.
MOST_BYTES, MOST_CELLS = 2**28, 50_000_000  # Either takes a few GB to read, and hours to search.
LINE_BYTES = 2**20  # This holds 50,000 series at full precision.

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Source:
    """A file's table, with what its format says about it."""

    table: Table
    header_note: str = ""
    semicolons: bool = False
    blank_lines: Sequence[int] = ()  # Unlike a row of empty cells, these are never steps.


def read_series(
    url: str,
    time: str | None = None,
    empty_rows: EmptyRows | None = None,
    encoding: str = "utf-8",
    header: bool | None = None,
    missing: Sequence[str] = (),
    run_id: str | None = None,
) -> list[pd.DataFrame]:
    """A table for each run, of which there is one unless `run_id` names their column. It has a
    column of numbers for each series, with NaN for a gap and any time as the index.

    What is taken as the header and as the time is logged, since either may be a guess.
    """
    file, *others = discover([url])
    if others:
        raise InputError(f"{url} holds {len(others) + 1} files. Name one.")
    with opened(file.url) as stream, np.errstate(invalid="ignore"):
        member, *more = members(Member(file.url, stream, file.size), is_table)
        if more:
            raise InputError(f"it holds {len(more) + 1} tables. Unpack it, and name one.")
        source = _read_source(member, encoding, header)
        columns, lines, empty = _columns(source)
        by_row = time is not None and time.lower() == NONE
        ids = {name: columns.pop(name) for name in named(list(columns), run_id)} if run_id else {}
        filled, runs = _rows(columns, ~empty), _runs(ids, empty, lines)
        longest = runs[~empty] == np.bincount(runs[~empty]).argmax()
        times = [] if by_row else find_time(_rows(filled, longest), time)
        if times:
            steps = ~empty
            index = time_index({name: filled[name] for name in times}, lines[steps], runs[steps])
        else:
            meaning = empty_rows if source.header_note else empty_rows or "gap"
            steps = _steps(lines, empty, runs, meaning)
            index = pd.RangeIndex(steps.sum())
        left_out = [*written_times(filled), ""] if by_row else times
        series = _rows({n: cells for n, cells in columns.items() if n not in left_out}, steps)
        log.info("%s", f"{source.header_note} {_time_note(times)}".strip())
        for name in [name for name, cells in series.items() if has_only_words(cells)]:
            log.warning("The column %s is left out, since it holds words and no numbers.", name)
            del series[name]
        if len(series) < 2:
            raise InputError("it needs two or more series.")
        values = {n: _numbers(n, series[n], lines[steps], missing, source) for n in series}
        return [run for _, run in pd.DataFrame(values, index).groupby(runs[steps])]


def _read_source(member: Member, encoding: str, has_header: bool | None) -> Source:
    if is_parquet(member.stream):
        footer = pq.read_metadata(member.stream)
        if footer.num_rows * footer.num_columns > MOST_CELLS:
            raise InputError(f"it has more than the limit of {MOST_CELLS:,} values.")
        table = read_parquet(member.stream, lambda names: range(len(names)))
        names = ["" if name == "__index_level_0__" else name for name in table.names]
        return Source(replace(table, names=names))
    try:
        "".encode(encoding)  # Unlike `codecs.lookup`, this refuses codecs such as hex.
    except LookupError:
        raise InputError(f"--encoding {encoding} is no text encoding.") from None
    text = open_text(member, encoding, LINE_BYTES)
    wrong_encoding = InputError(f"it is not {encoding} text. Name its encoding with --encoding.")
    if "\0" in text.first_lines[0]:
        raise wrong_encoding
    if is_json_lines(text.first_lines):
        return Source(read_json_lines(_within_limit(text.after(0)), lambda name: True))
    header, line = find_series_header(text.first_lines, has_header)
    if any(map(UNDECODED.search, header.names)):
        raise wrong_encoding
    blocks = list(_within_limit(text.after(header.line)))
    lines = enumerate(b"".join(blocks).split(b"\n"), header.line + 1)
    blank_lines = [number for number, content in lines if not content.strip(b" \r")]
    note = f"Line {line} is the header (--no-header if not)."
    if not line:
        note = "There is no header (--header if there is)."
    table = read_delimited(blocks, header, range(len(header.names)))
    return Source(table, note, header.separator == ";", blank_lines)


def _within_limit(blocks: Iterator[bytes]) -> Iterator[bytes]:
    total = 0
    for block in blocks:
        if (total := total + len(block)) > MOST_BYTES:
            raise InputError(f"it has more than the limit of {MOST_BYTES:,} bytes.")
        yield block


def _columns(source: Source) -> tuple[dict[str, Cells], np.ndarray, np.ndarray]:
    """The columns by name, each row's line, and which rows are empty."""
    table = source.table
    if table.broken:
        raise InputError(f"{table.broken_example}.")
    blank = {place: _is_blank(cells) for place, cells in table.columns.items()}
    if all(each.all() for each in blank.values()):
        raise InputError("it has no values.")
    names = {p: table.names[p] for p in blank if table.names[p] or not blank[p].all()}
    name, count = Counter(names.values()).most_common(1)[0]
    if count > 1:
        raise InputError(f"two columns are named {name}." if name else "two columns have no name.")
    empty = np.all(list(blank.values()), axis=0)
    lines = np.arange(len(empty)) + 1 if table.lines is None else table.lines
    kept = ~np.isin(lines, source.blank_lines)
    columns = {name: table.columns[place] for place, name in names.items()}
    return _rows(columns, kept), lines[kept], empty[kept]


def _is_blank(cells: Cells) -> np.ndarray:
    blank = cells.values.is_null(nan_is_null=True)
    if pa.types.is_string(cells.values.type):
        blank = pc.equal(pc.utf8_trim_whitespace(cells.values), "").fill_null(True)
    return blank.to_numpy(zero_copy_only=False).take(cells.index)


def _rows(columns: Mapping[str, Cells], kept: np.ndarray) -> dict[str, Cells]:
    return {name: Cells(cells.values, cells.index[kept]) for name, cells in columns.items()}


def _runs(ids: Mapping[str, Cells], empty: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """Each row's run, in the order of their ids. An empty row belongs to the run before it."""
    if not ids:
        return np.zeros(len(empty), int)
    for name, cells in ids.items():
        if (unnamed := _is_blank(cells) & ~empty).any():
            raise InputError(f"line {lines[unnamed][0]} names no run in the column {name}.")
    texts = pd.DataFrame({name: np.take(cells.texts(), cells.index) for name, cells in ids.items()})
    return texts.groupby(list(ids)).ngroup().mask(empty).ffill().bfill().to_numpy(int)


def _steps(
    lines: np.ndarray, empty: np.ndarray, runs: np.ndarray, empty_rows: EmptyRows | None
) -> np.ndarray:
    """Which rows are steps, where no time column says so."""
    known = pd.Series(runs).mask(empty)
    within = (known.ffill() == known.bfill()).to_numpy()
    if (within & empty).any() and not empty_rows:
        raise InputError(
            f"line {lines[within & empty][0]} is an empty row, which may be a step without values "
            "or no step at all. Add a time column, or give --empty-rows gap or --empty-rows skip."
        )
    return within if empty_rows == "gap" else ~empty


def _time_note(times: Sequence[str]) -> str:
    if not times:
        return "No column is the time, so each row is a step (--time COLUMN if one is)."
    named = " and ".join(name or "the column with no name" for name in times)
    return f"The time is taken from {named} (--time COLUMN or --time none if not)."


def _numbers(
    name: str, cells: Cells, lines: np.ndarray, missing: Sequence[str], source: Source
) -> np.ndarray:
    values = series_values(cells, missing, source.semicolons)
    if (bad := np.isinf(values)).any():
        row = int(bad.argmax())
        raise InputError(
            f"line {lines[row]} has {cells.text(row)!r} in the column {name}, which is no finite "
            "number. If it marks a gap, name it with --missing. If that column is the time, "
            "name it with --time, and if it names runs, with --id."
        )
    if NONE not in map(str.lower, missing) and (mark := gap_mark(values)) is not None:
        raise InputError(
            f"line {lines[values == mark][0]} has {mark:.7g} in the column {name}, far from its "
            f"other values. If that marks a gap, give --missing {mark:.7g}. If it is a true value, "
            "give --missing none."
        )
    return values
