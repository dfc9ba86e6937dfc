"""Waiting for tasks, with a deadline on a cluster that would let its client wait for ever."""

from __future__ import annotations

import asyncio
import concurrent.futures
import os
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, TypeAlias

from rngc_io.errors import RunError
from rngc_jobs.version import VERSION

if TYPE_CHECKING:
    from distributed import Client, Future

# A job is plain code that waits with `result = yield future`, where a task's error is raised too.
# `yield [futures]` only waits for them to end, and fetches nothing.
Awaited: TypeAlias = "Future | list[Future]"
Job = Generator[Awaited, Any, None]

POLL_SECONDS = 1.0


class ClusterError(RunError):
    """The cluster failed, and with it all work that is left."""


class Watch:
    """A client's view of its cluster's health."""

    def __init__(self, client: Client, deadline_seconds: float) -> None:
        self._client, self._deadline = client, deadline_seconds
        self._address = client.scheduler.address if client.scheduler else "its address"
        self._polled = self._staffed = time.monotonic()
        self._checked: set[str] = set()
        self.threads = 1  # of all workers, when last asked

    def wait_for_a_worker(self) -> None:
        """Return once the cluster can compute, and has our version everywhere."""
        # These checks are functions of the standard library, since ours may not exist over there.
        try:
            found = self.ask(self._client.run_on_scheduler, version, "rngc")
        except ImportError as error:
            found = error
        _require_our_version(f"scheduler at {self._address}", found)
        # Work in the queue is what makes an adaptive cluster start its first worker.
        self.gather([self._client.submit(os.getpid, pure=False)])
        self.poll()

    def drive(self, jobs: Iterable[Job], at_once: Callable[[], int]) -> None:
        """Run the jobs in order, `at_once()` at a time. If one raises, the others are closed."""
        queue = iter(jobs)
        waiting: dict[concurrent.futures.Future, Job] = {}

        def advance(job: Job, step: Callable[[Any], Awaited], outcome: Any) -> None:
            with suppress(StopIteration):
                fetch = _fetch(step(outcome))
                loop = self._client.loop.asyncio_loop  # type: ignore[union-attr]
                waiting[asyncio.run_coroutine_threadsafe(fetch, loop)] = job

        try:
            while True:
                while len(waiting) < at_once() and (job := next(queue, None)):
                    advance(job, job.send, None)
                if not waiting:
                    return
                done, _ = concurrent.futures.wait(waiting, POLL_SECONDS, "FIRST_COMPLETED")
                if time.monotonic() - self._polled >= POLL_SECONDS:
                    self.poll()
                for fetched in done:
                    job = waiting.pop(fetched)
                    result, error = fetched.result()
                    if error:
                        self._require_scheduler()
                    advance(job, job.throw if error else job.send, error or result)
        except Exception:
            self._require_scheduler()  # Its loss is the cause of whatever went wrong then.
            raise
        finally:
            for fetched, job in waiting.items():
                fetched.cancel()
                job.close()

    def gather(self, futures: Iterable[Future]) -> list[Any]:
        """The futures' results, for as long as the cluster is there to compute them."""
        results = []

        def collect() -> Job:
            for future in futures:
                results.append((yield future))

        self.drive([collect()], lambda: 1)
        return results

    def poll(self) -> None:
        """Raise if the scheduler is lost, has long had no worker, or has one of another version."""
        workers = self.ask(self._client.nthreads)
        self._polled = time.monotonic()
        if workers:
            self._staffed, self.threads = self._polled, sum(workers.values())
        elif self._polled - self._staffed > self._deadline:
            raise ClusterError(
                f"The scheduler at {self._address} has had no workers for {self._deadline:g} s. "
                "Start some, or wait longer with --deadline."
            )
        if workers.keys() - self._checked:
            for worker, found in self.on_workers(version, "rngc").items():
                _require_our_version(f"worker at {worker}", found)
                self._checked.add(worker)

    def on_workers(self, function: Any, *args: Any) -> dict[str, Any]:
        """Each worker's answer or error, but for workers that die before they answer."""
        answers = self.ask(self._client.run, function, *args, on_error="return")
        return {
            worker: found for worker, found in answers.items() if not isinstance(found, OSError)
        }

    def ask(self, method: Callable[..., Any], *args: Any, **options: Any) -> Any:
        """Call a method of the client, within the deadline."""
        self._require_scheduler()
        try:
            return self._client.sync(
                lambda: method(*args, **options), callback_timeout=self._deadline
            )
        except OSError:
            raise self._lost() from None

    def _require_scheduler(self) -> None:
        if self._client.status != "running":
            raise self._lost()

    def _lost(self) -> ClusterError:
        return ClusterError(
            f"Lost the scheduler at {self._address}. Finished work is kept; run again."
        )


async def _fetch(awaited: Awaited) -> tuple[Any, Exception | None]:
    """The result or the error. Raising here would be logged when nobody waits any more."""
    from distributed import KilledWorker

    try:
        if isinstance(awaited, list):
            return [await future.exception() for future in awaited], None
        return await awaited, None
    except (asyncio.CancelledError, concurrent.futures.CancelledError):
        return None, ClusterError("The cluster cancelled our tasks. Run again.")
    except KilledWorker:
        return None, RunError("Workers kept dying on one task. They may be short of memory.")
    except Exception as error:
        return None, error


def _require_our_version(where: str, found: object) -> None:
    if found != VERSION:
        theirs = f"rngc {found}" if isinstance(found, str) else "no rngc"
        raise ClusterError(
            f"The {where} has {theirs}, and this client has {VERSION}. "
            "Install the same version on the scheduler and on every worker."
        )
