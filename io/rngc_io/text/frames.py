"""A DataFrame or an Arrow table, read into the same columns as a file is."""

from typing import Any

import pandas as pd
import pyarrow as pa

from rngc_io.text import limits
from rngc_io.text.cells import Table
from rngc_io.text.columnar import Choose, from_columns


def read_frame(frame: Any, choose: Choose) -> Table:
    """The columns that `choose` takes from the names. A named index of pandas counts as columns."""
    if isinstance(frame, pd.DataFrame):
        levels = [name for name in frame.index.names if name and name not in frame.columns]
        frame = frame.reset_index(levels)
        names = list(map(str, frame.columns))
        columns = {place: _from_pandas(frame.iloc[:, place]) for place in choose(names)}
    else:
        frame = pa.table(frame)
        names = frame.column_names
        columns = {place: frame.column(place) for place in choose(names)}
    limits.check_rows(len(frame))
    return from_columns(names, columns)


def _from_pandas(column: pd.Series) -> pa.Array:
    """Python objects may mix numbers, dates and text in one column, so they are read as text."""
    return pa.array(column.astype("string") if column.dtype == object else column)
