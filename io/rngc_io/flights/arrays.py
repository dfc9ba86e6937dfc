"""Between Arrow and NumPy, and columns held as their distinct values.

PyArrow's own converters import pandas, which takes longer than reading a month of flights.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa


@dataclass(frozen=True)
class Cells:
    """A column as its distinct values, so that each is parsed once however often it occurs."""

    values: pa.Array  # null is a value like any other
    index: np.ndarray

    def texts(self) -> list[str]:
        """The distinct values as stripped text, with "" for null."""
        texts = [(text or "").strip() for text in self.values.cast(pa.string()).to_pylist()]
        if pa.types.is_floating(self.values.type):  # Here "nan" is not the airport.
            return [text.replace("nan", "") for text in texts]
        return texts

    def text(self, row: int) -> str:
        return Cells(self.values.slice(self.index[row], 1), self.index).texts()[0]


def distinct(column: pa.Array | pa.ChunkedArray) -> Cells:
    """The cells of a column of any flat type."""
    if not pa.types.is_dictionary(column.type):
        column = column.dictionary_encode()
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    values, index = column.dictionary, to_numpy(column.indices.cast(pa.int32()))
    if column.indices.null_count:
        index = np.where(is_null(column.indices), len(values), index)
        values = pa.concat_arrays([values, pa.nulls(1, values.type)])
    return Cells(values, index)


def join_cells(parts: Sequence[Cells]) -> Cells:
    """The rows of all `parts` in turn."""
    joined = distinct(pa.concat_arrays([part.values for part in parts]))
    places = np.split(joined.index, np.cumsum([len(part.values) for part in parts[:-1]]))
    index = [at.take(part.index) for at, part in zip(places, parts, strict=True)]
    return Cells(joined.values, np.concatenate(index))


def strings(texts: Sequence[str]) -> pa.Array:
    encoded = [text.encode() for text in texts]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(texts), buffers)


def coded(texts: Sequence[str], index: np.ndarray) -> pa.Array:
    """A dictionary column of `texts`, which is null where `index` is negative."""
    indices = to_arrow(index.astype(np.int32, copy=False), valid=index >= 0)
    return pa.DictionaryArray.from_arrays(indices, strings(texts), safe=False)


def to_arrow(
    values: np.ndarray, kind: pa.DataType | None = None, valid: np.ndarray | None = None
) -> pa.Array:
    """Numbers, seen as `kind` if that is given, and null where they are not `valid`."""
    buffers = [
        _bitmap(valid),
        pa.py_buffer(np.ascontiguousarray(values)),
    ]
    return pa.Array.from_buffers(kind or pa.from_numpy_dtype(values.dtype), len(values), buffers)


def to_numpy(column: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """The numbers behind a column of signed integers, floats or times; any number where null."""
    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    dtype = f"{'f' if pa.types.is_floating(column.type) else 'i'}{column.type.byte_width}"
    return np.frombuffer(column.buffers()[1] or b"", dtype)[column.offset :][: len(column)]


def to_floats(column: pa.Array) -> np.ndarray:
    """The numbers behind a column, with NaN for null."""
    return np.where(is_null(column), np.nan, to_numpy(column))


def is_null(column: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return to_numpy(column.is_null().cast(pa.int8())).view(bool)


def _bitmap(valid: np.ndarray | None) -> pa.Buffer | None:
    return None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))
