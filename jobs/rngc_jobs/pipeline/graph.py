"""The task graph, which docs/development.md draws.

Everything on the workers is a task's result and nothing is scattered, so Dask computes again
whatever a dead worker held.
"""

from __future__ import annotations

import math
import re
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import compress
from operator import getitem
from typing import TYPE_CHECKING, Any

from rngc_configs.settings import Settings
from rngc_io.errors import InputError, RunError
from rngc_io.flights import reader
from rngc_io.flights.discover import LAKE_NAME, InputFile
from rngc_jobs.cluster.session import Session
from rngc_jobs.cluster.watch import ClusterError
from rngc_jobs.pipeline import tasks
from rngc_jobs.pipeline.assemble import Headline
from rngc_jobs.pipeline.survey import Survey, survey_month

if TYPE_CHECKING:
    from distributed import Client, Future

FOLDERS_PROBED = 20  # Enough to show a missing mount or key, and quick even for a large lake.
TASKS_PER_THREAD = 16  # Of one month's searches. So many still end at about the same time.


class Graph(Session):
    """The tasks of one run."""

    def __init__(self, settings: Settings, client: Client | None) -> None:
        super().__init__(settings, client)
        self.months = 1  # that the run is to compute
        self._reads: dict[str, Future] = {}
        self._workers: list[str] = []  # those that were there at the start
        self._warming: dict[str, Future] = {}

    def compute(
        self,
        month: str,
        flights: dict[str, Future],
        run: Mapping[str, Any],
        run_id: str,
        later_months: int,
        on_progress: Callable[[int, int], None],
    ) -> tuple[dict[str, bytes], Headline]:
        """One month, from the flights of its window to its Parquet files.

        `flights` is emptied, so that the workers can forget them once their minutes are counted.
        """
        started, result = time.monotonic(), self.watch.result
        inputs = self._build(month, list(flights.values()), run["strata"])
        counted = self._count(list(flights.values()), inputs, run_id)
        minute_files, totals = (self.submit(getitem, counted, part) for part in (0, 1))
        flights.clear()
        del counted
        airports = result(self.submit(tasks.targets, inputs), lambda: on_progress(0, 0))
        shares = self._deal(airports, later_months)
        searches = self.map(tasks.search, shares, inputs=inputs)
        found = self.submit(tasks.collect, searches)
        strata = self._deal(run["strata"], later_months)
        reduced = self.map(tasks.reduce, strata, inputs=inputs, found=found, totals=totals)
        del inputs, found, totals

        def count_searches() -> None:
            done = compress(shares, (search.done() for search in searches))
            on_progress(sum(map(len, done)), len(airports))

        result(self.submit(len, reduced), count_searches)
        run = {**run, "seconds": time.monotonic() - started}
        encoded = self.submit(tasks.encode, reduced, run, run_id)
        files, (others, headline) = result(minute_files), result(encoded)
        return files | others, headline

    def _build(self, month: str, flights: list[Future], strata: Sequence[str]) -> Future:
        """A lone month goes to a worker that has the kernels, while its reader loads them."""
        arguments = flights, month, strata, self.settings
        if self.months > 1 or len(self._workers) < 2:
            return self.submit(tasks.build, *arguments)
        self._warm_up(self._workers[0])
        return self.submit(tasks.build, *arguments, on=self._workers[1:2])

    def _count(self, flights: list[Future], inputs: Future, run_id: str) -> Future:
        """A lone month's minutes are counted by its reader, while the others begin the search."""
        reader = self._workers[:1] if self.months == 1 else []
        return self.submit(tasks.count, flights, inputs, run_id, on=reader)

    def _deal(self, names: list[str], later_months: int) -> list[list[str]]:
        """The airports or strata of each task: one, unless there are several months to compute.

        The default search takes about 5 ms for an airport, and the scheduler 1 ms for a task. While
        every thread has a month of its own to come, sharing this one would only copy it.
        """
        count, threads = len(names), self.watch.threads
        if self.months > 1 and self.settings.preset == "default":
            shared = TASKS_PER_THREAD * math.ceil(threads / self.months)
            count = min(count, 1 if later_months >= threads else shared)
        return [names[first::count] for first in range(count)]

    def read(self, file: InputFile) -> Future:
        """The file's flights by month. They stay on the workers until `forget` is called."""
        if file.url not in self._reads:
            inputs = self.settings.input
            try:
                pieces = reader.split_file(file)
            except (InputError, RunError):  # The task meets the same error, and reports it.
                pieces = []
            if len(pieces) < 2:
                self._reads[file.url] = self.submit(reader.read_file, file, inputs)
            else:
                parts = [self.submit(reader.read_piece, piece, inputs) for piece in pieces]
                self._reads[file.url] = self.submit(reader.join_pieces, file, parts, inputs)
        return self._reads[file.url]

    def contents(self, file: InputFile, reading: str) -> Future:
        if file.month and re.search(f"/{LAKE_NAME}$", file.url):
            return self.submit(tasks.lake_contents, reading, file, self.settings.input)
        return self.submit(tasks.contents, reading, self.read(file))

    def forget(self, urls: Collection[str]) -> None:
        for url in urls:
            self._reads.pop(url, None)

    def merge(self, window: Mapping[str, Sequence[InputFile]]) -> dict[str, Future]:
        """Each month's flights, on a worker that is free. Dask alone would choose the one that
        read them, even while that computes another month."""
        free = self.watch.least_busy()
        return {
            month: self.submit(tasks.merge, month, list(map(self.read, files)), on=free)
            for month, files in window.items()
        }

    def survey(self, month: str, flights: Future) -> Survey:
        return self.watch.result(self.submit(survey_month, month, flights))

    def prepare(self, files: Sequence[InputFile]) -> None:
        """Check that the workers see these files, and let them load the kernels.

        The reader of a lone file loads them later. With several files it would then keep the other
        workers waiting for the months that it holds.
        """
        one_per_folder = {file.url.rpartition("/")[0]: file.url for file in files}
        urls, patience = list(one_per_folder.values()), self.settings.deadline_seconds / 2
        answers = self.watch.on_workers(tasks.unreachable, urls[:FOLDERS_PROBED], patience)
        for worker, problem in answers.items():
            if problem:
                raise ClusterError(
                    f"The worker at {worker} cannot reach {problem}. Workers read the input "
                    "themselves: put it on S3 or a shared disk, and give them the credentials."
                )
        if not self._workers:
            self._workers = list(answers)
            for worker in self._workers[0 if len(files) > 1 else 1 :]:
                self._warm_up(worker)

    def _warm_up(self, worker: str) -> None:
        if len(self._workers) > 1 and worker not in self._warming:
            builds = worker == self._workers[1]  # Then it needs the kernels in their usual order.
            method = self.settings.method
            self._warming[worker] = self.submit(tasks.warm_up, method, not builds, on=[worker])
