"""How time and memory grow with the length of the series and the number of airports.

python -m benchmarks.scale [length] [airports] [start]
"""

import sys
import tempfile
import time
import tracemalloc
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

import rngc
from benchmarks.cost import RNGC, measure, run_job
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


def airports(counts: Sequence[int] = (300, 3000)) -> Iterator[str]:
    """One airline for each 15 airports, and 1,000 flights a month for each airport."""
    seconds = []
    for count in counts:
        with tempfile.TemporaryDirectory() as folder:
            flights = simulate(System(count, count // 15, 16), "2024-05", 0)
            pq.write_table(flights, file := Path(folder, "month.parquet"))
            seconds.append((cost := run_job([file])).seconds)
        yield f"{count:,} airports, {len(flights):,} flights: {cost}"
    pairs = (counts[-1] / counts[0]) ** 2
    yield f"  {seconds[-1] / seconds[0]:.0f} times the time for {pairs:.0f} times the pairs"


def start() -> Iterator[str]:
    yield f"rngc --help: {min(measure([RNGC, '--help']) for _ in range(10)).seconds:.2f} s"
    with tempfile.TemporaryDirectory() as folder:
        pq.write_table(simulate(System(), "2024-05", 0), file := Path(folder, "month.parquet"))
        cold, warm = (run_job([file], NUMBA_CACHE_DIR=f"{folder}/cache") for _ in range(2))
    yield f"A small month: {cold.seconds:.1f} s when it compiles, then {warm.seconds:.1f} s"


if __name__ == "__main__":
    for part in (length, airports, start):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            for line in part():
                print(line, flush=True)
