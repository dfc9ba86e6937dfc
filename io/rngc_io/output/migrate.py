"""Bringing months of an earlier format to the present one, so that one glob reads all months.

A migrated month is published like any other, under a new run id, because a path never gets new
content. Its rows stay as they were. New columns hold nulls, and new tables get a file without rows.
"""

import logging
from collections.abc import Mapping
from contextlib import suppress

import pyarrow as pa

from rngc_io import tables
from rngc_io.lock import Lease
from rngc_io.output import publish
from rngc_io.output.schemas import FORMAT_VERSION, SCHEMAS
from rngc_io.storage import Url, locate, reaching

log = logging.getLogger(__name__)


def outdated(published: Mapping[str, tables.Run]) -> list[str]:
    """The months that are stored in an earlier format."""
    return [month for month, run in published.items() if run["format_version"] < FORMAT_VERSION]


def migrate(out: Url, lease: Lease) -> None:
    """Rewrite each month of an earlier format. After a kill, the next call does the rest."""
    published = tables.runs(out)
    # The newest goes first. DuckDB and pandas take their columns from a glob's first file, so
    # they keep working while only some of the months are done.
    for month in reversed(outdated(published)):
        run_id = publish.new_run_id()
        stored = _stored_tables(out, month, published[month])
        version = pa.array([FORMAT_VERSION])
        stored["runs"] = publish.with_column(stored["runs"], "format_version", version)
        publish.publish(out, month, run_id, publish.encode(stored, run_id), lease)
        log.info("%s: brought to format %d, with its rows unchanged.", month, FORMAT_VERSION)


def _stored_tables(out: Url, month: str, run: tables.Run) -> dict[str, pa.Table]:
    fs, root = locate(out)
    stored = {}
    for name, schema in SCHEMAS.items():
        if not tables.computed_with(run, name):
            stored[name] = schema.empty_table()
            continue
        path = tables.table_path(root, name, month, run["run_id"])
        # A lost file stays lost, so that the month still counts as damaged and is computed again.
        with reaching(out), suppress(FileNotFoundError):
            stored[name] = tables.parse(fs.cat_file(path), path)
    return stored
