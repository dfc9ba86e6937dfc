"""The size of an output folder's report, and the time that `rngc report` takes from start to exit.

python -m benchmarks.report OUT
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rngc_io.tables import months


def measure(out: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        page, start = Path(folder, "report.html"), time.perf_counter()
        command = [Path(sys.executable).with_name("rngc"), "report", out, "--to", page]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - start
        return f"{len(months(out))} months: {page.stat().st_size / 1e6:.1f} MB in {seconds:.1f} s"


if __name__ == "__main__":
    print(measure(sys.argv[1]))
