"""A CSV or Parquet file as a table of series."""

import gzip
import io
from contextlib import suppress
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from rngc_io.errors import InputError
from rngc_io.flights.containers import GZIP, is_parquet, opened
from rngc_io.flights.discover import discover
from rngc_io.flights.values import numbers
from rngc_io.series.axis import MOST_CELLS, find_time_column, time_index
from rngc_io.series.text import read_cells

EmptyRows = Literal["gap", "skip"]
MOST_BYTES = 2**28


def read_series(
    url: str, time: str | None = None, empty_rows: EmptyRows | None = None, encoding: str = "utf-8"
) -> pd.DataFrame:
    """A column of numbers for each series, with NaN for a gap and any time as the index."""
    file, *others = discover([url])
    if others:
        raise InputError(f"{url} holds {len(others) + 1} files. Name one.")
    with opened(file) as stream, np.errstate(invalid="ignore"):
        if is_parquet(stream):
            table, empty_rows = _parquet(stream.read()), empty_rows or "gap"
        else:
            table = read_cells(_text(stream.read(MOST_BYTES + 1), encoding))
        if table.columns.has_duplicates:
            raise InputError(
                f"two columns are named {table.columns[table.columns.duplicated()][0]}."
            )
        blank = (table.isna() | (table == "")).to_numpy()
        if blank.all():
            raise InputError("it has no values.")
        table = table.loc[:, (table.columns != "") | ~blank.all(axis=0)]
        empty = blank.all(axis=1)
        if (time := find_time_column(table, time)) is not None:
            table = table[~empty]
            return _numeric(table.drop(columns=time)).set_axis(time_index(table[time]))
        return _numeric(table[_steps(table.index, empty, empty_rows)])


def _parquet(content: bytes) -> pd.DataFrame:
    file = pq.ParquetFile(io.BytesIO(content))
    if file.metadata.num_rows * file.metadata.num_columns > MOST_CELLS:
        raise InputError(f"it has more than the limit of {MOST_CELLS:,} values.")
    table = file.read().to_pandas(ignore_metadata=True)
    names = ["" if name == "__index_level_0__" else name for name in table.columns]
    return table.set_axis(names, axis=1).set_axis(np.arange(len(table)) + 1)


def _text(content: bytes, encoding: str) -> str:
    if content.startswith(GZIP):
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise InputError(f"it has more than the limit of {MOST_BYTES:,} bytes.")
    try:
        return content.decode(encoding)
    except (UnicodeError, LookupError):
        raise InputError(f"it is not {encoding} text. Name its encoding with --encoding.") from None


def _steps(lines: pd.Index, empty: np.ndarray, empty_rows: EmptyRows | None) -> np.ndarray:
    """Which rows are steps, where no time column says so."""
    within = np.maximum.accumulate(~empty) & np.maximum.accumulate(~empty[::-1])[::-1]
    if (within & empty).any() and not empty_rows:
        raise InputError(
            f"line {lines[within & empty][0]} is an empty row, which may be a step without values "
            "or no step at all. Add a time column, or give --empty-rows gap or --empty-rows skip."
        )
    return within if empty_rows == "gap" else ~empty


def _numeric(table: pd.DataFrame) -> pd.DataFrame:
    if len(table.columns) < 2:
        raise InputError("it needs two or more series.")
    return pd.DataFrame({name: _numbers(column) for name, column in table.items()}, table.index)


def _numbers(column: pd.Series) -> np.ndarray:
    values = None
    if column.dtype.kind not in "mM":
        with suppress(ValueError, TypeError):
            values = column.replace("", np.nan).astype("float64").to_numpy()
    if values is None:
        values = numbers(column.fillna("").astype(str).tolist())
    if (bad := np.isinf(values)).any():
        raise InputError(
            f"line {column.index[bad][0]} has {column[bad].iloc[0]!r} in the column {column.name}, "
            "which is no finite number. If that column is the time, name it with --time."
        )
    return values
