"""Groups of rows by dictionary-encoded text. A year has millions of flights, and grouping them by
the text itself would take several times as long as reading them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa


def key_of(rows: pa.Table, by: Sequence[str]) -> np.ndarray:
    """A number for each row, which is equal where the columns `by` are. Null is a value too."""
    key = np.zeros(len(rows), np.int64)
    for name in by:
        column = rows[name].combine_chunks()
        values = len(column.dictionary)
        key *= values + 1
        key += column.indices.fill_null(values).to_numpy()
    return key


def groups(rows: pa.Table, by: Sequence[str]) -> tuple[np.ndarray, pa.Table]:
    """Each row's group, and the groups' values of `by`."""
    group, distinct = pd.factorize(key_of(rows, by))
    example = np.empty(len(distinct), np.int64)
    example[group] = np.arange(len(rows))
    return group, rows.select(by).take(example)


def is_among(column: pa.ChunkedArray, *values: str) -> np.ndarray:
    coded = column.combine_chunks()
    wanted = np.append(np.isin(coded.dictionary.to_numpy(False), values), False)
    return wanted[coded.indices.fill_null(-1).to_numpy()]
