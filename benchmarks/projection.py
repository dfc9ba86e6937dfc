"""The scheduler's share of CPU time, and from it a projection of a backfill on 32 workers.

python -m benchmarks.projection MONTH_FILE...
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import psutil
from distributed import Client, get_task_stream

from benchmarks.cost import ONE_THREAD
from rngc_jobs.pipeline.run import run

WORKERS = 32
BACKFILL_MONTHS = (12, 120, 360)
ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def project(files: Sequence[str]) -> Iterator[str]:
    """Runs the months on one worker and then on two, of a scheduler with Dask's own defaults."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        meeting = ["--scheduler-file", str(folder / "scheduler.json")]

        def start(*arguments: str) -> psutil.Process:
            command = [sys.executable, "-m", "dask", *arguments, *meeting, *ON_LOOPBACK]
            process = psutil.Popen(command, stderr=subprocess.DEVNULL, env=os.environ | ONE_THREAD)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        scheduler, workers, costs = start("scheduler", "--port", "0"), [], []
        client = stack.enter_context(Client(scheduler_file=meeting[1]))
        for count in (1, 2):
            workers.append(start("worker", "--nthreads", "1", "--no-nanny"))
            client.wait_for_workers(count)
            run(files[0], folder / f"warm-{count}", client=client)  # Imports and kernels.
            before = _cpu_seconds(scheduler, workers)
            months = len(run(files, folder / f"timed-{count}", client=client))
            after = _cpu_seconds(scheduler, workers)
            costs.append([(b - a) / months for a, b in zip(before, after, strict=True)])
            steering, handing_out, work = costs[-1]
            yield (
                f"{count} worker(s), CPU time for each of {months} months: workers {work:.2f} s, "
                f"scheduler {handing_out:.3f} s ({handing_out / work:.1%}), "
                f"client {steering:.3f} s ({steering / work:.1%})"
            )
        with get_task_stream(client) as stream:  # Apart, since recording burdens the scheduler.
            run(files[0], folder / "recorded", client=client)

    steps = defaultdict(list)
    for task in stream.data:
        spans = (s["stop"] - s["start"] for s in task["startstops"] if s["action"] == "compute")
        steps[task["key"].partition("-")[0]].append(sum(spans))
    for name, seconds in steps.items():
        yield f"  {name}: {len(seconds)} tasks, {sum(seconds):.2f} s, longest {max(seconds):.2f} s"
    chain = sum(max(seconds) for name, seconds in steps.items() if name != "warm_up")
    yield f"A month's longest chain of tasks takes at most {chain:.2f} s."

    # Workers, scheduler and client run side by side, so the slowest sets the pace. The last month
    # cannot end sooner than its chain. The network is left out.
    (_, _, alone), (steering, handing_out, work) = costs
    for months in BACKFILL_MONTHS:
        seconds = chain + months * max(work / WORKERS, handing_out, steering)
        yield (
            f"Projected for {months} months on {WORKERS} workers: {seconds:.0f} s, "
            f"{months * alone / seconds:.1f} times one worker."
        )


def _cpu_seconds(scheduler: psutil.Process, workers: Sequence[psutil.Process]) -> list[float]:
    """Of the client, the scheduler, and all workers."""
    theirs = [sum(process.cpu_times()[:2]) for process in (scheduler, *workers)]
    return [time.process_time(), theirs[0], sum(theirs[1:])]


if __name__ == "__main__":
    for line in project(sys.argv[1:]):
        print(line, flush=True)
