"""A projection of the job's time on many workers, from one run's measured tasks.

python -m benchmarks.projection MONTH_FILE
"""

import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator

from distributed import get_task_stream

from rngc_configs.settings import Settings
from rngc_jobs.cluster import connect
from rngc_jobs.pipeline.run import run


def project(month: str) -> Iterator[str]:
    """No cluster beats the longest chain of tasks, nor the time that the client and scheduler
    need to hand them out. Moving data between machines is left out."""
    with connect(Settings(workers=1)) as client, tempfile.TemporaryDirectory() as out:
        run(month, f"{out}/warm", client=client)
        with get_task_stream(client) as stream:
            start = time.process_time()
            run(month, f"{out}/timed", client=client)
            steering = time.process_time() - start
    steps = defaultdict(list)
    for task in stream.data:
        spans = (s["stop"] - s["start"] for s in task["startstops"] if s["action"] == "compute")
        if isinstance(task["key"], tuple):  # Ours are; the probe for a worker is not.
            steps[task["key"][0].partition("-")[0]].append(sum(spans))
    for name, seconds in steps.items():
        yield f"{name}: {len(seconds)} tasks, {sum(seconds):.2f} s, longest {max(seconds):.3f} s"
    work, chain = (sum(map(total, steps.values())) for total in (sum, max))
    serial = sum(seconds[0] for seconds in steps.values() if len(seconds) == 1)
    yield f"Work {work:.2f} s, serial {serial:.2f} s, longest chain at most {chain:.2f} s."
    yield f"Client and scheduler: {steering:.2f} s for {len(stream.data)} tasks."
    for workers in (10, 100):
        seconds = chain + max((work - chain) / workers, steering)
        yield f"Projected on {workers} workers: {seconds:.1f} s, {work / seconds:.1f} times one."


if __name__ == "__main__":
    print(*project(sys.argv[1]), sep="\n")
