"""A Delta table as its log has it now, so that deleted rows stay deleted."""

import pyarrow as pa

from rngc_io.errors import InputError, RunError
from rngc_io.storage import is_local, locate
from rngc_io.text.cells import Table
from rngc_io.text.columnar import Choose, from_batches


def read_delta(url: str, choose: Choose) -> Table:
    """The columns that `choose` takes from the names."""
    try:
        from deltalake import DeltaTable
        from deltalake.exceptions import DeltaError
    except ImportError:
        raise InputError(
            'it is a Delta table, which needs the extra: run `pip install ".[delta]"` in a clone.'
        ) from None
    try:
        table = DeltaTable(url, storage_options=_storage_options(url))
        names = [field.name for field in table.schema().fields]
        places = sorted(choose(names))
        rows = pa.RecordBatchReader.from_stream(table.scan([names[place] for place in places]))
        return from_batches(names, places, rows.schema, rows)
    except (DeltaError, pa.ArrowException) as error:
        raise InputError(f"it is a Delta table that is damaged or not whole ({error}).") from None
    except OSError as error:
        raise RunError(f"Cannot read {url}: {error}") from error


def _storage_options(url: str) -> dict[str, str]:
    """The library has its own S3 client, which must ask the server that listed the table."""
    fs, _ = locate(url)
    if is_local(fs) or (endpoint := fs.s3.meta.endpoint_url).endswith(".amazonaws.com"):
        return {}
    return {"aws_endpoint_url": endpoint, "allow_http": "true"}
