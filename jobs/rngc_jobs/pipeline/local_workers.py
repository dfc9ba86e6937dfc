"""The workers of a local cluster, as the program `python -m rngc_jobs.pipeline.local_workers`.

Imports are most of a worker's start. This process does them once, while the client does its own,
and then forks the workers and replaces any that dies. Its standard input is a lifeline: the first
line says where the scheduler is, and its end, however the client ends, ends every worker.
"""

import asyncio
import gc
import logging
import multiprocessing
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from multiprocessing.connection import wait
from queue import SimpleQueue

LOOPBACK = "127.0.0.1"
REPORT_SECONDS = 0.05  # Dask reports every 2 ms, and a message then costs as much as a small task.
PRELOADED = ("distributed", "pandas", "rngc_jobs.pipeline.tasks")
ENVIRONMENT = {
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
    # One allocator for Arrow and NumPy, so that each reuses what the other has freed.
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "MALLOC_ARENA_MAX": "1",
    "DASK_DISTRIBUTED__WORKER__HTTP__ROUTES": "[]",
}


@dataclass(frozen=True)
class LocalWorkers:
    parent: subprocess.Popen

    def join(self, address: str, count: int) -> None:
        """Send `count` workers to a scheduler, as soon as the imports are done."""
        assert self.parent.stdin
        with suppress(BrokenPipeError):  # `failed` tells.
            self.parent.stdin.write(f"{address} {count}\n".encode())

    def failed(self) -> bool:
        return self.parent.poll() is not None


@contextmanager
def local_workers(*, profiled: bool) -> Iterator[LocalWorkers]:
    """Start importing at once. Leaving the block ends the workers and waits for that."""
    profiling = {"DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": str(profiled)}
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        bufsize=0,
        env=os.environ | ENVIRONMENT | profiling,
        start_new_session=True,  # Ctrl-C is for the client, which then closes the lifeline.
    ) as parent:
        yield LocalWorkers(parent)


def _supervise() -> None:
    orders: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_follow_lifeline, args=[orders], daemon=True).start()
    logging.disable()  # A task's error reaches the client, which logs it in the user's format.
    logging.captureWarnings(True)
    gc.disable()
    for module in PRELOADED:
        import_module(module)
    import_module("distributed.versions").get_versions()  # Remembered; each worker reports them.
    gc.freeze()  # Collections would otherwise walk, and so copy, all that was imported.
    gc.set_threshold(20_000)
    gc.enable()
    address, count = orders.get().decode().split()
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    while True:
        for _ in range(int(count) - len(multiprocessing.active_children())):
            context.Process(target=_work, args=[address]).start()  # type: ignore[attr-defined]
        wait([worker.sentinel for worker in multiprocessing.active_children()], timeout=5)
        time.sleep(0.2)  # A worker that cannot start must not spin this loop.


def _follow_lifeline(orders: SimpleQueue[bytes]) -> None:
    while order := os.read(0, 1024):
        orders.put(order)
    workers = multiprocessing.active_children()
    for worker in workers:
        worker.kill()
    for worker in workers:
        worker.join()
    os._exit(0)


def _work(address: str) -> None:
    import pyarrow
    from distributed import Worker

    async def serve() -> None:
        # With no limit Dask neither spills nor pauses; the client bounds what is in flight.
        async with Worker(
            address, host=LOOPBACK, dashboard_address=f"{LOOPBACK}:0", nthreads=1, memory_limit=0
        ) as worker:
            worker.batched_stream.interval = REPORT_SECONDS
            finished = asyncio.ensure_future(worker.finished())
            while not finished.done():  # Or each month would leave the process a little larger.
                await asyncio.wait([finished], timeout=1)
                pyarrow.default_memory_pool().release_unused()

    threading.Thread(target=_follow_lifeline, args=[SimpleQueue()], daemon=True).start()
    logging.disable()
    with suppress(Exception):  # The client reports a cluster without workers.
        asyncio.run(serve())
    os._exit(0)


if __name__ == "__main__":
    _supervise()
