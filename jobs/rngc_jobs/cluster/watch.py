"""Waiting for tasks, with a deadline on a cluster that would let its client wait for ever."""

from __future__ import annotations

import asyncio
import os
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from rngc_io.errors import RunError
from rngc_jobs.version import VERSION

if TYPE_CHECKING:
    from distributed import Client, Future, Scheduler

TICK_SECONDS = 0.25  # Often enough for a progress bar, and for Ctrl-C to feel prompt.
POLL_SECONDS = 1.0  # The shortest deadline that the settings allow.


class ClusterError(RunError):
    """The cluster failed, and with it all work that is left."""


class Watch:
    """A client's view of its cluster's health. Several threads may wait through one watch."""

    def __init__(self, client: Client, deadline_seconds: float) -> None:
        self.client, self._deadline = client, deadline_seconds
        self._address = client.scheduler.address if client.scheduler else "its address"
        self._polled = self._working = time.monotonic()
        self._polling = threading.Lock()
        self._workers: set[str] = set()
        self._checked: set[str] = set()
        self._end: str | None = None
        self.threads = 1  # of all workers, when last asked

    def wait_for_a_worker(self) -> None:
        """Return once the cluster can compute, and has our version everywhere."""
        # These are functions of the standard library, since ours may not exist over there.
        try:
            found = self._ask(self.client.run_on_scheduler, version, "rngc")
        except ImportError as error:
            found = error
        _require_our_version(f"scheduler at {self._address}", found)
        # Work in the queue is what makes an adaptive cluster start its first worker.
        self.result(self.client.submit(os.getpid, pure=False))
        self.poll()

    def result(self, future: Future, on_tick: Callable[[], None] = lambda: None) -> Any:
        """The task's result or its error, for as long as the cluster is able to compute it."""
        from distributed import CancelledError, KilledWorker

        while not self._end:
            on_tick()
            with self._polling:
                if time.monotonic() - self._polled >= POLL_SECONDS:
                    self.poll()
            try:
                with suppress(TimeoutError):
                    error = future.exception(TICK_SECONDS)
                    if not error:
                        return future.result(self._deadline)
                    break
            except (CancelledError, OSError):
                self.poll()  # A lost scheduler is the likely cause.
                raise ClusterError("The cluster cancelled our tasks. Run again.") from None
        else:
            raise ClusterError(self._end)
        if isinstance(error, KilledWorker):
            raise RunError("Workers kept dying on one task. They may be short of memory.")
        raise error

    def stop(self, reason: str = "The run has stopped.") -> None:
        """End the waits of all threads, now and from now on."""
        self._end = self._end or reason

    def poll(self) -> None:
        """Raise if the scheduler is lost, no worker can work, or one has another version."""
        threads, paused, busy = self._ask(self.client.run_on_scheduler, _workers)
        self._polled, self.threads = time.monotonic(), max(1, sum(threads.values()))
        self._workers = set(threads)
        if busy or (threads and not paused):
            self._working = self._polled
        elif self._polled - self._working > self._deadline:
            raise ClusterError(
                f"Dask has paused the worker at {paused[0]} for lack of memory, and nothing has "
                f"run for {self._deadline:g} s. Give each worker a --memory-limit of 2 GB or more."
                if paused
                else f"The scheduler at {self._address} has had no workers for "
                f"{self._deadline:g} s. Start some, or wait longer with --deadline."
            )
        if new := self._workers - self._checked:  # One that is slow to answer is asked again.
            for worker, found in self._ask_each(new, POLL_SECONDS, version, "rngc").items():
                _require_our_version(f"worker at {worker}", found)
                self._checked.add(worker)
            self._polled = time.monotonic()

    def holders(self, future: Future) -> list[str]:
        """The workers that have a task's result."""
        return list(self._ask(self.client.who_has, [future])[future.key])

    def least_busy(self) -> list[str]:
        """The workers that have the fewest tasks."""
        tasks = self._ask(self.client.processing)
        fewest = min(map(len, tasks.values()), default=0)
        return [worker for worker, keys in tasks.items() if len(keys) == fewest]

    def on_workers(
        self, seconds: float, function: Callable[..., Any], *args: Any
    ) -> dict[str, Any]:
        """Each worker's answer or error, leaving out those that die or are silent for so long."""
        return self._ask_each(self._workers, seconds, function, *args)

    def _ask_each(
        self, workers: Iterable[str], seconds: float, function: Callable[..., Any], *args: Any
    ) -> dict[str, Any]:
        """Dask would wait for all of them, and so for a frozen one."""

        async def ask(worker: str) -> dict[str, Any]:
            with suppress(OSError):  # A timeout is one.
                asking = self.client.run(function, *args, workers=[worker], on_error="return")
                return await asyncio.wait_for(asking, seconds)
            return {}

        async def ask_all() -> list[dict[str, Any]]:
            return await asyncio.gather(*map(ask, workers))

        answers = (
            pair for each in self._ask(ask_all, extra_seconds=seconds) for pair in each.items()
        )
        return {name: found for name, found in answers if not isinstance(found, OSError)}

    def _ask(self, method: Callable[..., Any], *args: Any, extra_seconds: float = 0) -> Any:
        """Call a method of the client, within the deadline."""
        if self.client.status == "running" and not self._end:
            with suppress(OSError):
                seconds = self._deadline + extra_seconds
                return self.client.sync(lambda: method(*args), callback_timeout=seconds)
        self.stop(f"Lost the scheduler at {self._address}. Published months are kept; run again.")
        raise ClusterError(self._end)


def _workers(dask_scheduler: Scheduler) -> tuple[dict[str, int], list[str], bool]:
    """The threads of each worker, the paused workers, and whether any worker is at work."""
    workers = dask_scheduler.workers
    paused = [name for name, worker in workers.items() if worker.status.name == "paused"]
    busy = any(w.executing if name in paused else w.processing for name, w in workers.items())
    return {name: worker.nthreads for name, worker in workers.items()}, paused, busy


def _require_our_version(where: str, found: object) -> None:
    if found != VERSION:
        theirs = f"rngc {found}" if isinstance(found, str) else "no rngc"
        raise ClusterError(
            f"The {where} has {theirs}, and this client has {VERSION}. "
            "Install the same version on the scheduler and on every worker."
        )
