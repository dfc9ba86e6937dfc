"""Each question from start to exit, beside importing pandas and PyArrow, and its peak memory.

python -m benchmarks.questions OUT

The questions are put to all the published months. The limit for twelve US months is three times
the imports, and 1 GB.
"""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from rngc_io.months import period_name
from rngc_io.storage import absolute
from rngc_jobs.results.scope import Scope

ROUNDS = 7
MOST_TIMES, MOST_BYTES = 3, 1e9
BASELINE = "import pandas, pyarrow.parquet"


def measure(out: str, rounds: int = ROUNDS) -> Iterator[str]:
    """The commands take turns, so that a busy moment hits all alike. Each gives its median."""
    rngc = str(Path(sys.executable).with_name("rngc"))
    commands = {BASELINE: [sys.executable, "-c", BASELINE]}
    for question in _questions(out):
        name, *arguments = shlex.split(question)
        commands[question] = [rngc, name, absolute(out), *arguments]
    costs = np.median([[_cost(each) for each in commands.values()] for _ in range(rounds)], 0)
    for name, (wall, cpu, peak), ratios in zip(commands, costs, costs / costs[0], strict=True):
        over = " OVER THE LIMIT" * bool(ratios[0] > MOST_TIMES or peak > MOST_BYTES)
        yield (
            f"{name}: {wall:.2f} s, {ratios[0]:.2f}× (CPU {cpu:.2f} s, {ratios[1]:.2f}×), "
            f"{peak / 1e6:.0f} MB{over}"
        )


def _questions(out: str) -> list[str]:
    latest = Scope.of(out)
    months = latest.history.asked
    airport = latest.read("airports").nlargest(1, "flights")["airport"].item()
    flight = latest.flights(["tail", "flight_date"], {"source": [airport]}).dropna().iloc[0]
    day, half = f"--day {flight['flight_date']:%Y-%m-%d}", len(months) // 2
    period = f"--month {period_name(months)}"
    halves = f"{period_name(months[:half])} {period_name(months[half:])}"
    return [
        f"airlines {period}",
        f"airlines {period} --airport {airport}",
        f"explain {period}",
        f"explain {airport} {period}",
        f"explain {airport} {day}",
        f"flights {period}",
        f"flights {period} --json",
        f"aircraft {flight['tail']} {day}",
        f"compare {halves}",
        f"compare {halves} --airport {airport}",
        f"buffers {period}",
        f"export {period} --to links.csv",
    ]


def _cost(command: list[str]) -> tuple[float, float, float]:
    """Seconds on the clock and of CPU, and the peak of memory in bytes."""
    start = time.perf_counter()
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=folder) as process,
    ):
        _, status, used = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{shlex.join(command)} failed.")
    return time.perf_counter() - start, used.ru_utime + used.ru_stime, 1024 * used.ru_maxrss


if __name__ == "__main__":
    print("\n".join(measure(sys.argv[1])))
