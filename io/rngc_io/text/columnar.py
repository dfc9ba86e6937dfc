"""Parquet, Feather, ORC and Arrow's own tables, read into the same columns as text is."""

from collections.abc import Callable, Iterable, Sequence
from typing import IO

import pyarrow as pa

from rngc_io.text import limits
from rngc_io.text.cells import Table, distinct, join_cells, require_plain
from rngc_io.text.containers import is_parquet, starts_with
from rngc_io.text.parquet import read_parquet

FEATHER, ORC = b"ARROW1\0\0", b"ORC"
ROWS_PER_PART = 2**17  # Only so many are unpacked in memory at once.

Choose = Callable[[Sequence[str]], Iterable[int]]  # the places of the columns to read


def read_columnar(stream: IO[bytes], choose: Choose) -> Table | None:
    """The columns that `choose` takes from the names, or None if the file is in another format."""
    if is_parquet(stream):
        return read_parquet(stream, choose)
    if starts_with(stream, FEATHER):
        names = pa.ipc.open_file(stream).schema.names
        places = sorted(choose(names))
        feather = pa.ipc.open_file(stream, options=pa.ipc.IpcReadOptions(included_fields=places))
        batches = map(feather.get_batch, range(feather.num_record_batches))
        return from_batches(names, places, feather.schema, batches)
    if _is_orc(stream):
        from pyarrow.orc import ORCFile

        orc = ORCFile(stream)
        limits.check_rows(orc.nrows)
        names = orc.schema.names
        places = sorted(choose(names))
        table = orc.read([names[place] for place in places])
        return from_columns(names, dict(zip(places, table.columns, strict=True)))
    return None


def from_batches(
    names: list[str], places: Sequence[int], schema: pa.Schema, batches: Iterable[pa.RecordBatch]
) -> Table:
    """From batches that hold just the columns at `places`, for as long as they keep the limits."""
    waiting: list[pa.RecordBatch] = []

    def emptied() -> Table:
        columns = pa.Table.from_batches(waiting, schema).columns
        waiting.clear()
        return from_columns(names, dict(zip(places, columns, strict=True)))

    parts: list[Table] = []
    rows = size = 0
    for batch in batches:
        limits.check_rows(rows := rows + len(batch))
        limits.check_bytes(size := size + batch.nbytes)
        waiting.append(batch)
        if rows > ROWS_PER_PART * (len(parts) + 1):
            parts.append(emptied())
    cells = [part.columns for part in (*parts, emptied()) if part.columns]
    return Table(names, {at: join_cells([each[at] for each in cells]) for at in places if cells})


def from_columns(names: list[str], columns: dict[int, pa.Array | pa.ChunkedArray]) -> Table:
    for place, column in columns.items():
        require_plain(names[place], column.type)
    cells = {at: distinct(_as_in_a_file(column)) for at, column in columns.items() if len(column)}
    return Table(names, cells)


def _is_orc(stream: IO[bytes]) -> bool:
    """A line of text may start with the same letters, but no control codes follow them there."""
    start = stream.read(64)
    stream.seek(0)
    return start.startswith(ORC) and min(start) < ord("\t")


def _as_in_a_file(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Without the views of Polars, and without categories that no row has."""
    if pa.types.is_dictionary(kind := column.type):
        values = pa.large_string() if kind.value_type == pa.string_view() else kind.value_type
        return column.cast(pa.dictionary(pa.int32(), values)).cast(values)
    return column.cast(pa.large_string()) if kind in (pa.string_view(), pa.null()) else column
