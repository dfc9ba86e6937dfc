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
        self._warming: list[Future] | None = None

    def compute(
        self,
        month: str,
        flights: Sequence[Future],
        run: Mapping[str, Any],
        run_id: str,
        on_progress: Callable[[int, int], None],
    ) -> tuple[dict[str, bytes], Headline]:
        """One month, from the flights of its window to its Parquet files."""
        started, result = time.monotonic(), self.watch.result
        built = self.submit(tasks.build, flights, month, run["strata"], self.settings)
        airports = result(self.submit(tasks.targets, built), lambda: on_progress(0, 0))
        shares = self._deal(airports)
        searches = self.map(tasks.search, shares, built=built)
        found = self.submit(tasks.collect, searches)
        strata = self.map(tasks.reduce, run["strata"], built=built, found=found)

        def count_searches() -> None:
            done = compress(shares, (search.done() for search in searches))
            on_progress(sum(map(len, done)), len(airports))

        result(self.submit(len, strata), count_searches)
        run = {**run, "seconds": time.monotonic() - started}
        return result(self.submit(tasks.encode, strata, run, run_id))

    def _deal(self, airports: list[str]) -> list[list[str]]:
        """The airports of each search task: one, or several where the scheduler would be the limit.

        The default search takes about 15 ms for an airport, and the scheduler 1 ms for a task.
        """
        count = len(airports)
        if self.months > 1 and self.settings.preset == "default":
            count = min(count, TASKS_PER_THREAD * math.ceil(self.watch.threads / self.months))
        return [airports[first::count] for first in range(count)]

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

    def merge(self, month: str, files: Sequence[InputFile]) -> Future:
        return self.submit(tasks.merge, month, [self.read(file) for file in files])

    def survey(self, month: str, flights: Future) -> Survey:
        return self.watch.result(self.submit(survey_month, month, flights))

    def prepare(self, files: Sequence[InputFile]) -> None:
        """Check that the workers see these files, and let all but one of them load the kernels."""
        one_per_folder = {file.url.rpartition("/")[0]: file.url for file in files}
        urls, patience = list(one_per_folder.values()), self.settings.deadline_seconds / 2
        answers = self.watch.on_workers(tasks.unreachable, urls[:FOLDERS_PROBED], patience)
        for worker, problem in answers.items():
            if problem:
                raise ClusterError(
                    f"The worker at {worker} cannot reach {problem}. Workers read the input "
                    "themselves: put it on S3 or a shared disk, and give them the credentials."
                )
        if self._warming is None:
            methods = [self.settings.method] * (self.watch.threads - 1)
            self._warming = self.map(tasks.warm_up, methods)
