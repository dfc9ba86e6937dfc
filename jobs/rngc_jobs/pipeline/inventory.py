"""Which months the input holds, and in which files."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

from rngc_io.flights.delivery import stray_months
from rngc_io.flights.discover import InputFile
from rngc_io.months import month_in_name
from rngc_jobs.cluster.watch import ClusterError
from rngc_jobs.pipeline.choosing import InputMonths
from rngc_jobs.pipeline.graph import Graph
from rngc_jobs.pipeline.ledger import Contents, Ledger
from rngc_jobs.pipeline.progress import Progress


@dataclass(frozen=True)
class Inventory:
    months: InputMonths
    unreadable: dict[str, tuple[str, Exception]]  # by month: a file that it needs, and the error
    unplaced: dict[str, Exception]  # by URL: the unreadable files whose month is unknown


def take_inventory(
    files: Sequence[InputFile],
    wanted: Collection[str],
    ledger: Ledger,
    graph: Graph,
    progress: Progress,
) -> Inventory:
    """Read the files that the ledger does not know, and enter them. No `wanted` means all."""
    # In a lake the folder tells, so other months' files need no reading.
    relevant = [file for file in files if not (wanted and file.month) or file.month in wanted]
    new = [file for file in relevant if not ledger.knows(file)]
    failures = _look_into(new, wanted, ledger, graph, progress) if new else {}

    known = {file: ledger.files[file.url] for file in relevant if ledger.knows(file)}
    likely = {file: _likely_months(file, ledger) for file in failures}
    unreadable = {month: (file.url, failures[file]) for file in likely for month in likely[file]}
    unplaced = {file.url: failures[file] for file in likely if not likely[file]}
    unread = {file.month for file in set(files) - set(relevant) if file.month} | unreadable.keys()
    return Inventory(InputMonths.of(known, unread), unreadable, unplaced)


def _look_into(
    files: Sequence[InputFile],
    wanted: Collection[str],
    ledger: Ledger,
    graph: Graph,
    progress: Progress,
) -> dict[InputFile, Exception]:
    """Enter each file's contents in the ledger, and give the errors of the unreadable ones."""
    failures: dict[InputFile, Exception] = {}
    progress.update("Reading", 0, len(files), "files")
    graph.prepare(files)
    reading = {file: graph.contents(file, ledger.reading(file)) for file in files}
    for done, file in enumerate(files):
        tick = partial(progress.update, "Reading", done, len(files), "files")
        try:
            ledger.files[file.url] = graph.watch.result(reading.pop(file), tick)
        except ClusterError:
            raise
        except Exception as error:
            failures[file] = error
        if file in failures or (wanted and ledger.files[file.url].rows.keys().isdisjoint(wanted)):
            graph.forget([file.url])
    progress.finish("Reading")
    return failures


def _main_months(contents: Contents) -> list[str]:
    return sorted(contents.rows.keys() - stray_months(contents.rows, [contents.rows]))


def _likely_months(file: InputFile, ledger: Ledger) -> list[str]:
    """The months that must wait for an unreadable file: those it held before, or its name says."""
    if file.url in ledger.files:
        return _main_months(ledger.files[file.url])
    month = file.month or month_in_name(file.name)
    return [month] if month else []
