"""Reading the published tables: OUT/<table>/month=2006-05/<run_id>.parquet."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from fsspec import AbstractFileSystem

from rngc_io.errors import InputError, RunError
from rngc_io.output.schemas import FORMAT_1_TABLES, FORMAT_VERSION, RESULT_TABLES, SCHEMAS, TEXT
from rngc_io.storage import Url, absolute, files_under, is_local, locate, reaching

Run = dict[str, Any]  # a row of `runs`
# The values that each of some text columns may have. With `source|target`, either will do.
Where = Mapping[str, Collection[str]]

CODED = pa.dictionary(pa.int32(), TEXT)
_TABLE_FILE = re.compile(r"/month=(\d{4}-\d\d)/([^/._][^/]*)\.parquet$")


def table_path(root: str, table: str, month: str, run_id: str) -> str:
    return f"{root}/{table}/month={month}/{run_id}.parquet"


def table_files(fs: AbstractFileSystem, root: str, table: str) -> dict[str, str]:
    """Each file of a table, with its month, in order of month."""
    matches = (_TABLE_FILE.search(path) for path in sorted(files_under(fs, f"{root}/{table}")))
    return {match.string: match[1] for match in matches if match}


def runs(out: Url) -> dict[str, Run]:
    """The `runs` row of each published month, in order of month."""
    fs, root = locate(out)
    with reaching(out):
        files = table_files(fs, root, "runs")
        # fsspec's `cat` fetches many files at once, but would take brackets for a pattern.
        contents = fs.cat_ranges(list(files), None, None, on_error="return") if files else []
        rows = {}
        for (path, month), content in zip(files.items(), contents, strict=True):
            if isinstance(content, FileNotFoundError):  # The month is being replaced.
                continue
            if isinstance(content, Exception):
                raise content
            rows[month] = parse_run(content, path)
    return rows


def months(out: Url) -> list[str]:
    """The published months, oldest first."""
    return list(runs(out))


def computed_with(run: Run, table: str) -> bool:
    """Whether the month of this `runs` row has `table`. If not, `rngc run --force` adds it."""
    return table == "runs" or table in (run["tables"] or FORMAT_1_TABLES)


def damaged(
    out: Url, published: Mapping[str, Run], tables: Iterable[str] = RESULT_TABLES
) -> set[str]:
    """The published months that have lost their file of one of `tables`."""
    fs, root = locate(out)
    with reaching(out):
        present = {table: table_files(fs, root, table) for table in tables}
    return {
        month
        for month, run in published.items()
        for table, files in present.items()
        if computed_with(run, table) and table_path(root, table, month, run["run_id"]) not in files
    }


def read_table(out: Url, table: str, months: Iterable[str] | None = None) -> pa.Table:
    """The published rows of `table` with a `month` column: of `months`, or of every month.

    A month of an earlier format has nulls in the newer columns, and no rows in the newer tables.
    """
    if table not in SCHEMAS:
        raise InputError(f"There is no table {table}. The tables are {', '.join(SCHEMAS)}.")
    if isinstance(months, str):
        months = [months]
    published = runs(out)
    parts = [SCHEMAS[table].append(pa.field("month", pa.string())).empty_table()]
    for month in published if months is None else months:
        if month not in published:
            known = f"It has {', '.join(published)}." if published else "It has no months."
            raise InputError(f"{absolute(out)} has no published month {month}. {known}")
        rows = read_month(out, table, month, published[month])
        parts.append(rows.append_column("month", pa.repeat(month, len(rows))))
    return pa.concat_tables(parts)


def read_month(
    out: Url,
    table: str,
    month: str,
    run: Run,
    columns: Sequence[str] | None = None,
    where: Where | None = None,
    coded: bool = False,
) -> pa.Table:
    """The rows of `table` that one run published. Only the wanted columns and rows are decoded.

    With `coded`, text is dictionary-encoded, which is far quicker to read and to group.
    """
    schema = schema_of(table, columns, coded)
    if not computed_with(run, table):
        return schema.empty_table()
    fs, root = locate(out)
    path = table_path(root, table, month, run["run_id"])
    with reaching(out):
        try:
            source = pa.OSFile(path) if is_local(fs) else _in_arrow(fs.cat_file(path))
        except FileNotFoundError:
            raise RunError(f"{path} is gone: a run may be replacing {month}.") from None
    with source, _decoding(path):
        return _rows_of(source, schema, where or {})


def schema_of(table: str, columns: Sequence[str] | None = None, coded: bool = False) -> pa.Schema:
    fields = map(SCHEMAS[table].field, columns or SCHEMAS[table].names)
    return pa.schema(f.with_type(CODED) if coded and f.type == TEXT else f for f in fields)


def parse_run(content: bytes, path: str) -> Run:
    """The row of a file of `runs`, if this version can read its format."""
    rows = parse(content, path).to_pylist()
    if not rows or "format_version" not in rows[0]:
        raise InputError(f"{path} was not written by rngc. Name another output folder.")
    if (found := rows[0]["format_version"]) > FORMAT_VERSION:
        raise InputError(
            f"{path} has format {found}, newer than format {FORMAT_VERSION} of this rngc. "
            "Upgrade rngc, or name another output folder."
        )
    return dict.fromkeys(SCHEMAS["runs"].names) | rows[0]


def parse(content: bytes, path: str) -> pa.Table:
    """The rows of a table's file, as they are stored."""
    with _decoding(path):
        return pq.ParquetFile(_in_arrow(content)).read()


def _in_arrow(content: bytes) -> pa.NativeFile:
    """Arrow's threads may let go of their input only while Python exits. If that input were
    Python's own bytes, they would need the GIL then, and the process would abort."""
    copy = pa.BufferOutputStream()
    copy.write(content)
    return pa.BufferReader(copy.getvalue())


@contextmanager
def _decoding(path: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowInvalid, OSError) as error:
        raise InputError(f"{path} is damaged ({error}). Delete it and run again.") from None


def _rows_of(source: pa.NativeFile, schema: pa.Schema, where: Where) -> pa.Table:
    """Rows stand together by stratum or airline, so most row groups are often left unread."""
    footer = pq.read_metadata(source)
    stored = list(set(schema.names).intersection(footer.schema.to_arrow_schema().names))
    coded = [name for name in stored if schema.field(name).type == CODED]
    file = pq.ParquetFile(source, metadata=footer, read_dictionary=coded)
    if not where:
        rows = file.read(stored, use_threads=False)
    else:
        keys = pq.ParquetFile(source, metadata=footer, read_dictionary=_names(where))
        parts = [file.read_row_groups([], stored, use_threads=False)]
        for group in range(footer.num_row_groups):
            wanted = _wanted(keys, group, where)
            if wanted.true_count:
                part = file.read_row_group(group, stored, use_threads=False)
                parts.append(part if wanted.true_count == len(part) else part.filter(wanted))
        rows = pa.concat_tables(parts)
    columns = [rows[f.name] if f.name in stored else pa.nulls(len(rows), f.type) for f in schema]
    return pa.table(columns, schema=schema)


def _names(where: Where) -> list[str]:
    return [name for names in where for name in names.split("|")]


def _wanted(keys: pq.ParquetFile, group: int, where: Where) -> pa.BooleanArray:
    import pyarrow.compute as pc  # `rngc status` starts without it.

    def among(name: str, values: Collection[str]) -> pa.BooleanArray:
        column = keys.read_row_group(group, [name], use_threads=False)[0].combine_chunks()
        return pc.is_in(column.dictionary, pa.array(list(values), TEXT)).take(column.indices)

    wanted = None
    for names, values in where.items():
        found = reduce(pc.or_kleene, (among(name, values) for name in names.split("|")))
        wanted = found if wanted is None else pc.and_(wanted, found)
        if not wanted.true_count:
            break
    return wanted
