"""Many months in one `rngc run`, beside one run for each: time and peak memory.

python -m benchmarks.months FILE...
"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.cost import run_job


def compare(files: Sequence[str]) -> Iterator[str]:
    alone = []
    for file in files:
        alone.append(run_job([file]))
        yield f"{Path(file).name}: {alone[-1]}"
    together = run_job(files)
    seconds = together.seconds / sum(cost.seconds for cost in alone)
    memory = together.megabytes / max(cost.megabytes for cost in alone)
    yield f"{len(files)} months together: {together}"
    yield f"  {seconds:.2f} times the single runs' time, {memory:.2f} times the largest's memory"


if __name__ == "__main__":
    for line in compare(sys.argv[1:]):
        print(line, flush=True)
