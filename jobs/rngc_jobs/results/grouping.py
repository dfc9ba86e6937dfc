"""Groups of rows by dictionary-encoded text. A year has millions of flights, and grouping them by
the text itself would take several times as long as reading them."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from rngc_io.tables import Where

USUAL_GROUPS = 30_000  # the scheduled flights of a US month


def key_of(rows: pa.Table, by: Sequence[str]) -> np.ndarray:
    """A number for each row, which is equal where the columns `by` are. Null text is a value
    too. Columns other than text hold whole numbers, dates or times."""
    key = np.zeros(len(rows), np.int64)
    for name in by:
        column = rows[name].combine_chunks()
        if pa.types.is_dictionary(column.type):
            if not len(column.dictionary):  # It is all null.
                continue
            count, places = len(column.dictionary) + 1, _indices(column)
        else:
            places, distinct = pd.factorize(column.view(f"int{column.type.bit_width}").to_numpy())
            count = len(distinct)
        key *= count
        key += places
    return key


def run_starts(rows: pa.Table, by: Sequence[str]) -> np.ndarray:
    """The rows at which the values of `by` change, and the first."""
    key = key_of(rows, by)
    return np.flatnonzero(np.append(len(key) > 0, key[1:] != key[:-1]))


def groups(rows: pa.Table, by: Sequence[str]) -> tuple[np.ndarray, pa.Table]:
    """Each row's group, and the groups' values of `by`."""
    # A small table stays in the cache, and grows if it must.
    group, distinct = pd.factorize(key_of(rows, by), size_hint=USUAL_GROUPS)
    example = np.empty(len(distinct), np.int32)
    example[group] = np.arange(len(rows), dtype=np.int32)
    return group, rows.select(by).take(example)


def summed(keys: pa.Table, values: Mapping[str, np.ndarray | None]) -> pa.Table:
    """The distinct rows of `keys` with their sums, which are null if a part is NaN. None counts."""
    group, rows = groups(keys, keys.column_names)
    for name, each in values.items():
        sums = np.bincount(group, each, len(rows)).astype(float)  # No rows would give integers.
        rows = rows.append_column(name, pa.array(sums, from_pandas=True))
    return rows


def kept(rows: pa.Table, where: Where) -> pa.Table:
    """The rows that a reader would give for `where`."""
    for names, values in where.items():
        rows = rows.filter(np.any([is_among(rows[n], *values) for n in names.split("|")], axis=0))
    return rows


def is_among(column: pa.ChunkedArray, *values: str) -> np.ndarray:
    coded = column.combine_chunks()
    wanted = np.append(np.isin(coded.dictionary.to_numpy(False), values), False)
    return wanted.take(_indices(coded))


def as_text(rows: pa.Table) -> pa.Table:
    plain = (f.with_type(pa.string()) if pa.types.is_dictionary(f.type) else f for f in rows.schema)
    return rows.cast(pa.schema(plain))


def _indices(column: pa.DictionaryArray) -> np.ndarray:
    """Null takes the place after the dictionary's last."""
    indices = column.indices
    return (indices.fill_null(len(column.dictionary)) if indices.null_count else indices).to_numpy()
