"""Dask's `LocalCluster`, in a Python process of its own.

Started in the caller's process, it would run the caller's script again in each worker, and change
the caller's environment and Dask settings. The process ends when its standard input closes, which
happens however the caller ends.
"""

import json
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rngc_jobs.cluster.watch import ClusterError

LOOPBACK = "127.0.0.1"
MOST_DEFAULT_WORKERS = 16
WORKER_BYTES, OTHER_BYTES = 650e6, 300e6  # at their peak, with a US month for each worker
# Beyond this a worker moves the files that it has read for later months to disk.
SPILL_BYTES = 50e6
MOST_THREADS = 3  # of a lone worker. More would only wait for the GIL.
ENVIRONMENT = {
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
    # With one allocator, Arrow and NumPy each reuse the memory that the other has freed.
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "MALLOC_ARENA_MAX": "1",
    # Large arrays then go back to the system when they are freed, and leave no holes behind.
    "MALLOC_MMAP_THRESHOLD_": str(2**22),
    "MALLOC_TRIM_THRESHOLD_": str(2**25),
}
DASK_SETTINGS = {
    # Targets take milliseconds, so a worker that held only its next one would wait for more.
    "scheduler.worker-saturation": 16,
    "scheduler.work-stealing-interval": "100ms",
    # A worker's death counts against all of its tasks, most of which had not even begun.
    "scheduler.allowed-failures": 10,
    "scheduler.http.routes": [],
    "worker.http.routes": [],
    # By default, collecting garbage takes a fifth of the time in which a worker loads our code.
    "worker.preload": ["import gc\ngc.set_threshold(20_000)"],
    # The tick only feeds the dashboard and a warning, yet wakes each process 50 times a second.
    "admin.tick.interval": "1s",
    # The memory limit is only there to start that spilling. No worker is paused or ended for it.
    "worker.memory.target": 1.0,
    **{f"worker.memory.{step}": False for step in ("spill", "pause", "terminate")},
    "nanny.pre-spawn-environ": ENVIRONMENT,
}


@contextmanager
def local_cluster(workers: int | None, profiled: bool, light: bool = False) -> Iterator[str]:
    """The address of a new cluster on loopback. Leaving the block waits for its end.

    For `light` work the default is one worker with several threads, beside the scheduler. Worker
    processes would take longer to load their libraries than they save.
    """
    threaded = light and not workers
    with (
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            env=os.environ | ENVIRONMENT if threaded else None,
            start_new_session=True,  # Ctrl-C is for the client, which then ends the cluster.
        ) as host,
    ):
        import distributed  # noqa: F401 (The client loads Dask while the cluster starts.)
        from dask.config import get

        assert host.stdin and host.stdout
        order = {"comm": get("distributed.comm"), "worker.profile.enabled": profiled}
        print(json.dumps([workers, threaded, order]), file=host.stdin, flush=True)
        if not (address := host.stdout.readline().strip()):
            errors.seek(0)
            raise ClusterError(f"The local workers did not start: {errors.read()[-500:]}")
        yield address


def default_workers(cores: int, memory_bytes: float) -> int:
    """Dask's figures for both are those of the container, if there is one."""
    fitting = int((memory_bytes - OTHER_BYTES) // WORKER_BYTES)
    return max(1, min(cores, fitting, MOST_DEFAULT_WORKERS))


def serve() -> None:
    """Start the cluster that the first line of input asks for, and print its address."""
    import dask
    from dask.system import CPU_COUNT
    from distributed import LocalCluster
    from distributed.system import MEMORY_LIMIT

    workers, threaded, order = json.loads(input())
    dask.config.set({f"distributed.{name}": v for name, v in (DASK_SETTINGS | order).items()})
    temporary = Path(dask.config.get("temporary-directory") or tempfile.gettempdir())
    temporary.mkdir(parents=True, exist_ok=True)
    scratch = tempfile.mkdtemp(prefix="rngc-", dir=temporary)
    encrypted = dask.config.get("distributed.comm.require-encryption")
    cluster = LocalCluster(
        n_workers=1 if threaded else workers or default_workers(CPU_COUNT, MEMORY_LIMIT),
        threads_per_worker=min(CPU_COUNT, MOST_THREADS) if threaded else 1,
        processes=not threaded,
        protocol="tls://" if encrypted else "tcp://",
        host=LOOPBACK,
        dashboard_address=f"{LOOPBACK}:0",
        scheduler_kwargs={"dashboard": False},
        memory_limit=0 if threaded else SPILL_BYTES,
        local_directory=scratch,
    )
    try:
        print(cluster.scheduler_address, flush=True)
        sys.stdin.read()
    finally:
        # The workers hold nothing worth keeping, and a polite close would wait for their tasks.
        for worker in multiprocessing.active_children():
            worker.kill()
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)
