"""The size of an output folder's report, and the time that `rngc report` takes from start to exit.

python -m benchmarks.report OUT [YEAR]

With a year, each of its months is a copy of the published month that is nearest in length.
"""

import subprocess
import sys
import tempfile
import time
from datetime import date
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from rngc_io.months import days_in, parse_period
from rngc_io.tables import months


def copied(out: str, to: str, wanted: list[str]) -> str:
    """An output with the `wanted` months, whose dates and times are moved there."""
    published = months(out)
    for month in wanted:
        source = min(published, key=lambda each: abs(days_in(each) - days_in(month)))
        shift = date.fromisoformat(f"{month}-01") - date.fromisoformat(f"{source}-01")
        for path in Path(out).glob(f"*/month={source}/*.parquet"):
            file = pq.ParquetFile(path)
            rows = file.read()
            columns = [
                pc.add(column, shift).cast(column.type)
                if pa.types.is_temporal(column.type)
                else column
                for column in rows.columns
            ]
            folder = Path(to, path.parts[-3], f"month={month}")
            folder.mkdir(parents=True)
            size = max(file.metadata.row_group(0).num_rows, 1)
            pq.write_table(pa.table(columns, schema=rows.schema), folder / path.name, size)
    return to


def measure(out: str, year: str | None = None) -> str:
    with tempfile.TemporaryDirectory() as folder:
        out = copied(out, f"{folder}/out", parse_period(year)) if year else out
        page, start = Path(folder, "report.html"), time.perf_counter()
        command = [Path(sys.executable).with_name("rngc"), "report", out, "--to", page]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - start
        return f"{len(months(out))} months: {page.stat().st_size / 1e6:.1f} MB in {seconds:.1f} s"


if __name__ == "__main__":
    print(measure(*sys.argv[1:]))
