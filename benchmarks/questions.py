"""`explain`, `compare` and `buffers` from start to exit, beside importing pandas and PyArrow.

python -m benchmarks.questions OUT
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from rngc_jobs.results.scope import Scope

ROUNDS = 7
BASELINE = "import pandas, pyarrow.parquet"


def measure(out: str, rounds: int = ROUNDS) -> Iterator[str]:
    """The commands take turns, so that a busy moment hits all alike. Each gives its median."""
    scope = Scope.of(out)
    busiest = scope.read("airports").nlargest(1, "flights")["airport"].item()
    rngc = str(Path(sys.executable).with_name("rngc"))
    commands = {
        BASELINE: [sys.executable, "-c", BASELINE],
        "explain": [rngc, "explain", out, busiest],
        "explain --day": [rngc, "explain", out, busiest, "--day", f"{scope.month}-05"],
        "compare": [rngc, "compare", out, *scope.history.asked[-2:]],
        "buffers": [rngc, "buffers", out],
    }
    times = np.median([[_seconds(each) for each in commands.values()] for _ in range(rounds)], 0)
    yield f"{len(scope.history.asked)} months"
    for name, (wall, cpu), ratios in zip(commands, times, times / times[0], strict=True):
        yield f"{name}: {wall:.2f} s, {ratios[0]:.2f}× (CPU {cpu:.2f} s, {ratios[1]:.2f}×)"


def _seconds(command: list[str]) -> np.ndarray:
    def clocks() -> np.ndarray:
        used = os.times()
        return np.array([time.perf_counter(), used.children_user + used.children_system])

    start = clocks()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return clocks() - start


if __name__ == "__main__":
    print("\n".join(measure(sys.argv[1])))
