"""What a question is put to: an output folder, or the tables that `analyse` returns."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import pandas as pd
import pyarrow as pa

from rngc_io import tables
from rngc_io.storage import Url, absolute
from rngc_jobs.results.published import require_runs


class Analysed(Protocol):
    """The result of `analyse`, which has such a DataFrame for every table."""

    @property
    def runs(self) -> pd.DataFrame: ...


Source = Url | Analysed


@dataclass(frozen=True)
class Output:
    source: Any
    runs: dict[str, tables.Run]  # of every published month, the oldest first

    @classmethod
    def of(cls, source: Source) -> "Output":
        if isinstance(source, str | os.PathLike):
            return cls(source, require_runs(source))
        if not isinstance(getattr(source, "runs", None), pd.DataFrame):
            raise TypeError(
                "A question takes an output folder or the result of rngc_jobs.analyse, "
                f"and not a {type(source).__name__}."
            )
        rows = select(source.runs, "runs").to_pylist()
        return cls(source, dict(sorted(zip(source.runs["month"], rows, strict=True))))

    def read(
        self,
        table: str,
        month: str,
        columns: Sequence[str] | None = None,
        where: tables.Where | None = None,
        coded: bool = False,
    ) -> pa.Table:
        """As `rngc_io.tables.read_month`."""
        if isinstance(self.source, str | os.PathLike):
            run = self.runs[month]
            return tables.read_month(self.source, table, month, run, columns, where, coded)
        rows = getattr(self.source, table)
        return select(rows[rows["month"] == month], table, columns, where, coded)

    @cached_property
    def recounted(self) -> dict[tuple[str, str], dict[str, pa.Table]]:
        """Where `windows` keeps its sums, by published and calendar month."""
        return {}

    def cure(self, period: str) -> str:
        """The command that brings months of an earlier release up to date."""
        return f"rngc run FLIGHTS --out {absolute(self.source)} --month {period} --force"


def select(
    rows: pd.DataFrame,
    table: str,
    columns: Sequence[str] | None = None,
    where: tables.Where | None = None,
    coded: bool = False,
) -> pa.Table:
    """Rows of a table, as if they had been read from its file."""
    schema = tables.schema_of(table, columns)
    chosen = rows.loc[matching(rows, where or {}), schema.names]
    return pa.Table.from_pandas(chosen, schema, preserve_index=False).cast(
        tables.schema_of(table, columns, coded)
    )


def matching(rows: pd.DataFrame, where: tables.Where) -> pd.Series:
    wanted = pd.Series(True, rows.index)
    for names, values in where.items():
        wanted &= rows[names.split("|")].isin(list(values)).any(axis=1)
    return wanted
