"""One job's use of a cluster, from its first task to the cancelling of those that are left."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent import futures as threads
from contextlib import ExitStack
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakSet

from rngc_configs.settings import Settings
from rngc_jobs.cluster.joining import connect
from rngc_jobs.cluster.watch import POLL_SECONDS, Watch

if TYPE_CHECKING:
    from distributed import Client, Future

T = TypeVar("T")

MOST_JOBS = 128  # Each has a thread, and one scheduler cannot keep more of them busy.


class Session(ExitStack):
    """The cluster starts with the first task, so a job with nothing to do has none."""

    def __init__(self, settings: Settings, client: Client | None) -> None:
        super().__init__()
        self.settings, self._given = settings, client
        self.light = False  # whether the job is so small that a local cluster should start quickly
        self._futures: WeakSet[Future] = WeakSet()

    @cached_property
    def watch(self) -> Watch:
        client = self.enter_context(connect(self.settings, self._given, self.light))
        self.callback(lambda: [future.release() for future in list(self._futures)])
        watch = Watch(client, self.settings.deadline_seconds)
        watch.poll()
        return watch

    def submit(self, function: Callable[..., Any], *args: Any, on: Sequence[str] = ()) -> Future:
        """A single task, `on` one of these workers if any lives. Others wait for it, so it goes
        before the many tasks of a `map`."""
        place: dict[str, Any] = {"workers": on, "allow_other_workers": True} if on else {}
        future = self.watch.client.submit(function, *args, pure=False, priority=1, **place)
        self._futures.add(future)
        return future

    def map(self, function: Callable[..., Any], items: list[Any], **shared: Any) -> list[Future]:
        """One task for each item."""
        futures = self.watch.client.map(function, items, pure=False, **shared)
        self._futures.update(futures)
        return futures

    def side_by_side(self, jobs: Iterable[Callable[[], T]], at_once: int = 0) -> Iterator[T]:
        """Call each job in a thread, and give the results as they come.

        The first `at_once` jobs do not wait, so that an adaptive cluster sees their tasks. Of the
        others one runs for each thread of the cluster, which bounds the memory that they hold.
        """
        watch, pool = self.watch, self.enter_context(threads.ThreadPoolExecutor(MOST_JOBS))
        self.callback(watch.stop)
        waiting, running = iter(jobs), set[threads.Future[T]]()
        while True:
            free = min(max(watch.threads - len(running), at_once), MOST_JOBS - len(running))
            at_once = max(0, at_once - free)
            running.update(map(pool.submit, islice(waiting, free)))
            if not running:
                return
            done, running = threads.wait(running, POLL_SECONDS, threads.FIRST_COMPLETED)
            yield from (job.result() for job in done)
