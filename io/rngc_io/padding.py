"""Fitting rows to a schema. This needs only Arrow, so that `rngc status` starts quickly."""

import pyarrow as pa


def padded(rows: pa.Table, schema: pa.Schema) -> pa.Table:
    """The rows in exactly `schema`, with nulls in the columns that they lack."""
    columns = [
        rows[field.name] if field.name in rows.column_names else pa.nulls(len(rows), field.type)
        for field in schema
    ]
    return pa.table(columns, schema=schema)
