"""The Dask graph.

    read (per file) ─▶ merge (per month) ─▶ build (per stratum) ─▶ target (per node) ─▶ reduce

Everything is a task's result and nothing is scattered, so Dask computes again whatever a dead
worker held. The cluster starts with the first task: a run with nothing to do has none.
"""

from __future__ import annotations

import asyncio
import threading
import uuid
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from rngc_configs.method import Method
from rngc_configs.settings import Settings
from rngc_io.flights.discover import InputFile
from rngc_io.storage import locate
from rngc_jobs.pipeline.cluster import connect
from rngc_jobs.pipeline.progress import Progress
from rngc_jobs.pipeline.watch import ClusterError, Job, Watch

if TYPE_CHECKING:
    from distributed import Client, Future

PROGRESS_STEP = 64  # targets
FOLDERS_PROBED = 20  # on each worker, before the first task

_importing = threading.Lock()


class Graph(ExitStack):
    """Submits a run's tasks, and on leaving cancels those that are not done."""

    def __init__(self, settings: Settings, client: Client | None) -> None:
        super().__init__()
        self._settings, self._given = settings, client
        self._reads: dict[str, Future] = {}
        self._futures: WeakSet[Future] = WeakSet()

    @cached_property
    def _client(self) -> Client:
        client = self.enter_context(connect(self._settings, self._given))
        self.callback(self._release)
        return client

    @cached_property
    def _watch(self) -> Watch:
        watch = Watch(self._client, self._settings.deadline_seconds)
        watch.poll()
        watch.on_workers(_prepare_meanwhile, self._settings.method)
        return watch

    def drive(self, jobs: Iterable[Job], files: Sequence[InputFile], threads_per_job: int) -> None:
        """Run jobs that read `files`: only enough at once to fill the cluster, to bound memory."""
        watch = self._watch
        one_per_folder = {file.url.rpartition("/")[0]: file.url for file in files}
        patience = self._settings.deadline_seconds / 2
        answers = watch.on_workers(
            _unreachable, list(one_per_folder.values())[:FOLDERS_PROBED], patience
        )
        for worker, problem in answers.items():
            if problem:
                raise ClusterError(
                    f"The worker at {worker} cannot reach {problem}. Workers read the input "
                    "themselves: put it on S3 or a shared disk, and give them the credentials."
                )
        watch.drive(jobs, lambda: 1 + watch.threads // threads_per_job)

    def submit(self, name: str, *args: Any) -> Future:
        """Call the function `name` of `tasks`. These few steps go before the many targets."""
        future = self._client.submit(_call, name, *args, key=(_group(name), 0), priority=1)
        self._futures.add(future)
        return future

    def strata(
        self,
        month: str,
        names: Sequence[str],
        flights: list[Future],
        progress: Progress,
        on_finished: Callable[[str, bytes], None],
    ) -> Job:
        """Submit all of these strata at once, and hand over each one's tables as it finishes."""
        settings = self._settings.method, self._settings.input
        searches = {name: self.submit("build", flights, month, name, *settings) for name in names}
        nodes = {name: self.submit("nodes", search) for name, search in searches.items()}
        targets, reduced = {}, {}
        for name in names:
            search = searches.pop(name)
            targets[name] = self._targets(search, (yield nodes[name]))
            reduced[name] = self.submit("reduce", search, name, targets[name])

        finished, total = 0, sum(map(len, targets.values()))
        for name in names:
            for index in range(0, len(targets[name]), PROGRESS_STEP):
                progress.update(month, finished + index, total, "targets")
                yield targets[name][index : index + PROGRESS_STEP]
            finished += len(targets.pop(name))
            on_finished(name, (yield reduced.pop(name)))

    def _targets(self, search: Future, columns: Sequence[str]) -> list[Future]:
        """One task per target. Dask runs earlier calls' tasks first."""
        group = _group("target")
        keys = [(group, column) for column in columns]
        searches = [search] * len(columns)
        call = partial(_call, "target")
        futures = self._client.map(call, searches, columns, key=keys, fifo_timeout="0 ms")
        self._futures.update(futures)
        return futures

    def read(self, file: InputFile) -> Future:
        """The file's flights by month, read once for as long as `keep_reads` names the file."""
        if file.url not in self._reads:
            self._reads[file.url] = self.submit("read", file, self._settings.input)
        return self._reads[file.url]

    def keep_reads(self, urls: Collection[str]) -> None:
        self._reads = {url: read for url, read in self._reads.items() if url in urls}

    def _release(self) -> None:
        for future in list(self._futures):
            future.release()


def _group(name: str) -> str:
    """Dask spreads a group of tasks over all workers only if it depends on few others."""
    return f"{name}-{uuid.uuid4().hex}"


def _task(name: str) -> Callable[..., Any]:
    # By name, since the client and the scheduler unpickle tasks and should not load the kernels.
    # Locked, since two threads that import pandas at once may meet it half imported.
    with _importing:
        return getattr(import_module("rngc_jobs.pipeline.tasks"), name)


def _call(name: str, *args: Any) -> Any:
    return _task(name)(*args)


def _prepare_meanwhile(method: Method) -> None:
    """Load the kernels while the files are read."""

    def prepare() -> None:
        with suppress(Exception):  # The first target meets the same error, and reports it.
            _call("prepare", method)

    threading.Thread(target=prepare, daemon=True).start()


async def _unreachable(urls: Sequence[str], seconds: float) -> str | None:
    for url in urls:
        try:
            fs, path = await asyncio.to_thread(locate, url)
            await asyncio.wait_for(asyncio.to_thread(fs.info, path), seconds)
        except Exception as error:
            return f"{url} ({type(error).__name__}: {error})"
    return None
