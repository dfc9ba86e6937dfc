"""Many months in one `rngc run`, beside one run for each: time and peak memory.

    python -m benchmarks.months data/us/1995-*.parquet [--singles 12]

Memory is the sum over the client and its workers. PSS counts the pages that they share once.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Cost:
    seconds: float
    pss_megabytes: float
    rss_megabytes: float

    def __str__(self) -> str:
        memory = f"PSS {self.pss_megabytes:,.0f} MB, RSS {self.rss_megabytes:,.0f} MB"
        return f"{self.seconds:.1f} s, {memory}"


def measure(files: list[str], out: Path) -> Cost:
    command = [Path(sys.executable).with_name("rngc"), "run", *files, "--out", out]
    start, pss, rss = time.monotonic(), 0, 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [each.memory_full_info() for each in [process, *process.children(True)]]
                pss = max(pss, sum(each.pss for each in family))
                rss = max(rss, sum(each.rss for each in family))
            time.sleep(0.2)
    if process.returncode:
        raise SystemExit(f"rngc run failed with exit code {process.returncode}.")
    return Cost(time.monotonic() - start, pss / 1e6, rss / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", help="one for each month")
    parser.add_argument("--singles", type=int, help="run only so many of them alone")
    parser.add_argument("--out", type=Path, help="keep the tables of the joint run here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        alone = []
        for number, file in enumerate(options.files[: options.singles]):
            alone.append(measure([file], Path(folder, str(number))))
            print(f"{Path(file).name}: {alone[-1]}", flush=True)
        together = measure(options.files, options.out or Path(folder, "all"))
    seconds = sum(cost.seconds for cost in alone) / len(alone) * len(options.files)
    memory = max(cost.pss_megabytes for cost in alone)
    print(f"{len(options.files)} months together: {together}")
    print(f"Time is {together.seconds / seconds:.2f} times that of single runs.")
    print(f"Peak PSS is {together.pss_megabytes / memory:.2f} times that of the largest of them.")


if __name__ == "__main__":
    main()
