"""From the model's arrays to tables in their declared schemas."""

from typing import Any

import numpy as np
import pyarrow as pa

from rngc_io.output.schemas import result_schema

Columns = dict[str, Any]  # NaN stands for null


def texts(values: tuple[str, ...], places: np.ndarray) -> pa.Array:
    """Such as the codes of airports that `Legs` has numbered."""
    return pa.array(values, pa.string()).take(places)


def stratum_table(name: str, stratum: str, columns: Columns) -> pa.Table:
    schema = result_schema(name)
    arrays = {
        column: pa.array(values, schema.field(column).type, from_pandas=True)
        for column, values in columns.items()
    }
    rows = len(next(iter(arrays.values())))
    return pa.table({"stratum": pa.repeat(stratum, rows), **arrays}, schema=schema)
