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
from rngc_jobs.pipeline.survey import survey_month

if TYPE_CHECKING:
    from distributed import Client, Future

    Sources = list[Future | InputFile]  # of one month's flights

FOLDERS_PROBED = 20  # Enough to show a missing mount or key, and quick even for a large lake.
LIGHT_BYTES = 50e6  # of a lone file; such as a US month in Parquet or ZIP
TASKS_PER_THREAD = 16  # Of one month's searches. So many still end at about the same time.


class Graph(Session):
    """The tasks of one run."""

    def __init__(self, settings: Settings, client: Client | None) -> None:
        super().__init__(settings, client)
        self.months = 1  # that the run is to compute
        self._reads: dict[str, Future] = {}
        self._surveys: dict[str, Future] = {}
        self._warming: list[Future] | None = None

    def whole_months(self) -> int:
        """How many of the run's months are one task each, so that the scheduler sees them all.

        The default search takes about 5 ms for an airport, and the scheduler 1 ms for a task. While
        every thread has a month of its own to come, sharing one would only copy it.
        """
        return max(self.months - self.watch.threads, 0) if self._is_quick else 0

    def sources(self, files: Sequence[InputFile]) -> Sources:
        """A file of the lake holds one month, so only the task that needs it reads it."""
        return [file if _is_of_lake(file) else self.read(file) for file in files]

    def survey_unmerged(self, month: str, files: Sources) -> Future:
        """This keeps no flights on the workers while the month waits for its turn."""
        if month not in self._surveys:
            self._surveys[month] = self.submit(tasks.survey, month, files, self.settings.input)
        return self._surveys[month]

    def compute_whole(
        self, month: str, window: dict[str, Sources], run: Mapping[str, Any], run_id: str
    ) -> tasks.Computed:
        """`window` is emptied, so that the workers can forget the flights with the task."""
        computed = self.submit(tasks.whole_month, month, dict(window), run, run_id, self.settings)
        window.clear()
        return self.watch.result(computed)

    def compute(
        self,
        month: str,
        flights: dict[str, Future],
        run: Mapping[str, Any],
        run_id: str,
        on_progress: Callable[[int, int], None],
    ) -> tasks.Computed:
        """One month that the workers share, from the flights of its window to its Parquet files.

        `flights` is emptied, so that the workers can forget them once their minutes are counted.
        """
        started, result, window = time.monotonic(), self.watch.result, list(flights.values())
        arguments = window, month, run["strata"], self.settings
        inputs = self.submit(tasks.build, *arguments, on=self._first_warm())
        # The minutes are counted where the flights are, while the other workers begin to search.
        readers = self.watch.holders(window[-1]) if self.months == 1 else []
        counted = self.submit(tasks.count, window, inputs, run_id, on=readers)
        minute_files, totals = (self.submit(getitem, counted, part) for part in (0, 1))
        flights.clear()
        del window, arguments, counted
        airports = result(self.submit(tasks.targets, inputs), lambda: on_progress(0, 0))
        shares = self._deal(airports)
        searches = self.map(tasks.search, shares, inputs=inputs)
        found = self.submit(tasks.collect, searches)
        strata = self._deal(run["strata"])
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

    def _first_warm(self) -> list[str]:
        """A lone month is built by a worker that loaded the kernels while another read the file.
        That other one loads them now."""
        if self.months > 1 or not self._warming:
            return []
        self._warming.append(self.submit(tasks.warm_up, self.settings.method, True))
        self.watch.result(self._warming[0])
        return self.watch.holders(self._warming[0])

    def _deal(self, names: list[str]) -> list[list[str]]:
        """The airports or strata of each task: one, unless there are several months to compute."""
        count = len(names)
        if self.months > 1 and self._is_quick:
            count = min(count, TASKS_PER_THREAD * math.ceil(self.watch.threads / self.months))
        return [names[first::count] for first in range(count)]

    @property
    def _is_quick(self) -> bool:
        return self.settings.preset == "default"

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
        if _is_of_lake(file):
            return self.submit(tasks.lake_contents, reading, file, self.settings.input)
        return self.submit(tasks.contents, reading, self.read(file))

    def forget(self, urls: Collection[str]) -> None:
        for url in urls:
            self._reads.pop(url, None)

    def merge(self, window: Mapping[str, Sequence[InputFile]]) -> dict[str, Future]:
        """Each month's flights. With several months they go to a worker that is free, since Dask
        alone would choose the one that read them, even while that computes another month."""
        free, inputs = self.watch.least_busy() if self.months > 1 else [], self.settings.input
        return {
            month: self.submit(tasks.merge, month, self.sources(files), inputs, on=free)
            for month, files in window.items()
        }

    def survey(self, month: str, flights: Future) -> Future:
        return self.submit(survey_month, month, flights)

    def prepare(self, files: Sequence[InputFile]) -> None:
        """Check that the workers see these files, and let all but one load the kernels."""
        self.light = self._is_quick and len(files) == 1 and files[0].size <= LIGHT_BYTES
        one_per_folder = {file.url.rpartition("/")[0]: file.url for file in files}
        urls, patience = list(one_per_folder.values()), self.settings.deadline_seconds / 2
        answers = self.watch.on_workers(
            patience + 1, tasks.unreachable, urls[:FOLDERS_PROBED], patience
        )
        for worker, problem in answers.items():
            if problem:
                raise ClusterError(
                    f"The worker at {worker} cannot reach {problem}. Workers read the input "
                    "themselves: put it on S3 or a shared disk, and give them the credentials."
                )
        if self._warming is None:
            spare = len(answers) - 1 or min(self.watch.threads - 1, 1)  # workers, or else a thread
            method = self.settings.method
            self._warming = [self.submit(tasks.warm_up, method, False) for _ in range(spare)]


def _is_of_lake(file: InputFile) -> bool:
    return bool(file.month and re.search(f"/{LAKE_NAME}$", file.url))
