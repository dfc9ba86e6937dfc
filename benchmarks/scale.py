"""How time and memory grow with the length of the series and the number of airports.

python -m benchmarks.scale [--month FILE] [--only length airports start]
"""

import argparse
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

import rngc
from benchmarks.contestants import best_seconds
from benchmarks.cost import RNGC, measure, run_job
from rngc_jobs import analyse
from rngc_jobs.simulate import series
from rngc_jobs.simulate.flights import System, simulate


def length(lengths: Sequence[int] = (876, 8760), columns: int = 50) -> Iterator[str]:
    rngc.infer(series.squares(5, 200, np.random.default_rng(0)).series)  # Loads the kernels.
    for system in (series.linear, series.squares):
        costs = []
        for n in lengths:
            values = system(columns, n, np.random.default_rng(0)).series
            start = time.perf_counter()
            rngc.infer(values)
            seconds = time.perf_counter() - start
            tracemalloc.start()
            rngc.infer(values)
            costs.append((seconds, tracemalloc.get_traced_memory()[1] / 1e6))
            tracemalloc.stop()
            yield f"{system.__name__}, n = {n:,}: {seconds:.2f} s, {costs[-1][1]:.0f} MB allocated"
        yield "  {:.1f} times the time, {:.1f} times the memory".format(
            *np.divide(costs[-1], costs[0])
        )


def airports(month: str | None = None) -> Iterator[str]:
    """A simulated month with ten times a US month's flights and airports, beside `month`."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(month or f"{folder}/small.parquet"), Path(folder, "large.parquet")]
        if not month:
            pq.write_table(simulate(System(300, 20, 10), "2024-05", 0), files[0])
        pq.write_table(simulate(System(3000, 200, 10), "2024-05", 0), files[1])
        costs = [run_job([file]) for file in files]
        for file, cost in zip(files, costs, strict=True):
            flights = pq.read_metadata(file).num_rows
            yield f"{flights:,} flights: {cost}, {cost.cpu_seconds:.1f} s of CPU time"
    yield f"  {costs[1].cpu_seconds / costs[0].cpu_seconds:.1f} times the CPU time"


def start() -> Iterator[str]:
    yield f"rngc --help: {min(measure([RNGC, '--help']) for _ in range(10)).seconds:.2f} s"
    flights = simulate(System(), "2024-05", 0)
    with tempfile.TemporaryDirectory() as folder:
        pq.write_table(flights, file := Path(folder, "month.parquet"))
        cold = run_job([file], NUMBA_CACHE_DIR=f"{folder}/cache")
        code = f"import pandas, rngc_jobs; rngc_jobs.analyse(pandas.read_parquet({str(file)!r}))"
        rounds = [
            (run_job([file], sampled=False), measure([sys.executable, "-c", code], sampled=False))
            for _ in range(3)
        ]
    run, script = np.median([[cost.seconds for cost in each] for each in rounds], axis=0)
    yield f"A small month of {len(flights):,} flights: {run:.1f} s"
    yield f"  When it compiles: {cold.seconds:.1f} s"
    yield f"  A script that calls analyse: {script:.1f} s, or 1 / {run / script:.2f} of the run"
    analyse(flights)  # Loads the kernels.
    yield f"  Through analyse: {best_seconds(lambda: analyse(flights)):.2f} s"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--month", help="a US month; by default a simulated one")
    parser.add_argument("--only", nargs="+", default=["length", "airports", "start"])
    options = parser.parse_args()
    parts = {"length": length(), "airports": airports(options.month), "start": start()}
    for name in options.only:
        for line in parts[name]:
            print(line, flush=True)
