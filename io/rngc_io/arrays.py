"""Passing arrays between NumPy and Arrow without pandas, which takes a fifth of a second to import.

`pa.array`, `pa.scalar` and `Array.to_numpy` import pandas, and so does any Arrow call that is given
a NumPy array or a Python value. The code that reads flight files therefore converts only here.
"""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Rows = TypeVar("Rows", pa.Table, pa.ChunkedArray, pa.Array)


def to_arrow(
    values: np.ndarray, kind: pa.DataType | None = None, valid: np.ndarray | None = None
) -> pa.Array:
    """Numbers or flags, with nulls where `valid` is false. A `kind` must be as wide as they are."""
    data = _bits(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    buffers = [None if valid is None or valid.all() else _bits(valid), data]
    return pa.Array.from_buffers(kind or pa.from_numpy_dtype(values.dtype), len(values), buffers)


def text_array(texts: Sequence[str]) -> pa.Array:
    encoded = [text.encode() for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(encoded), buffers)


def to_numpy(column: pa.Array | pa.ChunkedArray, null: float = np.nan) -> np.ndarray:
    """Numbers or flags, with `null` in place of each missing one. The result may be read-only."""
    if column.type == pa.bool_():
        return to_numpy(column.cast(pa.uint8()), null).view(bool)
    if column.null_count:
        column = column.fill_null(to_arrow(np.array([null])).cast(column.type)[0])
    return np.from_dlpack(whole(column))


def taken(values: Rows, places: np.ndarray) -> Rows:
    """The rows at these places, which must exist. If that is all of them in order, no copy."""
    if len(places) == len(values) and (places[1:] > places[:-1]).all():
        return values
    return pc.take(values, to_arrow(places), boundscheck=False)


def numbered(values: np.ndarray) -> np.ndarray:
    """Number the distinct values from 0, in the order in which they first appear."""
    return to_numpy(to_arrow(values).dictionary_encode().indices)


def whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """The column as one array. Unlike `combine_chunks`, this does not copy a single chunk."""
    if isinstance(column, pa.Array):
        return column
    if not column.num_chunks:
        return pa.nulls(0, column.type)
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def _bits(flags: np.ndarray) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))
